"""Which columns move the model's latent score, and which way? SHAP values on held-out rows.

The score is the smoothed mean of the network's quantiles. For any other model it is the log-odds.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import cell_text, value_text
from bqr_core.models.rivals.attribution import attribute_any
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.heads import Prediction
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.smoothing import smoothed_mean
from bqr_core.studies.sweep import MOST_CATEGORIES
from bqr_core.studies.training import Run
from bqr_core.studies.what_if.distribution import median
from bqr_core.studies.what_if.edits import chance_beside_answer
from bqr_core.words import counted, quoted
from bqr_core.work import Work

MOST_ROWS = 200
_MOST_CELLS = 6000  # the work grows with rows × columns, so a wide table explains fewer rows
_FEWEST_ROWS = 20
_UNSURE_ROWS = 15


@dataclass(frozen=True, eq=False)
class Explanation:
    """``values`` (rows, columns) goes with ``cells``. Columns come most important first, rows likeliest yes first.

    Heads lean to one side, so their mean is not zero at a chance of 50%. Their median is. ``even_score``, the
    score that stands for 50%, is the usual gap between the two among the least sure held-out rows. Log-odds, which are
    explained if ``of_heads`` is false, need no such care.
    """

    class_names: tuple[str, str]
    cells: pd.DataFrame
    kinds: dict[str, str]
    values: Floats
    base: float
    exact: bool
    row_names: tuple[str, ...]
    probability: Floats
    labels: Bools
    medians: Floats
    even_score: float
    of_heads: bool = True

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    @cached_property
    def importance(self) -> Floats:
        return np.abs(self.values).mean(axis=0)

    @cached_property
    def shares(self) -> Floats:
        return self.importance / (self.importance.sum() or 1.0)

    def effects(self, column: str) -> Floats:
        return self.values[:, self.columns.index(column)]

    def effect_of_gaps(self, column: str) -> float:
        """The mean effect on the rows that have no value there."""
        return float(self.effects(column)[self.cells[column].isna()].mean())

    def ranks(self, column: str) -> Floats:
        """Each cell's place in its column, from 0 (lowest) to 1. NaN for gaps, and where values have no order."""
        if self.kinds[column] not in ("numeric", "date"):
            return np.full(len(self.cells), np.nan)
        places = self.cells[column].rank().to_numpy(np.float64)
        low, high = np.nanmin(places, initial=np.inf), np.nanmax(places, initial=-np.inf)
        return (places - low) / (high - low) if high > low else places * 0 + 0.5

    def texts(self, column: str) -> list[str]:
        return [value_text(cell) for cell in self.cells[column]]

    def mean_effects(self, column: str) -> pd.Series:
        """The mean effect of each value, lowest first. Of many values, those whose rows are moved the most in all."""
        by_value = pd.Series(self.effects(column)).groupby(self.texts(column))
        return by_value.mean()[by_value.sum().abs().nlargest(MOST_CATEGORIES).index].sort_values()

    @property
    def verdict(self) -> str:
        first, *others = self.columns
        if not self.importance.any():
            return "No column moves the score: the model says the same of every row."
        if not others:
            return f"There is one column, {quoted(first)}, so it takes all the credit for every row's score."
        followers = " and ".join(
            f"{quoted(name)} ({share:.0%})" for name, share in zip(others[:2], self.shares[1:], strict=False)
        )
        return (
            f"{quoted(first)} moves the score most, with {self.shares[0]:.0%} of all movement over "
            f"{counted(len(self.cells), 'held-out row')}. Next: {followers}."
        )


def rows_explained(run: Run) -> int:
    wanted = np.clip(_MOST_CELLS // len(run.dataset.columns), _FEWEST_ROWS, MOST_ROWS)
    return min(int(wanted), len(run.held_out))


def explain_run(run: Run) -> Work[Explanation]:
    """Explain a random sample of the held-out rows, against the model's own background rows."""
    held_out = run.held_out
    sample = held_out[np.random.default_rng(0).choice(len(held_out), rows_explained(run), replace=False)]
    rows = sample[np.argsort(-sample.scores.log_odds, kind="stable")]
    return (yield from _explain(run, rows.positions, rows.scores))


def explain_row(run: Run, position: int) -> Work[Explanation]:
    """Explain any one of the dataset's rows. It gets the values that it would have among others."""
    return (yield from _explain(run, np.array([position]), run.scorer.predict(run.dataset.features.iloc[[position]])))


def _explain(run: Run, positions: Ints, said: Scores) -> Work[Explanation]:
    dataset = run.dataset
    cells = dataset.features.iloc[positions].reset_index(drop=True)
    found = yield from attribute_any(run.scorer, cells, device=run.recipe.device)
    order = np.argsort(-np.abs(found.values).mean(axis=0), kind="stable")
    return Explanation(
        class_names=dataset.class_names,
        cells=cells[[found.columns[place] for place in order]],
        kinds={column.name: column.kind for column in dataset.columns},
        values=found.values[:, order],
        base=found.base,
        exact=found.exact,
        row_names=_row_names(run, positions),
        probability=said.probability,
        labels=dataset.labels[positions],
        medians=median(said.quantiles, said.levels) if isinstance(said, Prediction) else said.log_odds,
        even_score=_even_score(run.held_out.heads) if isinstance(said, Prediction) else 0.0,
        of_heads=isinstance(said, Prediction),
    )


def _even_score(heads: Prediction) -> float:
    unsure = heads.quantiles[np.argsort(heads.confidence, kind="stable")[:_UNSURE_ROWS]]
    return float(np.median(smoothed_mean(unsure, heads.levels) - median(unsure, heads.levels)))


def later_period_note(run: Run) -> str | None:
    if run.split.kind != "date" or run.split.by not in run.dataset.features:
        return None
    return (
        f"These rows are the latest by {quoted(run.split.by or '')}, and are compared with the earlier, training rows. "
        "So that column's push can be large without telling one of them from another."
    )


def _row_names(run: Run, rows: Ints) -> tuple[str, ...]:
    """Rows are counted from 1, below the header; an identifier, if the table has one, helps to find them."""
    names = [f"Row {number + 1:,}" for number in run.dataset.source_rows[rows]]
    if not run.dataset.identifiers:
        return tuple(names)
    identifiers = run.dataset.table[run.dataset.identifiers[0]].iloc[rows]
    return tuple(f"{name} ({value_text(cell)})" for name, cell in zip(names, identifiers, strict=True))


@dataclass(frozen=True, eq=False)
class Waterfall:
    """One row's way from the base value to its score. ``steps`` are the largest first; the rest are summed as one.

    ``score`` is above ``even_score`` just when yes is the likelier class.
    """

    class_names: tuple[str, str]
    columns: tuple[str, ...]
    cells: tuple[str, ...]
    steps: Floats
    other_columns: int
    others: float
    base: float
    score: float
    even_score: float
    probability: float
    verdict: str
    scale: str = "latent score"


def waterfall(explanation: Explanation, row: int, *, most_steps: int = 10) -> Waterfall:
    values, names = explanation.values[row], explanation.class_names
    order = np.argsort(-np.abs(values), kind="stable")
    shown = order if len(order) <= most_steps else order[: most_steps - 1]
    columns = tuple(explanation.columns[place] for place in shown)
    cells = tuple(value_text(explanation.cells[name].iloc[row]) for name in columns)
    probability = chance_beside_answer(explanation.probability[row])
    score, even = explanation.base + float(values.sum()), explanation.even_score
    if (score > even) != (explanation.probability[row] > 0.5):  # so near to it that the row's own skew matters
        even = score - explanation.medians[row]
    verdict = (
        f"{explanation.row_names[row]}: the chance of {quoted(names[1])} is {probability}, "
        f"and it is really {quoted(names[int(explanation.labels[row])])}."
    )
    if largest := values[order[0]]:
        cell, side = cell_text(explanation.cells[columns[0]].iloc[row]), names[int(largest > 0)]
        verdict += f" The largest push, towards {quoted(side)}, comes from {quoted(columns[0])} being {cell}"
        verdict += "." if (largest > 0) == (score > even) else ", but is not enough to make that likelier."
    return Waterfall(
        class_names=names,
        columns=columns,
        cells=cells,
        steps=values[shown],
        other_columns=len(order) - len(shown),
        others=float(values[order[len(shown) :]].sum()),
        base=explanation.base,
        score=score,
        even_score=float(even),
        probability=float(explanation.probability[row]),
        verdict=verdict,
        scale="latent score" if explanation.of_heads else "log-odds",
    )
