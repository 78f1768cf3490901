"""What ``bqr fit`` prints: one JSON object, or the same for people."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bqr_core.cli import comparing
from bqr_core.cli.terminal import bullets, printable, wrapped
from bqr_core.stats.intervals import Estimate, Rate
from bqr_core.studies.bands.check import check_default
from bqr_core.studies.compare.comparison import Comparison
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.decide.sentences import describe
from bqr_core.studies.groups.audit import audit_groups
from bqr_core.studies.groups.breakdown import BASE_RATE, TREATMENT, Breakdown
from bqr_core.studies.train.evaluation import Evaluation
from bqr_core.studies.training import Run
from bqr_core.words import quoted


def as_json(run: Run, scores: Evaluation, decision: Decision, compared: Comparison | None = None) -> dict[str, Any]:
    dataset, bands = run.dataset, check_default(run)
    notes = (*_notes(run), *scores.warnings, *_policy_lines(run, decision), *(bands.account if bands else ()))
    audit = audit_groups(run, decision)
    notes += (*audit.group_lines, *audit.weak_spot_lines(decision))
    return {
        "rows_used": len(dataset),
        "positives": dataset.positives.count,
        "classes": list(dataset.class_names),
        "columns_used": list(dataset.features),
        "leaks": list(scores.leaks),
        "held_out": {
            "rows": scores.rows,
            "positives": scores.positives.count,
            "accuracy": scores.accuracy.value,
            "auc": scores.auc.value,
            "log_loss": scores.log_loss.value,
            "accuracy_interval": list(scores.accuracy.interval),
            "auc_interval": list(scores.auc.interval),
            "log_loss_interval": list(scores.log_loss.interval),
        },
        "policy": decision.summary() if _policy_lines(run, decision) else None,
        "bands": bands.summary() if bands else None,
        "groups": {result.column: result.summary() for result in audit.breakdowns},
        "weak_spots": audit.weak_spots.summary(decision),
        "model": run.scorer.name,
        "comparison": compared.summary() if compared else None,
        "notes": list(dict.fromkeys((*notes, *comparing.lines(compared, run.scorer.name)))),
    }


def as_text(
    run: Run,
    scores: Evaluation,
    decision: Decision,
    written: Mapping[str, Path | None],
    compared: Comparison | None = None,
) -> str:
    dataset, bands = run.dataset, check_default(run)
    figures: dict[str, Rate | Estimate] = {"accuracy": scores.accuracy, "AUC": scores.auc, "log-loss": scores.log_loss}
    table = [
        f"{name:<10}{one.value:.3f}   {one.interval[0]:.3f} to {one.interval[1]:.3f}" for name, one in figures.items()
    ]
    audit = audit_groups(run, decision)
    sections = [
        wrapped(f"{dataset.name}: {dataset.summary}"),
        wrapped(scores.verdict),
        "\n".join(f"  {line}" for line in (f"{'held out':<18}95% interval", *table)),
        bullets("Warnings", scores.warnings),
        bullets("Policy", (line for line in _policy_lines(run, decision) if line not in scores.warnings)),
        bullets("Groups", audit.group_lines),
        *map(_group_counts, audit.breakdowns),
        bullets("Where it fails", audit.weak_spot_lines(decision)),
        bullets("Comparison", comparing.lines(compared, run.scorer.name)),
        comparing.tables(compared),
        bullets("Bands", bands.account if bands else ()),
        bullets("Notes", _notes(run)),
        "\n".join(printable(f"Wrote the {what} to {path}.") for what, path in written.items() if path),
    ]
    return "\n\n".join(filter(None, sections))


def _policy_lines(run: Run, decision: Decision) -> tuple[str, ...]:
    words = describe(run, decision)
    return () if decision.policy.goal.kind == "none" else (words.verdict, *words.notes)


def _group_counts(result: Breakdown) -> str:
    keys = ("rows", BASE_RATE, *TREATMENT)
    rows = [(quoted(result.column), *keys)] + [
        (quoted(group["group"]) + " (too few)" * group["too_few"], *(f"{group[key]:,}" for key in keys))
        for group in result.summary()
    ]
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join(["", name.ljust(first), *map(str.rjust, cells, others)]) for name, *cells in rows)


def _notes(run: Run) -> list[str]:
    return [*run.dataset.notes, run.split.description, *run.notes]
