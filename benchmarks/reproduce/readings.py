"""The ways in which each table is read, and the paper's printed values as one of them."""

import tomllib
from pathlib import Path

import numpy as np

PRINTED = "printed"
ITS_WAY = "its recipe, scored its way"
HELD_OUT = "its recipe, held out"
STOPPED = "its recipe stopped early, held out"
DEFAULT = "our default, held out"
POOLED = "our default's pooled bands, held out"
ORDER = (PRINTED, ITS_WAY, HELD_OUT, STOPPED, DEFAULT, POOLED)

# Reading, then the figure's name, then a list for each seed with a value for each of that figure's columns.
Readings = dict[str, dict[str, list[list[float]]]]

PRINTED_VALUES = tomllib.loads(Path(__file__).with_name("printed.toml").read_text(encoding="utf-8"))


def printed(table: int, problem: str) -> Readings:
    figures = PRINTED_VALUES[f"table{table}"][problem]
    return {PRINTED: {name: [np.atleast_1d(values).astype(float).tolist()] for name, values in figures.items()}}
