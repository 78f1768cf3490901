"""Where does the model fail? Out-of-fold mistakes suggest segments, and the held-out rows confirm them or not."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bqr_core.records import Bools
from bqr_core.stats.gaps import chances_of_lead, holm, newcombe
from bqr_core.stats.intervals import Rate
from bqr_core.stats.policy import REVIEW
from bqr_core.stats.thinning import at_random
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.groups.segments import find_segments
from bqr_core.studies.training import Run
from bqr_core.words import counted, out_of

MOST_SPOTS = 5
LEVEL = 0.025  # one side of a 95% interval
WORTH_NAMING = 1.25  # times the error elsewhere: in a large table, even a trifling excess is clear
MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 50_000, 2_000, 4_000_000
METHOD = (
    "Segments are sought among the training rows, each predicted by a model that had not seen it, and named only if "
    "the held-out rows confirm them. A case can be hard for any model, so a weak spot need not be a fault."
)


@dataclass(frozen=True, eq=False)
class WeakSpot:
    """``rows`` marks its held-out rows. The rates are of wrong likelier answers, whatever the policy."""

    words: str
    rows: Bools
    error: Rate
    elsewhere: Rate

    def reviewed(self, decision: Decision) -> Rate:
        return Rate.of(decision.decisions[self.rows] == REVIEW)


@dataclass(frozen=True, eq=False)
class WeakSpots:
    spots: tuple[WeakSpot, ...]
    error: Rate

    @property
    def verdict(self) -> str:
        overall = f"Answering every case, the model gets {out_of(self.error, 'held-out rows')} wrong."
        if not self.spots:
            return f"{overall} No segment was confirmed to be clearly worse, though a small one could go unseen."
        return f"{overall} It does clearly worse in {counted(len(self.spots), 'segment')}."

    def lines(self, decision: Decision) -> list[str]:
        return [
            f"Where {spot.words}: {out_of(spot.error)} are wrong, against {spot.elsewhere.value:.1%} elsewhere. "
            f"The policy sends {spot.reviewed(decision).count:,} of the {spot.error.total:,} to a person."
            for spot in self.spots
        ]

    def summary(self, decision: Decision) -> list[dict[str, Any]]:
        """Held-out counts, for JSON."""
        return [
            {"where": spot.words, "rows": spot.error.total, "wrong": spot.error.count}
            | {"review": spot.reviewed(decision).count, "gap": gap.value, "interval": list(gap.interval)}
            for spot in self.spots
            for gap in [newcombe(spot.error, spot.elsewhere)]
        ]


def weak_spots(run: Run) -> WeakSpots:
    """Over the inputs and the protected columns, but for free text."""
    dataset = run.dataset
    inputs = [column.name for column in dataset.columns if column.kind != "text"]
    if not (names := [*inputs, *dataset.choice.roles.protect]):
        return WeakSpots((), Rate.of(run.held_out.wrong))
    searched = run.training[at_random(len(run.training), min(max(MOST_CELLS // len(names), FEWEST_ROWS), MOST_ROWS))]
    training, held_out = (dataset.table[names].iloc[rows.positions] for rows in (searched, run.held_out))
    return confirmed_spots(training, searched.wrong, held_out, run.held_out.wrong)


def confirmed_spots(training: pd.DataFrame, training_wrong: Bools, held_out: pd.DataFrame, wrong: Bools) -> WeakSpots:
    """Each segment is tested apart from the rows of those before it, or it could pass on their mistakes."""
    spots, tests, remaining = [], [], np.ones(len(wrong), dtype=bool)
    for segment in find_segments(training, training_wrong, MOST_SPOTS):
        rows = segment.holds(held_out)
        spots.append(WeakSpot(segment.words, rows, Rate.of(wrong[rows]), Rate.of(wrong[~rows])))
        tests.append((Rate.of(wrong[remaining & rows]), Rate.of(wrong[remaining & ~rows])))
        remaining &= ~rows
    clear = holm(chances_of_lead(tests), LEVEL)
    kept = (spot for spot, passed in zip(spots, clear, strict=True) if passed)
    worse = (spot for spot in kept if spot.error.value >= WORTH_NAMING * spot.elsewhere.value)
    return WeakSpots(tuple(sorted(worse, key=lambda spot: -spot.error.value)), Rate.of(wrong))
