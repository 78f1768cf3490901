"""Which row should a what-if start from?"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import LONGEST_SHOWN
from bqr_core.data.columns.habits import with_zones
from bqr_core.data.matching import Doubt
from bqr_core.errors import InputError
from bqr_core.models.model import Model
from bqr_core.records import Bools, Floats, Ints
from bqr_core.scoring.familiarity import carrying
from bqr_core.scoring.scored_file import ScoredFile
from bqr_core.studies.training import Run
from bqr_core.words import listed, quoted

MOST_RANKED = 1000


@dataclass(frozen=True, eq=False)
class Case:
    """One typed row, and a sentence on where it comes from."""

    row: pd.DataFrame
    about: str


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows to choose from. Only the ``fresh`` ones, which training never saw, are ranked.

    ``least_sure`` and ``surely_wrong`` are positions, best first. ``numbers`` count a file's rows from 1.
    """

    features: pd.DataFrame
    keys: pd.DataFrame
    numbers: Ints
    fresh: Ints
    fresh_name: str
    least_sure: Ints
    surely_wrong: Ints
    labels: Bools | None = None
    class_names: tuple[str, str] = ("", "")
    doubts: tuple[Doubt, ...] = ()

    def at(self, position: int) -> Case:
        keys = [f"{name} {quoted(str(value))}" for name, value in self.keys.iloc[position, :1].dropna().items()]
        about = ", ".join([f"Row {self.numbers[position]:,}", *keys])
        if self.labels is not None:
            seen = "held out from training" if position in self.fresh else "a training row, which flatters the model"
            about += f", really {quoted(self.class_names[int(self.labels[position])])}; {seen}"
        row = self.features.iloc[[position]].reset_index(drop=True)
        return Case(carrying(row, [doubt.among(np.array([position])) for doubt in self.doubts]), f"{about}.")

    def find(self, wanted: str) -> int:
        """The position of the row with this identifier, or else with this number, given as "12" or "row 12"."""
        key = _tidy(pd.Series([wanted]))[0]
        for _, values in self.keys.items():
            if (found := _tidy(values) == key).any():
                return int(found.argmax())
        number = key.removeprefix("row ").replace(",", "")
        if number.isdecimal() and len(number) < 10 and (match := self.numbers == int(number)).any():
            return int(match.argmax())
        by_key = f"a value of {listed(self.keys.columns, joiner='or')}, or " if self.keys.shape[1] else ""
        raise InputError(
            f"No row answers to {quoted(wanted)}. Give {by_key}a row number from {self.numbers[0]:,} to "
            f"{self.numbers[-1]:,}{'' if self.labels is None else ' that has a label'}."
        )

    def name_of(self, position: int) -> str:
        """What ``find`` takes for this row and no other: an identifier can repeat, or be another row's number."""
        number = self.numbers[position]
        for name in (*map(str, self.keys.iloc[position, :1].dropna()), str(number)):
            with suppress(InputError):
                if self.find(name) == position:
                    return name
        return f"row {number}"

    @property
    def example(self) -> str:
        """Something that ``find`` finds."""
        keys = self.keys.iloc[self.fresh[0], :1].dropna()
        return str(
            keys.iloc[0] if len(keys) and len(str(keys.iloc[0])) <= LONGEST_SHOWN else self.numbers[self.fresh[0]]
        )


def typical_case(model: Model) -> Case:
    blank = " Its text is blank: type one." * any(code.entry == "text" for code in model.encoder.codes)
    return Case(model.typical_row(), f"A made-up case: each column's median or commonest value in training.{blank}")


def cases_of_run(run: Run) -> Cases:
    dataset, fresh, said = run.dataset, run.held_out.positions, run.held_out.scores
    wrong = np.flatnonzero(run.held_out.wrong)
    return Cases(
        features=dataset.features_and_amount,
        keys=dataset.table[list(dataset.identifiers)],
        numbers=dataset.source_rows + 1,
        fresh=fresh,
        fresh_name="held-out",
        least_sure=fresh[_lowest(said.confidence)],
        surely_wrong=fresh[wrong[_lowest(-np.abs(said.log_odds[wrong]))]],
        labels=dataset.labels,
        class_names=dataset.class_names,
        doubts=dataset.doubts,
    )


def cases_of_file(scored: ScoredFile) -> Cases:
    cells, typed, keys = scored.rows.cells, scored.rows.typed, scored.rows.keys
    every = np.arange(len(cells))
    least_sure = _lowest(np.abs(scored.probability - 0.5))
    return Cases(typed, cells[keys], every + 1, every, "scored", least_sure, every[:0], doubts=scored.rows.doubts)


def held_out_file(run: Run) -> bytes:
    """Something to try scoring on, for a visitor with no file of their own."""
    zones = {column.name: column.zone for column in run.dataset.columns if column.zone}
    table = with_zones(run.dataset.table.iloc[run.held_out.positions], zones)
    for name in run.dataset.unreadable:
        table[name] = table[name].astype(object).fillna(run.dataset.unreadable_in(name))
    return table.to_csv(index=False).encode()


def _tidy(texts: pd.Series) -> pd.Series:
    return texts.astype("str").str.replace(r"\s+", " ", regex=True).str.strip().str.casefold()


def _lowest(values: Floats) -> Ints:
    return np.argsort(values, kind="stable")[:MOST_RANKED]
