"""How much of a drawn curve comes back from yes and no alone? The BQR paper's Figure 1, on a visitor's own curve."""

from dataclasses import dataclass

import numpy as np

from bqr_core.data.drawings.drawing import Drawing
from bqr_core.data.synthetic import Draw
from bqr_core.records import DECILES, Bools, Floats
from bqr_core.stats.bands.coverage import LOGISTIC_VARIANCE, Coverage, Stretch, coverage
from bqr_core.studies.playground.quick_fit import QuickFit, quick_fit
from bqr_core.studies.playground.spot import Spot
from bqr_core.words import chance
from bqr_core.work import Work

PLACES = np.linspace(-1, 1, 129)
SILENT_CHANCE = 0.01  # where the rarer label is rarer than this, labels say next to nothing of the height


@dataclass(frozen=True, eq=False)
class Recovery:
    """``quantiles`` and ``true_quantiles`` are (PLACES, deciles). ``coverage`` and ``gap`` are of fresh rows."""

    drawing: Drawing
    model: QuickFit
    units: Stretch
    rows: Draw
    quantiles: Floats
    true_quantiles: Floats
    silent: Bools
    coverage: Coverage
    gap: float  # between the estimated median and the true one, on average

    @property
    def verdict(self) -> str:
        inside = self.coverage.inside
        found = (
            f"From yes and no alone, the model finds your curve with a mean error of {self.gap:.2f}. Its "
            f"{self.coverage.mass:.0%} band holds {inside.value:.0%} of {inside.total:,} fresh rows."
        )
        if self.coverage.misses and (shape := self.drawing.noise_shape) != "normal":
            return f"{found} The bands assume bell-shaped noise, and yours is {shape}."
        return found

    def at(self, x: float) -> Spot:
        said = self.model.predict(np.array([[x]]))
        curve = self.drawing.curve
        truth = chance(curve.noise.survival(-curve.shape(np.array([x])))[0])
        return Spot((x,), float(said.probability[0]), self.units.quantiles(said)[0], f", and in truth {truth}")


def recover(drawing: Drawing) -> Work[Recovery]:
    """Labels fix the hidden number's zero but not its units, so one factor is lent: that of its root mean square."""
    drawing.check()
    rows, fresh, curve = drawing.sample(), drawing.sample(seed=1), drawing.curve
    model = yield from quick_fit(rows.x[:, None], rows.labels)
    own = np.mean(model.predict(rows.x[:, None]).log_odds ** 2) + LOGISTIC_VARIANCE
    units = Stretch(pooled=True, slope=float(np.sqrt(np.mean(rows.z**2) / own)), offset=0.0)
    said, estimates = model.predict(PLACES[:, None]), units.quantiles(model.predict(fresh.x[:, None]))
    return Recovery(
        drawing,
        model,
        units,
        rows,
        quantiles=units.quantiles(said),
        true_quantiles=curve.quantiles(PLACES, DECILES),
        silent=said.confidence > 0.5 - SILENT_CHANCE,
        coverage=coverage(estimates, fresh.z, said.levels),
        gap=float(np.abs(estimates[:, DECILES.index(0.5)] - curve.quantiles(fresh.x, [0.5])[:, 0]).mean()),
    )
