"""What a recipe leaves to the table's shape: the batch, the rate, the starting weights and the patience."""

from typing import NamedTuple

from bqr_core.nn.network import PLAIN, Draw
from bqr_core.nn.optimisers import AdamW, Optimiser, Sgd
from bqr_core.nn.scales import Scaling
from bqr_core.nn.trainer import Schedule
from bqr_core.records import Encoded, Recipe

INPUTS_PER_UNIT = 8
FEW_COLUMNS = 3
# On fewer columns the weights start small, and at the usual rate training would end before the tails are sure.
PLAIN_HASTE = 1.5


class _Tier(NamedTuple):
    from_rows: int
    batch_size: int
    rate: float
    decay: float  # times the number of rows
    averaging: float
    patience: int
    gain: float
    bias: float
    pace: float
    penalty: float  # times the number of rows
    ramp_scale: float


_TIERS = (
    _Tier(0, 64, 0.007, 700, 0.95, 3, 9.0, 0.0, 2.0, 0.3, 1.0),
    _Tier(1_000, 128, 0.011, 350, 0.97, 2, 6.0, 1.0, 8.0, 1.0, 2.0),
    _Tier(2_000, 128, 0.011, 350, 0.95, 2, 6.0, 1.0, 8.0, 1.0, 2.0),
    _Tier(6_000, 256, 0.006, 700, 0.975, 3, 3.0, 1.0, 8.0, 1.0, 2.0),
    _Tier(100_000, 512, 0.006, 700, 0.985, 3, 3.0, 1.0, 8.0, 1.0, 2.0),
)


def schedule_for(recipe: Recipe, encoded: Encoded) -> Schedule:
    tier, columns = _tier_of(encoded), encoded.values_per_row
    # Large first weights give varied features to mix, and scales choose among the dense ones. On a column or two both
    # only add wiggles, and plain gradient descent diverges from them.
    plain = columns < FEW_COLUMNS or recipe.learning_rate == "lalr"
    unscaled = plain or encoded.numbers.shape[1] + encoded.hot.shape[1] < FEW_COLUMNS
    return Schedule(
        recipe.hidden_layer_sizes,
        tier.batch_size,
        recipe.max_epochs,
        patience=tier.patience,
        patience_growth=0.2,
        shortest_round=12,
        averaging=tier.averaging,
        draw=PLAIN if plain else Draw(min(tier.gain, columns), INPUTS_PER_UNIT, tier.bias),
        scaling=None if unscaled else Scaling(tier.pace, tier.penalty / len(encoded), tier.ramp_scale),
        shortcut=encoded.has_words and recipe.learning_rate != "lalr" and min(recipe.hidden_layer_sizes) > 2,
    )


def optimiser_for(recipe: Recipe, encoded: Encoded, n_models: int) -> Optimiser:
    if recipe.learning_rate == "lalr":
        return Sgd(["lalr"] * n_models, recipe.levels)
    tier = _tier_of(encoded)
    automatic = tier.rate * (PLAIN_HASTE if encoded.values_per_row < FEW_COLUMNS else 1)
    rate = automatic if recipe.learning_rate == "auto" else recipe.learning_rate
    return AdamW(rate, decay=min(1.0, tier.decay / len(encoded)), beta2=0.99)


def _tier_of(encoded: Encoded) -> _Tier:
    return [tier for tier in _TIERS if len(encoded) >= tier.from_rows][-1]
