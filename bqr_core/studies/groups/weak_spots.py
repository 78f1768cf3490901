"""Where does the model fail? Out-of-fold mistakes suggest segments, and the held-out rows confirm them or not."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bqr_core.records import Bools
from bqr_core.stats.gaps import chances_of_lead, holm, newcombe
from bqr_core.stats.intervals import Rate
from bqr_core.stats.policies.policy import REVIEW
from bqr_core.stats.thinning import at_random
from bqr_core.stats.weights import among, relative
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.groups.segments import Flagged, find_segments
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
    inputs = [column.name for column in run.dataset.columns if column.kind not in ("text", "picture")]
    names = [*inputs, *run.dataset.choice.roles.protect]
    most = min(max(MOST_CELLS // max(len(names), 1), FEWEST_ROWS), MOST_ROWS)
    training, held_out = (
        Flagged(run.dataset.table[names].iloc[rows.positions], rows.wrong, relative(rows.weights))
        for rows in (run.training[at_random(len(run.training), most)], run.held_out)
    )
    return confirmed_spots(training, held_out)


def confirmed_spots(training: Flagged, held_out: Flagged) -> WeakSpots:
    """Each segment is tested apart from the rows of those before it, or it could pass on their mistakes."""

    def error(rows: Bools) -> Rate:
        return Rate.of(held_out.flags[rows], among(held_out.weights, rows))

    every = remaining = np.ones(len(held_out.flags), dtype=bool)
    spots, tests = [], []
    for segment in find_segments(training, MOST_SPOTS):
        rows = segment.holds(held_out.table)
        spots.append(WeakSpot(segment.words, rows, error(rows), error(~rows)))
        tests.append((error(remaining & rows), error(remaining & ~rows)))
        remaining = remaining & ~rows
    clear = holm(chances_of_lead(tests), LEVEL)
    kept = (spot for spot, passed in zip(spots, clear, strict=True) if passed)
    worse = (spot for spot in kept if spot.error.value >= WORTH_NAMING * spot.elsewhere.value)
    return WeakSpots(tuple(sorted(worse, key=lambda spot: -spot.error.value)), error(every))
