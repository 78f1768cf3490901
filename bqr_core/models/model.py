"""A scorer with all that is needed to use it elsewhere: its names, its policy and the analysis that it came from."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from bqr_core.analysis import Analysis
from bqr_core.data.codes import Code
from bqr_core.data.encoding import Encoder
from bqr_core.data.reading import ReadOptions
from bqr_core.models.baseline import Baseline
from bqr_core.models.scorer import Scorer
from bqr_core.records import Floats
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policies.policy import Policy


@dataclass(frozen=True, eq=False)
class Model:
    """What a model file holds, which is no training row. It is built whole, by ``Run.model_under``, the estimator
    or the file's reader.

    ``classes`` are the two labels as the estimator was given them, and ``class_names`` the user's words for them.
    ``input_names`` lists every column given at fitting, unused ones too; ``named`` is False if they came as a bare
    array. ``reading`` is how the training file was written. ``leaks`` are the columns that may give the target away.
    ``amount`` is the column with the amount at stake, which need not be an input. ``baseline`` is for Monitor.
    """

    scorer: Scorer
    analysis: Analysis
    input_names: tuple[str, ...]
    class_names: tuple[str, str]
    classes: np.ndarray = field(default_factory=lambda: np.array([False, True]))
    named: bool = True
    reading: ReadOptions = field(default_factory=ReadOptions)
    policy: Policy | None = None
    leaks: tuple[str, ...] = ()
    amount: Code | None = None
    baseline: Baseline | None = None

    @property
    def encoder(self) -> Encoder:
        return self.scorer.encoder

    @cached_property
    def needs(self) -> Encoder:
        """Every column that it takes to decide a row: the inputs, and then the amount."""
        if self.amount is None or self.amount.column.name in self.encoder.names:
            return self.encoder
        return Encoder((*self.encoder.codes, self.amount))

    def amounts(self, frame: pd.DataFrame) -> Floats | None:
        return self.amount.read(frame[self.amount.column.name]).to_numpy(float) if self.amount else None

    @property
    def target(self) -> str:
        return self.analysis.choice.target

    @property
    def knows_its_choices(self) -> bool:
        """Not so if it comes from a file of format 1, or from the estimator, which is given its labels ready made."""
        return bool(self.analysis.choice.positives) or self.analysis.choice.threshold is not None

    def typical_row(self) -> pd.DataFrame:
        return self.needs.typical_row()

    def predict(self, frame: pd.DataFrame) -> Scores:
        return self.scorer.predict(frame)
