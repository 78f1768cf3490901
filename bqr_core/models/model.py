"""A fitted model: an encoder and the weights behind it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import torch

from bqr_core.data.encoding import Encoder
from bqr_core.data.reading import ReadOptions
from bqr_core.nn.devices import CPU
from bqr_core.nn.network import Weights, mean_heads, weight_shapes
from bqr_core.records import Encoded, Floats, Recipe
from bqr_core.stats.heads import Prediction
from bqr_core.stats.policy import Policy


@dataclass(frozen=True, eq=False)
class Model:
    """All that a prediction needs, on the CPU, and no training row.

    ``tilt`` multiplies the log-odds. ``classes`` are the two labels as the estimator was given them, and
    ``class_names`` the user's words for them. ``input_names`` lists every column given at fitting, unused ones too;
    ``named`` is False if they came as a bare array. ``leaks`` are the columns that may give the target away.
    """

    encoder: Encoder
    weights: Weights
    recipe: Recipe
    tilt: float = 1.0
    noise_rate: float | None = None
    input_names: tuple[str, ...] = ()
    named: bool = True
    classes: np.ndarray = field(default_factory=lambda: np.array([False, True]))
    class_names: tuple[str, str] = ("False", "True")
    target: str = ""
    policy: Policy | None = None
    leaks: tuple[str, ...] = ()
    reading: ReadOptions = field(default_factory=ReadOptions)

    @property
    def alpha(self) -> float:
        """The α in force: the one trained with, or the tilt that ``alpha="auto"`` chose."""
        return self.tilt if self.recipe.alpha == "auto" else self.recipe.alpha

    @cached_property
    def background(self) -> pd.DataFrame:
        return self.encoder.made_up_rows()

    def typical_row(self) -> pd.DataFrame:
        return self.encoder.typical_row()

    def predict(self, frame: pd.DataFrame, device: torch.device = CPU) -> Prediction:
        """For raw or typed rows. Only the shared worker may pass a GPU."""
        return self.predict_encoded(self.encoder.encode(frame), device)

    def predict_encoded(self, encoded: Encoded, device: torch.device = CPU) -> Prediction:
        return self.read_heads(mean_heads(self.weights, encoded, device))

    def read_heads(self, heads: Floats) -> Prediction:
        return Prediction.from_heads(heads, self.recipe.levels).tilted(self.tilt)


def expected_shapes(encoder: Encoder, recipe: Recipe) -> dict[str, tuple[int, int, int]]:
    return weight_shapes(recipe.n_members, (encoder.width, *recipe.hidden_layer_sizes, len(recipe.levels)))
