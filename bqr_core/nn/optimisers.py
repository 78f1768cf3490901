"""How a stack's weights move. An optimiser binds to a stack, and returns the in-place update of one step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import torch
from torch import Tensor

from bqr_core.nn.lipschitz import MAX_RATE, lipschitz_rate
from bqr_core.nn.network import ABSOLUTE
from bqr_core.nn.stack import Stack
from bqr_core.records import DECILES


@dataclass(frozen=True)
class Update:
    """An optimiser at work on one stack."""

    step: Callable[[], None]
    renew: Callable[[], None]  # after each epoch
    rates: Tensor  # (models,)
    state: Sequence[Tensor]  # all that ``step`` changes, besides the weights


class Optimiser(Protocol):
    def bind(self, stack: Stack) -> Update: ...


@dataclass(frozen=True)
class AdamW:
    """One fused kernel over all the stack's weights."""

    rate: float
    decay: float = 0.0
    beta2: float = 0.999

    def bind(self, stack: Stack) -> Update:
        mean, square, count = torch.zeros_like(stack.flat), torch.zeros_like(stack.flat), stack.flat.new_zeros(())
        one = torch.ones_like(count)
        tensors: tuple[list[Tensor], ...] = ([stack.flat], [stack.flat_gradient], [mean], [square], [], [count])

        def step() -> None:
            count.add_(one)
            # torch.optim's wrapper costs more than this kernel, and over a second to import.
            torch._fused_adamw_(
                *tensors, lr=self.rate, beta1=0.9, beta2=self.beta2, weight_decay=self.decay, eps=1e-8,
                amsgrad=False, maximize=False,
            )  # fmt: skip

        def renew() -> None:
            # A dead unit's momentum would decay into subnormal numbers, which many processors are very slow with.
            torch.hardshrink(mean, 1e-20, out=mean)

        return Update(step, renew, stack.flat.new_full((stack.n_models,), self.rate), (mean, square, count))


@dataclass(frozen=True)
class Sgd:
    """Plain gradient descent with a rate for each member: a number, or "lalr" for the Lipschitz adaptive rate."""

    rates: Sequence[float | Literal["lalr"]]
    levels: Sequence[float] = DECILES

    def bind(self, stack: Stack) -> Update:
        adaptive = torch.tensor([rate == "lalr" for rate in self.rates], device=stack.flat.device)
        rates = stack.flat.new_tensor([0.0 if rate == "lalr" else rate for rate in self.rates])
        each_rate, norm, largest = rates.view(-1, 1, 1), torch.zeros_like(rates), torch.zeros_like(rates)
        cap = MAX_RATE / 2 if stack.slope == ABSOLUTE else MAX_RATE  # |x| passes twice the energy of a ReLU
        pairs = list(zip(stack.weights.values(), stack.gradients.values(), strict=True))

        def watch() -> None:
            torch.linalg.vector_norm(stack.last_hidden, dim=(1, 2), out=norm)
            torch.maximum(largest, norm, out=largest)

        def step() -> None:
            watch()
            for weight, gradient in pairs:
                weight.addcmul_(gradient, each_rate, value=-1)

        def renew() -> None:
            rates.copy_(torch.where(adaptive, lipschitz_rate(largest, stack.batch_size, self.levels, cap), rates))
            largest.zero_()

        # The first epoch's rate comes from the first batch.
        stack.forward()
        watch()
        renew()
        return Update(step, renew, rates, (largest,))
