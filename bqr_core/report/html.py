"""What the report says, in the order that a colleague who was not there would ask."""

import pandas as pd

from bqr_core.figures.confidence.retention import calibration, roc_curves
from bqr_core.figures.decide.tradeoff import policy_zones, tradeoff_curve
from bqr_core.figures.groups import answers_bar
from bqr_core.report import groups, markup
from bqr_core.report.command import repeat_command
from bqr_core.report.comparison import section as comparison_section
from bqr_core.studies.bands.check import check_default
from bqr_core.studies.compare.comparison import Comparison
from bqr_core.studies.confidence.retention import confidence, separation
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.decide.sentences import Account, describe
from bqr_core.studies.decide.tradeoff import tradeoff, zones
from bqr_core.studies.groups.audit import GroupAudit, audit_groups
from bqr_core.studies.groups.breakdown import telling_column
from bqr_core.studies.train.evaluation import Evaluation, evaluate
from bqr_core.studies.training import Run
from bqr_core.words import listed, quoted


def render_report(run: Run, decision: Decision, column: str | None = None, comparison: Comparison | None = None) -> str:
    """A whole HTML document that loads nothing from anywhere. It audits every protected column, and ``column``."""
    column = column or telling_column(run.dataset)
    quality, audit = evaluate(run), audit_groups(run, decision, [column] if column else [])
    return markup.page(
        f"Predicting {quoted(run.dataset.target)} in {run.dataset.name}",
        [
            *_policy(decision, describe(run, decision), quality, audit),
            *groups.by_group(audit),
            *groups.weak_spots(audit, decision),
            *_model(run, quality),
            *(comparison_section(comparison, run.scorer.name) if comparison else []),
            *_bands(run),
            *_data(run),
            *_repeat(run, decision, compared=comparison is not None),
        ],
    )


def _policy(decision: Decision, words: Account, quality: Evaluation, audit: GroupAudit) -> list[str]:
    warnings = dict.fromkeys((*words.warnings, *quality.warnings, *audit.warnings))
    return [
        markup.paragraph(words.verdict, "verdict"),
        markup.paragraph(words.promise),
        markup.charts(answers_bar(decision.outcomes.answers, decision.class_names)),
        *(markup.paragraph(warning, "warning") for warning in warnings),
        markup.heading("The policy"),
        markup.bullets(words.details),
        markup.charts(policy_zones(zones(decision)), tradeoff_curve(tradeoff(decision))),
        *([markup.heading("What this rests on"), markup.bullets(words.assumptions)] if words.assumptions else []),
    ]


def _model(run: Run, quality: Evaluation) -> list[str]:
    figures = [
        (name, f"{figure.value:{form}}", "{:{form}} to {:{form}}".format(*figure.interval, form=form))
        for name, figure, form in (
            ("Accuracy", quality.accuracy, ".1%"),
            ("AUC (0.5 is chance, 1 is perfect)", quality.auc, ".3f"),
            ("Log-loss (lower is better)", quality.log_loss, ".3f"),
        )
    ]
    return [
        markup.heading("The model, answering every case"),
        markup.paragraph(quality.verdict),
        markup.table(pd.DataFrame(figures, columns=["On held-out rows", "Value", "95% interval"])),
        markup.paragraph("Confidence δ is how far the probability is from a coin toss: 0 is no idea, 0.5 is certain."),
        markup.charts(
            calibration(confidence(run.held_out, min_confidence=0.0)),
            roc_curves(separation(run.held_out, min_confidence=0.0, cumulative=True), run.dataset.class_names),
        ),
    ]


def _bands(run: Run) -> list[str]:
    bands = check_default(run)
    return [markup.heading("Bands for the number behind the labels"), markup.bullets(bands.account)] if bands else []


def _data(run: Run) -> list[str]:
    dataset = run.dataset
    return [
        markup.heading("The data"),
        markup.paragraph(f"{dataset.summary} {run.split.description}"),
        markup.paragraph(f"Columns used: {listed(dataset.features, most=40)}."),
        markup.bullets(dict.fromkeys((*dataset.notes, *run.notes))),
    ]


def _repeat(run: Run, decision: Decision, compared: bool) -> list[str]:
    where = "" if run.dataset.choice.sample and not run.dataset.choice.drawing else ", in the file's folder"
    return [
        markup.heading("Repeat this run"),
        markup.paragraph(
            f"With BQR Explorer installed, run this in a POSIX shell{where}. "
            "Another processor or version can change the last digits."
        ),
        markup.code(repeat_command(run.analysis(decision.policy.goal), compare=compared)),
    ]
