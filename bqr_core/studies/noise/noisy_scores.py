"""Why does α look harmful when the labels that score it are noisy too, and what are the scores once corrected?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.twists import flip_labels
from bqr_core.records import Floats
from bqr_core.stats.intervals import Estimate, mean_estimate
from bqr_core.stats.links import log_loss
from bqr_core.stats.tilt import ALPHAS, corrected
from bqr_core.studies.noise.untwisting import NoisyFit

RAW, CORRECTED, UNFLIPPED = "Raw", "Corrected", "Before our flips"
HIGHEST_RATE = 0.45  # the correction divides by 1 − 2ρ


@dataclass(frozen=True, eq=False)
class NoisyScores:
    """Held-out scores, each under the readings RAW, CORRECTED and, if we flipped any labels, UNFLIPPED."""

    alpha: float
    alphas: Floats
    curves: dict[str, Floats]
    at_one: dict[str, Estimate]
    at_alpha: dict[str, Estimate]
    error: dict[str, Estimate]
    basis: str

    @property
    def verdict(self) -> str:
        def move(reading: str) -> str:
            return f"from {self.at_one[reading].value:.2f} to {self.at_alpha[reading].value:.2f}"

        if self.alpha == 1:
            return f"The raw log-loss is {self.at_one[RAW].value:.2f}; corrected, {self.at_one[CORRECTED].value:.2f}."
        return f"α = {self.alpha:g} takes the raw log-loss {move(RAW)}, and the corrected one {move(CORRECTED)}."

    @property
    def table(self) -> pd.DataFrame:
        def cells(scores: dict[str, Estimate], form: str) -> dict[str, str]:
            return {name: f"{one.value:{form}} ± {one.interval[1] - one.value:{form}}" for name, one in scores.items()}

        rows = {
            "Log-loss, α = 1": cells(self.at_one, ".2f"),
            f"Log-loss, α = {self.alpha:g}": cells(self.at_alpha, ".2f"),
            "Error, any α": cells(self.error, ".1%"),
        }
        return pd.DataFrame.from_dict(rows, orient="index")


def noisy_scores(fit: NoisyFit, *, alpha: float) -> NoisyScores:
    """Score on a copy of the held-out labels that is flipped as the training labels were.

    If the twist flips none, the labels are as recorded, and the correction uses the estimated rate.
    """
    log_odds, recorded, rates = fit.held_out_log_odds, fit.held_out_labels, fit.posteriors.twist.flip_rates
    labels, planted = flip_labels(recorded, rates, seed=fit.recipe.seed + 1), any(rates)
    basis = f"Scored on a copy of {len(labels):,} held-out labels, flipped as the training labels were."
    if not planted:
        rate = min(fit.noise.rate, HIGHEST_RATE)
        rates = fit.noise.flip_rates if fit.noise.one_sided else (rate, rate)
        basis = (
            f"Scored on {len(labels):,} held-out labels as recorded, and corrected for the estimated {rate:.1%} of "
            "flips. That rate is an upper bound, so the corrected scores are the most hopeful reading."
        )

    def readings(if_no: Floats, if_yes: Floats) -> dict[str, Estimate]:
        losses = {RAW: np.where(labels, if_yes, if_no), CORRECTED: corrected(if_no, if_yes, labels, rates)}
        if planted:
            losses[UNFLIPPED] = np.where(recorded, if_yes, if_no)
        return {name: mean_estimate(values) for name, values in losses.items()}

    def log_losses(tilt: float) -> dict[str, Estimate]:
        if_no = log_loss(tilt * log_odds, 0)
        return readings(if_no, if_no - tilt * log_odds)

    swept = [log_losses(tilt) for tilt in ALPHAS]
    return NoisyScores(
        alpha=alpha,
        alphas=ALPHAS,
        curves={name: np.array([scores[name].value for scores in swept]) for name in swept[0]},
        at_one=log_losses(1),
        at_alpha=log_losses(alpha),
        error=readings((log_odds > 0).astype(float), (log_odds <= 0).astype(float)),
        basis=basis,
    )
