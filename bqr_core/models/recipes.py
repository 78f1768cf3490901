"""Checking a recipe, and the estimators' other settings."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf
from numbers import Integral, Real
from typing import Any, NoReturn

from bqr_core.errors import InputError
from bqr_core.nn.devices import choose_device
from bqr_core.records import MODELS, Recipe
from bqr_core.stats.heads import checked_levels


def checked(recipe: Recipe) -> Recipe:
    """The recipe in plain Python types, or an error that names the setting and what it may be."""
    choose_device(recipe.device)
    if recipe.model not in MODELS:
        _refuse("model", f"be one of {', '.join(MODELS)}", recipe.model)
    if not isinstance(recipe.text, str) or not recipe.text:
        _refuse("text", 'be "words", "pretrained" or the name of an encoder', recipe.text)
    if not isinstance(recipe.pictures, str) or not recipe.pictures:
        _refuse("pictures", 'be "pixels", "pretrained" or the name of an encoder', recipe.pictures)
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
