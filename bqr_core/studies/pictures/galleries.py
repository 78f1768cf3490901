"""Which pictures is the model sure of, which not, and which does it get wrong?"""

from dataclasses import dataclass

import numpy as np

from bqr_core.data.dataset import Dataset
from bqr_core.data.pictures.cells import FOLDER, PART, as_shown, picture_columns
from bqr_core.data.rows import Rows
from bqr_core.records import Ints
from bqr_core.scoring.scored_file import ScoredFile
from bqr_core.stats.policies.policy import REVIEW
from bqr_core.stats.thinning import at_random
from bqr_core.words import chance, counted, quoted

IN_A_GALLERY = 8


@dataclass(frozen=True)
class Tile:
    """``said`` is the model's view of the picture and ``really`` its label; either may be ""."""

    picture: str | None
    name: str
    said: str = ""
    really: str = ""
    confidence: float | None = None
    wrong: bool = False


@dataclass(frozen=True)
class Gallery:
    title: str
    tiles: tuple[Tile, ...]


def examples(dataset: Dataset) -> tuple[Gallery, ...]:
    """A few of each class."""
    galleries = []
    for label, name in enumerate(dataset.class_names):
        rows = np.flatnonzero(dataset.labels == label)
        tiles = tuple(Tile(*_picture_and_name(dataset, row)) for row in rows[at_random(len(rows), IN_A_GALLERY)])
        galleries.append(Gallery(f"{quoted(name)}: {len(tiles)} of {counted(len(rows), 'picture')}", tiles))
    return tuple(galleries)


def by_confidence(rows: Rows) -> tuple[Gallery, ...]:
    """The least sure, a walk from one class to the other, and the surest mistakes."""
    log_odds, wrong, (no, yes) = rows.scores.log_odds, np.flatnonzero(rows.wrong), map(quoted, rows.dataset.class_names)
    chances = np.linspace(0, 1, IN_A_GALLERY)
    nearest = np.abs(rows.scores.probability - chances[:, None]).argmin(axis=1)
    mistakes = f"Its surest mistakes, of {len(wrong):,}" if len(wrong) else "It gets no held-out picture wrong"
    chosen = {
        "The held-out pictures that it is least sure of": np.argsort(np.abs(log_odds), kind="stable"),
        f"From surely {no} to surely {yes}": np.array(list(dict.fromkeys(nearest))),
        mistakes: wrong[np.argsort(-np.abs(log_odds[wrong]), kind="stable")],
    }
    return tuple(Gallery(title, _tiles(rows, places[:IN_A_GALLERY])) for title, places in chosen.items())


def of_scored(file: ScoredFile, class_names: tuple[str, str]) -> Gallery:
    """Those for review come first, and of either kind the least sure."""
    rows, confidence = file.rows, np.abs(file.probability - 0.5)
    pictures = rows.typed[picture_columns(rows.typed)[0]]
    order, tiles = np.lexsort([confidence, file.decisions != REVIEW]), []
    for row in order[pictures.notna().to_numpy()[order]][:IN_A_GALLERY]:
        name = str(rows.cells[rows.keys[0]].iloc[row]) if rows.keys else f"Row {row + 1:,}"
        said = "for review" if file.decisions[row] == REVIEW else _likelier(file.probability[row], class_names)
        tiles.append(Tile(as_shown(pictures.iloc[row]), name, said, confidence=confidence[row]))
    return Gallery("Any for review, then those that it is least sure of", tuple(tiles))


def name_of(dataset: Dataset, row: int) -> str:
    """The picture's file, or else its row."""
    keys = [name for name in dataset.identifiers if name not in (FOLDER, PART)]
    return str(dataset.table[keys[0]].iloc[row]) if keys else f"Row {dataset.source_rows[row] + 1:,}"


def _tiles(rows: Rows, places: Ints) -> tuple[Tile, ...]:
    some, names = rows[places], rows.dataset.class_names
    about = zip(some.positions, some.scores.probability, some.labels, some.scores.confidence, some.wrong, strict=True)
    return tuple(
        Tile(*_picture_and_name(rows.dataset, row), _likelier(p, names), names[int(label)], confidence, bool(wrong))
        for row, p, label, confidence, wrong in about
    )


def _picture_and_name(dataset: Dataset, row: int) -> tuple[str | None, str]:
    return as_shown(dataset.features[dataset.picture].iloc[row]), name_of(dataset, row)


def _likelier(probability: float, class_names: tuple[str, str]) -> str:
    return f"{class_names[int(probability > 0.5)]}: {chance(max(probability, 1 - probability))}"
