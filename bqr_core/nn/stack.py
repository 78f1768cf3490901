"""A stack of networks in training: flat weights, fixed buffers, and a backward pass written by hand.

Small networks are bound by the cost of each call, not by arithmetic. So all members share each call, every view is
made once, and a step allocates nothing. That also lets a GPU replay the step as a graph.
"""

from math import prod

import numpy as np
import torch
from torch import Tensor

from bqr_core.nn.inputs import Inputs
from bqr_core.nn.network import Weights, activate_, as_layers
from bqr_core.nn.objectives import Objective

_relu_backward = torch.ops.aten.threshold_backward.grad_input
_leaky_backward = torch.ops.aten.leaky_relu_backward.grad_input


class Stack:
    """Put row numbers in ``rows`` (models, batch); ``forward`` and ``backward`` then fill ``flat_gradient``.

    ``targets`` is (models, all rows), and ``exponents`` (models, 1, 1) holds each member's 1 − 1/α.
    """

    def __init__(
        self, start: Weights, inputs: Inputs, targets: Tensor, exponents: Tensor, objective: Objective,
        rows: Tensor, slope: float = 0.0,
    ) -> None:  # fmt: skip
        self.n_models, self.batch_size = rows.shape
        self.rows, self.inputs, self.targets, self.exponents = rows, inputs, targets, exponents
        self.objective, self.slope = objective, slope
        self._shapes = {name: values.shape for name, values in start.items()}
        self.flat = targets.new_tensor(np.concatenate([values.ravel() for values in start.values()]))
        self.flat_gradient = torch.zeros_like(self.flat)
        self.weights, self.gradients = self.views(self.flat), self.views(self.flat_gradient)

        batch = targets.new_empty(self.n_models, self.batch_size, inputs.width)
        self._all_rows, self._all_inputs = rows.view(-1), batch.flatten(0, 1)
        self._batch_targets = targets.new_empty(rows.shape)
        layers = as_layers(self.weights)
        values = [batch.mT] + [bias.new_empty(*bias.shape[:2], self.batch_size) for _, bias in layers]
        slopes = [torch.empty_like(value) for value in values]
        self.last_hidden, self.heads = values[-2:]
        self._loss_gradient = objective.gradient(self.heads, self._batch_targets[:, None], exponents, slopes[-1])
        self._up = [(*layer, values[i], values[i + 1]) for i, layer in enumerate(layers)]
        self._down = [
            (*gradients, layers[i][0].mT, values[i], values[i].mT, slopes[i] if i else None, slopes[i + 1])
            for i, gradients in enumerate(as_layers(self.gradients))
        ][::-1]

    def views(self, flat: Tensor) -> dict[str, Tensor]:
        """A buffer shaped like ``flat``, seen as named weights."""
        parts = flat.split([prod(shape) for shape in self._shapes.values()])
        return {name: part.view(shape) for (name, shape), part in zip(self._shapes.items(), parts, strict=True)}

    def forward(self) -> None:
        self.inputs.gather(self._all_rows, self._all_inputs)
        for weight, bias, below, above in self._up:
            torch.baddbmm(bias, weight, below, out=above)
            if above is not self.heads:
                activate_(above, self.slope)

    def backward(self) -> None:
        torch.gather(self.targets, 1, self.rows, out=self._batch_targets)
        self._loss_gradient()
        for weight_gradient, bias_gradient, weight_t, below, below_t, slope_below, slope_above in self._down:
            torch.bmm(slope_above, below_t, out=weight_gradient)
            torch.sum(slope_above, 2, keepdim=True, out=bias_gradient)
            if slope_below is None:
                break
            torch.bmm(weight_t, slope_above, out=slope_below)
            if self.slope:
                _leaky_backward(slope_below, below, self.slope, True, grad_input=slope_below)
            else:
                _relu_backward(slope_below, below, 0, grad_input=slope_below)
