"""What is not as it was? The inputs, the share of positives, how true the probabilities are, and where it fails."""

from dataclasses import dataclass

import numpy as np

from bqr_core.data.codes import Drift
from bqr_core.scoring.drift import drifted_columns
from bqr_core.stats.intervals import Estimate, Rate, skewed_mean_estimate
from bqr_core.stats.paired import mean_difference
from bqr_core.stats.policies.policy import REVIEW, YES
from bqr_core.stats.reliability import Reliability
from bqr_core.stats.scores import auc_estimate
from bqr_core.stats.weights import relative
from bqr_core.studies.groups.segments import FEWEST_ROWS, Flagged
from bqr_core.studies.groups.weak_spots import MOST_CELLS, MOST_ROWS, WeakSpot, confirmed_spots
from bqr_core.studies.monitor.cases import Cases
from bqr_core.studies.monitor.sample import Sample


@dataclass(frozen=True, eq=False)
class Calibration:
    """``excess`` is the share of positives less the mean probability, which is ``stated``."""

    base_rate: Rate
    stated: float
    excess: Estimate
    reliability: Reliability
    auc: Estimate


@dataclass(frozen=True, eq=False)
class Changes:
    """``calibration`` needs outcomes for every kind of answer. ``spots`` is None if there were too few to look for."""

    drifts: tuple[Drift, ...]
    calibration: Calibration | None
    spots: tuple[WeakSpot, ...] | None


def find_changes(cases: Cases, sample: Sample) -> Changes:
    drifts = drifted_columns(cases.model, cases.rows.typed[sample.rows]) if sample.rows.any() else []
    return Changes(tuple(drifts), _calibration(cases, sample), _spots(cases, sample))


def _calibration(cases: Cases, sample: Sample) -> Calibration | None:
    if sample.blind.any() or sample.used.sum() < FEWEST_ROWS:
        return None
    labels, p, weights = (
        cases.labels[sample.used],
        cases.scores.probability[sample.used],
        relative(sample.weights[sample.used]),
    )
    return Calibration(
        base_rate=Rate.of(labels, weights),
        stated=float(np.average(p, weights=weights)),
        excess=mean_difference(labels.astype(float), p, weights),
        reliability=Reliability.of(p, labels, weights),
        auc=auc_estimate(labels, p, weights),
    )


def _spots(cases: Cases, sample: Sample) -> tuple[WeakSpot, ...] | None:
    """One half of the automatic answers suggests segments, and the other confirms them, whatever the file's order.

    Mistakes always gather near a threshold. A segment is news only if it has more than the probabilities foretold.
    """
    rows = np.flatnonzero(sample.used & (cases.decisions != REVIEW))
    if len(rows) < 4 * FEWEST_ROWS:
        return None
    skipped = [column.name for column in cases.model.encoder.columns if column.kind in ("text", "picture")]
    table = cases.rows.typed.drop(columns=[*skipped, cases.clock and cases.clock.column], errors="ignore")
    rows = np.random.default_rng(0).permutation(rows[np.lexsort((cases.labels[rows], cases.prints[rows]))])
    first, second = np.split(rows, [min(len(rows) // 2, MOST_ROWS, MOST_CELLS // (table.shape[1] + 1))])
    wrong, p = (cases.decisions == YES) != cases.labels, cases.scores.probability
    excess, weights = (wrong - np.where(cases.decisions == YES, 1 - p, p))[second], sample.weights[second]

    def unforeseen(spot: WeakSpot) -> bool:
        inside = skewed_mean_estimate(excess[spot.rows], weights[spot.rows])
        return inside.interval[0] > max(float(np.average(excess[~spot.rows], weights=weights[~spot.rows])), 0)

    halves = (Flagged(table.iloc[part], wrong[part], relative(sample.weights[part])) for part in (first, second))
    return tuple(filter(unforeseen, confirmed_spots(*halves).spots))
