"""What a recipe leaves to the table's shape: the batch, the rate and the patience."""

from typing import NamedTuple

from bqr_core.nn.optimisers import AdamW, Optimiser, Sgd
from bqr_core.nn.trainer import Schedule
from bqr_core.records import Encoded, Recipe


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


def schedule_for(recipe: Recipe, encoded: Encoded) -> Schedule:
    tier, columns = _tier_of(encoded), encoded.values_per_row
    return Schedule(
        recipe.hidden_layer_sizes,
        tier.batch_size,
        recipe.max_epochs,
        patience=tier.patience,
        shortest_round=12,
        averaging=tier.averaging,
        shortcut=encoded.has_words and recipe.learning_rate != "lalr" and min(recipe.hidden_layer_sizes) > 2,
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
