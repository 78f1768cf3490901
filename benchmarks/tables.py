"""The public tables that the accuracy benchmarks use, each as raw columns and yes/no labels."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from bqr_core.records import Bools

TUNING = (
    "banknote", "haberman", "heart", "ilp", "ionosphere", "pima",
    "sonar", "titanic", "wbc", "abalone", "concrete", "wine",
)  # fmt: skip
Task = tuple[str, pd.DataFrame, Bools]


def paper_tables(data: Path, *, tuning: bool) -> Iterator[Task]:
    """The twelve tables that the defaults were tuned on, or the others. Numeric targets take their first threshold."""
    for entry in json.loads((data / "paper" / "catalog.json").read_text()):
        name = Path(entry["file"]).stem
        if (name in TUNING) != tuning:
            continue
        frame = pd.read_csv(data / "paper" / entry["file"]).drop(columns=entry["identifier"])
        target = frame.pop(entry["target"])
        if "thresholds" in entry:
            labels = target > entry["thresholds"][0]
        else:
            labels = target.astype(str).str.lower() == str(entry["positive"]).lower()
        yield name, frame.astype(dict.fromkeys(entry["categorical"], str)), labels.to_numpy()


def messy_tables(data: Path) -> Iterator[Task]:
    """Files as they were published, read by ``read_table``, without their identifiers and leaks."""
    from bqr_core import read_table

    for entry in json.loads((data / "messy" / "expected.json").read_text()):
        frame = read_table(data / "messy" / entry["file"]).set_axis(entry["columns"], axis=1)
        labels = frame.pop(entry["target"]) == entry["positive_value"]
        yield Path(entry["file"]).stem, frame.drop(columns=entry["identifier"] + entry["leaky"]), labels.to_numpy()


def suite_tables(data: Path) -> Iterator[Task]:
    for entry in json.loads((data / "suite" / "catalog.json").read_text()):
        frame = pd.read_csv(data / "suite" / entry["file"])
        labels = frame.pop(entry["target"]).astype(bool)
        yield Path(entry["file"]).stem, frame, labels.to_numpy()
