"""Checking a recipe, and filling in what it leaves to the table's shape."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf
from numbers import Integral, Real
from typing import Any, NamedTuple, NoReturn

from bqr_core.errors import InputError
from bqr_core.nn.devices import choose_device
from bqr_core.nn.optimisers import AdamW, Optimiser, Sgd
from bqr_core.nn.trainer import Schedule
from bqr_core.records import Encoded, Recipe
from bqr_core.stats.heads import checked_levels


class _Tier(NamedTuple):
    from_rows: int
    batch_size: int
    rate: float
    averaging: float
    patience: int
    gain: float


_TIERS = (
    _Tier(0, 64, 0.007, 0.95, 4, 6.0),
    _Tier(2_000, 128, 0.008, 0.95, 6, 3.0),
    _Tier(6_000, 256, 0.006, 0.975, 6, 3.0),
    _Tier(100_000, 512, 0.006, 0.985, 6, 3.0),
)


def checked(recipe: Recipe) -> Recipe:
    """The recipe in plain Python types, or an error that names the setting and what it may be."""
    choose_device(recipe.device)
    sizes, crossing = recipe.hidden_layer_sizes, recipe.crossing_weight
    layers = tuple(sizes) if isinstance(sizes, Iterable) else (sizes,)
    if not layers:
        _refuse("hidden_layer_sizes", "hold at least one layer, such as (64,)", sizes)
    return replace(
        recipe,
        levels=tuple(checked_levels(recipe.levels).tolist()),
        hidden_layer_sizes=tuple(checked_count("each of hidden_layer_sizes", size) for size in layers),
        n_members=checked_count("n_members", recipe.n_members),
        max_epochs=checked_count("max_epochs", recipe.max_epochs),
        learning_rate=checked_positive("learning_rate", recipe.learning_rate, words=("auto", "lalr")),
        crossing_weight=0.0 if crossing == 0 else checked_positive("crossing_weight", crossing),
        alpha=inf if recipe.alpha == inf else checked_positive("alpha", recipe.alpha, words=("auto",)),
        seed=checked_count("the seed", recipe.seed, least=0),
        device=str(recipe.device),
    )


def schedule_for(recipe: Recipe, encoded: Encoded) -> Schedule:
    tier, columns = _tier_of(encoded), encoded.numbers.shape[1] + encoded.hot.shape[1]
    return Schedule(
        recipe.hidden_layer_sizes,
        tier.batch_size,
        recipe.max_epochs,
        patience=tier.patience,
        shortest_round=12,
        averaging=tier.averaging,
        # Large first weights give varied features to mix, but on a column or two they only add wiggles.
        # Plain gradient descent diverges from them.
        gain=1.0 if recipe.learning_rate == "lalr" else min(tier.gain, columns),
    )


def optimiser_for(recipe: Recipe, encoded: Encoded, n_models: int) -> Optimiser:
    if recipe.learning_rate == "lalr":
        return Sgd(["lalr"] * n_models, recipe.levels)
    rate = _tier_of(encoded).rate if recipe.learning_rate == "auto" else recipe.learning_rate
    return AdamW(rate, decay=min(1.0, 700 / len(encoded)), beta2=0.99)


def _tier_of(encoded: Encoded) -> _Tier:
    return [tier for tier in _TIERS if len(encoded) >= tier.from_rows][-1]


def checked_count(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        _refuse(name, f"be a whole number, {least} or more", value)
    return int(value)


def checked_positive(name: str, value: Any, words: tuple[str, ...] = ()) -> Any:
    if isinstance(value, str) and value in words:
        return value
    if not isinstance(value, Real) or not 0 < float(value) < inf:
        _refuse(name, " or ".join(["be a number above 0", *(f'"{word}"' for word in words)]), value)
    return float(value)


def _refuse(name: str, rule: str, value: object) -> NoReturn:
    raise InputError(f"{name} must {rule}; got {value!r}.")
