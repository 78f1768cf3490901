"""Where would a model of some painted points say no, say yes, or ask a person?"""

from dataclasses import dataclass

import numpy as np

from bqr_core.data.drawings.drawing import Drawing
from bqr_core.data.twists import flip_labels
from bqr_core.records import Bools, Floats
from bqr_core.stats.intervals import Rate
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.tilt import divergence
from bqr_core.studies.playground.quick_fit import QuickFit, quick_fit
from bqr_core.studies.playground.spot import Spot
from bqr_core.words import counted
from bqr_core.work import Work

GRID = 49  # places along each axis
FAR = 0.25  # from every point, in a picture that is 2 wide: there the model has seen no data
_NEXT_ALPHA = 1.5  # α is suggested only where this one does better than 1


@dataclass(frozen=True, eq=False)
class PointsFit:
    """A model of the points, which saw the wrong label of those that are ``flipped``, by hand or by noise.

    ``log_odds`` and ``gaps``, the distances to the nearest point, are (GRID, GRID): rows of rising y.
    """

    drawing: Drawing
    model: QuickFit
    painted: Bools
    flipped: Bools
    log_odds: Floats
    gaps: Floats


@dataclass(frozen=True, eq=False)
class Zones:
    """A fit under δ and α. The figures judge out-of-fold answers against the labels as first painted."""

    fit: PointsFit
    min_confidence: float
    alpha: float
    reviewed: Rate
    wrong: Rate  # among the points that are answered

    @property
    def scores(self) -> Scores:
        return Scores(self.alpha * self.fit.log_odds)

    def log_loss(self, alpha: float) -> float:
        return divergence(self.fit.painted, alpha * self.fit.model.out_of_fold.log_odds)

    @property
    def verdict(self) -> str:
        reviewed, wrong, flips = self.reviewed, self.wrong, int(self.fit.flipped.sum())
        if not wrong.total:
            outcome = f"hands all {reviewed.total:,} points to review"
        elif not reviewed.count:
            outcome = f"answers all {wrong.total:,} points, and gets {wrong.count:,} wrong"
        else:
            outcome = f"hands {reviewed.count:,} of {reviewed.total:,} points to review, and gets {wrong.count:,} "
            outcome += f"of the other {wrong.total:,} wrong"
        opening = f"With {counted(flips, 'label')} flipped, the model" if flips else "The model"
        return f"{opening} {outcome}.{self._about_alpha(flips)}"

    def _about_alpha(self, flips: int) -> str:
        before, after = self.log_loss(1), self.log_loss(self.alpha)
        if self.alpha == 1:
            return " Try a higher α." if flips and self.log_loss(_NEXT_ALPHA) < before else ""
        if f"{before:.2f}" == f"{after:.2f}":
            return f" α = {self.alpha:g} leaves its log-loss at {before:.2f}."
        change = "cuts" if after < before else "raises"
        return f" α = {self.alpha:g} {change} its log-loss from {before:.2f} to {after:.2f}."

    def at(self, x: float, y: float) -> Spot:
        place = np.array([[x, y]])
        said = self.fit.model.predict(place).tilted(self.alpha)
        answer = "review" if said.confidence[0] < self.min_confidence else "yes" if said.positive[0] else "no"
        blind = ", with no data near" if _gaps(place, self.fit.drawing.places)[0] > FAR else ""
        return Spot((x, y), float(said.probability[0]), said.pooled[0], f", so {answer}{blind}")


def fit_points(drawing: Drawing, noise: float = 0.0) -> Work[PointsFit]:
    """``noise`` is the share of each class to flip at random, besides those that were flipped by hand."""
    drawing.check()
    places, labels = drawing.rows()
    painted = labels ^ drawing.flipped
    flipped = drawing.flipped | (flip_labels(painted, noise, seed=0) != painted)
    model = yield from quick_fit(places, painted ^ flipped)
    grid = np.stack(np.meshgrid(*[np.linspace(-1, 1, GRID)] * 2), axis=-1).reshape(-1, 2)
    log_odds, gaps = model.predict(grid).log_odds, _gaps(grid, places)
    return PointsFit(drawing, model, painted, flipped, log_odds.reshape(GRID, GRID), gaps.reshape(GRID, GRID))


def zones(fit: PointsFit, *, min_confidence: float, alpha: float = 1.0) -> Zones:
    """From stored numbers only, so that both sliders answer at once."""
    unseen = Scores(alpha * fit.model.out_of_fold.log_odds)
    answered = unseen.confidence >= min_confidence
    return Zones(fit, min_confidence, alpha, Rate.of(~answered), Rate.of((unseen.positive != fit.painted)[answered]))


def _gaps(places: Floats, points: Floats) -> Floats:
    parts = np.array_split(places, len(places) // 128 + 1)  # a part's distances stay in the processor's cache
    nearest = np.concatenate([((points**2).sum(axis=1) - 2 * part @ points.T).min(axis=1) for part in parts])
    return np.sqrt(np.maximum(nearest + (places**2).sum(axis=1), 0))
