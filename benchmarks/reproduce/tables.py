"""The paper's tables in Markdown, with every reading of a data set under its printed values."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import r2_score

from benchmarks.reproduce.experiments import NOISE_RATES, RATES
from benchmarks.reproduce.readings import ORDER, PRINTED, PRINTED_VALUES, Readings, printed
from bqr_core.records import DECILES, Floats
from bqr_core.stats.retention import BIN_TOPS


@dataclass(frozen=True)
class Figure:
    """One measured thing and its columns. A ``skewed`` one is summed up by its median, and others by their mean."""

    name: str
    columns: Sequence[str]
    form: str = ".2f"
    skewed: bool = False


@dataclass(frozen=True)
class Table:
    """``blocks`` maps a caption to the figures that stand side by side under it."""

    number: int
    title: str
    experiment: str
    blocks: dict[str, list[Figure]]

    @property
    def problems(self) -> list[str]:
        return list(PRINTED_VALUES[f"table{self.number}"])


_ACCURACY = Figure("accuracy", ["accuracy"], ".3f")
_COVERAGE = [Figure("coverage", [f"τ {level}" for level in DECILES]), Figure("gap", ["mean gap to τ"], ".3f")]
_BINS = [f"δ {top}" for top in BIN_TOPS]
_TENTHS = [str(tenth) for tenth in range(1, 11)]
_FLIPPED = [f"{rate:.0%} flipped" for rate in NOISE_RATES]
_RATES = ["adaptive" if rate == "lalr" else str(rate) for rate in RATES]
_BY_CONFIDENCE = {
    "Error in each bin of δ": [Figure("error", _BINS), Figure("r2", ["R²"], skewed=True)],
    "The error that δ promises there: the mean of 0.5 − δ": [Figure("expected", _BINS)],
    "Retention: the share of rows in that bin or a higher one": [Figure("retention", _BINS)],
}
_FIT = {"Accuracy, and the median's RMSE in standard deviations of the latent": [_ACCURACY, Figure("rmse", ["RMSE"])]}
_BELOW = {"The share of latents below each quantile": _COVERAGE}
_GUESSING = {"Accuracy": [_ACCURACY, Figure("majority", ["always the larger class"])]}
_BY_TRUST = {
    "Mean δ in each tenth of the rows, by rising Trust Score": [Figure("confidence", _TENTHS)],
    "Trust Score there: means as printed, medians as measured": [Figure("trust", _TENTHS, ".3g", skewed=True)],
}
_UNDER_NOISE = {
    "Accuracy of BQR": [Figure("bqr", _FLIPPED, ".3f")],
    "Accuracy of cross-entropy": [Figure("cross_entropy", _FLIPPED, ".3f")],
}
_BY_RATE = {
    "Epochs to the target accuracy on the training rows, by rate": [
        Figure("target", ["target"]),
        Figure("epochs", _RATES, ".0f", skewed=True),
    ],
    "Held-out accuracy on arrival, or at the last epoch; and with our two settings of `learning_rate`": [
        Figure("accuracy", _RATES, ".3f"),
        Figure("default", ['"auto"', '"lalr"'], ".3f"),
    ],
}
TABLES = (
    Table(1, "coverage on the simulated sets", "curves", _BELOW),
    Table(2, "coverage on numeric targets cut at a threshold", "thresholds", _FIT | _BELOW),
    Table(3, "error and retention by δ, on the same targets", "thresholds", _BY_CONFIDENCE),
    Table(4, "error and retention by δ, on yes/no targets", "classes", _GUESSING | _BY_CONFIDENCE),
    Table(5, "δ beside the Trust Score", "trust", _BY_TRUST),
    Table(6, "label noise", "noise", _UNDER_NOISE),
    Table(7, "fixed and adaptive learning rates", "rates", _BY_RATE),
)


def render(table: Table, results: dict[str, Readings], *, summary: bool) -> str:
    """Every data set, those without a result too; or, as a summary, the average of those that have one."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # an empty bin is NaN, and so may its average be
        rows = {name: _arrays(printed(table.number, name) | results.get(name, {})) for name in table.problems}
        lines = [f"### Table {table.number}: {table.title}"]
        for caption, figures in table.blocks.items():
            if not summary:
                lines += ["", f"{caption}.", "", *_block(rows, figures)]
            elif results:
                average = _averaged([rows[name] for name in table.problems if name in results], figures)
                lines += ["", f"{caption}.", "", *_block({"": average}, figures)]
    return "\n".join(lines)


Arrays = dict[str, dict[str, Floats]]  # as Readings, with (seeds, columns) arrays


def _arrays(readings: Readings) -> Arrays:
    """Adds what the paper works out from its averages over seeds: R², and with it our gap between coverage and τ."""
    arrays: Arrays = {key: {name: np.array(values) for name, values in each.items()} for key, each in readings.items()}
    for reading, figures in arrays.items():
        if "coverage" in figures:
            figures["gap"] = np.array([[np.nanmean(np.abs(figures["coverage"].mean(axis=0) - DECILES))]])
        if "error" in figures and reading != PRINTED:
            errors = np.nanmean(figures["error"], axis=0)
            fit = r2_score(errors, 0.5 - np.array(BIN_TOPS)) if np.isfinite(errors).all() else np.nan
            figures["r2"] = np.array([[fit]])
    return arrays


def _averaged(problems: Sequence[Arrays], figures: Sequence[Figure]) -> Arrays:
    """The average over data sets for each seed, so that the spread is still one over seeds."""
    return {
        reading: {
            figure.name: (np.nanmedian if figure.skewed else np.nanmean)(
                [problem[reading][figure.name] for problem in problems], axis=0
            )
            for figure in figures
            if figure.name in measured
        }
        for reading, measured in problems[0].items()
    }


def _block(rows: dict[str, Arrays], figures: Sequence[Figure]) -> Iterator[str]:
    named = any(rows)
    header = ["data set"] * named + ["reading", *(column for figure in figures for column in figure.columns)]
    yield _line(header)
    yield "|---" * len(header) + "|"
    for name, readings in rows.items():
        shown = [reading for reading in ORDER if any(figure.name in readings.get(reading, {}) for figure in figures)]
        for reading in shown:
            cells = [cell for figure in figures for cell in _cells(figure, readings[reading], reading == PRINTED)]
            yield _line([name if reading == shown[0] else ""] * named + [reading, *cells])


def _cells(figure: Figure, measured: dict[str, Floats], is_printed: bool) -> list[str]:
    cells = [_cell(figure, seeds, is_printed) for seeds in measured.get(figure.name, np.empty((1, 0))).T]
    return cells + [""] * (len(figure.columns) - len(cells))


def _cell(figure: Figure, seeds: Floats, is_printed: bool) -> str:
    def text(value: float) -> str:
        return "not reached" if figure.name == "epochs" and np.isinf(value) else format(value, figure.form)

    seeds = seeds[~np.isnan(seeds)]
    if not len(seeds):
        return "unreadable" if is_printed else "no rows"
    if len(seeds) == 1 or (seeds == seeds[0]).all():
        return text(seeds[0])
    if figure.skewed:
        return f"{text(float(np.median(seeds)))} ({text(seeds.min())} to {text(seeds.max())})"
    return f"{text(seeds.mean())} ± {text(seeds.std(ddof=1))}"


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
