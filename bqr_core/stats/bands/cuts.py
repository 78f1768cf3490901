"""Cut-points on a target: where to put them, and a scale on which a network can learn from them."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from bqr_core.records import Floats

MOST_CUTS = 31


def place_cuts(values: Floats, spread: Floats, count: int, threshold: float | None = None) -> Floats:
    """Up to ``count`` rising cuts, one of them at the labels' threshold. ``spread`` is ``values`` with no ties.

    An ordinal target is cut between its grades first, and within them once all are told apart.
    """
    below = None if threshold is None else float(np.mean(values <= threshold))
    if len(np.unique(values)) > MOST_CUTS + 1:
        return _even_cuts(spread, count, below)
    between = _even_cuts(values, count, below)
    return np.union1d(between, _even_cuts(spread, count - len(between)))


def _even_cuts(values: Floats, count: int, fixed_share: float | None = None) -> Floats:
    """Cuts between values, into groups as equal as ties allow."""
    distinct, rows = np.unique(values, return_counts=True)
    between, share_below = (distinct[:-1] + distinct[1:]) / 2, np.cumsum(rows)[:-1] / len(values)
    if len(between) <= count:
        return between
    wanted = np.arange(1, count + 1) / (count + 1)
    if fixed_share is not None:
        wanted[np.abs(wanted - fixed_share).argmin()] = fixed_share
    free = np.ones(len(between), dtype=bool)
    for share in wanted:
        free[np.where(free, np.abs(share_below - share), np.inf).argmin()] = False
    return between[~free]


@dataclass(frozen=True, eq=False)
class CutScale:
    """Each cut's normal score, with straight lines between.

    Quantiles survive any rising map. On this one the cuts are well apart even for a target with a long tail, such as a
    price, where plain z-scores would crowd most of them into one spot. ``spread`` is the slope about a lone cut.
    """

    cuts: Floats
    scores: Floats
    spread: float

    @classmethod
    def of(cls, values: Floats, cuts: Floats) -> "CutScale":
        """``cuts`` must rise within the range of ``values``. Of two with no value between them, one is dropped."""
        below, first = np.unique(np.searchsorted(np.sort(values), cuts), return_index=True)
        scores = [NormalDist().inv_cdf(rows / len(values)) for rows in below]
        return cls(cuts[first], np.array(scores), float(values.std()))

    def restore(self, scores: Floats) -> Floats:
        """Scores in the target's own units. Beyond the outer cuts, the outer lines go on."""
        slopes = np.diff(self.cuts) / np.diff(self.scores) if len(self.cuts) > 1 else [self.spread]
        below, above = np.minimum(scores - self.scores[0], 0), np.maximum(scores - self.scores[-1], 0)
        return np.interp(scores, self.scores, self.cuts) + slopes[0] * below + slopes[-1] * above
