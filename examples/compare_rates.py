"""What both examples share: a plain torch loop with ``bqr_loss`` and ``LipschitzLR``, and the lines that it prints."""

import copy
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from bqr_core import LipschitzLR, bqr_loss, confidence_score, crossing_penalty

LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
MEDIAN = LEVELS.index(0.5)
RATES = {"0.01": 0.01, "0.1": 0.1, "1.0": 1.0, "adaptive": None}
BATCH = 64

Rows = tuple[Tensor, Tensor]  # inputs, and labels of 0 or 1


@dataclass(frozen=True)
class Trained:
    """A network as it was at its best validation epoch, with the accuracy and the rate of every epoch."""

    network: nn.Module
    training: np.ndarray
    validation: np.ndarray
    rates: list[float]


def fit(start: nn.Sequential, training: Rows, validation: Rows, rate: float | None, epochs: int, seed: int) -> Trained:
    """Train a copy of ``start``, whose last layer gives one quantile a level. A rate of None is the adaptive one."""
    network, shuffler = copy.deepcopy(start), torch.Generator().manual_seed(seed)
    optimizer = torch.optim.SGD(network.parameters(), lr=rate or 0.1)
    scheduler = None if rate else LipschitzLR(optimizer, network[-1], levels=LEVELS)
    (inputs, labels), best = training, start
    training_scores, validation_scores, rates = [], [], []
    for _ in range(epochs):
        network.train()
        rates.append(optimizer.param_groups[0]["lr"])
        # Even batches: a last one of a single row would break batch normalisation.
        for rows in torch.randperm(len(labels), generator=shuffler).tensor_split(-(-len(labels) // BATCH)):
            quantiles = network(inputs[rows])
            loss = bqr_loss(quantiles, labels[rows], levels=LEVELS) + crossing_penalty(quantiles)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        if scheduler:
            scheduler.step()
        training_scores.append(accuracy(network, training))
        validation_scores.append(accuracy(network, validation))
        if validation_scores[-1] == max(validation_scores):
            best = copy.deepcopy(network)
    return Trained(best, np.array(training_scores), np.array(validation_scores), rates)


@torch.no_grad()
def predict(network: nn.Module, inputs: Tensor) -> Tensor:
    """Sorted quantiles (rows, levels). The class is the sign of the median."""
    return torch.cat([network.eval()(batch) for batch in inputs.split(256)]).sort().values


def accuracy(network: nn.Module, rows: Rows) -> float:
    """The share of rows called right. A network that has diverged gets none."""
    median = predict(network, rows[0])[:, MEDIAN]
    return float(torch.where(rows[1] == 1, median > 0, median <= 0).float().mean())


def print_race(runs: dict[str, Trained], reached: dict[str, np.ndarray], test: Rows) -> None:
    """For each rate, the first epoch at which ``reached`` is true, and what δ is worth on the test rows."""
    print("\n| rate | last rate | epochs to target | test accuracy | kept at δ ≥ 0.4 | their accuracy |")
    print("|---|---|---|---|---|---|")
    for name, run in runs.items():
        epochs = reached[name].argmax() + 1 if reached[name].any() else f"over {len(run.rates)}"
        quantiles = predict(run.network, test[0]).nan_to_num()
        sure = torch.as_tensor(confidence_score(quantiles, levels=LEVELS) >= 0.4)
        among_sure = f"{accuracy(run.network, (test[0][sure], test[1][sure])):.3f}" if sure.any() else "none kept"
        print(
            f"| {name} | {run.rates[-1]:.2f} | {epochs} | {accuracy(run.network, test):.3f} "
            f"| {sure.float().mean():.2f} | {among_sure} |"
        )
