"""A BQR ensemble that is small enough to train anew after every stroke.

It sees a place through a fixed grid of smooth bumps, and trains for a fixed time from the same start. So the same
drawing gives the same model, a small stroke makes a small change, and no left-out row chooses anything.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from bqr_core.nn.network import Weights, mean_heads, member_heads
from bqr_core.nn.objectives import Quantiles
from bqr_core.nn.optimisers import AdamW
from bqr_core.nn.trainer import Member, Schedule, as_work, train
from bqr_core.records import DECILES, Bools, Encoded, Floats, Ints
from bqr_core.stats.heads import Prediction
from bqr_core.work import Work, stage

MEMBERS, UNITS, STEPS, BATCH, RATE = 5, 16, 160, 128, 0.03
BUMPS = {1: 20, 2: 9}  # along each axis, by the number of axes
DECAY = {1: 0.3, 2: 1.3}  # points are few and their labels may be flipped, while a curve has rows to spare


@dataclass(frozen=True, eq=False)
class QuickFit:
    """``out_of_fold`` comes, for each row, from the one member that did not see it."""

    weights: Weights
    out_of_fold: Prediction

    def predict(self, places: Floats) -> Prediction:
        return Prediction.from_heads(mean_heads(self.weights, _encoded(places)), DECILES)


def quick_fit(places: Floats, labels: Bools) -> Work[QuickFit]:
    """``places`` (rows, 1 or 2) lie between −1 and 1."""
    encoded, folds = _encoded(places), _folds(labels)
    members = [Member(np.flatnonzero(folds != fold), labels, seed=fold) for fold in range(MEMBERS)]
    epochs = ceil(STEPS / ceil(max(len(member.rows) for member in members) / BATCH))
    schedule = Schedule((UNITS,), BATCH, epochs, shortest_round=STEPS, averaging=0.95)
    steps = train(encoded, members, Quantiles(DECILES), AdamW(RATE, DECAY[places.shape[1]], beta2=0.99), schedule)
    trained = yield from stage(as_work(steps), 0.0, 1.0, "Learning")
    unseen = member_heads(trained.weights, encoded)[folds, np.arange(len(folds))]
    return QuickFit(trained.weights, Prediction.from_heads(unseen, DECILES))


def _folds(labels: Bools) -> Ints:
    """Each class is dealt out in the order of painting, so that new points move no old one to another fold."""
    return np.where(labels, labels.cumsum(), (~labels).cumsum()) % MEMBERS


def _encoded(places: Floats) -> Encoded:
    centres, width = np.linspace(-1, 1, BUMPS[places.shape[1]], retstep=True)
    bumps = np.full((len(places), 1), 2.0)
    for axis in places.T:
        along = np.exp(-0.5 * ((axis[:, None] - centres) / (0.85 * width)) ** 2)
        bumps = (bumps[:, :, None] * along[:, None, :]).reshape(len(places), -1)
    # The far tails would be subnormal numbers, which many processors are very slow with.
    return Encoded.plain(np.column_stack([places, bumps.round(4)]))
