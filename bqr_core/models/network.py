"""The fitted BQR network: the scorer that also gives quantiles."""

from dataclasses import dataclass

import pandas as pd
import torch

from bqr_core.data.encoding import Encoder
from bqr_core.errors import InputError
from bqr_core.models.attribution import attribute
from bqr_core.models.scorer import Scorer
from bqr_core.nn.devices import CPU
from bqr_core.nn.network import Weights, mean_heads
from bqr_core.records import Encoded, Floats
from bqr_core.stats.heads import NO_HEADS, Prediction
from bqr_core.stats.one_sided import OneSided
from bqr_core.work import drain


@dataclass(frozen=True, eq=False)
class Network:
    """``tilt`` multiplies the log-odds. It, ``noise_rate`` and ``one_sided`` are what ``alpha="auto"`` found."""

    encoder: Encoder
    weights: Weights
    levels: tuple[float, ...]
    tilt: float = 1.0
    noise_rate: float | None = None
    one_sided: OneSided | None = None
    name = "bqr"

    def predict(self, frame: pd.DataFrame) -> Prediction:
        return self.predict_encoded(self.encoder.encode(frame))

    def effects(self, frame: pd.DataFrame) -> Floats:
        return drain(attribute(self, frame, method="quick")).values

    def predict_encoded(self, encoded: Encoded, device: torch.device = CPU) -> Prediction:
        """In the app, only the shared worker may pass a GPU."""
        return self.read_heads(mean_heads(self.weights, encoded, device))

    def read_heads(self, heads: Floats) -> Prediction:
        learnt = Prediction.from_heads(heads, self.levels)
        return (
            learnt.moved_to(self.one_sided.untwisted(learnt.log_odds)) if self.one_sided else learnt.tilted(self.tilt)
        )

    @property
    def untwists(self) -> bool:
        return self.tilt != 1 or self.one_sided is not None


def as_network(scorer: Scorer) -> Network:
    """For what only the network can do. Any other scorer gets an error that says so."""
    if not isinstance(scorer, Network):
        raise InputError(NO_HEADS)
    return scorer
