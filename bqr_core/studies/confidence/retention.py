"""How much error goes away when unsure rows are set aside? Everything here is about the held-out rows."""

from dataclasses import dataclass

import numpy as np

from bqr_core.data.rows import Rows
from bqr_core.records import Bools, Floats
from bqr_core.stats.heads import Prediction
from bqr_core.stats.intervals import Rate
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.retention import BIN_TOPS, Retention, confidence_bins, retain
from bqr_core.stats.roc import RankCurve, rank_curve
from bqr_core.words import counted, out_of, quoted

CUTOFFS = np.arange(101) / 200
BIN_FLOORS = (0.0, *BIN_TOPS[:-1])
_LOPSIDED = 0.75  # a class that keeps less than this share of what the other keeps is worth a warning


@dataclass(frozen=True, eq=False)
class Subset:
    """The rows in one range of δ. ``expected_error`` is their mean of 0.5 − δ, and NaN if there are none."""

    name: str
    kept: Rate
    wrong: Rate
    positives: int
    expected_error: float

    @property
    def surprising(self) -> bool:
        """Would a calibrated model make so many mistakes here, or so few, less than 1 time in 20?"""
        low, high = self.wrong.interval
        slack = 0.5 / max(self.wrong.total, 1)  # half a row: Wilson's interval is too narrow for one or two mistakes
        return bool(self.wrong.total) and not low - slack <= self.expected_error <= high + slack


@dataclass(frozen=True, eq=False)
class Confidence:
    """Retention over ``CUTOFFS`` and at the chosen δ, for all rows and for each true class; and the paper's bins."""

    class_names: tuple[str, str]
    min_confidence: float
    curve: Retention
    class_curves: tuple[Retention, ...]
    expected_error: Floats
    everything: Subset
    chosen: Subset
    chosen_by_class: tuple[Subset, ...]
    bins: tuple[Subset, ...]
    crossed: Rate | None  # of a model with heads

    @property
    def verdict(self) -> str:
        kept, wrong, overall = self.chosen.kept, self.chosen.wrong, self.everything.wrong
        if not kept.count:
            return f"None of the {kept.total:,} held-out rows is that sure, so the model would answer nothing."
        mistakes = f"gets {wrong.count:,} of them wrong ({wrong.value:.1%})"
        if kept.count == kept.total:
            return f"The model answers all {kept.total:,} held-out rows and {mistakes}."
        return (
            f"The model answers {out_of(kept, 'held-out rows')} and {mistakes}. "
            f"Answering all, it gets {overall.value:.1%} wrong."
        )

    @property
    def class_warning(self) -> str | None:
        """A low overall error can hide a class that is mostly set aside, or mostly called wrongly."""
        for group in self.chosen_by_class:
            if group.wrong.value > 0.5:
                return (
                    f"The model is wrong on {group.wrong.count:,} of the {counted(group.wrong.total, 'row')} that it "
                    f"answers and that are really {quoted(group.name)}. The overall error hides this."
                )
        fewer, more = sorted(self.chosen_by_class, key=lambda group: group.kept.value)
        if fewer.kept.value < _LOPSIDED * more.kept.value:
            return (
                f"The cut falls unevenly: it keeps {fewer.kept.value:.0%} of the rows that are really "
                f"{quoted(fewer.name)}, and {more.kept.value:.0%} of those that are {quoted(more.name)}."
            )
        return None

    @property
    def calibration_verdict(self) -> str:
        filled = [group for group in self.bins if group.kept.count]
        surprises = [
            f"{'more' if group.wrong.value > group.expected_error else 'less'} often than it expects at {group.name} "
            f"({group.wrong.value:.1%} of {counted(group.wrong.total, 'row')}, against {group.expected_error:.1%})"
            for group in filled
            if group.surprising
        ]
        if surprises:
            return f"The model is wrong {', and '.join(surprises)}."
        fewest = counted(min(group.kept.count for group in filled), "row")
        return f"The model is wrong about as often as it expects, in every bin with rows. The smallest has {fewest}."


def confidence(held_out: Rows, *, min_confidence: float) -> Confidence:
    prediction, labels, names = held_out.scores, held_out.labels, held_out.dataset.class_names
    delta, wrong, classes = prediction.confidence, held_out.wrong, (~labels, labels)
    curve = retain(wrong, delta, CUTOFFS)
    return Confidence(
        class_names=names,
        min_confidence=min_confidence,
        curve=curve,
        class_curves=tuple(retain(wrong[rows], delta[rows], CUTOFFS) for rows in classes),
        expected_error=np.append(np.nan, np.cumsum(np.sort(0.5 - delta)) / np.arange(1, len(delta) + 1))[curve.kept],
        everything=_subset("all rows", delta >= 0, delta, wrong, labels),
        chosen=_subset("all rows", delta >= min_confidence, delta, wrong, labels),
        chosen_by_class=tuple(
            _subset(name, delta[rows] >= min_confidence, delta[rows], wrong[rows], labels[rows])
            for name, rows in zip(names, classes, strict=True)
        ),
        bins=tuple(_subset(name, rows, delta, wrong, labels) for name, rows in _bins(prediction).items()),
        crossed=Rate.of(prediction.crossed) if isinstance(prediction, Prediction) else None,
    )


@dataclass(frozen=True, eq=False)
class Separation:
    """How well p ranks the rows in one range of δ. Rows of one class have no curve."""

    rows: Subset
    curve: RankCurve | None
    chosen: bool


def separation(held_out: Rows, *, min_confidence: float, cumulative: bool) -> tuple[Separation, ...]:
    """ROC and precision-recall for each δ bin, or for δ ≥ each bin's floor and the chosen δ."""
    prediction, labels = held_out.scores, held_out.labels
    delta, wrong = prediction.confidence, held_out.wrong
    if cumulative:
        cutoffs = sorted({*BIN_FLOORS, min_confidence})
        groups, chosen = {f"δ ≥ {d:g}": delta >= d for d in cutoffs}, cutoffs.index(min_confidence)
    else:
        groups, chosen = _bins(prediction), sum(floor <= min_confidence for floor in BIN_FLOORS) - 1
    return tuple(
        Separation(
            _subset(name, rows, delta, wrong, labels),
            rank_curve(labels[rows], prediction.log_odds[rows]),
            chosen=place == chosen,
        )
        for place, (name, rows) in enumerate(groups.items())
    )


def _bins(prediction: Scores) -> dict[str, Bools]:
    places = confidence_bins(prediction.confidence)
    return {f"δ {BIN_FLOORS[place]:g}–{top:g}": places == place for place, top in enumerate(BIN_TOPS)}


def _subset(name: str, rows: Bools, delta: Floats, wrong: Bools, labels: Bools) -> Subset:
    expected = float(np.mean(0.5 - delta[rows])) if rows.any() else np.nan
    return Subset(name, Rate.of(rows), Rate.of(wrong[rows]), int(labels[rows].sum()), expected)
