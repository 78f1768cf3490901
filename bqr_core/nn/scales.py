"""A learnt scale for each dense input, by which a member finds the few columns and thresholds that matter.

Under a penalty on the scales, an input that earns nothing fades for all units at once, and no longer lets the network
learn rows by heart. Each member learns its own from its own rows. They end up inside the first layer's weights.
"""

from typing import NamedTuple

import torch
from torch import Tensor


class Scaling(NamedTuple):
    pace: float  # Adam moves all numbers about equally fast, so this says how much faster a scale moves than a weight
    penalty: float  # on the sum of the scales
    ramps: float = 1.0  # a ramp's scale at the start; the others' is 1


class Scales:
    """The first layer's weights (models, units, inputs) are ``unscaled`` × a first scale × exp(pace × ``logs``).

    ``unscaled`` comes holding the weights to start from.
    """

    def __init__(self, unscaled: Tensor, logs: Tensor, scaling: Scaling, ramps: slice) -> None:
        self._unscaled, self._logs, self._scaling = unscaled, logs, scaling
        self._first, self._growth, self._scales = (torch.ones_like(logs) for _ in range(3))
        self._first[..., ramps] = scaling.ramps
        unscaled.div_(self._first)
        self._pace = logs.new_tensor(scaling.pace)
        self.weight, self._products = torch.empty_like(unscaled), torch.empty_like(unscaled)

    def forward(self) -> None:
        torch.mul(self._logs, self._pace, out=self._growth).exp_()
        torch.mul(self._unscaled, torch.mul(self._first, self._growth, out=self._scales), out=self.weight)

    def backward(self, gradient: Tensor, logs_gradient: Tensor) -> None:
        """``gradient`` comes as that of ``weight``, and leaves as that of ``unscaled``."""
        torch.sum(torch.mul(gradient, self.weight, out=self._products), 1, keepdim=True, out=logs_gradient)
        logs_gradient.add_(self._growth, alpha=self._scaling.penalty).mul_(self._pace)
        gradient.mul_(self._scales)

    def folded(self, unscaled: Tensor, logs: Tensor) -> Tensor:
        return unscaled * (self._first * (logs * self._pace).exp())
