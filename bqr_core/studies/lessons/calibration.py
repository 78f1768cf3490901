"""Is 70% really 70%? A model, and an overconfident twin that gives every case the same answer."""

from dataclasses import dataclass

import numpy as np

from bqr_core.stats.intervals import Rate
from bqr_core.stats.links import sigmoid
from bqr_core.studies.lessons.new_cases import NewCases

CASES = 40_000
STATED, ASKED = tuple(range(10, 100, 10)), 70  # in percent
NEAR = 0.05  # a chance counts as a stated one if it is this close
BOLDNESS = 4  # the twin's log-odds, over the model's


@dataclass(frozen=True)
class Record:
    """One model on new cases. ``came_true`` holds, for each stated chance, how many of its cases were yes."""

    right: Rate
    came_true: dict[int, Rate]


def twin_records(cases: NewCases) -> tuple[Record, Record]:
    """Of the model as it was trained, and of its twin."""

    def record(boldness: float) -> Record:
        chances = sigmoid(boldness * cases.scores.log_odds)
        came_true = {stated: Rate.of(cases.labels[np.abs(chances - stated / 100) < NEAR]) for stated in STATED}
        return Record(Rate.of((chances > 0.5) == cases.labels), came_true)

    return record(1), record(BOLDNESS)
