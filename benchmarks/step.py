"""One training step, per model of the default stack, against plain autograd with Adam on the same device.

python -m benchmarks.step [--device cuda]

It needs only torch and scikit-learn.
"""

import argparse
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
import torch

from benchmarks.markdown import print_heading, print_row
from benchmarks.reference import plain_network
from benchmarks.threads import use_one_thread
from bqr_core.nn.devices import choose_device
from bqr_core.nn.graphs import replayable
from bqr_core.nn.losses import crossing_penalty, log_likelihood
from bqr_core.nn.network import as_layers
from bqr_core.nn.objectives import Quantiles
from bqr_core.nn.optimisers import AdamW
from bqr_core.nn.scales import Scaling
from bqr_core.nn.stack import Stack
from bqr_core.nn.trainer import Member, Schedule, build_stack, build_step
from bqr_core.records import DECILES, Encoded, Recipe

ROWS, WIDTH, STEPS, REPEATS = 4096, 8, 200, 7
Step = Callable[[], None]


@dataclass(frozen=True)
class StepTimes:
    """Microseconds per model and step."""

    plain: float
    stacked: float
    matmuls: float


def matmuls_of(stack: Stack) -> Step:
    """The step's matrix products and nothing else."""
    products = []
    for depth, (weight, _) in enumerate(as_layers(stack.weights)):
        above, below = (weight.new_ones(len(weight), size, stack.batch_size) for size in weight.shape[1:])
        products += [(weight, below, above.clone()), (above, below.mT, weight.clone())]
        products += [(weight.mT, above, below.clone())] if depth else []

    def multiply() -> None:
        for left, right, out in products:
            torch.bmm(left, right, out=out)

    return multiply


def microseconds(step: Step, device: torch.device) -> float:
    def wait() -> float:
        if device.type != "cpu":
            torch.accelerator.synchronize()
        return time.perf_counter()

    start = wait()
    for _ in range(STEPS):
        step()
    return (wait() - start) / STEPS * 1e6


def time_steps(batch_size: int, device: torch.device, n_models: int = Recipe.n_members) -> StepTimes:
    """Both sides pick their batch from rows on the device, and use the whole loss. The best of several turns counts."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(ROWS, WIDTH)).astype(np.float32)
    y = x[:, 0] + rng.logistic(size=ROWS) > 0
    rows = torch.as_tensor(rng.integers(ROWS, size=(n_models, batch_size)), device=device)
    members = [Member(np.arange(ROWS), y, seed=seed) for seed in range(n_models)]
    schedule = Schedule(Recipe.hidden_layer_sizes, batch_size, 1, scaling=Scaling(1.0, 1 / ROWS))

    # A slow rate keeps both sides from learning their one batch by heart, which would change the arithmetic.
    ending = ExitStack()
    with torch.inference_mode():
        stack = build_stack(Encoded.plain(x), members, Quantiles(DECILES), schedule, rows.clone())
        update = AdamW(1e-5, decay=0.1).bind(stack)
        one_step, average = build_step(stack, update, averaging=0.95)
        advance = ending.enter_context(replayable(one_step, (stack.flat, average, *update.state)))
        matmuls = matmuls_of(stack)

    start = {name: each.cpu().numpy() for name, each in stack.network(stack.flat).items()}
    network = plain_network(start, 0).to(device)
    optimiser = torch.optim.Adam(network.parameters(), 1e-5)
    inputs, labels, batch = torch.as_tensor(x, device=device), torch.as_tensor(y, device=device), rows[0]
    levels = inputs.new_tensor(DECILES)

    def plain() -> None:
        optimiser.zero_grad()
        heads = network(inputs[batch])  # the loss is the bare formula: bqr_loss would also spend time on its checks
        (crossing_penalty(heads) - log_likelihood(heads, labels[batch, None], levels).mean()).backward()
        optimiser.step()

    def stacked() -> None:
        stack.rows.copy_(rows)
        advance()

    turns = []
    for _ in range(REPEATS):
        baseline = microseconds(plain, device)
        with torch.inference_mode():
            turns.append((baseline, *(microseconds(step, device) / n_models for step in (stacked, matmuls))))
    ending.close()
    return StepTimes(*np.min(turns, axis=0))


def compare(device: torch.device) -> dict[int, StepTimes]:
    """The default stack by batch size. A GPU also gets a sweep's stack, where it pays most."""
    print_heading("device", "models", "batch", "plain, µs", "stacked, µs a model", "matmuls alone", "times faster")
    default = {}
    for n_models in (Recipe.n_members,) if device.type == "cpu" else (200, Recipe.n_members):
        for batch_size in (64, 256):
            times = default[batch_size] = time_steps(batch_size, device, n_models)
            cells = (times.plain, times.stacked, times.matmuls, times.plain / times.stacked)
            print_row(device, n_models, batch_size, *(f"{cell:.1f}" for cell in cells))
    return default


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    device = choose_device(parser.parse_args().device)
    if device.fell_back:
        raise SystemExit(f"Not measured: {device.reason}.")
    use_one_thread()
    compare(device.torch)


if __name__ == "__main__":
    main()
