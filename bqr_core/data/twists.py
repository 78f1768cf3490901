"""Ways to spoil training rows. For one seed, a higher rate adds damage to that of a lower one and moves none."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from PIL import Image

from bqr_core.data.pictures.cells import as_cell, holds_pictures, opened
from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats

TwistKind = Literal["symmetric", "by_class", "features", "insider"]
TWIST_NAMES: dict[TwistKind, str] = {
    "symmetric": "Flipped labels",
    "by_class": "Flips by class",
    "features": "Scrambled cells",
    "insider": "An insider",
}

STREAM = b"twist"
INSIDER_COLUMNS = 3
INSIDER_SPREAD = 2.0  # the sd of the insider's noise, in sds of the column


@dataclass(frozen=True)
class Twist:
    """``rate`` is the share of rows that are touched.

    symmetric  flips that share of each class
    by_class   flips that share of the yes rows, and ``no_rate`` of the no rows
    features   swaps each cell of those rows, with probability ``cell_rate``, for another row's
    insider    spoils the most informative columns of those rows
    """

    kind: TwistKind = "symmetric"
    rate: float = 0.0
    no_rate: float = 0.0
    cell_rate: float = 0.5

    def __post_init__(self) -> None:
        if not all(0 <= share <= 1 for share in (self.rate, self.no_rate, self.cell_rate)):
            raise InputError("A twist's rates are shares of rows; give numbers from 0 to 1.")

    @property
    def flip_rates(self) -> tuple[float, float]:
        """The shares of the no rows and of the yes rows whose label is flipped."""
        return {"symmetric": (self.rate, self.rate), "by_class": (self.no_rate, self.rate)}.get(self.kind, (0.0, 0.0))

    @property
    def spoils_features(self) -> bool:
        return self.kind in ("features", "insider") and self.rate > 0

    @property
    def harmless(self) -> bool:
        return not self.spoils_features and not any(self.flip_rates)

    @property
    def description(self) -> str:
        """A clause that follows "with"."""
        if self.harmless:
            return "nothing twisted"
        return {
            "symmetric": f"{self.rate:.0%} of the training labels flipped",
            "by_class": f"{self.rate:.0%} of the yes labels and {self.no_rate:.0%} of the no labels flipped",
            "features": f"cells scrambled in {self.rate:.0%} of the training rows",
            "insider": f"the most telling columns spoilt in {self.rate:.0%} of the training rows",
        }[self.kind]

    def apply(self, features: pd.DataFrame, labels: Bools, *, seed: int) -> tuple[pd.DataFrame, Bools]:
        """Spoilt copies of a typed table and its labels."""
        if not self.spoils_features:
            return features, flip_labels(labels, self.flip_rates, seed=seed)
        random = _generator(seed)
        rows = _first_share(random.random(len(features)), self.rate)
        spoilt = features.copy()
        if self.kind == "features":
            for name, values in features.items():
                swapped = rows & (random.random(len(rows)) < self.cell_rate)
                donors = np.where(swapped, random.integers(len(rows), size=len(rows)), np.arange(len(rows)))
                spoilt[name] = values.array.take(donors)
        else:
            for name in most_informative(features, labels):
                spoilt[name] = _tamper(features[name], rows, random)
        return spoilt, labels

    def posterior(self, x: Floats, clean: Floats) -> Floats:
        """The exact twisted P(yes | x), for one uniform column given as an even grid over its range."""
        if self.kind == "features":
            return clean + self.rate * self.cell_rate * (clean.mean() - clean)
        if self.kind == "insider":
            spread = INSIDER_SPREAD * x.std()
            moved = np.exp(-0.5 * ((x[:, None] - x) / spread) ** 2) * (x[1] - x[0]) / (spread * np.sqrt(2 * np.pi))
            arrivals = (1 - self.rate) * np.eye(len(x)) + self.rate * moved
            return arrivals @ clean / arrivals.sum(axis=1)
        no_rate, yes_rate = self.flip_rates
        return no_rate + (1 - no_rate - yes_rate) * clean


def flip_labels(labels: Bools, rates: float | tuple[float, float], *, seed: int) -> Bools:
    """Labels with a share of each class flipped: one rate for both, or (of the no rows, of the yes rows)."""
    labels = np.asarray(labels, dtype=bool)
    turn = _generator(seed).random(len(labels))
    flipped = labels.copy()
    for label, rate in zip((False, True), np.broadcast_to(rates, 2), strict=True):
        members = labels == label
        flipped[members] ^= _first_share(turn[members], rate)
    return flipped


def most_informative(features: pd.DataFrame, labels: Bools) -> list[str]:
    """Any pictures, and the few columns that say most about the label on their own. Texts fill the places left."""
    centred = labels - labels.mean()
    scores = {name: np.inf for name, values in features.items() if holds_pictures(values)}
    for name, values in features.items():
        if isinstance(values.dtype, pd.CategoricalDtype):
            groups = values.cat.codes.to_numpy().astype(np.int64) + 1
        elif values.dtype.kind in "fiuM":
            groups = np.ceil(10 * values.rank(pct=True).fillna(0).to_numpy()).astype(np.int64)
        else:
            scores.setdefault(name, -np.inf)
            continue
        counts = np.bincount(groups)
        explained = np.bincount(groups, centred)[counts > 0] ** 2 / counts[counts > 0]
        scores[name] = explained.sum() - (len(explained) - 1) * centred.var()  # less what chance explains
    return sorted(scores, key=scores.__getitem__, reverse=True)[:INSIDER_COLUMNS]


def _tamper(values: pd.Series, rows: Bools, random: np.random.Generator) -> pd.Series:
    """Gaussian noise on numbers, dates and pixels; the next level; another row's text. Gaps stay gaps."""
    if holds_pictures(values):
        return values.mask(rows, values[rows].map(lambda cell: _speckled(cell, random), na_action="ignore"))
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes = values.cat.codes.to_numpy()
        shifted = np.where(rows & (codes >= 0), (codes + 1) % max(len(values.cat.categories), 1), codes)
        return pd.Series(pd.Categorical.from_codes(shifted, dtype=values.dtype), index=values.index)
    if values.dtype.kind not in "fiuM":
        return values.mask(rows & values.notna(), values.iloc[random.permutation(len(values))].set_axis(values.index))
    shift = INSIDER_SPREAD * rows * random.standard_normal(len(values))
    if values.nunique() < 2:
        return values
    span = values.max() - values.min()  # squares of extreme magnitudes would overflow
    return values + pd.Series(shift * ((values - values.min()) / span).std(), index=values.index) * span


def _speckled(cell: str, random: np.random.Generator) -> str:
    pixels = np.asarray(opened(cell))
    noisy = random.normal(pixels, INSIDER_SPREAD * pixels.std())
    return as_cell(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)))


def _first_share(turn: Floats, share: float) -> Bools:
    chosen = np.zeros(len(turn), dtype=bool)
    chosen[np.argsort(turn)[: round(share * len(turn))]] = True
    return chosen


def _generator(seed: int) -> np.random.Generator:
    """Its own stream: the sample and the split draw from the same seed, and flips must not follow their numbers."""
    return np.random.default_rng([seed, *STREAM])
