"""SHAP values of the smoothed mean: one for each original column."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from bqr_core.errors import InputError
from bqr_core.nn.devices import Device, fetched, on_device
from bqr_core.nn.one_walk import OneWalk
from bqr_core.nn.shapley import Game
from bqr_core.records import Encoded, Floats, Ints
from bqr_core.stats.smoothing import mean_weights, smoothed_mean
from bqr_core.work import Progress, Work

if TYPE_CHECKING:
    from bqr_core.models.network import Network

Method = Literal["auto", "exact", "permutation", "quick"]
EXACT_BY_DEFAULT, MOST_EXACT = 8, 20  # columns
MIXES_PER_ROW = 12_000
NO_BACKGROUND = "The background has no rows. Pass some, or None for the model's own."


@dataclass(frozen=True, eq=False)
class Attributions:
    """``base`` plus a row of ``values`` (rows, columns) is that row's smoothed mean, or its log-odds."""

    values: Floats
    base: float
    columns: tuple[str, ...]
    exact: bool
    device: Device


def attribute(
    network: "Network", frame: pd.DataFrame, *, background: pd.DataFrame | None = None, method: Method = "auto",
    seed: int = 0, device: str = "cpu", log_odds: bool = False,
) -> Work[Attributions]:  # fmt: skip
    """A row's values do not depend on the other rows. Only the shared worker may ask for a GPU.

    "quick" compares with the background's average alone, along one order and back: rough, but cheap enough to give
    reasons for a million rows. With ``log_odds``, those are explained in place of the smoothed mean.
    """
    names = tuple(network.encoder.names)
    if method == "exact" and len(names) > MOST_EXACT:
        raise InputError(f'Exact values for {len(names)} columns would take too long. Use method="auto".')
    exact = method == "exact" or (method == "auto" and len(names) <= EXACT_BY_DEFAULT)
    rows = network.encoder.encode(frame)
    others = network.encoder.encode(network.encoder.made_up_rows if background is None else background)
    if not len(others):
        raise InputError(NO_BACKGROUND)
    if not names:
        said = network.predict_encoded(others)
        base = (said.log_odds if log_odds else smoothed_mean(said.quantiles, network.levels)).mean()
        return Attributions(np.empty((len(rows), 0)), float(base), names, True, Device("cpu"))
    if method == "quick" and rows.width == len(network.encoder.owners):  # every input is dense
        values, base = yield from _walk_once(network, rows, others, seed, log_odds)
        return Attributions(values, base, names, False, Device("cpu"))
    orders = None if exact else _orders(len(names), len(others), method == "quick", seed)
    (values, base), used = yield from on_device(device, lambda on: _play(network, rows, others, orders, log_odds, on))
    return Attributions(values, base, names, exact, used)


def _orders(n_columns: int, n_background: int, quick: bool, seed: int) -> Ints:
    """The same number of orders for each background row."""
    walks = 1 if quick else n_background * max(1, round(MIXES_PER_ROW / (2 * n_columns * n_background)))
    return np.random.default_rng(seed).permuted(np.tile(np.arange(n_columns), (walks, 1)), axis=1)


def _walk_once(
    network: "Network", rows: Encoded, others: Encoded, seed: int, log_odds: bool
) -> Work[tuple[Floats, float]]:
    weights = mean_weights(network.levels).astype(np.float32)

    def readout(heads: Floats) -> Floats:
        if not log_odds and not network.untwists:
            return np.sort(heads, axis=1) @ weights
        said = network.read_heads(heads.astype(float))
        return said.log_odds if log_odds else said.quantiles @ weights

    order = np.random.default_rng(seed).permutation(len(network.encoder.codes))
    walk = OneWalk(network.weights, network.encoder.owners, order, others, readout)
    values, done = np.empty((len(rows), len(order))), 0
    for some in walk.values(rows):
        values[done : done + len(some)] = some
        done += len(some)
        yield Progress(done / len(rows), "Explaining")
    return values, walk.base


def _play(
    network: "Network", rows: Encoded, others: Encoded, orders: Ints | None, log_odds: bool, device: torch.device
) -> Work[tuple[Floats, float]]:
    weights = torch.tensor(mean_weights(network.levels), dtype=torch.float32, device=device)

    def readout(heads: Tensor) -> Tensor:
        if log_odds:
            return heads.new_tensor(network.read_heads(fetched(heads)).log_odds)
        if not network.untwists:
            return heads.sort(dim=1).values @ weights
        return heads.new_tensor(network.read_heads(fetched(heads)).quantiles) @ weights

    game = Game(network.weights, network.encoder.owners, len(network.encoder.codes), readout, device)
    background = game.parts(others)
    if orders is not None and len(orders) == 1:
        background = background.mean(1, keepdim=True)
    values = np.empty((len(rows), game.n_columns))
    size = max(1, game.at_once // (len(others) if orders is None else len(orders)))
    size = min(size, max(1, 16 * game.at_once // game.n_columns))  # a row's parts grow with its columns
    for start in range(0, len(rows), size):
        parts = game.parts(rows[start : start + size])
        for result in game.exact(parts, background) if orders is None else game.sampled(parts, background, orders):
            if result is not None:
                values[start : start + size] = fetched(result)
            yield Progress(start / len(rows), "Explaining")
    return values, game.base(background)
