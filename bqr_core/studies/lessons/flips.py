"""Which training labels does a twist flip?"""

from dataclasses import dataclass

from bqr_core.data.dataset import Dataset
from bqr_core.data.twists import Twist
from bqr_core.records import Bools, Floats, Recipe
from bqr_core.studies.noise.twisted import twisted_trial
from bqr_core.studies.noise.untwisting import MOST_ROWS
from bqr_core.work import Work


@dataclass(frozen=True, eq=False)
class Flips:
    """The rows that ``fit_noisy`` trains on, with the ``labels`` that it sees."""

    x: Floats
    labels: Bools
    flipped: Bools


def flips(dataset: Dataset, recipe: Recipe, twist: Twist) -> Work[Flips]:
    clean = yield from twisted_trial(dataset, recipe, Twist(), most_rows=MOST_ROWS)
    twisted = yield from twisted_trial(dataset, recipe, twist, most_rows=MOST_ROWS)
    return Flips(clean.features["x"].to_numpy(), twisted.labels, twisted.labels != clean.labels)
