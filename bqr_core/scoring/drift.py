"""Do new rows, taken together, look like the training rows? The encoder's summaries stand in for those."""

import numpy as np
import pandas as pd

from bqr_core.data.codes import Drift
from bqr_core.models.model import Model
from bqr_core.words import quoted

# A column has drifted when some share of its rows has moved by this much more than chance explains.
WORTH_MENTIONING = 0.15
FALSE_ALARM_RATE = 0.01
MOST_NAMED = 3


def drifted_columns(model: Model, typed: pd.DataFrame) -> list[Drift]:
    """Largest first."""
    found = []
    for code in model.encoder.codes:
        moves = code.drifts(typed[code.column.name])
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
