"""What Confidence, Decide, What if and scoring need of a fitted model, whatever kind it is."""

from typing import Protocol

import pandas as pd

from bqr_core.data.encoding import Encoder
from bqr_core.records import Floats
from bqr_core.stats.log_odds import Scores


class Scorer(Protocol):
    """Both methods take raw or typed rows, and a row's result never depends on the others."""

    @property
    def name(self) -> str:
        """Tells this kind of model from the others that can be fitted to one dataset."""

    @property
    def encoder(self) -> Encoder:
        """The columns that it reads, and what training saw of each."""

    def predict(self, frame: pd.DataFrame) -> Scores: ...

    def effects(self, frame: pd.DataFrame) -> Floats:
        """(rows, columns): how far each column pushes each row towards yes. The largest are given as reasons."""
