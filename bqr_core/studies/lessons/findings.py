"""Which prediction was right? Each lesson's finding is read off the results that its charts draw.

An outcome is judged at the settings that the question names; ``shown`` is at those that the learner has chosen.
No sentence is here: a teacher's text in assets/lessons.toml words the outcomes, and quotes the facts by name.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bqr_core.stats.links import sigmoid
from bqr_core.stats.scores import clearly_better
from bqr_core.studies.bands.crossing import Crossing
from bqr_core.studies.bands.cut_points import CutFit
from bqr_core.studies.bands.latent import Bands
from bqr_core.studies.confidence.retention import Confidence
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.decide.sentences import Account
from bqr_core.studies.explain import Explanation, Waterfall
from bqr_core.studies.lessons.calibration import ASKED, BOLDNESS, Record
from bqr_core.studies.lessons.little_data import Fan
from bqr_core.studies.lessons.shift import LAST_QUIET_MONTH, MONTHS, TwoYears
from bqr_core.studies.noise.untwisting import Untwisting
from bqr_core.studies.training import Run
from bqr_core.words import out_of, percent, quoted, telling_apart

CLEARLY_CLOSER = 0.75  # of the distance before
SAME_CONFIDENCE = 0.03  # in mean δ
FEW, SOME = 0.25, 0.5  # of the rows, handed over
AT_THE_CAP = 0.005
AS_STATED = 0.08  # at most this far from the stated chance
_AS_STATED_ENDS = ASKED / 100 - AS_STATED, ASKED / 100 + AS_STATED
MORE_REVIEWS = 0.05  # of all cases
SUSPECTS = {
    "bill": "Monthly bill",
    "contract": "Contract",
    "age": "Age",
    "payment": "Payment method",
    "calls": "Support calls",
}


class Shape(NamedTuple):
    """How a lesson can turn out, and the facts that its answer may quote."""

    outcomes: tuple[str, ...]
    facts: tuple[str, ...]


SHAPES = {
    "labels": Shape(
        ("answers", "number", "both", "neither"), ("rows", "wrong", "graded_wrong", "miss", "graded_miss", "your_miss")
    ),
    "quantiles": Shape(("unsure", "sure", "nowhere"), ("sure", "unsure", "yours")),
    "calibration": Shape(("both", "one", "neither"), ("right", "first", "second", "boldness")),
    "little_data": Shape(
        ("spread", "mistakes", "both", "neither"),
        ("few", "many", "spread", "later_spread", "error", "later_error", "least_error"),
    ),
    "confidence": Shape(("few", "some", "most"), ("error", "halving", "yours")),
    "noise": Shape(("timid", "same", "bold"), ("flipped", "clean", "twisted", "untwisted", "alpha", "yours")),
    "explain": Shape(tuple(SUSPECTS), ("ranking", "idle", "yours")),
    "policy": Shape(("over", "at", "under", "refused"), ("cap", "error", "your_cap", "yours", "promise")),
    "shift": Shape(
        ("holds", "reviews", "noticed", "unnoticed"),
        ("cap", "lured", "before", "after", "expected", "reviewed", "later_reviewed", "alarm"),
    ),
}


@dataclass(frozen=True)
class Finding:
    outcome: str
    facts: dict[str, str]


def what_grades_add(run: Run, graded: CutFit, *, plain: Bands, finest: Bands, shown: Bands) -> Finding:
    """A model of yes and no, with its ``plain`` bands, against one of the same rows in grades, on a known curve."""
    assert run.dataset.threshold is not None
    labels, middle = run.held_out.labels, len(run.recipe.levels) // 2
    wrong = run.held_out.scores.positive != labels
    graded_wrong = (graded.scale.restore(graded.held_out.quantiles[:, middle]) > run.dataset.threshold) != labels
    better = (clearly_better(~graded_wrong, ~wrong), _miss(finest) < CLEARLY_CLOSER * _miss(plain))
    outcomes = {(True, True): "both", (True, False): "answers", (False, True): "number", (False, False): "neither"}
    counts = {"rows": len(labels), "wrong": wrong.sum(), "graded_wrong": graded_wrong.sum()}
    misses = {"miss": plain, "graded_miss": finest, "your_miss": shown}
    return Finding(
        outcomes[better],
        {name: f"{count:,}" for name, count in counts.items()}
        | {name: f"{_miss(bands):.2f}" for name, bands in misses.items()},
    )


def _miss(bands: Bands) -> float:
    """The mean distance from the middle quantile to the true one."""
    assert bands.true_quantiles is not None
    return float(np.abs(bands.quantiles - bands.true_quantiles)[:, bands.quantiles.shape[1] // 2].mean())


def where_heads_cross(free: Crossing, *, shown: Crossing) -> Finding:
    """``free`` is of a model that was trained to the end with no penalty on crossing."""
    sure, unsure = free.where_sure, free.where_unsure
    oftener = "sure" if sure.count and (not unsure.count or sure.value > unsure.value) else "unsure"
    rates = {"sure": sure, "unsure": unsure, "yours": shown.everywhere}
    form = telling_apart(sure.value, unsure.value) if sure.total and unsure.total else ".1%"
    facts = {name: out_of(rate, "rows", f"{{:{form}}}".format) for name, rate in rates.items()}
    return Finding(oftener if free.everywhere.count else "nowhere", facts)


def whose_chances_hold(model: Record, twin: Record) -> Finding:
    rates = {"first": model.came_true[ASKED], "second": twin.came_true[ASKED]}
    holding = sum(abs(rate.value - ASKED / 100) <= AS_STATED for rate in rates.values())
    form = {name: telling_apart(rate.value, *_AS_STATED_ENDS, decimals=0) for name, rate in rates.items()}
    return Finding(
        ("neither", "one", "both")[holding],
        {name: out_of(rate, spell=f"{{:{form[name]}}}".format) for name, rate in rates.items()}
        | {"right": out_of(model.right, "new subscribers"), "boldness": f"{BOLDNESS:g}"},
    )


def what_rows_cure(few: Fan, many: Fan) -> Finding:
    """Which falls by more than half: the spread between refits, or their mistakes."""
    halved = (many.width < few.width / 2, many.error < few.error / 2)
    outcomes = {(True, True): "both", (True, False): "spread", (False, True): "mistakes", (False, False): "neither"}
    facts = {"few": f"{len(few.x):,}", "many": f"{len(many.x):,}"}
    facts |= {"spread": f"{100 * few.width:.0f}", "later_spread": f"{100 * many.width:.0f}"}
    errors = {"error": few.error, "later_error": many.error, "least_error": many.least_error}
    return Finding(outcomes[halved], facts | {name: f"{error:.1%}" for name, error in errors.items()})


def price_of_halving(result: Confidence) -> Finding:
    """The share of rows to hand over for half the error. Few is under a quarter, and most is over a half."""
    curve, error = result.curve, result.everything.wrong.value
    halved = np.flatnonzero(curve.error <= error / 2)
    handed = 1 - curve.retention[halved[0]] if len(halved) else 1.0
    halving = "no cut halves it"
    if len(halved):
        share = format(handed, telling_apart(handed, FEW, SOME, decimals=0))
        halving = f"it is first halved at δ = {curve.cutoffs[halved[0]]:g}, which hands over {share} of them"
    return Finding(
        "few" if handed < FEW else "some" if handed <= SOME else "most",
        {"error": f"{error:.1%}", "halving": halving, "yours": result.verdict},
    )


def what_flips_do(result: Untwisting, *, shown: Untwisting) -> Finding:
    """On a known curve: the mean δ of the clean probabilities, and of those learnt from flipped labels."""
    log_odds, alpha = result.posteriors.log_odds, result.best_alpha
    clean, twisted, untwisted = (
        float(np.abs(p - 0.5).mean()) for p in (result.posteriors.clean, sigmoid(log_odds), sigmoid(alpha * log_odds))
    )
    sureness = {"clean": clean, "twisted": twisted, "untwisted": untwisted}
    return Finding(
        "same" if abs(twisted - clean) <= SAME_CONFIDENCE else "timid" if twisted < clean else "bold",
        {name: f"{0.5 + delta:.0%}" for name, delta in sureness.items()}
        | {"flipped": f"{result.posteriors.twist.rate:.0%}", "alpha": f"{alpha:g}", "yours": shown.verdict},
    )


def strongest_suspect(explanation: Explanation, *, shown: Waterfall) -> Finding:
    """Of the generated subscribers, whose age and region have no effect."""
    shares = dict(zip(explanation.columns, explanation.shares, strict=True))
    ranked = sorted(SUSPECTS, key=lambda suspect: -shares[SUSPECTS[suspect]])
    form = telling_apart(*(shares[SUSPECTS[suspect]] for suspect in ranked), decimals=0)
    ranking = ", ".join(f"{quoted(SUSPECTS[suspect])} {shares[SUSPECTS[suspect]]:{form}}" for suspect in ranked)
    idle = f"{shares['Age'] + shares['Region']:.0%}"
    return Finding(ranked[0], {"ranking": ranking, "idle": idle, "yours": shown.verdict})


def error_against_cap(decision: Decision, *, your_cap: float, shown: Account) -> Finding:
    cap, error = decision.policy.goal.max_error, decision.outcomes.error
    assert cap is not None
    form = telling_apart(error.value, cap - AT_THE_CAP, cap + AT_THE_CAP) if error.total else ".1%"
    facts = {"cap": percent(cap), "error": out_of(error, "automatic answers", f"{{:{form}}}".format)}
    facts |= {"your_cap": percent(your_cap), "yours": shown.verdict, "promise": shown.promise}
    if not error.total:
        return Finding("refused", facts)
    outcome = "at" if round(abs(error.value - cap), 12) <= AT_THE_CAP else "under" if error.value < cap else "over"
    return Finding(outcome, facts)


def after_the_change(years: TwoYears) -> Finding:
    first, second = (1, LAST_QUIET_MONTH), (LAST_QUIET_MONTH + 1, MONTHS)
    after, alarm = years.error(*second), years.watched(MONTHS).alarm
    reviewed, later_reviewed = years.reviewed(*first).value, years.reviewed(*second).value
    if after.value > years.cap:
        outcome = "noticed" if alarm else "unnoticed"
    else:
        outcome = "reviews" if later_reviewed > reviewed + MORE_REVIEWS else "holds"
    facts = {"cap": percent(years.cap), "before": out_of(years.error(*first)), "after": out_of(after)}
    facts |= {"expected": f"{years.expected_error(*second):.1%}"}
    facts |= {"reviewed": f"{reviewed:.0%}", "later_reviewed": f"{later_reviewed:.0%}"}
    raised = f"raises the alarm after month {alarm}" if alarm else "raises no alarm"
    return Finding(outcome, facts | {"lured": percent(years.lured), "alarm": raised})
