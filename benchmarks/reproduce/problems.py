"""The paper's data sets as yes/no problems, and their splits."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from bqr_core.data.synthetic import CURVES
from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats, Ints

CURVE_ROWS = 5000
NOT_USED = {
    "imdb": "the review corpus is not among our data",
    "asirra": "the photographs are not among our data",
    "redshift": "the table is not among our data",
    "pneumonia": "we have only a 28-pixel subset, which examples/resnet_images.py uses",
}


class MissingFileError(InputError):
    """A file that the reproduction needs is not in the data folder."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Columns of numbers and their labels. ``latent`` is the number that was cut to give the labels, if any."""

    name: str
    frame: pd.DataFrame
    labels: Bools
    latent: Floats | None = None

    def thinned(self, most: int | None) -> "Problem":
        if most is None or len(self.labels) <= most:
            return self
        rows = np.random.default_rng(0).choice(len(self.labels), most, replace=False)
        latent = None if self.latent is None else self.latent[rows]
        return replace(
            self, frame=self.frame.iloc[rows].reset_index(drop=True), labels=self.labels[rows], latent=latent
        )


@dataclass(frozen=True, eq=False)
class Trial:
    """One seed's split of a problem, and every row z-scored by the training rows."""

    seed: int
    train: Ints
    held_out: Ints
    numbers: Floats


def trials(problem: Problem, seeds: int, held_out_share: float = 0.2) -> list[Trial]:
    made = []
    for seed in range(seeds):
        train, held_out = train_test_split(
            np.arange(len(problem.labels)), test_size=held_out_share, stratify=problem.labels, random_state=seed
        )
        seen = problem.frame.iloc[train]
        numbers = ((problem.frame - seen.mean()) / seen.std().replace(0, 1)).fillna(0).to_numpy(float)
        made.append(Trial(seed, train, held_out, numbers))
    return made


def data_set_of(name: str) -> str:
    """The data set behind a problem: "abalone > 9" is cut from "abalone"."""
    return name.partition(" > ")[0]


def load_problem(data: Path, name: str) -> Problem:
    """``data`` holds the folder ``paper``, or is that folder."""
    if name in CURVES:
        x, z, labels = CURVES[name].sample(CURVE_ROWS, 0)
        return Problem(name, pd.DataFrame({"x": x}), labels, z)

    folder = data if (data / "catalog.json").is_file() else data / "paper"
    stem, _, threshold = name.partition(" > ")
    catalog, table = folder / "catalog.json", folder / f"{stem}.csv"
    for path in (catalog, table):
        if not path.is_file():
            raise MissingFileError(str(path))
    try:
        entry = {entry["file"]: entry for entry in json.loads(catalog.read_text(encoding="utf-8"))}[table.name]
        frame = pd.read_csv(table).drop(columns=entry["identifier"]).astype(float)
        target = frame.pop(entry["target"]).to_numpy()
        labels = target > float(threshold) if threshold else target == entry["positive"]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{table} does not match its entry in {catalog} ({error!r}). Restore both files.") from None
    return Problem(name, frame, labels, target if threshold else None)
