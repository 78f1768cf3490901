"""A check in plain words, the same on the page, in the terminal and in the report."""

import math
from collections.abc import Iterator

from bqr_core.data.codes import FirstWordsCode
from bqr_core.models.model import Model
from bqr_core.scoring.answers import policy_of
from bqr_core.scoring.sentences import decision_names
from bqr_core.stats.gaps import newcombe
from bqr_core.stats.intervals import Rate
from bqr_core.stats.policies.policy import REVIEW
from bqr_core.stats.policies.sequential import LEVEL
from bqr_core.studies.monitor.changes import Calibration
from bqr_core.studies.monitor.check import COST, ERROR, Check, Series
from bqr_core.studies.monitor.promise import Cost, Watched
from bqr_core.words import counted, listed, money, out_of, percent, quoted

STATUS_WORDS = {"holding": "holding", "broken": "broken", "too_early": "too early to tell"}
MOST_DRIFTS = 5
BLIND_SPOT = (
    "That takes the model's probabilities at their word, so it cannot see a change in what the columns mean for the "
    "outcome. Only outcomes can: bqr predict --audit, or the Score page, marks a random share of answers to check."
)
METHOD = (
    "The test may be read after every batch, if the file holds all cases since the model was put to use. While every "
    f"cap holds, the chance that it ever says broken is at most {percent(LEVEL)}, for cases that are independent. "
    "Holding is about these cases, and promises nothing of the next."
)


def verdict(result: Check) -> str:
    model, worst = result.model, result.worst
    if not result.fresh:
        return "Nothing can be told: none of these cases is known to be new to the model."
    if not result.labelled:
        return f"{'Too early to tell: no' if worst else 'No'} outcome is known yet. {_expectation(result)}"
    if worst is None:
        return _cost(result.cost) if result.cost else f"{_why_no_promise(model)} {_errors(result)}"
    if worst.status == "broken":
        return _broken(model, worst)
    if worst.status == "holding":
        overall = "; ".join(_against_cap(model, each) for each in result.watched if each.group is None)
        return f"The promise is holding{' in each group' * (result.watched[-1].group is not None)}: {overall}."
    if worst.group:
        waiting = dict.fromkeys(each.group or "" for each in result.watched if each.status == "too_early")
        return f"Too early to tell for {listed(waiting, most=3)}. Over all cases, the promise is holding."
    return f"Too early to tell: {_against_cap(model, worst)}."


def explanation(result: Check) -> str:
    """The sentence that follows the verdict."""
    worst = result.worst
    if not result.fresh:
        return "Give it cases that came later."
    if not result.labelled:
        return BLIND_SPOT if result.answers[REVIEW].count < result.fresh else ""
    if worst is None:
        return f"A policy for the lowest cost has no cap to break. {_errors(result)}" if result.cost else ""
    if worst.breach:
        start = (
            "That start is an estimate, and it may lie before this file"
            if worst.breach.at_once
            else "That start is an estimate"
        )
        ended = " With the later cases, the rate is back under the cap." * worst.breach.ended
        return f"{start}. The cases up to {worst.breach.alarm} were enough to show the breach.{ended}"
    if worst.status == "broken":
        return "That is more than chance explains. Without dates, it cannot be told since when."
    if worst.status == "holding":
        return "That is clearly under the cap, and the latest cases show no turn." if result.periods else ""
    if not worst.rate.total:
        return f"Of {counted(result.fresh, 'new case')}, {result.answers[REVIEW].count:,} went to review."
    if worst.blind:
        return "Some answers have no outcomes at all, so more cases like these cannot show that it holds."
    return "Chance could still explain that, or the latest cases, either way. Check again with the next batch added."


def details(result: Check) -> list[str]:
    """The counts, each test's own result, and what the probabilities foretold."""
    if not result.fresh:
        return []
    lines = [
        f"Of {counted(result.fresh, 'new case')}, {result.answers[REVIEW].count:,} went to review "
        f"({result.unfamiliar:,} as unfamiliar). An outcome is known for {result.labelled:,}."
    ]
    if result.labelled:
        lines += [_test(result.model, each) for each in result.watched]
        lines += [_errors(result)] * bool(result.watched and result.watched[0].cap != ERROR)
        lines.append(f"{_expectation(result)} {BLIND_SPOT * (result.labelled < result.fresh)}".strip())
    return lines


def changes(result: Check) -> list[str]:
    if not result.fresh:
        return []
    found = result.changes
    lines = [
        f"{quoted(drift.column)} is {drift.holds} in {drift.now:.0%} of the cases, against about {drift.before:.0%} in "
        "training."
        for drift in found.drifts[:MOST_DRIFTS]
    ] or ["No column has clearly drifted from training."]
    if texts := [code.column.name for code in result.model.encoder.codes if isinstance(code, FirstWordsCode)]:
        lines.append(f"This older model cannot check its text for drift: {listed(texts)}.")
    if more := [drift.column for drift in found.drifts[MOST_DRIFTS:]]:
        lines.append(f"Also drifted: {listed(more)}.")
    if found.calibration:
        lines += _calibration(result.model, found.calibration)
    lines += [
        f"Unforeseen mistakes gather where {spot.words}: {spot.error.value:.0%} of automatic answers are wrong, "
        f"against {spot.elsewhere.value:.0%} elsewhere, on {spot.error.total:,} such cases that did not suggest it."
        for spot in found.spots or ()
    ]
    return lines + ["No segment was confirmed to hold more than its share of unforeseen mistakes."] * (
        found.spots == ()
    )


def series_lines(model: Model, series: Series) -> tuple[str, list[str]]:
    """A heading and a line for each period or group, where there can be no chart."""
    what, spell = (
        ("Cost of a case", money) if series.measure == COST else (f"Share {_measure(model, series.measure)}", percent)
    )
    parts = zip(series.names, series.rows, series.observed, strict=True)
    lines = [f"{name}: {spell(each.value)} of {rows:,}" for name, rows, each in parts if not math.isnan(each.value)]
    return f"{what}, by {quoted(series.column)}", lines


def _broken(model: Model, worst: Watched) -> str:
    where, breach = f" for {quoted(worst.group)}" if worst.group else "", worst.breach
    if breach is None:
        return f"The promise is broken{where}: {_against_cap(model, worst)}."
    when = f"since the first of these cases ({breach.since})" if breach.at_once else f"since about {breach.since}"
    span = f"from then to {breach.alarm}, " if breach.ended else "" if breach.at_once else "from then on, "
    return f"The promise is broken{where} {when}: {span}{_against_cap(model, worst, breach.rate)}."


def _test(model: Model, each: Watched) -> str:
    where = f"For {quoted(each.group)}" if each.group else "Over all cases"
    since = f" since about {each.breach.since}" if each.breach else ""
    return f"{where}, {STATUS_WORDS[each.status]}{since}: in all, {_against_cap(model, each)}."


def _against_cap(model: Model, each: Watched, rate: Rate | None = None) -> str:
    rate, cap = rate or each.rate, f"a cap of {percent(each.limit)}"
    if math.isnan(rate.value):
        return f"no case yet bears on {cap} {_measure(model, each.cap)}"
    no, _, yes = decision_names(model)
    counts = {
        "max_error": f"{out_of(rate, 'automatic answers')} were wrong",
        "max_missed": f"{out_of(rate, f'{yes} cases')} were missed",
        "max_false_alarms": f"{out_of(rate, f'{no} cases')} were false alarms",
        "max_missed_amount": f"{rate.value:.1%} {_measure(model, each.cap)} ({rate.count:,} of {rate.total:,} cases)",
    }
    return f"{'at best ' * each.blind}{counts[each.cap]}, against {cap}"


def _measure(model: Model, cap: str) -> str:
    """To follow a share."""
    no, _, yes = decision_names(model)
    return {
        "max_error": "of automatic answers wrong",
        "max_missed": f"of {yes} cases missed",
        "max_false_alarms": f"of {no} cases as false alarms",
        "max_missed_amount": f"of the {quoted(model.amount.column.name) if model.amount else ''} of {yes} cases missed",
    }[cap]


def _errors(result: Check) -> str:
    if not result.error.total:
        return "No automatic answer has an outcome."
    return f"{out_of(result.error, 'automatic answers')} were wrong."


def _expectation(result: Check) -> str:
    foretold = {cap: rate for cap, rate in result.foretold.items() if not math.isnan(rate)}
    parts = [f"{rate:.1%} {_measure(result.model, cap)}" for cap, rate in foretold.items()]
    parts += [f"a cost of {money(result.cost.foretold)} a case"] if result.cost else []
    return f"The model itself expects {', and '.join(parts)}." if parts else "Every case goes to review."


def _why_no_promise(model: Model) -> str:
    if policy_of(model).standing == "uncertified":
        return "There is no promise to check: the model's cap could not be certified, so every case goes to review."
    return "There is no promise to check: the model was saved without a cap."


def _cost(cost: Cost) -> str:
    expected = cost.foretold if cost.held_out is None else cost.held_out
    source = "by the model's own probabilities" if cost.held_out is None else "from the held-out rows"
    if cost.real is None:
        return f"A case is expected to cost {money(expected)}, {source}."
    low, high = map(money, cost.real.interval)
    return (
        f"A case cost {'at least ' * cost.blind}{money(cost.real.value)} on average (95% interval {low} to {high}), "
        f"against {money(expected)} expected {source}."
    )


def _calibration(model: Model, found: Calibration) -> Iterator[str]:
    yes, baseline, now = decision_names(model)[2], model.baseline, found.base_rate
    if baseline:
        low, high = newcombe(now, Rate(round(baseline.base_rate * baseline.rows), baseline.rows)).interval
        move = "has risen" if low > 0 else "has fallen" if high < 0 else "has not clearly moved"
        yield f"The share of {yes} {move}: {now.value:.1%} now, and {baseline.base_rate:.1%} on the held-out rows."
    low, high = found.excess.interval
    lean = "too low" if low > 0 else "too high" if high < 0 else "right on average, as far as can be told"
    yield f"The probabilities are {lean}: they foretold {yes} in {found.stated:.1%}, and it came in {now.value:.1%}."
    if not math.isnan(found.auc.value):
        before = f", against {baseline.auc:.3f} on the held-out rows" if baseline and baseline.auc is not None else ""
        low, high = found.auc.interval
        yield f"It ranks these cases with an AUC of {found.auc.value:.3f} ({low:.3f} to {high:.3f}){before}."
