"""A stack of networks in training: flat weights, fixed buffers, and a backward pass written by hand.

Small networks are bound by the cost of each call, not by arithmetic. So all members share each call, every view is
made once, and a step on dense inputs allocates nothing. That also lets a GPU replay the step as a graph.
"""

from math import prod
from typing import NamedTuple

import torch
from torch import Tensor

from bqr_core.nn.inputs import Inputs
from bqr_core.nn.network import Weights, activate, as_layers
from bqr_core.nn.objectives import Objective
from bqr_core.nn.scales import Scales, Scaling

_activation_backward = torch.ops.aten.leaky_relu_backward.grad_input

# A ridge penalty on the embedding, against the loss summed over the table. Adam would otherwise learn a word seen twice
# as fast as one seen in every row.
RIDGE = 8.0


class _Layer(NamedTuple):
    """One layer's views and buffers. ``_t`` is a transpose, and a slope is the loss's gradient in those units."""

    weight: Tensor
    weight_t: Tensor
    bias: Tensor
    weight_gradient: tuple[Tensor, Tensor, Tensor]  # two factors, and their product
    bias_gradient: Tensor
    below: Tensor
    below_slope: Tensor | None
    sums: Tensor
    active: Tensor
    slope: Tensor


class Stack:
    """Put row numbers in ``rows`` (models, batch); ``forward`` and ``backward`` then fill ``flat_gradient``.

    ``targets`` is (models, all rows), and ``exponents`` (models, 1, 1) holds each member's 1 − 1/α.
    With ``n_slots``, the most sparse cells that ``rows`` can hold, every step has the same shapes.
    """

    def __init__(
        self, start: Weights, inputs: Inputs, targets: Tensor, exponents: Tensor, objective: Objective,
        rows: Tensor, slope: float, n_slots: int | None = None, scaling: Scaling | None = None,
    ) -> None:  # fmt: skip
        self.n_models, self.batch_size = rows.shape
        self.rows, self.inputs, self.targets, self.exponents = rows, inputs, targets, exponents
        self.objective, self.slope, self._n_slots = objective, slope, n_slots
        self._shapes = {name: values.shape for name, values in start.items()}
        if scaling:
            self._shapes["log_scales"] = (self.n_models, 1, inputs.width)
        self.flat = targets.new_zeros(sum(map(prod, self._shapes.values())))
        self.flat_gradient = torch.zeros_like(self.flat)
        self.weights, self.gradients = self.views(self.flat), self.views(self.flat_gradient)
        for name, values in start.items():
            self.weights[name].copy_(torch.tensor(values))
        used, self._scales = dict(self.weights), None
        if scaling:
            self._scales = Scales(used["weight_0"], used["log_scales"], scaling, inputs.ramps)
            used["weight_0"] = self._scales.weight

        batch = targets.new_empty(self.n_models, self.batch_size, inputs.width)
        self._all_rows, self._all_inputs = rows.view(-1), batch.flatten(0, 1)
        self._batch_targets = targets.new_empty(rows.shape)
        self._layers: list[_Layer] = []
        below, below_slope = batch.mT, None
        pairs = list(zip(as_layers(used), as_layers(self.gradients), strict=True))
        for (weight, bias), (gradient, bias_gradient) in pairs:
            sums, active, own_slope = (bias.new_empty(*bias.shape[:2], self.batch_size) for _ in range(3))
            if len(self._layers) < len(pairs) - 2:  # spent by the time its slope is known; sharing spares the cache
                own_slope = active
            product = (own_slope, below.mT, gradient) if self._layers else (below, own_slope.mT, gradient.mT)
            self._layers.append(
                _Layer(weight, weight.mT, bias, product, bias_gradient, below, below_slope, sums, active, own_slope)
            )
            below, below_slope = active, own_slope
        last = self._layers[-1]
        self.last_hidden, self.heads = last.below, last.sums
        self._loss_gradient = objective.gradient(self.heads, self._batch_targets[:, None], exponents, last.slope)

    def views(self, flat: Tensor) -> dict[str, Tensor]:
        """A buffer shaped like ``flat``, seen as named weights.

        The first layer's lie transposed, as on few inputs their gradient is then several times faster.
        """
        parts = flat.split([prod(shape) for shape in self._shapes.values()])
        return {
            name: part.view(models, n_in, n_out).mT if name == "weight_0" else part.view(models, n_out, n_in)
            for (name, (models, n_out, n_in)), part in zip(self._shapes.items(), parts, strict=True)
        }

    def network(self, flat: Tensor) -> dict[str, Tensor]:
        """The same as a plain network's weights, with any scales inside them."""
        weights = self.views(flat)
        if self._scales:
            weights["weight_0"] = self._scales.folded(weights["weight_0"], weights.pop("log_scales"))
        return weights

    def forward(self) -> None:
        self.inputs.gather(self._all_rows, self._all_inputs)
        if self._scales:
            self._scales.forward()
        for layer in self._layers:
            torch.baddbmm(layer.bias, layer.weight, layer.below, out=layer.sums)
            if self.inputs.sparse and layer.below_slope is None:
                self._bags = self.inputs.sparse.pick(self.rows, self._n_slots)
                self._embedded = self._bags.embed(self.weights["embedding"])
                layer.sums.baddbmm_(self.weights["projection"], self._embedded.mT)
            if layer.sums is not self.heads:
                activate(layer.sums, self.slope, out=layer.active)

    def backward(self) -> None:
        torch.gather(self.targets, 1, self.rows, out=self._batch_targets)
        self._loss_gradient()
        for layer in reversed(self._layers):
            if layer.sums is not self.heads:
                _activation_backward(layer.slope, layer.sums, self.slope, False, grad_input=layer.slope)
            left, right, gradient = layer.weight_gradient
            torch.bmm(left, right, out=gradient)
            torch.sum(layer.slope, 2, keepdim=True, out=layer.bias_gradient)
            if layer.below_slope is not None:
                torch.bmm(layer.weight_t, layer.slope, out=layer.below_slope)
        if self._scales:
            self._scales.backward(self.gradients["weight_0"], self.gradients["log_scales"])
        if self.inputs.sparse:
            self._embedding_backward(self._layers[0].slope)

    def _embedding_backward(self, slope: Tensor) -> None:
        torch.bmm(slope, self._embedded, out=self.gradients["projection"])
        embedding = self.weights["embedding"]
        by_cell = self._bags.transposed(self.n_models * embedding.shape[1])
        gradient = by_cell.embed(slope.mT @ self.weights["projection"])
        torch.add(gradient, embedding, alpha=RIDGE / self.targets.shape[1], out=self.gradients["embedding"])
