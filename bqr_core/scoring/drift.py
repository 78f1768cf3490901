"""Do new rows, taken together, look like the training rows? The encoder's summaries stand in for those."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import cell_text
from bqr_core.data.codes import LevelCode, NumberCode, as_numbers
from bqr_core.data.columns import level_key
from bqr_core.models.model import Model
from bqr_core.words import quoted

# A column has drifted when some share of its rows has moved by this much more than chance explains.
WORTH_MENTIONING = 0.15
FALSE_ALARM_RATE = 0.01
MOST_NAMED = 3


@dataclass(frozen=True)
class Drift:
    """The share of rows that ``holds`` describes, in training and now."""

    column: str
    holds: str
    before: float
    now: float
    rows: int

    @property
    def size(self) -> float:
        return abs(self.now - self.before)


def drifted_columns(model: Model, typed: pd.DataFrame) -> list[Drift]:
    """Largest first. Dates are expected to move on, and of text only hashes are known, so both are left out."""
    found = []
    for code in model.encoder.codes:
        name, values = code.column.name, typed[code.column.name]
        if isinstance(code, NumberCode | LevelCode):
            gaps = Drift(name, "missing", code.missing_share, float(values.isna().mean()), len(values))
            moves = [
                gaps,
                *(_level_moves(code, values) if isinstance(code, LevelCode) else _number_moves(code, values)),
            ]
            beyond_chance = [move for move in moves if move.size > WORTH_MENTIONING + _slack(move.rows, typed.shape[1])]
            found += sorted(beyond_chance, key=lambda move: move.size)[-1:]
    return sorted(found, key=lambda move: -move.size)


def drift_notice(drifts: list[Drift]) -> str:
    if not drifts:
        return ""
    named = [
        f"{quoted(drift.column)} is {drift.holds} in {drift.now:.0%} of them, "
        f"against about {drift.before:.0%} in training"  # a model knows a number's shares only in steps of 1/32
        for drift in drifts[:MOST_NAMED]
    ]
    more = f"; and {len(drifts) - MOST_NAMED} more" if len(drifts) > MOST_NAMED else ""
    return (
        f"These rows look unlike the training rows: {'; '.join(named)}{more}. "
        "The probabilities, and any promise of the policy, may not hold for them."
    )


def _slack(rows: int, n_columns: int) -> float:
    """The Dvoretzky-Kiefer-Wolfowitz bound on a sample's shares, for all columns at once."""
    return float(np.sqrt(np.log(2 * n_columns / FALSE_ALARM_RATE) / (2 * rows)))


def _number_moves(code: NumberCode, values: pd.Series) -> list[Drift]:
    """At least k/32 of training lies at or below its kth quantile, and at most that share strictly below it."""
    numbers = np.sort(as_numbers(values.dropna()))
    if code.column.kind == "date" or not len(numbers) or code.missing_share == 1:
        return []
    moves, name = [], code.column.name
    for cut, trained in zip(code.quantiles, np.linspace(0, 1, len(code.quantiles)), strict=True):
        below, up_to = (np.searchsorted(numbers, cut, side) / len(numbers) for side in ("left", "right"))
        if below > trained:
            moves.append(Drift(name, f"below {cell_text(cut)}", trained, below, len(numbers)))
        elif up_to < trained:
            moves.append(Drift(name, f"above {cell_text(cut)}", 1 - trained, 1 - up_to, len(numbers)))
    return moves


def _level_moves(code: LevelCode, values: pd.Series) -> list[Drift]:
    """The level that moved most; and, as many small moves add up, all the unseen levels together."""
    counts = values.value_counts(sort=False)
    places = [code.positions.get(level_key(level), len(code.levels)) for level in counts.index]
    now = np.bincount(np.array(places, dtype=int), counts.to_numpy(), len(code.levels) + 1) / len(values)
    # Levels seen only once in training foretell how often new ones will come (Good and Turing).
    rarest = min(code.shares, default=0) if code.n_common < len(code.levels) else 0
    before = np.array([*code.shares, min(now[-1], rarest * code.shares.count(rarest))])
    place = int(np.abs(now - before).argmax())
    holds = quoted(code.levels[place]) if place < len(code.levels) else "an unseen level"
    return [Drift(code.column.name, holds, float(before[place]), float(now[place]), len(values))]
