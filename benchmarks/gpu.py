"""What a user waits for, on a GPU, beside the CPU and beside plain torch on the same GPU.

python -m benchmarks.gpu [--device cuda] [--rows 1000000]

Plain torch does the same steps, or network calls, one member at a time. It is timed on a few and scaled to them all.
This needs only torch, pandas and scikit-learn.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from benchmarks import step
from benchmarks.markdown import print_heading, print_row
from benchmarks.reference import plain_loss
from benchmarks.threads import use_one_thread
from bqr_core.data.samples import load_sample
from bqr_core.data.twists import Twist
from bqr_core.models.attribution import MIXES_PER_ROW, attribute
from bqr_core.models.fitting import fit_encoded, fit_encoder
from bqr_core.models.schedules import schedule_for
from bqr_core.nn.devices import CPU, choose_device
from bqr_core.nn.trainer import Snapshot
from bqr_core.records import Encoded, Recipe
from bqr_core.studies.noise.twisted import fit_stack
from bqr_core.studies.noise.untwisting import TRAINED_ALPHAS, fit_noisy
from bqr_core.studies.training import train
from bqr_core.work import Progress, Work, drain, relay

RECIPE, EXPLAINED = Recipe(device="cpu"), 200
Wait = tuple[str, float, float, float]  # seconds on the device, on the CPU, and in plain torch


def timed(work: Work[Any]) -> tuple[float, int]:
    """Seconds until the result is back on the CPU, and the steps of training that it took."""
    steps = [0]

    def count(progress: Progress) -> Progress:
        steps.append(progress.partial.step if isinstance(progress.partial, Snapshot) else 0)
        return progress

    start = time.perf_counter()
    drain(relay(work, count))
    return time.perf_counter() - start, max(steps)


def plain_member(width: int, device: torch.device) -> nn.Module:
    sizes = (width, *RECIPE.hidden_layer_sizes, len(RECIPE.levels))
    return nn.Sequential(*[one for pair in pairwise(sizes) for one in (nn.Linear(*pair), nn.ReLU())][:-1]).to(device)


def seconds_a_call(call: Callable[[], Any], device: torch.device) -> float:
    return min(step.microseconds(call, device) for _ in range(2)) / 1e6


def plain_step(encoded: Encoded, device: torch.device) -> float:
    network = plain_member(encoded.width, device)
    batch = torch.randn(schedule_for(RECIPE, encoded).batch_size, encoded.width, device=device)
    optimiser, labels = torch.optim.Adam(network.parameters(), 1e-5), batch[:, 0] > 0

    def advance() -> None:
        optimiser.zero_grad()
        plain_loss(network(batch), labels, RECIPE.levels).backward()
        optimiser.step()

    return seconds_a_call(advance, device)


@torch.inference_mode()
def plain_explanation(width: int, device: torch.device) -> float:
    """One member on all the mixes of one row with the background."""
    network, (row, others) = plain_member(width, device), torch.randn(2, MIXES_PER_ROW, width, device=device)
    present: Tensor = torch.rand_like(row) < 0.5
    return seconds_a_call(lambda: network(torch.where(present, row, others)), device)


def waits(device: torch.device, rows: int) -> Iterator[Wait]:
    names = (device.type, "cpu")
    noisy = drain(fit_noisy(load_sample("d1"), replace(RECIPE, device=device.type), Twist(rate=0.25)))  # also warms up
    grid = [replace(noisy.variant, alpha=alpha) for alpha in TRAINED_ALPHAS]
    (there, steps), (here, _) = (timed(fit_stack(noisy.encoded, grid, replace(RECIPE, device=on))) for on in names)
    members = len(TRAINED_ALPHAS) * RECIPE.n_members
    yield "the α grid on D1", there, here, members * steps * plain_step(noisy.encoded, device)

    table = load_sample("business", rows)
    encoder, encoded = drain(fit_encoder(table.features, table.columns))
    fits = (fit_encoded(encoder, encoded, table.labels, replace(RECIPE, device=on)) for on in names)
    (there, steps), (here, _) = map(timed, fits)
    yield f"training on {rows:,} rows", there, here, RECIPE.n_members * steps * plain_step(encoded, device)

    run = drain(train(load_sample("breast_cancer"), RECIPE, watch=False))
    cases = run.dataset.features[:EXPLAINED]
    there, here = (timed(attribute(run.network, cases, device=on))[0] for on in names)
    calls, width = RECIPE.n_members * EXPLAINED, run.network.encoder.encode(cases).width
    yield f"SHAP of {EXPLAINED} rows of {cases.shape[1]} columns", there, here, calls * plain_explanation(width, device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto", help="cpu tries the benchmark itself")
    parser.add_argument("--rows", type=int, default=1_000_000)
    args = parser.parse_args()
    device = choose_device(args.device)
    if device.torch == CPU and args.device != "cpu":
        raise SystemExit(f"Not measured: {device.reason}.")
    use_one_thread()
    step.compare(device.torch)
    print_heading("seconds", device.name, "one CPU core", f"plain torch on {device.name}", "times faster: CPU", "plain")
    for name, there, here, plain in waits(device.torch, args.rows):
        print_row(name, there, here, plain, f"{here / there:.1f}", f"{plain / there:.1f}")


if __name__ == "__main__":
    main()
