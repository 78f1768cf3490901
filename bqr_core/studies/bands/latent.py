"""Where does the latent score lie along a column, and do the bands hold the truth where it is known?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bqr_core.models.model import Model
from bqr_core.records import Bools, Floats
from bqr_core.stats.bands.coverage import bands_of
from bqr_core.stats.heads import Prediction
from bqr_core.stats.thinning import evenly
from bqr_core.studies.bands.check import Check, check_calibrated, check_stretched
from bqr_core.studies.bands.truth import Target
from bqr_core.studies.sweep import MOST_CATEGORIES, POINTS, Sweep, sweep
from bqr_core.studies.training import Run
from bqr_core.words import counted, quoted

HIDDEN = "The hidden number"
_MOST_ROWS = 2000  # enough to find the column to start with
_FEW_VALUES = 5  # a column with no more makes a poor picture


@dataclass(frozen=True, eq=False)
class Dots:
    """Held-out rows to draw beside a sweep: their place along it, their label, and their true latent if known."""

    places: pd.Series
    labels: Bools
    latent: Floats | None


@dataclass(frozen=True, eq=False)
class Bands:
    """A sweep's quantiles (values, levels), in the units of ``target`` if the truth is known.

    ``boundary`` is where the model turns from no to yes, and ``threshold`` where the labels do. Calibrated bands, and
    those learnt from ``cuts``, are about the target itself and have no boundary.
    """

    sweep: Sweep
    quantiles: Floats
    boundary: float | None = 0.0
    rows: Dots | None = None
    target: str | None = None
    threshold: float | None = None
    true_quantiles: Floats | None = None
    check: Check | None = None
    cuts: Floats | None = None
    target_values: tuple[str, ...] = ()
    others_held: bool = False

    @property
    def verdict(self) -> str:
        about = self._middle_moves() if self.boundary is None else self.sweep.verdict
        if self.others_held:
            about = _opened("For a typical row", about)
        if self.cuts is not None:
            about = _opened(f"With {counted(len(self.cuts), 'cut-point')}", about)
        return f"{about} {self.check.verdict}" if self.check else about

    @property
    def uncertain(self) -> Bools:
        """Where the outermost band, as drawn, spans the line between no and yes."""
        if self.boundary is not None or self.threshold is None:
            return self.sweep.uncertain
        return (self.quantiles[:, 0] <= self.threshold) & (self.quantiles[:, -1] > self.threshold)

    @property
    def guessed(self) -> bool:
        """Whether some of their height rests on labels that all agree."""
        return self.boundary is not None and bool(self.sweep.silent.any())

    def _middle_moves(self) -> str:
        middle = self.quantiles[:, np.abs(self.sweep.heads.levels - 0.5).argmin()]
        low, high = self._spelt(middle.min()), self._spelt(middle.max())
        name = HIDDEN.lower() if self.target == HIDDEN else quoted(self.target or "")
        reach = f"stays at {low}" if low == high else f"ranges from {low} to {high}"
        along = "across the held-out rows" if self.sweep.column is None else f"along {quoted(self.sweep.column)}"
        return f"The estimate of {name} {reach} {along}."

    def _spelt(self, value: float) -> str:
        """A grade by its name; a number with the digits that the bands' reach calls for."""
        if names := self.target_values:
            return quoted(names[int(np.clip(round(value), 0, len(names) - 1))])
        digits = 1 - int(np.floor(np.log10(np.ptp(self.quantiles) / 3 or 1.0)))
        return f"{round(value, digits) + 0.0:,.{max(digits, 0)}f}"


def _opened(opening: str, sentence: str) -> str:
    return f"{opening}, {sentence[0].lower()}{sentence[1:]}"


def latent_bands(run: Run, *, column: str | None, pooled: bool = True) -> Bands:
    """Bands from the labels alone: along a column, the others held at a typical row; or each held-out row's own."""
    check = check_stretched(run, pooled=pooled)
    swept, rows = sweep_held_out(run, run.model, run.held_out.heads, column, check.truth.held_out if check else None)
    if check is None:
        return Bands(swept, bands_of(swept.heads, pooled=pooled), rows=rows, others_held=_others_held(run, swept))
    bands = checked_bands(run, swept, check.units.quantiles(swept.heads), rows, check)
    return replace(bands, boundary=check.units.offset)


def calibrated_bands(run: Run, target: Target, *, column: str | None) -> Bands:
    """The same picture, with the target's quantiles among training rows that got such a score."""
    check = check_calibrated(run, target)
    swept, rows = sweep_held_out(run, run.model, run.held_out.heads, column, check.truth.held_out)
    return checked_bands(run, swept, check.units.quantiles(swept.prediction.log_odds), rows, check)


def checked_bands(run: Run, swept: Sweep, quantiles: Floats, rows: Dots, check: Check) -> Bands:
    """Quantiles in the target's units, with all that is known of the truth."""
    curve = run.dataset.curve
    return Bands(
        swept,
        quantiles,
        boundary=None,
        rows=rows,
        target=HIDDEN if curve else run.dataset.target,
        threshold=check.truth.threshold,
        true_quantiles=curve.quantiles(swept.values, swept.heads.levels) if curve and swept.column else None,
        check=check,
        target_values=check.truth.target.names,
        others_held=_others_held(run, swept),
    )


def _others_held(run: Run, swept: Sweep) -> bool:
    return swept.column is not None and len(run.dataset.columns) > 1


def sweep_held_out(
    run: Run,
    model: Model,
    held_out: Prediction,
    column: str | None,
    latent: Floats | None,
    order_by: Floats | None = None,
) -> tuple[Sweep, Dots]:
    """A model's sweep, and the held-out rows that go with it. With no column, rows are ranked by ``order_by``, or p."""
    labels = run.held_out.labels
    ranked = np.argsort(held_out.log_odds if order_by is None else order_by, kind="stable")
    if column is None:
        places = evenly(len(ranked), 2 * POINTS)
        drawn, ranks = ranked[places], pd.Series(100 * (places + 0.5) / len(ranked))
        rows = Dots(ranks, labels[drawn], None if latent is None else latent[drawn])
        return Sweep(None, ranks, False, held_out[drawn], run.dataset.class_names), rows

    cells, texts = run.held_out.column(column).reset_index(drop=True), None
    if model.encoder[column].column.kind == "text" and cells.notna().any():  # a model keeps no texts, so borrow some
        written = cells.iloc[ranked].dropna().drop_duplicates()
        texts = written.iloc[evenly(len(written), MOST_CATEGORIES // 2)]
    return sweep(model, model.typical_row(), column, texts), Dots(cells, labels, latent)


def leading_column(run: Run) -> str | None:
    """The column to start with: the many-valued number that best follows the prediction, else the first plain one."""
    dataset, rows = run.dataset, run.training[evenly(len(run.training), _MOST_ROWS)]
    numbers = rows.features.select_dtypes("number").reset_index(drop=True)
    scores = pd.Series(rows.scores.log_odds)
    with np.errstate(invalid="ignore", divide="ignore"):
        closeness = numbers.loc[:, numbers.nunique() > _FEW_VALUES].rank().corrwith(scores.rank()).abs().dropna()
    if len(closeness):
        return str(closeness.idxmax())
    return next((column.name for column in dataset.columns if column.kind not in ("text", "picture")), None)
