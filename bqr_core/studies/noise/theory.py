"""Why does a proper loss learn the noise, and why does α undo it? Exact numbers on a known curve, with no training."""

from dataclasses import dataclass

import numpy as np

from bqr_core.data.synthetic import Curve
from bqr_core.data.twists import Twist
from bqr_core.records import Floats
from bqr_core.stats import tilt
from bqr_core.stats.links import logit, sigmoid

FAMILY = (0.5, 1.0, 2.0, 4.0, np.inf)
_GUESSES = np.linspace(0.002, 0.998, 250)


@dataclass(frozen=True, eq=False)
class Exact:
    """A curve's clean and twisted P(yes | x), on an even grid."""

    x: Floats
    clean: Floats
    twisted: Floats

    @classmethod
    def of(cls, curve: Curve, twist: Twist) -> "Exact":
        x = np.linspace(-1, 1, 1201)[1::2]
        clean = curve.probability(x)
        return cls(x, clean, twist.posterior(x, clean))

    @property
    def log_odds(self) -> Floats:
        """Of the twisted posterior, kept finite where it is certain."""
        return logit(self.twisted).clip(-30, 30)


@dataclass(frozen=True, eq=False)
class Risk:
    """The α-loss at one point, as a function of the guess. Risks are scaled to run from 0 to 1, so minima compare."""

    guesses: Floats
    costs: dict[float, Floats]
    alpha: float
    clean: float
    twisted: float
    minimiser: float
    proper_risk: Floats
    alpha_risk: Floats

    @property
    def verdict(self) -> str:
        learnt = "which here is the truth" if f"{self.clean:.0%}" == f"{self.twisted:.0%}" else "so it learns the noise"
        return (
            f"Where the true chance of yes is {self.clean:.0%}, the twisted rows say yes {self.twisted:.0%} of the "
            f"time. Log-loss is least at exactly that share, {learnt}. With α = {self.alpha:g} the "
            f"least loss is at {self.minimiser:.0%}."
        )


@dataclass(frozen=True, eq=False)
class Repair:
    """The α that repairs each point, beside the best single α, with the KL to the clean posterior at each."""

    x: Floats
    exact_alpha: Floats
    best_alpha: float
    kl_at_one: float
    kl_at_best: float
    blunted_share: float

    @property
    def verdict(self) -> str:
        if self.kl_at_one < 1e-9:
            return "Nothing is twisted, so α = 1 is exact everywhere."
        kind = (
            "This twist is Bayes blunting: it moves every probability towards 50% and none across, so some fixed α "
            "above 1 must help."
            if self.blunted_share == 1
            else f"This twist is not Bayes blunting: it blunts {np.floor(100 * self.blunted_share):.0f}% of the curve, "
            "and elsewhere moves the probability away from 50% or across it. No tilt moves one back across."
        )
        if f"{self.kl_at_one:.3f}" == f"{self.kl_at_best:.3f}":
            return f"{kind} KL is {self.kl_at_one:.3f}, and no fixed α lowers it enough to show."
        return (
            f"{kind} The best fixed α is {self.best_alpha:.1f}, which takes KL from {self.kl_at_one:.3f} "
            f"to {self.kl_at_best:.3f}."
        )


@dataclass(frozen=True, eq=False)
class Focal:
    """What each loss answers for a twisted posterior, beside the clean one that it should give back."""

    gamma: float
    alpha: float
    twisted: Floats
    clean: Floats
    by_focal: Floats
    by_alpha: Floats
    kl_proper: float
    kl_focal: float
    kl_alpha: float

    @property
    def verdict(self) -> str:
        effect = (
            f"Focal loss with γ = {self.gamma:g} pulls its answers further towards 50%"
            if self.gamma
            else "Focal loss with γ = 0 is log-loss, and that is the sharpest it gets"
        )
        return (
            f"{effect}. KL to the truth is {self.kl_focal:.3f}, against {self.kl_proper:.3f} for log-loss and "
            f"{self.kl_alpha:.3f} for α = {self.alpha:g}."
        )


def conditional_risk(exact: Exact, *, clean: float, alpha: float) -> Risk:
    """At the point of the curve whose clean posterior is nearest to ``clean``."""
    point = np.abs(exact.clean - clean).argmin()
    twisted = float(exact.twisted[point])

    def scaled_risk(alpha: float) -> Floats:
        risk = tilt.alpha_risk(_GUESSES, twisted, alpha)
        return (risk - risk.min()) / np.ptp(risk[(_GUESSES > 0.05) & (_GUESSES < 0.95)])

    return Risk(
        guesses=_GUESSES,
        costs={member: tilt.alpha_cost(_GUESSES, member) for member in sorted({*FAMILY, alpha})},
        alpha=alpha,
        clean=float(exact.clean[point]),
        twisted=twisted,
        minimiser=float(tilt.tilt(twisted, alpha)),
        proper_risk=scaled_risk(1),
        alpha_risk=scaled_risk(alpha),
    )


def exact_repair(exact: Exact) -> Repair:
    kl = tilt.divergence_by_tilt(exact.clean, exact.log_odds)
    return Repair(
        x=exact.x,
        exact_alpha=tilt.exact_alpha(exact.clean, exact.twisted),
        best_alpha=float(tilt.ALPHAS[kl.argmin()]),
        kl_at_one=tilt.divergence(exact.clean, exact.log_odds),
        kl_at_best=float(kl.min()),
        blunted_share=tilt.blunted_share(exact.clean, exact.twisted),
    )


def focal_repair(exact: Exact, *, gamma: float, alpha: float) -> Focal:
    order = np.argsort(exact.twisted)
    clean, log_odds = exact.clean[order], exact.log_odds[order]
    by_focal = tilt.focal_minimiser(sigmoid(log_odds), gamma)
    kl = [tilt.divergence(clean, answer) for answer in (log_odds, logit(by_focal), alpha * log_odds)]
    return Focal(gamma, alpha, exact.twisted[order], clean, by_focal, sigmoid(alpha * log_odds), *kl)
