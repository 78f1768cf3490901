"""A comparison in words, and as tables of text. Verbs are in the past, which fits both "BQR" and "trees"."""

import math

import pandas as pd

from bqr_core.models.rivals.mix import Mix
from bqr_core.studies.compare.comparison import (
    AUC,
    COST,
    DECIDED,
    LOG_LOSS,
    MISTAKES,
    Comparison,
    Difference,
    Entry,
    Measure,
)
from bqr_core.studies.compare.field import CURRENT

UNCERTIFIED = "cap not certified"


def verdict(result: Comparison) -> str:
    """The recommended model against the current score or, with none, the strongest rival against BQR."""
    opening = f"On {len(result.entries['bqr'].run.held_out):,} held-out rows"
    if CURRENT in result.entries:
        return f"{opening}, {_duel(result, result.entries[result.recommended], result.entries[CURRENT], AUC)}"
    return f"{opening}, {_duel(result, result.entries['bqr'], result.entries[result.challenger], LOG_LOSS)}"


def findings(result: Comparison) -> list[str]:
    """What the verdict leaves out. Any model that clearly beat BQR, on any measure, is named."""
    challenger, bqr = result.entries[result.challenger], result.entries["bqr"]
    lines = [f"Among the models, {_duel(result, bqr, challenger, LOG_LOSS)}"] if CURRENT in result.entries else []
    wins = []
    for entry in result.entries.values():
        told = (LOG_LOSS, result.measure) if entry is challenger else ()
        gaps = entry.against.get("bqr", {})
        if won := [_noun(each) for each, gap in gaps.items() if gap.verdict == "better" and each not in told]:
            wins.append(f"{entry.words} ({', '.join(won)})")
    if wins:
        lines.append(f"Clearly ahead of BQR in other comparisons: {'; '.join(wins)}.")
    if any(entry.decision.flattered for entry in result.entries.values()):
        lines.append("Many held-out rows repeat training rows, which favours whichever model learns them by heart.")
    return lines


def recommendation(result: Comparison) -> str:
    if result.recommended == "bqr":
        return "Recommended: BQR. On the training rows, scored out of fold, no rival was clearly and usefully better."
    return (
        f"Recommended: {result.entries[result.recommended].words}, which had the lowest log-loss on the training rows, "
        "scored out of fold."
    )


def caution(result: Comparison, in_use: str) -> str | None:
    if in_use in ("bqr", result.recommended):
        return None
    return (
        f"You are using {result.entries[in_use].words}, which the training rows did not recommend. If you chose by "
        "the held-out figures, those flatter your choice a little, and so does its certificate."
    )


def small_print(result: Comparison) -> list[str]:
    run, mix = result.entries["bqr"].run, result.entries["mix"].run.scorer
    lines = [
        f"All learnt from the same {len(run.training):,} rows, and are scored on the same {len(run.held_out):,} "
        f"held-out rows{', by weight' * (run.held_out.weights is not None)}. The logistic regression's penalty, the "
        "number of trees and the shares in the mix were chosen by cross-validation on the training rows.",
        *([mix.account] if isinstance(mix, Mix) else []),
        "Intervals are paired, take rows to be independent, and are each 95% on their own. "
        "They describe these fitted models and their policies: "
        "another seed gives other ones, and can move a certified threshold a long way.",
        "Calibration error is the mean gap between the stated chance and the observed rate, over ten equal groups.",
    ]
    if result.goal.costs_vary:
        lines.append("A few large mistakes can decide the cost. Its interval cannot allow for one that never came up.")
    if CURRENT in result.entries:
        lines.append(
            "The current score was turned into a probability on the training rows, and given a policy for the same "
            "goal. If it was built from these same cases, or it changed their outcomes, its figures are biased."
        )
    return lines


def figures_table(result: Comparison) -> pd.DataFrame:
    def row(entry: Entry) -> dict[str, str]:
        cells = {measure.label: spelt(measure, entry.figures[measure]) for measure in result.measures}
        if entry.decision.policy.standing == "uncertified":
            cells[result.measure.label] += f" ({UNCERTIFIED})"
        return {"Model": entry.label} | cells | {"Calibration error": f"{entry.reliability.error:.1%}"}

    return pd.DataFrame(map(row, result.entries.values()))


def differences_tables(result: Comparison) -> list[pd.DataFrame]:
    """From BQR, and from the current score if there is one. 95% intervals are in brackets."""
    return [
        pd.DataFrame(
            {heading: entry.label}
            | {each.label: f"{gap_text(gaps[each], brief=True)}: {gaps[each].verdict}" for each in result.measures}
            for entry in result.entries.values()
            if (gaps := entry.against.get(other))
        )
        for other, heading in (("bqr", "Against BQR"), (CURRENT, "Against the current score"))
        if other in result.entries
    ]


def spelt(measure: Measure, value: float) -> str:
    return f"{value:.1%}" if measure in (DECIDED, MISTAKES) else f"{value:,.{_decimals(measure, value)}f}"


def gap_text(difference: Difference, *, brief: bool = False) -> str:
    measure, gap = difference.measure, difference.gap
    scale, unit = (100, " points") if measure in (DECIDED, MISTAKES) else (1, "")
    decimals = 1 if unit else _decimals(measure, max(abs(end) for end in gap.interval))
    # A clear difference must not seem to touch zero.
    while decimals < 8 and difference.verdict != "no clear difference":
        if all(round(scale * end, decimals) for end in gap.interval):
            break
        decimals += 1
    value, low, high = (f"{scale * number:+z,.{decimals}f}" for number in (gap.value, *gap.interval))
    if not math.isfinite(gap.interval[1]):
        return f"{value}{unit}, from too few rows for an interval"
    return f"{value}{unit} ({low} to {high})" if brief else f"{value}{unit}, 95% interval {low} to {high}"


def _decimals(measure: Measure, size: float) -> int:
    return (0 if size >= 100 else 2 if size >= 1 else 3) if measure is COST else 3


def _noun(measure: Measure) -> str:
    return measure.label if measure is AUC else measure.label.lower()


def _duel(result: Comparison, one: Entry, other: Entry, measure: Measure) -> str:
    """Who won by ``measure``, and who under the goal. A clear winner by ``measure`` is named first."""
    gaps = one.against.get(other.name) or {each: gap.reversed() for each, gap in other.against[one.name].items()}
    difference, at_goal = gaps[measure], gaps[result.measure]
    if difference.verdict == "worse":
        one, other, difference, at_goal = other, one, difference.reversed(), at_goal.reversed()

    def figures(each: Difference) -> str:
        pair = " against ".join(spelt(each.measure, entry.figures[each.measure]) for entry in (one, other))
        return f"{pair} ({gap_text(each)})"

    finding = f"{one.words} beat {other.words}: {_noun(measure)}"
    if difference.verdict == "no clear difference":
        finding = f"there was no clear difference in {_noun(measure)} between {one.words} and {other.words}:"
    first = f"{finding} {figures(difference)}."
    failed = [entry.words for entry in (one, other) if entry.decision.policy.standing == "uncertified"]
    if len(failed) == 2:
        return f"{first} Neither could certify the cap."
    when = "Answering every familiar case" if result.goal.kind == "none" else "Under the goal"
    outcome = {"better": f"{one.words} did better", "worse": f"{other.words} did better"}.get(
        at_goal.verdict, "neither was clearly better"
    )
    if failed:
        outcome = f"{failed[0]} could not certify the cap"
    return f"{first} {when}, {outcome}: {_noun(result.measure)} {figures(at_goal)}."
