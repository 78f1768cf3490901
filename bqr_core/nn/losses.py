"""The losses as plain, differentiable torch. The trainer's hand-written gradients are tested against these."""

from collections.abc import Sequence
from numbers import Real

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from bqr_core.errors import InputError
from bqr_core.stats.heads import checked_levels


def log_likelihood(heads: Tensor, positive: Tensor, levels: Tensor) -> Tensor:
    """log P(y | q, τ), element by element; the three arguments broadcast.

    P(y=1 | q, τ) = 1 − τ·exp((τ−1)·q) if q > 0, else (1−τ)·exp(τ·q). It is taken in logs and never clipped,
    as clipping would silence the rows that are most wrong.
    """
    above = heads > 0
    log_tail = torch.where(above, levels.log() + (levels - 1) * heads, (-levels).log1p() + levels * heads)
    return torch.where(above == positive, (-log_tail.exp()).log1p(), log_tail)


def alpha_of_log(log_probability: Tensor, exponent: Tensor | float) -> Tensor:
    """The α-loss (1 − r^e) / e of log r, with e = 1 − 1/α; −log r where e is 0."""
    e = torch.as_tensor(exponent, dtype=log_probability.dtype, device=log_probability.device)
    return torch.where(e == 0, -log_probability, -torch.expm1(e * log_probability) / torch.where(e == 0, 1, e))


def bqr_loss(
    quantiles: Tensor, y: Tensor, *, levels: Sequence[float] | Tensor, alpha: float = 1.0, reduction: str = "mean"
) -> Tensor:
    """The BQR likelihood term for unsorted heads (..., rows, levels) and labels (..., rows) in {0, 1}.

    With ``alpha`` other than 1, the α-loss takes the place of −log. ``reduction`` is "mean" or "sum" over rows and
    levels, or "none" for a loss shaped like ``quantiles``. Add ``crossing_penalty`` for the paper's whole loss.
    """
    _check_tensor("quantiles", quantiles)
    taus = checked_levels(levels.detach().cpu().double() if isinstance(levels, Tensor) else levels)
    if quantiles.ndim < 1 or quantiles.shape[-1] != len(taus):
        raise InputError(f"quantiles must end in {len(taus)} heads, one a level; got shape {tuple(quantiles.shape)}.")
    positive = _positives(y, quantiles.shape[:-1], quantiles.device)
    log_probability = log_likelihood(quantiles, positive[..., None], quantiles.new_tensor(taus))
    return _reduced(alpha_of_log(log_probability, _exponent(alpha)), reduction)


def crossing_penalty(quantiles: Tensor) -> Tensor:
    """The mean over rows and gaps of max(0, q_k − q_{k+1}), for heads (..., rows, levels)."""
    _check_tensor("quantiles", quantiles)
    overlap = (quantiles[..., :-1] - quantiles[..., 1:]).relu()
    return overlap.mean() if overlap.numel() else overlap.sum()


def alpha_loss(logits: Tensor, y: Tensor, *, alpha: float, reduction: str = "mean") -> Tensor:
    """α/(α−1)·(1 − r^((α−1)/α)), where r is the probability that ``logits`` give to the label ``y`` in {0, 1}.

    It is the cross-entropy at α = 1, and 1 − r at α = ∞.
    """
    _check_tensor("logits", logits)
    positive = _positives(y, logits.shape, logits.device)
    return _reduced(alpha_of_log(logsigmoid(torch.where(positive, logits, -logits)), _exponent(alpha)), reduction)


def _check_tensor(name: str, value: object) -> None:
    if not isinstance(value, Tensor) or not value.is_floating_point():
        raise InputError(f"{name} must be a torch tensor of floats; convert it with torch.as_tensor(...).float().")


def _exponent(alpha: float) -> float:
    if not isinstance(alpha, Real) or not alpha > 0:
        raise InputError(f"alpha must be a number above 0 (1 is the usual loss); got {alpha!r}.")
    return 1 - 1 / float(alpha)


def _positives(y: Tensor, shape: torch.Size, device: torch.device) -> Tensor:
    y = torch.as_tensor(y, device=device)
    # Shared labels may serve a stack of models, but (rows, 1) must not silently broadcast against (rows,).
    if (
        y.ndim > len(shape)
        or y.shape[-1:] != shape[-1:]
        or any(size not in (1, wanted) for size, wanted in zip(reversed(y.shape), reversed(shape), strict=False))
    ):
        raise InputError(f"y must hold one label a row, in shape {tuple(shape)}; got {tuple(y.shape)}.")
    if y.dtype != torch.bool and ((y != 0) & (y != 1)).any():
        raise InputError("y must hold only 0 and 1; recode the labels first.")
    return y != 0


def _reduced(losses: Tensor, reduction: str) -> Tensor:
    if reduction not in ("mean", "sum", "none"):
        raise InputError(f'reduction must be "mean", "sum" or "none"; got {reduction!r}.')
    return losses if reduction == "none" else getattr(losses, reduction)()
