"""What a stack minimises: each loss's value, and its gradient written by hand to run without allocating.

Heads are (models, heads, rows) and targets (models, 1, rows). A member's loss is its mean over heads and rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from bqr_core.nn.losses import alpha_of_log, log_likelihood
from bqr_core.records import Floats
from bqr_core.stats.heads import optimal_heads
from bqr_core.stats.links import logit

Gradient = Callable[[], None]
_LOG2_E = 1 / np.log(2)  # on some processors exp2 is several times faster than exp


class Objective(Protocol):
    @property
    def n_heads(self) -> int: ...

    def first_heads(self, targets: Floats) -> Floats:
        """The best heads for these targets when nothing else is known: the last layer's first bias."""

    def losses(self, heads: Tensor, targets: Tensor, exponents: Tensor) -> Tensor:
        """Each row's loss, (models, rows). ``exponents`` (models, 1, 1) holds each member's 1 − 1/α."""

    def gradient(self, heads: Tensor, targets: Tensor, exponents: Tensor, out: Tensor) -> Gradient:
        """A function that writes the gradient for what ``heads`` and ``targets`` hold at the time into ``out``."""


@dataclass(frozen=True)
class Quantiles:
    """The BQR loss with its crossing penalty. Targets are 0 and 1."""

    levels: Sequence[float]
    crossing_weight: float = 1.0

    @property
    def n_heads(self) -> int:
        return len(self.levels)

    def first_heads(self, targets: Floats) -> Floats:
        return optimal_heads(_prior_log_odds(targets), self.levels)

    def losses(self, heads: Tensor, targets: Tensor, exponents: Tensor) -> Tensor:
        log_probability = log_likelihood(heads, targets > 0, heads.new_tensor(self.levels)[:, None])
        return alpha_of_log(log_probability, exponents).mean(1) + self.crossing_weight * _overlap(heads)

    def gradient(self, heads: Tensor, targets: Tensor, exponents: Tensor, out: Tensor) -> Gradient:
        """With k = τ − [q > 0], the far side of zero has probability t = (1 − |k|)·exp(k·q).

        The slope is then k·(a − (1 − t)) / (1 − t), where a is 1 if the label agrees with the sign of q.
        """
        levels = heads.new_tensor(self.levels)[:, None].expand_as(heads).contiguous()
        zero, one = torch.zeros_like(heads), torch.ones_like(heads)
        agrees, slope, tail, near = (torch.empty_like(heads) for _ in range(4))
        weigh = _alpha_weights(exponents, lambda: tail.sub_(agrees).abs_(), out)
        uncross = _crossing_gradient(heads, out, self.crossing_weight)
        scale = 1 / heads[0].numel()

        def write() -> None:
            torch.gt(heads, zero, out=agrees)
            torch.sub(levels, agrees, out=slope)
            agrees.eq_(targets)
            torch.addcmul(zero, slope, heads, value=_LOG2_E, out=tail).exp2_()
            tail.addcmul_(tail, torch.abs(slope, out=near), value=-1)
            torch.sub(one, tail, out=near)
            torch.addcdiv(zero, slope.mul_(torch.sub(agrees, near, out=out)), near, value=scale, out=out)
            weigh()
            uncross()

        return write


@dataclass(frozen=True)
class CrossEntropy:
    """One logit, under the α-loss; at α = 1 that is the cross-entropy. Targets are 0 and 1."""

    n_heads: int = 1

    def first_heads(self, targets: Floats) -> Floats:
        return np.atleast_1d(_prior_log_odds(targets))

    def losses(self, heads: Tensor, targets: Tensor, exponents: Tensor) -> Tensor:
        return alpha_of_log(logsigmoid(torch.where(targets > 0, heads, -heads)), exponents).mean(1)

    def gradient(self, heads: Tensor, targets: Tensor, exponents: Tensor, out: Tensor) -> Gradient:
        minus_one, sign, right = -torch.ones_like(heads), torch.empty_like(heads), torch.empty_like(heads)
        weigh = _alpha_weights(exponents, lambda: right, out)

        def write() -> None:
            torch.add(minus_one, targets, alpha=2, out=sign)
            torch.mul(heads, sign, out=right).sigmoid_()
            torch.add(right, minus_one, out=out).mul_(sign).div_(heads.shape[-1])
            weigh()

        return write


@dataclass(frozen=True)
class Intervals:
    """A latent seen through rising cut-points: P(z > c) = P(y=1 | (q − c) / scale, τ).

    A target is the number of cut-points that its latent lies above.
    """

    levels: Sequence[float]
    cuts: Sequence[float]
    scale: float
    crossing_weight: float = 1.0

    @property
    def n_heads(self) -> int:
        return len(self.levels)

    def first_heads(self, targets: Floats) -> Floats:
        share_below = np.cumsum(np.bincount(targets.astype(np.int64), minlength=len(self.cuts)))[: len(self.cuts)]
        return np.interp(self.levels, share_below / len(targets), self.cuts)

    def losses(self, heads: Tensor, targets: Tensor, exponents: Tensor) -> Tensor:
        levels = heads.new_tensor(self.levels)[:, None]
        excess, below, above = self._tails(heads, targets, levels, self._edges(heads))
        pinball = excess * (torch.where(excess > 0, 1, 0) - levels)
        inside = 1 - levels * below - (1 - levels) * above
        return (pinball - inside.log()).mean(1) + self.crossing_weight * _overlap(heads)

    def gradient(self, heads: Tensor, targets: Tensor, exponents: Tensor, out: Tensor) -> Gradient:
        levels, edges = heads.new_tensor(self.levels)[:, None], self._edges(heads)
        factor = levels * (1 - levels) / (self.scale * heads[0].numel())
        uncross = _crossing_gradient(heads, out, self.crossing_weight)

        def write() -> None:
            _, below, above = self._tails(heads, targets, levels, edges)
            torch.div(factor * (above - below), 1 - levels * below - (1 - levels) * above, out=out)
            uncross()

        return write

    def _edges(self, like: Tensor) -> Tensor:
        return like.new_tensor([-np.inf, *self.cuts, np.inf])

    def _tails(self, heads: Tensor, targets: Tensor, levels: Tensor, edges: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Outside its interval a head's loss is linear, so the exponentials are taken at the nearest point inside."""
        interval = targets.long()
        low, high = edges[interval], edges[interval + 1]
        nearest = heads.clamp(low, high)
        below = ((levels - 1) * (nearest - low) / self.scale).exp()
        above = (levels * (nearest - high) / self.scale).exp()
        return (heads - nearest) / self.scale, below, above


def _prior_log_odds(targets: Floats) -> Floats:
    return logit((targets.sum() + 0.5) / (len(targets) + 1))


def _overlap(heads: Tensor) -> Tensor:
    return (heads[:, :-1] - heads[:, 1:]).relu().sum(1) / max(heads.shape[1] - 1, 1)


def _crossing_gradient(heads: Tensor, out: Tensor, weight: float) -> Gradient:
    """A function that adds the crossing penalty's gradient to ``out``."""
    if weight == 0 or heads.shape[1] == 1:
        return lambda: None
    lower, upper, out_lower, out_upper = heads[:, :-1], heads[:, 1:], out[:, :-1], out[:, 1:]
    crossed = heads.new_empty(lower.shape)
    push = weight / crossed[0].numel()

    def add() -> None:
        out_lower.add_(torch.gt(lower, upper, out=crossed), alpha=push)
        out_upper.sub_(crossed, alpha=push)

    return add


def _alpha_weights(exponents: Tensor, probability: Callable[[], Tensor], out: Tensor) -> Gradient:
    """A function that turns the gradient of −log r in ``out`` into the α-loss's, by multiplying with r^(1 − 1/α).

    ``probability`` gives r, the probability of the label, in a buffer that may be overwritten.
    """
    if not exponents.any():
        return lambda: None

    def weigh() -> None:
        # Below α = 1 the weight has no bound as r falls; the cap keeps it finite.
        out.mul_(probability().clamp_min_(1e-37).log_().mul_(exponents).clamp_max_(16).exp_())

    return weigh
