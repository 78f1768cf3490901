"""The network and the trees together. They make different mistakes, so their mean tends to beat both."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from bqr_core.data.encoding import Encoder
from bqr_core.models.attribution import attribute
from bqr_core.models.network import Network
from bqr_core.models.rivals.trees import BoostedTrees
from bqr_core.records import Bools, Floats
from bqr_core.stats.links import log_loss
from bqr_core.stats.log_odds import Scores
from bqr_core.work import drain

Value = TypeVar("Value", float, Floats)

SHARES, SUMS = np.linspace(0, 1, 21), np.linspace(0.9, 1.2, 7)


@dataclass(frozen=True, eq=False)
class Mix:
    """Its log-odds are the network's and the trees', summed with ``weights``. The two have equal encoders."""

    network: Network
    trees: BoostedTrees
    weights: tuple[float, float]
    name = "mix"

    @property
    def encoder(self) -> Encoder:
        return self.network.encoder

    @property
    def account(self) -> str:
        return f"In the mix, BQR has {self.weights[0] / sum(self.weights):.0%} of the weight, and the trees the rest."

    def predict(self, frame: pd.DataFrame) -> Scores:
        encoded = self.encoder.encode(frame)
        return Scores(self.mixed(self.network.predict_encoded(encoded).log_odds, self.trees.log_odds(encoded)))

    def effects(self, frame: pd.DataFrame) -> Floats:
        of_network = drain(attribute(self.network, frame, method="quick", log_odds=True)).values
        return self.mixed(of_network, self.trees.effects(frame))

    def mixed(self, of_network: Value, of_trees: Value) -> Value:
        return self.weights[0] * of_network + self.weights[1] * of_trees


def best_weights(of_network: Floats, of_trees: Floats, labels: Bools, weights: Floats | None) -> tuple[float, float]:
    """From out-of-fold log-odds: the shares with the least log-loss, and then their sum.

    A mean of two opinions is less sure than it has a right to be, so the weights may add up to more than 1.
    """

    def loss(pair: Floats) -> float:
        return float(np.average(log_loss(pair[0] * of_network + pair[1] * of_trees, labels), weights=weights))

    shares = min(np.column_stack([SHARES, 1 - SHARES]), key=loss)
    network, trees = min(np.outer(SUMS, shares), key=loss).round(4).tolist()
    return network, trees
