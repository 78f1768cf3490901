"""Leaving a column out does not hide it. Which inputs stand in for a protected one, and which look protected?"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.intervals import Estimate
from bqr_core.stats.links import logit
from bqr_core.stats.scores import auc, auc_estimate
from bqr_core.stats.thinning import at_random
from bqr_core.studies.groups.breakdown import FEW_ROWS
from bqr_core.studies.groups.grouping import protected_groups
from bqr_core.words import listed, quoted

# The whole interval of an AUC must lie above these.
STANDS_IN = 0.7
TELLS_SOMETHING = 0.55
MOST_GROUPS = 6
MOST_NAMED = 5
MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 20_000, 2_000, 400_000
RANGES = 20
PRIOR_ROWS = 5
ROWS_A_VALUE = 20  # a number that repeats this often may be a code, such as a postcode, and is taken value by value

_PERSON = "customer|client|applicant|patient|employee|borrower|driver|person|user|student"
_PROTECTED_NAME = re.compile(
    r"\b(sex|sexe|sexo|gender|geschlecht|race|racial|ethnic\w*|religio\w*|nationality|citizen\w*|caste|disab(ility|led)"
    r"|marital|married|pregnan\w*|sexual\w*|veteran|dob|birth ?(date|day|year|place)|of birth|native country)\b"
    rf"|^(({_PERSON}) ?)?(age|âge|edad)( ?(group|band|range|bracket|cat\w*|(in )?years|at .*))?$"
)
_SEXES = ({"male", "female"}, {"man", "woman"}, {"men", "women"})


@dataclass(frozen=True)
class StandIn:
    """How well ``column``, or all inputs together if it is None, tells one protected group from the others."""

    column: str | None
    group: str
    auc: Estimate


@dataclass(frozen=True)
class Proxies:
    """Learnt on half of the rows and measured on the other. ``together`` is None if there are too few to do that."""

    protected: str
    stand_ins: tuple[StandIn, ...] = ()
    together: StandIn | None = None

    @property
    def account(self) -> str:
        column = quoted(self.protected)
        if self.together is None:
            return f"There are too few rows, groups or inputs to tell whether an input stands in for {column}."
        if self.stand_ins:
            names, strongest = [str(one.column) for one in self.stand_ins], self.stand_ins[0]
            return (
                f"{listed(names, most=MOST_NAMED)} can stand in for {column}, so the model can still treat its groups "
                f"differently: {quoted(names[0])} alone {_tells(strongest)}."
            )
        if self.together.auc.interval[0] > TELLS_SOMETHING:
            return f"No one input stands in for {column}, but their combination {_tells(self.together)}."
        return f"No input was found to stand in for {column}, alone or added to the others."


def find_proxies(dataset: Dataset) -> tuple[Proxies, ...]:
    """For each protected column. The target plays no part, and free text is not searched."""
    names = [column.name for column in dataset.columns if column.kind not in ("text", "picture")]
    if not names or not dataset.choice.roles.protect:
        return tuple(map(Proxies, dataset.choice.roles.protect))
    rows = at_random(len(dataset), min(max(MOST_CELLS // len(names), FEWEST_ROWS), MOST_ROWS))
    table = dataset.table.iloc[np.random.default_rng(0).permutation(rows)]
    codes = np.column_stack([_coarse(table[name]) for name in names])
    return tuple(_proxies(table[protected], names, codes) for protected in dataset.choice.roles.protect)


def protected_looking(dataset: Dataset) -> tuple[str, ...]:
    """Inputs that are named like a trait that law often protects, or that hold the sexes."""

    def looks_protected(name: str) -> bool:
        words = re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()
        values = dataset.table[name]
        levels = values.cat.categories[:MOST_GROUPS] if isinstance(values.dtype, pd.CategoricalDtype) else ()
        held = {str(level).lower() for level in levels}
        return bool(_PROTECTED_NAME.search(words)) or any(sexes <= held for sexes in _SEXES)

    return tuple(column.name for column in dataset.columns if looks_protected(column.name))


def in_use_note(names: tuple[str, ...]) -> str:
    one = len(names) == 1
    return (
        f"The model learns from {listed(names)}, which {'looks like a trait' if one else 'look like traits'} that the "
        f"law may protect. Protect {'it' if one else 'them'} to leave {'it' if one else 'them'} out and compare groups."
    )


def _proxies(values: pd.Series, names: list[str], codes: Ints) -> Proxies:
    groups, group_names = protected_groups(values)
    codes, groups = codes[groups >= 0], groups[groups >= 0]
    sizes = np.bincount(groups)
    largest = np.argsort(-sizes, kind="stable")[: MOST_GROUPS if len(sizes) > 2 else 1]
    found = [
        one
        for group in largest
        if min(sizes[group], len(groups) - sizes[group]) >= 2 * FEW_ROWS
        for one in _telling(codes, groups == group, names, group_names[group])
    ]
    surest: dict[str | None, StandIn] = {}
    for one in sorted(found, key=lambda one: -one.auc.interval[0]):
        surest.setdefault(one.column, one)
    together = surest.pop(None, None)
    return Proxies(str(values.name), tuple(one for one in surest.values() if one.auc.interval[0] > STANDS_IN), together)


def _telling(codes: Ints, member: Bools, names: list[str], group: str) -> list[StandIn]:
    """Half of the rows teach, and the rest test. Inputs are combined on the scores that one quarter gives another."""
    from sklearn.linear_model import LogisticRegression

    order = np.argsort(member, kind="stable")  # so that each part gets its share of the group
    learning, testing, first, second = order[::2], order[1::2], order[::4], order[2::4]
    crossed = np.vstack([_scores(codes, member, first, second), _scores(codes, member, second, first)])
    scores, truth = _scores(codes, member, learning, testing), member[testing]
    combined = LogisticRegression(max_iter=500).fit(crossed, member[np.r_[second, first]]).decision_function(scores)
    alone = {name: own for name, own in zip(names, scores.T, strict=True) if auc(truth, own) > STANDS_IN}
    return [StandIn(name, group, auc_estimate(truth, own)) for name, own in (*alone.items(), (None, combined))]


def _scores(codes: Ints, member: Bools, learning: Ints, asked: Ints) -> Floats:
    """For each input, how much a row's value raises the log-odds of the group among the learning rows."""
    prior, scores = member[learning].mean(), []
    for column in codes.T:
        rows, members = (np.bincount(column[learning], own, column.max() + 1) for own in (None, member[learning]))
        scores.append(logit((members + PRIOR_ROWS * prior) / (rows + PRIOR_ROWS))[column[asked]] - logit(prior))
    return np.column_stack(scores)


def _coarse(values: pd.Series) -> Ints:
    if values.dtype.kind in "iufM" and values.nunique() > max(RANGES, len(values) / ROWS_A_VALUE):
        values = values.rank(pct=True) * RANGES // 1
    return pd.factorize(values, use_na_sentinel=False)[0]


def _tells(one: StandIn) -> str:
    low, high = one.auc.interval
    return (
        f"tells {quoted(one.group)} from the other groups with an AUC of {one.auc.value:.2f} (95% interval "
        f"{low:.2f} to {high:.2f}; 0.5 is chance)"
    )
