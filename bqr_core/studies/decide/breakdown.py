"""Does a policy treat some kinds of case worse than others?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import cell_text, value_text
from bqr_core.data.dataset import Dataset
from bqr_core.records import Ints
from bqr_core.stats.intervals import Rate
from bqr_core.stats.outcomes import Outcomes
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.training import Run
from bqr_core.words import percent, quoted

MOST_LEVELS = 10
RANGES = 5
MEASURES = {"decided": "Decided", "error": "Wrong, of decided", "missed": "Missed", "false_alarms": "False alarms"}
_CAPPED = {"error": "error", "missed": "missed positives", "false_alarms": "false alarms"}


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Held-out outcomes for each group of one column. ``caps`` holds the policy's cap on each of ``MEASURES``."""

    column: str
    groups: tuple[tuple[str, Outcomes], ...]
    caps: dict[str, float]

    @property
    def measure(self) -> str:
        """The mistake to draw."""
        return next(iter(self.caps), "error")

    def rates(self, measure: str) -> list[Rate]:
        return [getattr(outcomes, measure) for _, outcomes in self.groups]

    @property
    def verdict(self) -> str:
        names, decided = [quoted(name) for name, _ in self.groups], self.rates("decided")
        least, most = (pick(range(len(names)), key=lambda group: decided[group].value) for pick in (min, max))
        spread = (
            f"Decides {percent(decided[least].value)} of cases in every group."
            if decided[least].value == decided[most].value
            else f"Decides from {percent(decided[least].value)} of cases in {names[least]} "
            f"to {percent(decided[most].value)} in {names[most]}."
        )
        return " ".join([spread, *map(self._against_cap, self.caps)]) if decided[most].count else spread

    def _against_cap(self, measure: str) -> str:
        cap = self.caps[measure]
        over = [
            f"{quoted(name)} ({rate.count:,} of {rate.total:,})"
            for (name, _), rate in zip(self.groups, self.rates(measure), strict=True)
            if rate.interval[0] > cap
        ]
        finding = f"is clearly exceeded in {', '.join(over)}" if over else "is not clearly exceeded in any group"
        return f"The cap of {percent(cap)} on {_CAPPED[measure]} covers all cases together; it {finding}."

    def table(self) -> pd.DataFrame:
        """Every count with its rate and 95% interval, as text."""
        columns = {title: list(map(_cell, self.rates(measure))) for measure, title in MEASURES.items()}
        return pd.DataFrame({"Group": [name for name, _ in self.groups]} | columns)


def breakdown(run: Run, decision: Decision, column: str) -> Breakdown:
    """Any column will do, one left out of the model too. Numbers and dates go in fifths, and rare levels together."""
    evidence, goal = decision.evidence, decision.policy.goal
    codes, names = _groups(run.held_out.column(column))
    decisions = decision.policy.decide(evidence.probability, evidence.unfamiliar)
    groups = tuple(
        (name, Outcomes.of(evidence.labels[rows], decisions[rows]))
        for code, name in (*enumerate(names), (-1, "(missing)"))
        if (rows := codes == code).any()
    )
    caps = {"error": goal.max_error, "missed": goal.max_missed, "false_alarms": goal.max_false_alarms}
    return Breakdown(column, groups, {measure: cap for measure, cap in caps.items() if cap})


def telling_column(dataset: Dataset) -> str:
    """A first column to look at: one with a few named groups if there is one."""
    return next((column for column in dataset.columns if column.kind == "categorical"), dataset.columns[0]).name


def _groups(values: pd.Series) -> tuple[Ints, list[str]]:
    """Each row's group, -1 where the value is missing, and the groups' names."""
    codes, levels = pd.factorize(values, sort=True)
    if len(levels) <= MOST_LEVELS:
        return codes, [_text(level) for level in levels]
    counts = np.bincount(codes[codes >= 0])
    if values.dtype.kind in "iufM":
        group = RANGES * (counts.cumsum() - counts / 2) // counts.sum()
        _, first, group = np.unique(group, return_index=True, return_inverse=True)
        ends = list(zip(levels[first], levels[np.append(first[1:], len(levels)) - 1], strict=True))
        texts = _fewest_digits({end for pair in ends for end in pair})
        names = [texts[low] if low == high else f"{texts[low]} to {texts[high]}" for low, high in ends]
    else:
        common = np.argsort(-counts, kind="stable")[: MOST_LEVELS - 1]
        group = np.full(len(levels), len(common))
        group[common] = np.arange(len(common))
        names = [*map(_text, levels[common]), f"({len(levels) - len(common):,} other values)"]
    return np.where(codes < 0, -1, group[codes]), names


def _fewest_digits(values: set[object]) -> dict[object, str]:
    """Each value's text, with as few digits as keep them distinct."""
    for digits in range(3, 18):
        texts = {value: value_text(value, digits) for value in values}
        if len(set(texts.values())) == len(values):
            break
    return texts


def _text(value: object) -> str:
    return value if isinstance(value, str) else cell_text(value)


def _cell(rate: Rate) -> str:
    low, high = rate.interval
    return (
        f"{rate.count:,} of {rate.total:,}: {rate.value:.1%} \n({low:.1%} to {high:.1%})" if rate.total else "no cases"
    )
