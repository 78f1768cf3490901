"""Undoing flips that hit one class much more than the other.

They move the boundary, which no tilt repairs. They also flatten that class's log-odds more than the other's, so each
side of the boundary gets an α of its own.
"""

from dataclasses import dataclass

import numpy as np

from bqr_core.records import Bools, Floats
from bqr_core.stats.links import logit, sigmoid
from bqr_core.stats.tilt import ALPHAS

_ALPHAS = ALPHAS[(ALPHAS >= 1) & (ALPHAS <= 8)]


@dataclass(frozen=True)
class OneSided:
    """The pairs are for no and for yes. ``boundary`` is in the log-odds of a model of the flipped labels."""

    flip_rates: tuple[float, float]
    boundary: float
    alphas: tuple[float, float]

    @classmethod
    def fit(cls, log_odds: Floats, labels: Bools, flip_rates: tuple[float, float]) -> "OneSided":
        """The boundary is where the flips take 50%. The αs are those that, flipped again, best explain the labels."""
        floor, ceiling = max(flip_rates[0], 1e-6), 1 - max(flip_rates[1], 1e-6)
        beyond = log_odds - (boundary := float(logit((floor + ceiling) / 2)))

        def likeliest(side: Bools) -> float:
            twisted = floor + (ceiling - floor) * sigmoid(_ALPHAS[:, None] * beyond[side])
            return float(_ALPHAS[np.log(np.where(labels[side], twisted, 1 - twisted)).sum(axis=1).argmax()])

        return cls(flip_rates, boundary, (likeliest(beyond <= 0), likeliest(beyond > 0)))

    def untwisted(self, log_odds: Floats) -> Floats:
        beyond = log_odds - self.boundary
        return np.where(beyond > 0, self.alphas[1], self.alphas[0]) * beyond

    def twisted(self, untwisted: Floats) -> Floats:
        return untwisted / np.where(untwisted > 0, self.alphas[1], self.alphas[0]) + self.boundary

    @property
    def description(self) -> str:
        no, yes = self.flip_rates
        return (
            f"about {yes:.0%} of the yes labels and {no:.0%} of the no labels look flipped, so the boundary moves from "
            f"50% to {sigmoid(self.boundary):.0%}, with α = {self.alphas[1]:g} above it and {self.alphas[0]:g} below"
        )
