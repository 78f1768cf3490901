"""Where does the latent score lie along a column, and do the bands hold the truth where it is known?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bqr_core.models.model import Model
from bqr_core.records import Bools, Floats
from bqr_core.stats.coverage import Coverage, Scale, band_scale, bands_of, coverage, in_latent_units, untied
from bqr_core.stats.heads import Prediction
from bqr_core.stats.intervals import Rate
from bqr_core.stats.thinning import evenly
from bqr_core.studies.sweep import MOST_CATEGORIES, POINTS, Sweep, sweep
from bqr_core.studies.training import Run
from bqr_core.words import counted

_MOST_ROWS = 2000  # enough to find the column to start with


@dataclass(frozen=True, eq=False)
class Dots:
    """Held-out rows to draw beside a sweep: their place along it, their label, and their true latent if known."""

    places: pd.Series
    labels: Bools
    latent: Floats | None


@dataclass(frozen=True, eq=False)
class Bands:
    """A sweep's quantiles (values, levels), in the units of ``target`` if the truth is known.

    ``boundary`` is where the model turns from no to yes, and ``threshold`` where the labels do. Bands learnt from
    ``cuts`` are about the target itself, and have no boundary. ``tied`` rows were spread out (see ``untied``).
    """

    sweep: Sweep
    quantiles: Floats
    boundary: float | None = 0.0
    rows: Dots | None = None
    target: str | None = None
    threshold: float | None = None
    true_quantiles: Floats | None = None
    coverage: Coverage | None = None
    cuts: Floats | None = None
    target_values: tuple[str, ...] = ()
    tied: bool = False
    others_held: bool = False

    @property
    def verdict(self) -> str:
        if self.cuts is None or self.coverage is None:
            about = self.sweep.verdict
            if self.others_held:
                about = f"For a typical row, {about[0].lower()}{about[1:]}"
            return f"{about} {self._band_holds()}".strip()
        return (
            f"With {counted(len(self.cuts), 'cut-point')} and no rescaling, coverage is off by "
            f"{self.coverage.error:.3f} on average. {self._band_holds()}"
        ).strip()

    def _band_holds(self) -> str:
        if not self.coverage or len(self.coverage.levels) < 2:
            return ""
        levels, below = self.coverage.levels, self.coverage.below
        inside = Rate(int(below[-1] - below[0]), self.coverage.rows)
        return f"The {levels[-1] - levels[0]:.0%} band holds the truth in {inside.value:.0%} of held-out rows."


def latent_bands(run: Run, *, column: str | None, pooled: bool = True) -> Bands:
    """Bands along a column, the others held at a typical row; or, with no column, each held-out row's own."""
    dataset, held_out = run.dataset, run.split.held_out
    recorded = None if dataset.latent is None else dataset.latent[held_out] + (dataset.threshold or 0)
    latent = None if recorded is None else untied(recorded)
    swept, rows = sweep_held_out(run, run.model, run.held_out.heads, column, latent)
    others_held = column is not None and len(dataset.columns) > 1
    bands = Bands(swept, bands_of(swept.heads, pooled=pooled), rows=rows, others_held=others_held)
    if recorded is None or latent is None:
        return bands

    own, true = band_scale(run.held_out.heads, pooled=pooled), Scale.of(latent)
    return replace(
        bands,
        quantiles=true.restore(own.standardise(bands.quantiles)),
        boundary=float(true.restore(own.standardise(0.0))),
        target=target_name(run),
        threshold=float(recorded[~run.held_out.labels].max() + recorded[run.held_out.labels].min()) / 2,
        true_quantiles=true_quantiles(run, swept),
        coverage=coverage(in_latent_units(run.held_out.heads, latent, pooled=pooled), latent, swept.heads.levels),
        tied=has_ties(recorded),
    )


def has_ties(values: Floats) -> bool:
    return len(pd.unique(values)) < len(values)


def target_name(run: Run) -> str:
    return "The hidden number" if run.dataset.curve else run.dataset.target


def true_quantiles(run: Run, swept: Sweep) -> Floats | None:
    curve = run.dataset.curve
    return curve.quantiles(swept.values, swept.heads.levels) if curve and swept.column else None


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
    """The column to start with: the many-valued number that best follows the prediction, else the first but text."""
    dataset, rows = run.dataset, run.training[evenly(len(run.training), _MOST_ROWS)]
    numbers = rows.features.select_dtypes("number").reset_index(drop=True)
    scores = pd.Series(rows.scores.log_odds)
    with np.errstate(invalid="ignore", divide="ignore"):
        closeness = numbers.loc[:, numbers.nunique() > MOST_CATEGORIES].rank().corrwith(scores.rank()).abs().dropna()
    if len(closeness):
        return str(closeness.idxmax())
    return next((column.name for column in dataset.columns if column.kind != "text"), None)
