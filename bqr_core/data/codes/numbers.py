"""Numbers and dates."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import Texts, cell_text
from bqr_core.data.codes.code import LEVEL_DISTANCE, Code, Drift, Entry
from bqr_core.data.columns import Column
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.thinning import evenly

N_QUANTILES = 33
# A number is far outside when it passes an end of the training range by more than this share of that range.
MARGIN = 0.25

_DAY = 86_400.0
CYCLES = {"day": _DAY, "week": 7 * _DAY, "year": 365.2425 * _DAY}
_MOST_CYCLES = 40  # that a grid can draw one by one


@dataclass(frozen=True)
class NumberCode(Code):
    """A softly clipped z-score, with ramps between its ``edges``, and a cell for a gap if training had any.

    A date is its seconds since 1970, and also its place in each of ``cycles``.
    """

    quantiles: tuple[float, ...]  # evenly spaced from the lowest value to the highest
    centre: float
    spread: float
    edges: tuple[float, ...]
    whole: bool
    missing_share: float
    cycles: tuple[str, ...] = ()

    @classmethod
    def fit(cls, column: Column, values: pd.Series, n_ramps: int) -> Self:
        numbers = as_numbers(values)
        known = numbers[~np.isnan(numbers)]
        missing_share = 1 - len(known) / len(numbers)
        known = np.sort(known) if len(known) else np.zeros(1)
        centre, spread = _centre_and_spread(known)
        edges = _ramp_edges(_squashed(known, centre, spread), n_ramps)
        return cls(
            column,
            quantiles=tuple(_ranked(known, N_QUANTILES).tolist()),
            centre=centre,
            spread=spread,
            edges=tuple(edges.tolist()) if len(edges) > 2 else (),
            whole=bool((known == np.round(known)).all()),
            missing_share=missing_share,
            cycles=_cycles_seen(known) if column.kind == "date" else (),
        )

    @property
    def n_numbers(self) -> int:
        return 1 + 2 * len(self.cycles)

    @property
    def n_cells(self) -> int:
        return int(self.missing_share > 0)

    @property
    def ramps(self) -> list[tuple[float, float]]:
        return list(pairwise(self.edges))

    @property
    def low(self) -> float:
        return self.quantiles[0]

    @property
    def high(self) -> float:
        return self.quantiles[-1]

    def encode(self, values: pd.Series) -> tuple[list[Floats], list[Ints]]:
        numbers = as_numbers(values)
        missing = np.isnan(numbers)
        filled = np.where(missing, self.quantiles[len(self.quantiles) // 2], numbers)
        angles = [2 * np.pi * (filled / CYCLES[cycle] % 1) for cycle in self.cycles]
        waves = [wave(angle) * ~missing for angle in angles for wave in (np.sin, np.cos)]
        return [_squashed(filled, self.centre, self.spread), *waves], [np.where(missing, 0, -1)] * self.n_cells

    def bin_edges(self, values: pd.Series, n_bins: int) -> Floats:
        """Midway between neighbouring values: between all of them if they are few, and otherwise at quantiles."""
        distinct, counts = np.unique(as_numbers(values.dropna()), return_counts=True)
        between = distinct[:-1] / 2 + distinct[1:] / 2
        if len(distinct) <= n_bins:
            return between
        places = np.searchsorted(counts.cumsum(), np.arange(1, n_bins) * counts.sum() / n_bins)
        return between[np.unique(places.clip(max=len(between) - 1))]

    def bins(self, values: pd.Series, edges: Floats) -> Iterator[tuple[Ints | Bools, bool]]:
        numbers = as_numbers(values)
        gaps = np.isnan(numbers)
        yield np.searchsorted(edges, np.where(gaps, np.median(self.quantiles), numbers)).astype(np.uint8), True
        if self.missing_share:
            yield gaps, True

    def at(self, shares: Floats) -> pd.Series:
        picked = np.take(self.quantiles, np.round(shares * (len(self.quantiles) - 1)).astype(int))
        return self.as_values(picked)

    def as_values(self, numbers: Floats) -> pd.Series:
        """The inverse of ``as_numbers``."""
        return pd.Series(np.round(numbers * 1e6).astype("datetime64[us]") if self.column.kind == "date" else numbers)

    @property
    def typical(self) -> object:
        return self.at(np.array([0.5]))[0]

    @property
    def entry(self) -> Entry:
        if self.column.kind != "date":
            return "number"
        return "date and time" if np.mod(self.quantiles, _DAY).any() else "date"

    @property
    def continuous(self) -> bool:
        return len(set(self.quantiles)) > 5

    @property
    def _usual_range(self) -> float:
        return self.quantiles[-2] - self.quantiles[1] or self.high - self.low

    @property
    def usual_step(self) -> float:
        """Near a twentieth of the column's range. For a date it is in days."""
        step = (self._usual_range or 20) / 20 / (_DAY if self.column.kind == "date" else 1)
        return max(float(f"{step:.0e}"), float(self.whole))

    @property
    def seen_in_training(self) -> str:
        low, middle, high = map(cell_text, self.at(np.array([0, 0.5, 1])))
        return f"In training: from {low} to {high}, with a median of {middle}." if self.missing_share < 1 else ""

    def span(self, own: list[object], points: int, most_listed: int) -> pd.Series:
        own_number = as_numbers(pd.Series(own))
        if self.whole and self.high - self.low < most_listed:
            return self.as_values(np.union1d(self.low + np.arange(self.high - self.low + 1), own_number))
        low, high = self.quantiles[1], self.quantiles[-2]
        reach = (high - low) / 2 or np.inf  # a long thin tail would squeeze the rest into a corner
        ends = np.append(own_number, [max(self.low, low - reach), min(self.high, high + reach)])
        numbers = np.linspace(ends.min(), ends.max(), points)
        if self.column.kind == "date" and (step := self._date_step(float(np.ptp(ends)))):
            numbers = np.round((numbers - ends[0]) / step) * step + ends[0]
        return self.as_values(np.unique(numbers))

    def _date_step(self, span: float) -> float | None:
        """Over many weeks or days, keep the row's weekday or hour: a grid would catch those cycles as noise."""
        for period in (CYCLES["week"], _DAY):
            if span > _MOST_CYCLES * period:
                return period
        return None if np.ptp(np.mod(self.quantiles, _DAY)) else _DAY  # no made-up times of day

    def observed(self, training: pd.Series | None, points: int, most_listed: int) -> pd.Series:
        if self.missing_share == 1:
            return self.as_values(np.empty(0))
        seen = np.unique(self.quantiles if training is None else as_numbers(training.dropna()))
        return self.as_values(seen[evenly(len(seen), points)])

    def distances(self, own: pd.Series, others: pd.Series) -> Floats:
        start = as_numbers(own.fillna(self.typical))[0]
        return np.abs(as_numbers(others) - start) / (self._usual_range or 1.0) + LEVEL_DISTANCE * own.isna().iloc[0]

    def rank(self, values: pd.Series) -> Texts | str:
        """A bare number says little, so name those in the outer quarters of training. A flag needs no such word."""
        if len(set(self.quantiles)) < 3:
            return ""
        low, high = np.quantile(self.quantiles, [0.25, 0.75], method="nearest")
        words = (" (early)", "", " (late)") if self.column.kind == "date" else (" (low)", "", " (high)")
        numbers = as_numbers(values)
        return np.array(words, dtype=object)[1 + (numbers > high) - (numbers < low)]

    @property
    def _familiar_range(self) -> tuple[float, float]:
        if self.missing_share == 1:
            return np.inf, -np.inf
        margin = MARGIN * self.high - MARGIN * self.low
        if self.column.kind == "date":  # new rows are nearly always later, and a short period has no meaningful margin
            return self.low - max(margin, CYCLES["year"]), np.inf
        return max(self.low - margin, 0 if self.low >= 0 else -np.inf), self.high + margin

    def unfamiliar(self, values: pd.Series) -> Bools:
        numbers, (low, high) = as_numbers(values), self._familiar_range
        return np.where(np.isnan(numbers), self.missing_share == 0, (numbers < low) | (numbers > high))

    def why_unfamiliar(self, values: pd.Series) -> Texts | str:
        if self.missing_share == 1:
            return "and was always missing in training"
        low, high = map(cell_text, self.as_values(np.array([self.low, self.high])))
        far = f"far outside the training range of {low} to {high}"
        return np.where(self._newly_negative(values), "and was never negative in training", far).astype(object)

    def _newly_negative(self, values: pd.Series) -> Bools:
        return (as_numbers(values) < 0) & (self.low >= 0 and self.column.kind == "numeric")

    def unfamiliar_in_brief(self, values: pd.Series) -> str:
        negative = self._newly_negative(values)
        kinds = (
            ("a negative value, as it never had in training,", negative),
            ("a value far outside the training range", ~negative),
        )
        return " or ".join(kind for kind, rows in kinds if rows.any())

    def drifts(self, values: pd.Series) -> list[Drift]:
        """At least k/32 of training lies at or below its kth quantile, and at most that share strictly below it."""
        name, numbers = self.column.name, as_numbers(values)
        numbers = np.sort(numbers[~np.isnan(numbers)])
        gaps = Drift(name, "missing", self.missing_share, 1 - len(numbers) / len(values), len(values))
        if self.column.kind == "date" or not len(numbers) or self.missing_share == 1:  # dates are expected to move on
            return [gaps]
        trained = np.linspace(0, 1, len(self.quantiles))
        below, up_to = (np.searchsorted(numbers, self.quantiles, side) / len(numbers) for side in ("left", "right"))
        place = len(trained) - 1 - int(np.maximum(below - trained, trained - up_to)[::-1].argmax())
        cut = cell_text(self.quantiles[place])
        if below[place] > trained[place]:
            return [gaps, Drift(name, f"below {cut}", trained[place], below[place], len(numbers))]
        return [
            gaps,
            Drift(name, f"above {cut}", 1 - trained[place], 1 - min(up_to[place], trained[place]), len(numbers)),
        ]


def as_numbers(values: pd.Series) -> Floats:
    """Typed numbers as they are, and dates as seconds since 1970. A gap is NaN."""
    if values.dtype.kind == "M":
        return (values.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return values.to_numpy(dtype=np.float64)


def _ranked(ordered: Floats, count: int) -> Floats:
    return ordered[np.linspace(0, len(ordered) - 1, count).round().astype(int)]


def _ramp_edges(ordered: Floats, n_ramps: int) -> Floats:
    """Values spaced half by rank and half by size. By rank alone, no ramp would lie in a tail, as limits often do."""
    values, counts = np.unique(ordered, return_counts=True)
    if len(values) <= n_ramps + 1:
        return values
    ranks = counts.cumsum() - counts / 2
    places = sum((each - each[0]) / np.ptp(each) for each in (ranks, values.astype(float))) / 2
    nearest = np.interp(np.linspace(0, 1, n_ramps + 1), places, np.arange(len(values))).round()
    return values[np.unique(nearest.astype(int))]


def _centre_and_spread(ordered: Floats) -> tuple[float, float]:
    """The mean and sd, with the outer hundredths pulled in so that one wild cell cannot flatten the rest."""
    outer = -(-len(ordered) // 100) if len(ordered) > 10 else 0
    low, high = ordered[outer], ordered[-1 - outer]
    tamed = np.clip(ordered, low, high) if low < high else ordered
    size = np.abs(tamed).max() or 1.0  # squares of extreme magnitudes would overflow
    return float((tamed / size).mean() * size), float((tamed / size).std() * size or size)


def _squashed(numbers: Floats, centre: float, spread: float) -> Floats:
    with np.errstate(over="ignore"):
        z = np.clip((numbers - centre) / spread, -1e6, 1e6)
    return (z / np.sqrt(1 + (z / 3) ** 2)).astype(np.float32)


def _cycles_seen(ordered_seconds: Floats) -> tuple[str, ...]:
    """The cycles that the dates go round often enough to learn from, and in which they differ."""
    span = ordered_seconds[-1] - ordered_seconds[0]
    return tuple(name for name, period in CYCLES.items() if span > 1.5 * period and np.ptp(ordered_seconds % period))
