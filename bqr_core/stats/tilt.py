"""The α-loss on probabilities: what it charges, where its minimum lies, and how far that is from the truth.

A model trained with α on twisted labels converges to sigmoid(α · logit η_t), the *tilt* of the twisted posterior.
"""

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.records import Bools, Floats
from bqr_core.stats.links import log_loss, logit, sigmoid

ALPHAS = np.round(np.arange(0.5, 12.05, 0.1), 1)  # every α that is offered or searched

_TINY = 1e-12


def alpha_cost(probability: ArrayLike, alpha: float) -> Floats:
    """α/(α−1) · (1 − r^((α−1)/α)) for the probability r given to the label; −log r at α = 1 and 1 − r at α = ∞."""
    log_r, power = np.log(np.maximum(probability, _TINY)), 1 - 1 / alpha
    return -np.expm1(power * log_r) / power if power else -log_r


def alpha_risk(guess: ArrayLike, posterior: float, alpha: float) -> Floats:
    """The expected α-loss of answering ``guess`` where a share ``posterior`` of the labels is yes."""
    return posterior * alpha_cost(guess, alpha) + (1 - posterior) * alpha_cost(1 - np.asarray(guess), alpha)


def tilt(posterior: ArrayLike, alpha: float) -> Floats:
    """The guess with the least α-risk."""
    return sigmoid(alpha * logit(posterior))


def focal_minimiser(posterior: ArrayLike, gamma: float) -> Floats:
    """The guess with the least focal risk, by inverting the posterior at which each guess has slope zero."""
    log_odds = np.linspace(-20, 20, 4001)

    def log_slope(z: Floats) -> Floats:
        r, rest = sigmoid(z), sigmoid(-z)
        return gamma * np.log(rest) + np.log(1 / r + gamma * np.logaddexp(0, -z) / rest)

    return sigmoid(np.interp(logit(posterior), log_slope(-log_odds) - log_slope(log_odds), log_odds))


def exact_alpha(clean: ArrayLike, twisted: ArrayLike) -> Floats:
    """α* = logit η_c / logit η_t, the tilt that repairs each point exactly; NaN where no finite one does."""
    with np.errstate(divide="ignore", invalid="ignore"):
        alpha = logit(clean) / logit(twisted)
    return np.where(np.isfinite(alpha), alpha, np.nan)


def blunted_share(clean: Floats, twisted: Floats) -> float:
    """The share of points where η_t lies strictly between η_c and ½. A twist is Bayes blunting when it is 1."""
    decided = np.abs(clean - 0.5) > _TINY
    return float(((clean - twisted) * (twisted - 0.5) > 0)[decided].mean()) if decided.any() else 0.0


def divergence(clean: ArrayLike, log_odds: ArrayLike) -> float:
    """Mean KL(η_c ‖ sigmoid(log_odds)). With 0/1 labels for ``clean`` it is their log-loss."""
    p = np.asarray(clean, dtype=np.float64)
    entropy = p * alpha_cost(p, 1) + (1 - p) * alpha_cost(1 - p, 1)
    return max(float((log_loss(log_odds, p) - entropy).mean()), 0.0)


def divergence_by_tilt(clean: Floats, log_odds: Floats) -> Floats:
    """The divergence after each tilt in ``ALPHAS``."""
    return np.array([divergence(clean, alpha * log_odds) for alpha in ALPHAS])


def corrected(loss_if_no: Floats, loss_if_yes: Floats, labels: Bools, flip_rates: tuple[float, float]) -> Floats:
    """Each row's loss on its noisy label, made unbiased for the clean one (Natarajan et al.).

    ``flip_rates`` are those of the no and the yes rows. If both are ρ, it is ((1−ρ)·ℓ(y) − ρ·ℓ(1−y)) / (1−2ρ).
    """
    no_rate, yes_rate = flip_rates
    return loss_if_no + (labels - no_rate) / (1 - no_rate - yes_rate) * (loss_if_yes - loss_if_no)
