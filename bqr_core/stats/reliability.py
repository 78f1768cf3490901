"""Do stated chances come true? Observed rates in groups of rows with like probabilities."""

from dataclasses import dataclass

import numpy as np

from bqr_core.records import Bools, Floats

N_GROUPS = 10


@dataclass(frozen=True, eq=False)
class Reliability:
    """For each group, from the least likely on: its mean probability, its rate of positives, and its share of rows."""

    stated: Floats
    observed: Floats
    shares: Floats

    @classmethod
    def of(cls, probability: Floats, labels: Bools, weights: Floats | None = None) -> "Reliability":
        """Groups are of equal size, but for ties, which stay together."""
        edges = np.quantile(probability, np.arange(1, N_GROUPS) / N_GROUPS)
        groups = np.unique(np.searchsorted(edges, probability), return_inverse=True)[1]
        weights = np.ones(len(labels)) if weights is None else weights
        sizes, stated, observed = (np.bincount(groups, weights * values) for values in (1, probability, labels))
        return cls(stated / sizes, observed / sizes, sizes / sizes.sum())

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(self.shares @ np.abs(self.stated - self.observed))
