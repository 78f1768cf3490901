"""Bands that hold: the quantiles of a known number given a model's score, learnt from the model's own errors.

Scores must be out of fold. A model's errors on rows that it has seen are too small, and so the bands would be.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from bqr_core.records import Floats

_ANCHORS = 33
_MOST_KNOTS = 8
_LEAST_SPREAD = 0.1  # of the mean error; a fitted line could otherwise reach zero
_MOST_LEVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class NormalScale:
    """Some of a number's quantiles and their normal scores, with straight lines between.

    Quantiles survive any rising map. On this one a long tail, or a heap of zeros, cannot drag a fitted line, and
    nothing restored lies outside the range that was seen.
    """

    values: Floats
    scores: Floats

    @classmethod
    def of(cls, values: Floats) -> "NormalScale":
        normal = NormalDist()
        scores = np.linspace(1, -1, _ANCHORS) * normal.inv_cdf(0.5 / len(values))
        anchors = np.quantile(values, [normal.cdf(score) for score in scores], method="hazen")
        distinct, first = np.unique(anchors, return_index=True)
        return cls(distinct, scores[first])

    def standardise(self, values: Floats) -> Floats:
        return np.interp(values, self.values, self.scores)

    def restore(self, scores: Floats) -> Floats:
        return np.interp(scores, self.scores, self.values)


@dataclass(frozen=True, eq=False)
class Calibration:
    """On ``scale``, a level's quantile is centre + spread × that level's step.

    The centre and the spread follow the model's score in straight lines between ``knots``, and are flat beyond them.
    """

    scale: NormalScale
    knots: Floats
    centres: Floats
    spreads: Floats
    steps: Floats

    @classmethod
    def fit(cls, scores: Floats, truth: Floats, levels: Floats) -> "Calibration":
        scale, count = NormalScale.of(truth), int(np.clip(round(0.6 * np.cbrt(len(truth))), 2, _MOST_KNOTS))
        knots = np.unique(np.quantile(scores, np.linspace(0, 1, count), method="nearest"))
        tents = np.column_stack([np.interp(scores, knots, peak) for peak in np.eye(len(knots))])
        least_squares, heights = np.linalg.pinv(tents), scale.standardise(truth)
        centres = least_squares @ heights

        # Each row's error as if it had been left out: among few rows, a line bends towards each of them.
        leverage = np.minimum((tents * least_squares.T).sum(axis=1), _MOST_LEVERAGE)
        errors = (heights - tents @ centres) / (1 - leverage)
        spreads = np.maximum(least_squares @ np.abs(errors), _LEAST_SPREAD * np.abs(errors).mean() or 1.0)
        # The rank (n + 1)·τ, as in conformal prediction, leaves a share τ of new rows below.
        return cls(scale, knots, centres, spreads, np.quantile(errors / (tents @ spreads), levels, method="weibull"))

    def quantiles(self, scores: Floats) -> Floats:
        """(rows, levels), in the number's own units."""
        centre, spread = (np.interp(scores, self.knots, line)[:, None] for line in (self.centres, self.spreads))
        return self.scale.restore(centre + spread * self.steps)


@dataclass(frozen=True, eq=False)
class Correction:
    """Each head calibrated on its own, so that what the heads know of a row's spread is kept."""

    by_level: tuple[Calibration, ...]

    @classmethod
    def fit(cls, heads: Floats, truth: Floats, levels: Floats) -> "Correction":
        pairs = zip(heads.T, levels, strict=True)
        return cls(tuple(Calibration.fit(head, truth, np.array([level])) for head, level in pairs))

    def quantiles(self, heads: Floats) -> Floats:
        """From sorted heads (rows, levels) to sorted quantiles in the number's own units."""
        return np.sort(np.hstack([one.quantiles(head) for one, head in zip(self.by_level, heads.T, strict=True)]))
