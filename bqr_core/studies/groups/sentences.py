"""A breakdown by groups in plain sentences and tables. They are plain text: whoever shows them escapes them."""

from collections.abc import Sequence

import pandas as pd

from bqr_core.stats.gaps import equal_rows
from bqr_core.stats.intervals import Rate
from bqr_core.studies.groups.breakdown import BASE_RATE, FEW_ROWS, LEVEL, TREATMENT, Breakdown, Gap, all_gaps, too_few
from bqr_core.studies.training import Run
from bqr_core.words import counted, listed, out_of, percent, quoted

TITLES = {
    "yes": "Answered yes",
    "no": "Answered no",
    "review": "Sent to review",
    "missed": "Missed",
    "false_alarms": "False alarms",
    "error": "Wrong, of decided",
    BASE_RATE: "Base rate",
}
METHOD = (
    f"A gap is called clear only if it stands after allowing for every pair and measure compared in its column, so "
    f"groups that are treated alike show one in at most {LEVEL:.0%} of samples. Each interval is for one gap alone."
)
_CAPPED = {"error": "error", "missed": "missed positives", "false_alarms": "false alarms"}


def verdict(result: Breakdown) -> str:
    column = quoted(result.column)
    if result.gaps:
        return f"The largest clear gap by {column}: {_headline(result.gaps, result)}"
    if not result.decides:
        idle = f"Every case goes to a person, so the policy says nothing about {column}."
        if not result.model_gaps:
            return idle
        gap = _headline(result.model_gaps, result)
        return f"{idle} If the model answered them all, the largest clear gap would be this: {gap}"
    gaps = all_gaps([group for group in result.groups if not group.tiny])
    if not gaps and sum(not group.tiny for group in result.groups) < 2:
        return f"Cannot tell by {column}: it takes two groups with at least {FEW_ROWS} held-out rows each."
    unjudged = [*(group.name for group in result.groups if group.tiny), *result.absent]
    reach = max((gap.size.interval[1] for gap in gaps), default=0.0)
    return (
        f"No clear gap {'among the larger groups of' if unjudged else 'by'} {column}"
        + (f", though one of up to {_points(reach)} points cannot be ruled out." if reach else ".")
        + (f" There are too few held-out rows to tell for {listed(unjudged)}." if unjudged else "")
    )


def details(result: Breakdown) -> tuple[str, ...]:
    """A clear gap in each measure that the verdict leaves out, then the base rates, the caps and the tiny groups."""
    gaps = result.gaps or result.model_gaps
    others = (_gap(gap, result) for gap in _surest_of_each(gaps) if gap.measure not in ("yes", gaps[0].measure))
    lines = [line[0].upper() + line[1:] if result.gaps else f"If the model answered all, {line}" for line in others]
    lines += _base_rates(result)
    if result.decides:
        lines += [_against_cap(result, measure) for measure in result.caps]
    if gaps and (unjudged := [*(group.name for group in result.groups if group.tiny), *result.absent]):
        lines.append(f"With under {FEW_ROWS} held-out rows, even a large gap can go unseen for {listed(unjudged)}.")
    return tuple(lines)


def caveats(run: Run) -> tuple[str, ...]:
    """What counts and intervals on these held-out rows are worth, where that is less than it seems."""
    weight, by = run.dataset.choice.roles.weight, quoted(run.split.by or "")
    weighted = (
        f"Counts are of rows, while rates are weighted by {quoted(weight or '')}. Intervals and tests take weighted "
        "rows as fewer equal ones, which is approximate, and know nothing of a survey's clusters or strata."
    )
    split = {
        "group": f"Rows that share a value of {by} are not independent, so these intervals are too narrow, and what "
        "looks clear can be chance.",
        "date": f"These are the latest rows by {by}: the intervals describe that period, and the next can differ.",
    }
    return tuple(filter(None, (weighted if weight else "", split.get(run.split.kind))))


def counts_table(result: Breakdown) -> pd.DataFrame:
    """Every count with its rate and 95% interval, as text."""
    measures = (BASE_RATE, *TREATMENT, "error")
    columns = {TITLES[measure]: list(map(_cell, result.rates(measure))) for measure in measures}
    return pd.DataFrame({"Group": [group.name for group in result.groups]} | columns)


def gaps_table(result: Breakdown) -> pd.DataFrame:
    """Every clear gap, as text."""
    rows = [
        (TITLES[gap.measure], gap.higher.name, gap.lower.name, _points(gap.size.value), _interval(gap))
        for gap in (*result.gaps, *result.base_rate_gaps)
    ]
    return pd.DataFrame(rows, columns=["Clear gap in", "Higher in", "Lower in", "Points", "95% interval"])


def _headline(gaps: Sequence[Gap], result: Breakdown) -> str:
    """The largest gap. One in the answer yes is always told too, since that is the answer that is acted on."""
    in_yes = (gap for gap in _surest_of_each(gaps) if gap.measure == "yes" and gap is not gaps[0])
    return " Also, ".join(_gap(gap, result) for gap in (gaps[0], *in_yes))


def _surest_of_each(gaps: Sequence[Gap]) -> list[Gap]:
    """For each measure, the gap that is widest against its own interval. The largest is often a small group's."""
    surest: dict[str, Gap] = {}
    for gap in sorted(gaps, key=lambda gap: -gap.size.interval[0] / gap.size.value):
        surest.setdefault(gap.measure, gap)
    return list(surest.values())


def _base_rates(result: Breakdown) -> list[str]:
    """Where they differ most surely, or else between the groups that the verdict names."""
    named = [group for gap in (result.gaps or result.model_gaps)[:1] for group in (gap.higher, gap.lower)]
    gaps = _surest_of_each(result.base_rate_gaps) or all_gaps(named, [BASE_RATE])
    return [f"Unequal base rates make some gaps unavoidable. Here {_gap(gap, result)}" for gap in gaps]


def _gap(gap: Gap, result: Breakdown) -> str:
    no, yes = map(quoted, result.class_names)
    what = {
        "yes": f"the automatic answer is {yes} for",
        "no": f"the automatic answer is {no} for",
        "review": "a person reviews",
        "missed": f"among real {yes} cases, it misses",
        "false_alarms": f"among real {no} cases, a false alarm is raised for",
        BASE_RATE: f"the real outcome is {yes} for",
    }[gap.measure]
    higher, lower = (
        f"{rate.value:.1%} of {quoted(group.name)}" + f" (only {counted(rate.total, 'row')})" * too_few(rate)
        for group, rate in zip((gap.higher, gap.lower), gap.rates, strict=True)
    )
    return f"{what} {higher} and {lower}, a gap of {_points(gap.size.value)} points (95% interval {_interval(gap)})."


def _against_cap(result: Breakdown, measure: str) -> str:
    cap = result.caps[measure]
    rates = list(zip((group.name for group in result.groups), result.rates(measure), strict=True))
    over = [f"{quoted(name)} ({rate.count:,} of {rate.total:,})" for name, rate in rates if rate.interval[0] > cap]
    few = [name for name, rate in rates if too_few(rate) and rate.interval[0] <= cap]
    finding = f"is clearly exceeded in {', '.join(over)}" if over else "is not clearly exceeded in any group"
    doubt = f", and there are too few cases to tell for {listed(few)}" if few else ""
    scope = "each large enough protected group" if result.goal.in_each_group else "all cases together"
    return f"The cap of {percent(cap)} on {_CAPPED[measure]} covers {scope}; it {finding}{doubt}."


def _points(gap: float) -> str:
    return f"{100 * gap:.1f}"


def _interval(gap: Gap) -> str:
    return " to ".join(map(_points, gap.size.interval))


def _cell(rate: Rate) -> str:
    low, high = rate.interval
    mark = ", too few" if too_few(rate) else ""
    return f"{out_of(rate)} \n{low:.1%} to {high:.1%}{mark}" if equal_rows(rate)[1] else "no cases"
