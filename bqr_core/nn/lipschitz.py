"""The Lipschitz adaptive learning rate (LALR): one formula, for the stacked trainer and for any torch network."""

import math
import weakref
from collections.abc import Sequence
from numbers import Real
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from bqr_core.errors import InputError
from bqr_core.stats.heads import checked_levels

# The formula bounds the gradient, not the curvature, so small activations can ask for a step that diverges.
MAX_RATE = 2.0


def lipschitz_constant(levels: Sequence[float]) -> float:
    """L, the steepest slope of the BQR loss in any head: the largest max(τ, 1 − τ)."""
    return float(max(max(levels), 1 - min(levels)))


def lipschitz_rate(
    largest_norm: Tensor, batch_size: int | Tensor, levels: Sequence[float], max_lr: float = MAX_RATE
) -> Tensor:
    """η = min(max_lr, 1 / (k_z·L)) with k_z = largest_norm / batch_size, element by element.

    ``largest_norm`` is the largest Frobenius norm that a batch of last hidden activations had in the past epoch.
    """
    return (batch_size / (largest_norm * lipschitz_constant(levels))).nan_to_num(0.0).clamp(max=max_lr)


class _InputWatcher:
    """A forward pre-hook that keeps the largest training batch, and the largest norm, that a layer was given."""

    def __init__(self) -> None:
        self.norm: Tensor | None = None
        self.batch_size = 0

    def __call__(self, layer: nn.Module, args: tuple[Tensor, ...], kwargs: dict[str, Tensor]) -> None:
        if layer.training:
            batch = torch.atleast_2d((*args, *kwargs.values())[0].detach())
            norm = torch.linalg.vector_norm(batch.float())
            self.norm = norm if self.norm is None else torch.maximum(self.norm.to(norm.device), norm)
            self.batch_size = max(self.batch_size, len(batch))


class LipschitzLR(LRScheduler):
    """Set a plain SGD optimizer's rate to min(max_lr, batch size / (K·L)). Call ``step()`` after each epoch.

    K is the largest Frobenius norm of a batch that entered ``last_layer`` in training mode since the last step, and
    L is the Lipschitz constant of ``bqr_loss`` at these ``levels``. The first epoch runs at the optimizer's own rate,
    capped too, and an epoch without a training batch leaves the rate as it was.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        last_layer: nn.Module,
        *,
        levels: Sequence[float] | Tensor,
        max_lr: float = MAX_RATE,
    ) -> None:
        if not isinstance(last_layer, nn.Module):
            raise InputError(f"last_layer must be the torch module that gives the quantiles; got {type(last_layer)}.")
        if not isinstance(max_lr, Real) or math.isnan(max_lr) or max_lr <= 0:
            raise InputError(f"max_lr must be a number above 0, such as {MAX_RATE}; got {max_lr!r}.")
        taus = checked_levels(levels.tolist() if isinstance(levels, Tensor) else levels)
        self.levels: list[float] = taus.tolist()
        self.max_lr: float = float(max_lr)
        self._watcher: _InputWatcher = _InputWatcher()
        super().__init__(optimizer)
        hook = last_layer.register_forward_pre_hook(self._watcher, with_kwargs=True)
        weakref.finalize(self, hook.remove)

    def get_lr(self) -> list[float | Tensor]:
        groups, seen = self.optimizer.param_groups, self._watcher
        if seen.norm is None:
            return [min(float(group["lr"]), self.max_lr) for group in groups]
        rate = float(lipschitz_rate(seen.norm.cpu().double(), seen.batch_size, self.levels, self.max_lr))
        return [rate for _ in groups]

    def step(self, epoch: int | None = None) -> None:
        super().step(epoch)
        self._watcher.norm, self._watcher.batch_size = None, 0

    def state_dict(self) -> dict[str, Any]:
        """Plain values only, so that a checkpoint loads with ``weights_only=True``."""
        return {name: value for name, value in super().state_dict().items() if name != "_watcher"}
