"""Measuring a stack's loss while it trains, and deciding when to stop."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from bqr_core.nn.network import Weights, forward
from bqr_core.nn.stack import Stack
from bqr_core.records import Floats, Ints

# A loss must fall by this much to restart the patience, or separable data would train for ever.
SMALLEST_GAIN = 2e-4
MOST_CELLS = 2**22  # of input at a time


class Probe:
    """Each member's mean loss on at most ``most`` of its own rows. NaN where it has none.

    ``row_weights`` have a mean of 1 over the table, so the mean over a team's folds is the table's weighted loss.
    """

    def __init__(
        self, stack: Stack, rows: Sequence[Ints | None], row_weights: Sequence[Floats | None], most: int
    ) -> None:
        self._stack = stack
        chosen = [np.empty(0, dtype=np.int64) if own is None else own[:: len(own) // most + 1] for own in rows]
        counts = np.array([len(own) for own in chosen])
        padded = np.stack([np.resize(own, counts.max()) for own in chosen])
        self._rows = torch.as_tensor(padded, dtype=torch.int64, device=stack.flat.device)
        self._counted = stack.flat.new_tensor(np.arange(counts.max()) < counts[:, None])
        pairs = zip(padded, row_weights, strict=True)
        each = np.stack([np.ones(len(own)) if weighs is None else weighs[own] for own, weighs in pairs])
        self._row_weights = self._counted * stack.flat.new_tensor(each.astype(np.float32))
        self._targets = stack.targets.gather(1, self._rows)[:, None]

    def losses(self, weights: dict[str, Tensor]) -> Floats:
        stack = self._stack
        if not self._rows.numel():
            return np.full(stack.n_models, np.nan)
        parts = self._rows.split(min(512, MOST_CELLS // (stack.n_models * stack.inputs.cells_per_row + 1) + 1), 1)
        heads = torch.cat([forward(weights, stack.inputs, rows, stack.slope) for rows in parts], 2)
        losses = stack.objective.losses(heads, self._targets, stack.exponents)
        return ((losses * self._row_weights).sum(1) / self._counted.sum(1)).cpu().numpy().astype(np.float64)


class EarlyStopping:
    """Keeps each team's best weights. A team that has stopped is masked: it trains on, but nothing more is kept.

    One fold's loss is too noisy to stop on, so a team pools its members' losses. With no patience, the last weights
    are kept.
    """

    def __init__(self, teams: Sequence[int], patience: int | None, growth: float = 0.0) -> None:
        self._teams, self._patience = np.unique(teams, return_inverse=True)[1], patience
        self._growth = growth
        self._sizes = np.bincount(self._teams)
        self._best = np.full(len(self._sizes), np.inf)
        self._waited = np.zeros(len(self._sizes), dtype=np.int64)
        self._rounds = 0
        self.weights: Weights = {}
        self.kept_steps = np.zeros(len(teams), dtype=np.int64)
        self.done = 0.0
        self.finished = False

    def record(self, step: int, weights: Weights, losses: Floats) -> None:
        if self._patience is None:
            self.weights, self.kept_steps[:] = weights, step
            return
        pooled = np.bincount(self._teams, losses) / self._sizes
        going = self._rounds_left(self._patience) > 0
        better = going & (pooled < self._best)
        self._waited = np.where(going & (pooled < self._best - SMALLEST_GAIN), 0, self._waited + 1)
        self._best[better] = pooled[better]
        keep = better[self._teams] | (self._rounds == 0)
        self.weights = {
            name: np.where(keep[:, None, None], values, self.weights.get(name, values))
            for name, values in weights.items()
        }
        self.kept_steps[keep] = step
        self._rounds += 1
        left = max(self._rounds_left(self._patience).max(), 0)
        self.done, self.finished = max(self.done, self._rounds / (self._rounds + 4 * left)), left == 0

    def _rounds_left(self, patience: int) -> Ints:
        """A team that gained for long learns slowly, and is given longer."""
        return patience + (self._growth * (self._rounds - self._waited)).astype(np.int64) - self._waited
