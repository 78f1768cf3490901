"""Thresholds that keep a promise about future rows, by exact binomial tests on rows that no fitting has seen.

The cap on error is Learn-then-Test (Angelopoulos et al.): test thresholds in a fixed order, from strict to loose.
Here the order is a ladder of row counts instead of a grid of δ. A binomial test allows one more error only at certain
counts (22, 38, 52, 65, ... for a 10% cap), and a test made between two of them wastes much of its level.
docs/mathematics.md shows why thresholds picked by rank keep the guarantee.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.errors import InputError
from bqr_core.records import Floats, Ints
from bqr_core.stats.policies.policy import FAILURE_PROBABILITY, checked_share
from bqr_core.stats.retention import Retention, checked_outcomes, retain

MAX_RUNGS = 200
SPARE_SHARE = 0.05  # of the failure probability, kept for a last test of all rows when there is no pilot
POWER = 0.8  # the chance of certifying that an estimate of more rows aims at
OFFER_POWER = 0.95  # and that an offered cap does; it is tested only once
CAPS = (*(n / 200 for n in range(1, 10)), *(n / 100 for n in range(5, 51)))


@dataclass(frozen=True)
class Certificate:
    """Answer rows whose confidence is at least ``threshold``. It is None if no threshold could be certified.

    Of the ``n_rows`` tested, ``n_kept`` are at or above it, and ``n_errors`` of those are wrong.
    """

    threshold: float | None
    max_error: float
    failure_probability: float
    n_rows: int
    n_kept: int
    n_errors: int

    @property
    def retention(self) -> float:
        return self.n_kept / self.n_rows if self.n_kept else 0.0


def certify(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    confidence: ArrayLike,
    *,
    max_error: float,
    failure_probability: float = FAILURE_PROBABILITY,
    pilot: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
) -> Certificate:
    """A confidence threshold at or above which the error on future rows is at most ``max_error``.

    The chance of drawing rows that certify a threshold whose true error is higher is at most ``failure_probability``.
    That needs no calibration, and any score where higher means surer will do. It does need independent rows that no
    fitting has seen, drawn like the future ones, and one model and one cap chosen beforehand.

    ``pilot`` holds the same three arrays for other rows, such as out-of-fold training predictions. It only chooses
    where testing starts, so a poor pilot can cost retention but never the guarantee.
    """
    cap, level = checked_share("max_error", max_error), checked_share("failure_probability", failure_probability)
    curve = retain(*checked_outcomes(y_true, y_pred, confidence))
    if pilot is None:
        return certify_curve(curve, cap, None, level)
    if not isinstance(pilot, tuple | list) or len(pilot) != 3:
        raise InputError("pilot must be three arrays for other rows: (y_true, y_pred, confidence).")
    return certify_curve(curve, cap, retain(*checked_outcomes(*pilot)), level)


def certify_curve(
    curve: Retention, cap: float, pilot: Retention | None = None, level: float = FAILURE_PROBABILITY
) -> Certificate:
    """``certify`` on retention curves that hold every distinct confidence.

    Each rung is tested at its own share of ``level`` plus all that the unbroken run of passes before it holds.
    """
    nothing = Certificate(None, cap, level, curve.rows, 0, 0)
    if (1 - cap) ** curve.rows > level:  # too few rows, even with no error
        return nothing
    rungs = _ladder(curve.rows, cap, level if pilot else level * (1 - SPARE_SHARE))
    starts = _pilot_start(rungs, pilot, cap, level) if pilot else _blind_starts(rungs)
    cuts, same_cut = np.unique(_cuts_keeping(curve, rungs), return_inverse=True)
    cuts, shares = cuts[::-1], np.bincount(same_cut, starts)[::-1]  # rungs within one tie are one test
    held, passed = 0.0, None
    for cut, share, p_value in zip(cuts, shares, at_most(curve.wrong[cuts], curve.kept[cuts], cap), strict=True):
        held += share * level
        if held and p_value <= held:
            passed = cut
        else:
            held = 0.0
    if passed is None:
        return nothing
    threshold = float(curve.cutoffs[passed]) if passed else min(float(curve.cutoffs[0]), 0.0)
    return Certificate(threshold, cap, level, curve.rows, int(curve.kept[passed]), int(curve.wrong[passed]))


def rows_to_certify(errors: ArrayLike, cap: float, level: float = FAILURE_PROBABILITY) -> Ints:
    """The fewest rows among which so many errors still certify ``cap``."""
    from scipy.special import bdtrin

    rows = np.round(bdtrin(errors, level, cap)).astype(np.int64)  # the nearest count, which may be one short
    return rows + (at_most(errors, rows, cap) > level)


def promising_cap(rows: int, above: float, pilot: Retention) -> float | None:
    """The lowest round cap over ``above`` that the pilot expects so many held-out rows to certify.

    It never sees those rows. The lowest of fifty caps that pass on them would pass by luck far too often.
    """
    for cap in (cap for cap in CAPS if cap > above and (1 - cap) ** rows <= FAILURE_PROBABILITY):
        rungs = _ladder(rows, cap, FAILURE_PROBABILITY)
        if _prospects(rungs, pilot, cap, FAILURE_PROBABILITY).max() >= NormalDist().inv_cdf(OFFER_POWER):
            return cap
    return None


def more_rows_needed(curve: Retention, cap: float, level: float = FAILURE_PROBABILITY) -> int | None:
    """About how many more rows would certify ``cap`` if the best rate seen held. None if no rate is below it."""
    usable = (curve.kept >= curve.rows / 10) & (curve.error < cap)
    if not usable.any():
        return None
    error, z = curve.error[usable], NormalDist().inv_cdf
    spread = z(1 - level) * math.sqrt(cap * (1 - cap)) + z(POWER) * np.sqrt(error * (1 - error))
    kept = np.where(error > 0, (spread / (cap - error)) ** 2 + 1 / (cap - error), rows_to_certify(0, cap, level))
    more = math.ceil((kept * curve.rows / curve.kept[usable]).min()) - curve.rows
    # A stretch that looks good enough already was not where testing began, so it may be luck: ask for as many again.
    return more if more > 0 else curve.rows


def class_cutoff(scores: Floats, cap: float, level: float = FAILURE_PROBABILITY) -> float | None:
    """The highest t such that at most a share ``cap`` of one class's future rows score below t. None if too few rows.

    The count below t only grows with t, so raising t until the binomial test fails ends at an order statistic.
    """
    rows = len(scores)
    allowed = bisect_right(range(rows), level, key=lambda errors: float(at_most(errors, rows, cap))) - 1
    return float(np.partition(scores, allowed)[allowed]) if allowed >= 0 else None


def at_most(errors: ArrayLike, rows: ArrayLike, rate: ArrayLike) -> Floats:
    """BinomialCDF(errors; rows, rate): the p-value of a true error above ``rate``."""
    from scipy.special import bdtr

    return bdtr(np.minimum(errors, rows), rows, rate)


def _ladder(rows: int, cap: float, level: float) -> Ints:
    """The numbers of surest rows to test: each at which one more error is allowed, and then all of them."""
    most = math.ceil(rows * cap)
    errors = np.union1d(np.arange(8), np.linspace(0, most, min(most + 1, MAX_RUNGS)).round())
    rungs = rows_to_certify(errors.astype(np.int64), cap, level)
    return np.append(rungs[rungs < rows], rows)


def _cuts_keeping(curve: Retention, counts: Ints) -> Ints:
    """Where on the curve at least ``counts`` rows are first kept. Rows of equal confidence stay together."""
    return len(curve.kept) - 1 - np.searchsorted(curve.kept[::-1], counts)


def _pilot_start(rungs: Ints, pilot: Retention, cap: float, level: float) -> Floats:
    """The whole level goes to the rung that the pilot's rows, at the same retention, make likeliest to pass."""
    return np.eye(len(rungs))[np.argmax(_prospects(rungs, pilot, cap, level))]


def _prospects(rungs: Ints, pilot: Retention, cap: float, level: float) -> Floats:
    """For each rung, by how many standard deviations the pilot expects it to pass."""
    cuts = _cuts_keeping(pilot, np.ceil(rungs / rungs[-1] * pilot.rows).astype(np.int64))
    kept = pilot.kept[cuts]
    error = (pilot.wrong[cuts] + 1) / (kept + 2)
    variance = error * (1 - error) * (1 / rungs + 1 / kept)
    margin = cap - error - NormalDist().inv_cdf(1 - level) * np.sqrt(cap * (1 - cap) / rungs)
    return margin / np.sqrt(variance)


def _blind_starts(rungs: Ints) -> Floats:
    """With no pilot: equal shares at 30% of the rows and at each halving of that, and a spare one for all rows."""
    shares, reach = np.zeros(len(rungs)), 0.3 * rungs[-1]
    while True:
        start = max(int(np.searchsorted(rungs, reach, side="right")) - 1, 0)
        shares[start], reach = 1, reach / 2
        if reach < rungs[min(3, len(rungs) - 1)]:
            break
    shares *= (1 - SPARE_SHARE) / shares.sum()
    shares[-1] += SPARE_SHARE
    return shares
