"""Checking a recipe, and filling in what it leaves to the table's shape."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf
from numbers import Integral, Real
from typing import Any

from bqr_core.errors import InputError
from bqr_core.nn.devices import choose_device
from bqr_core.nn.optimisers import AdamW, Optimiser, Sgd
from bqr_core.nn.trainer import Schedule
from bqr_core.records import Encoded, Recipe
from bqr_core.stats.heads import checked_levels


def checked(recipe: Recipe) -> Recipe:
    """The recipe in plain Python types, or an error that names the setting and what it may be."""
    sizes = recipe.hidden_layer_sizes
    choose_device(recipe.device)
    return replace(
        recipe,
        levels=tuple(checked_levels(recipe.levels).tolist()),
        hidden_layer_sizes=tuple(
            _count("each of hidden_layer_sizes", size) for size in (sizes if isinstance(sizes, Iterable) else [sizes])
        ) or _refuse("hidden_layer_sizes", "hold at least one layer, such as (64,)", sizes),
        n_members=_count("n_members", recipe.n_members),
        max_epochs=_count("max_epochs", recipe.max_epochs),
        learning_rate=_positive("learning_rate", recipe.learning_rate, words=("auto", "lalr")),
        crossing_weight=0.0 if recipe.crossing_weight == 0 else _positive("crossing_weight", recipe.crossing_weight),
        alpha=inf if recipe.alpha == inf else _positive("alpha", recipe.alpha, words=("auto",)),
        seed=_count("the seed", recipe.seed, least=0),
        device=str(recipe.device),
    )  # fmt: skip


def schedule_for(recipe: Recipe, encoded: Encoded) -> Schedule:
    rows = len(encoded)
    batch_size = 64 if rows < 2000 else 256 if rows < 50_000 else 1024
    return Schedule(
        recipe.hidden_layer_sizes, batch_size, recipe.max_epochs, patience=8, shortest_round=12, averaging=0.95
    )


def optimiser_for(recipe: Recipe, encoded: Encoded, n_models: int) -> Optimiser:
    if recipe.learning_rate == "lalr":
        return Sgd(["lalr"] * n_models, recipe.levels)
    rate = 0.007 if recipe.learning_rate == "auto" else recipe.learning_rate
    return AdamW(rate, decay=0.1, beta2=0.99)


def _count(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        _refuse(name, f"be a whole number, {least} or more", value)
    return int(value)


def _positive(name: str, value: Any, words: tuple[str, ...] = ()) -> Any:
    if isinstance(value, str) and value in words:
        return value
    if not isinstance(value, Real) or not 0 < float(value) < inf:
        _refuse(name, " or ".join(["be a number above 0", *(f'"{word}"' for word in words)]), value)
    return float(value)


def _refuse(name: str, rule: str, value: object) -> Any:
    raise InputError(f"{name} must {rule}; got {value!r}.")
