"""Is a rate of mistakes still under its cap? A test that may be read after every batch of cases.

It bets against the cap. While the cap holds no bet is expected to win, so the chance that the stake ever grows
1/level times over is at most the level (Ville). The stake is spread over bets of every size (Robbins' mixture), and
part of it is kept back for later batches, so that a long good past cannot hide a turn.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bqr_core.records import Floats, Ints

LEVEL = 0.05
FIRST_SHARE = 0.8  # of the stake is bet from the first case on
RESTART_SCALE = 500  # cases; half of the rest has joined after three times as many
MOST_BATCHES = 2**14  # beyond so many, neighbours are merged
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(64)
_SIZES = ((_NODES + 1) / 2) ** 2  # of the bets: the share of the stake that the worst case loses

Status = Literal["holding", "broken", "too_early"]


@dataclass(frozen=True, eq=False)
class Watch:
    """``log_evidence`` against the cap after the batch at each of ``times``. It is broken once that reaches ``bar``.

    It was then broken by the time ``alarm``, which is tested. ``since`` is only an estimate of when it began: the start
    of the stretch before the alarm that speaks most against the cap.
    """

    status: Status
    times: np.ndarray
    log_evidence: Floats
    bar: float
    alarm: float | None = None
    since: float | None = None


def watch(
    wrong: ArrayLike, cap: float, times: ArrayLike | None = None, *, level: float = LEVEL,
    weights: Floats | None = None, heaviest: tuple[float, float] = (0.0, 0.0),
) -> Watch:  # fmt: skip
    """Cases with the same number in ``times`` are one batch, and with no times all are. Their order never matters.

    "broken" is false with a chance of at most ``level``, however often it is read. "holding" is the mirror test at
    ``LEVEL`` on all the cases, and is withheld while the latest of them, taken alone, speak against the cap.

    With ``weights`` the rate is a share of the weight. A bet needs a bound on its loss, so ``heaviest`` gives the most
    that a right case and a wrong one may weigh. Any heavier case here raises it.
    """
    mistakes, bar = np.asarray(wrong, dtype=bool), -math.log(level)
    if not len(mistakes):
        return Watch("too_early", np.empty(0), np.empty(0), bar)
    batches, firsts, lasts = _batches(np.zeros(len(mistakes)) if times is None else np.asarray(times))
    gains = (mistakes - cap) * (1.0 if weights is None else weights)
    right_bound, wrong_bound = (
        1.0 if weights is None else max(bound, weights[among].max(initial=0)) or 1.0
        for bound, among in zip(heaviest, (np.ones_like(mistakes), mistakes), strict=True)
    )
    stakes = _log_stakes(cap, even=weights is not None)
    growth = _log_growth(gains / (cap * right_bound), batches)
    joined = np.logaddexp.accumulate(_log_restarts(np.bincount(batches))[:, None] - growth[:-1])
    evidence = scipy.special.logsumexp(stakes + growth[1:] + joined, axis=1)

    def stretches(end: int) -> Floats:
        """The evidence of the batches from each start up to ``end``, taken alone."""
        return scipy.special.logsumexp(stakes + growth[end] - growth[:end], axis=1)

    if (evidence >= bar).any():
        alarm = int(np.argmax(evidence >= bar))
        return Watch("broken", lasts, evidence, bar, lasts[alarm].item(), firsts[stretches(alarm + 1).argmax()].item())
    mirror = _log_growth(-gains / ((1 - cap) * wrong_bound), np.zeros_like(batches))[-1]
    support = scipy.special.logsumexp(_log_stakes(1 - cap, even=weights is not None) + mirror)
    holding = support >= -math.log(LEVEL) > stretches(len(lasts)).max()
    return Watch("holding" if holding else "too_early", lasts, evidence, bar)


def _batches(times: np.ndarray) -> tuple[Ints, np.ndarray, np.ndarray]:
    """Each case's batch, and each batch's first and last time."""
    distinct, places = np.unique(times, return_inverse=True)
    merged = 2 ** ((len(distinct) - 1) // MOST_BATCHES).bit_length()
    starts = np.arange(0, len(distinct), merged)
    return places // merged, distinct[starts], distinct[np.minimum(starts + merged, len(distinct)) - 1]


def _log_growth(gains: Floats, batches: Ints) -> Floats:
    """(batches + 1, bets): each bet's growth before each batch, and after the last. No gain is below −1."""
    each = np.stack([np.bincount(batches, np.log1p(size * gains)) for size in _SIZES], axis=1)
    return np.pad(each.cumsum(axis=0), ((1, 0), (0, 0)))


def _log_stakes(cap: float, *, even: bool) -> Floats:
    """How the stake is spread over the bets, by Gauss's rule.

    On equal cases a bet is the likelihood ratio of one rate above the cap, and these follow a beta density that peaks
    near it. Most weighted cases lie far below their bound and call for bolder bets, so there the spread is even.
    """
    rates = cap + (1 - cap) * _SIZES
    density = 0.0 if even else (3 / (1 - cap) - 1) * np.log(rates) + (3 / cap - 1) * np.log1p(-rates)
    stakes = np.log(_NODE_WEIGHTS * np.sqrt(_SIZES)) + density
    return stakes - scipy.special.logsumexp(stakes)


def _log_restarts(sizes: Ints) -> Floats:
    """The share of the stake that joins at each batch. They depend on earlier batches alone, and add up to under 1."""
    waiting = (1 - FIRST_SHARE) / np.sqrt(1 + (sizes.cumsum() - sizes) / RESTART_SCALE)
    return np.log(-np.diff(waiting, prepend=1.0))
