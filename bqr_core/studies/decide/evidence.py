"""What a run has to say about policies, whatever the goal. Gathered once, so that a slider answers from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bqr_core.data.repeats import Repeats, find_repeats
from bqr_core.records import Bools, Floats
from bqr_core.scoring.familiarity import unfamiliar
from bqr_core.stats.costs import Cuts
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.retention import Retention, retain
from bqr_core.studies.training import Run

# Thresholds are chosen among rounded scores and placed half a step away from them. Otherwise the row that set a
# threshold would sit exactly on it, and could change sides with the last bit of a later prediction.
DIGITS = 9
HALF_STEP = 0.5 * 10**-DIGITS


@dataclass(frozen=True, eq=False)
class Evidence:
    """The held-out rows, with ``curve`` over the familiar ones; ``pilot`` and ``cuts`` come from out-of-fold rows.

    ``unfamiliar_in`` counts the unfamiliar rows by the column that makes them so, most first.
    """

    probability: Floats
    labels: Bools
    unfamiliar: Bools
    curve: Retention
    pilot: Retention
    cuts: Cuts
    unfamiliar_in: tuple[tuple[str, int], ...] = ()
    repeats: Repeats | None = None

    @classmethod
    def of(
        cls, held_out: Scores, labels: Bools, strange: Bools, pilot: Scores, pilot_labels: Bools, **more: Any
    ) -> "Evidence":
        return cls(
            probability=held_out.probability,
            labels=labels,
            unfamiliar=strange,
            curve=_curve(held_out[~strange], labels[~strange]),
            pilot=_curve(pilot, pilot_labels),
            cuts=Cuts.of(pilot.probability, pilot_labels),
            **more,
        )

    def leanings(self, label: bool) -> Floats:
        """Each row's probability of its own class. An unfamiliar row is never answered, so it is safe at 1."""
        toward = self.probability if label else 1 - self.probability
        return np.where(self.unfamiliar, 1.0, toward.round(DIGITS))[self.labels == label]


def gather_evidence(run: Run) -> Evidence:
    held_out, training = run.held_out, run.training
    strange = unfamiliar(run.model, held_out.features)
    counts = [(finding.code.column.name, int(finding.rows.sum())) for finding in strange.findings]
    return Evidence.of(
        held_out.scores, held_out.labels, strange.mask, training.scores, training.labels,
        unfamiliar_in=tuple(sorted(counts, key=lambda pair: -pair[1])), repeats=find_repeats(run.dataset, run.split),
    )  # fmt: skip


def _curve(prediction: Scores, labels: Bools) -> Retention:
    return retain(prediction.positive != labels, prediction.confidence.round(DIGITS))
