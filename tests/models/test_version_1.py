"""Model files that users already have must keep their answers. Never regenerate version_1/: it is a generated table's
model, with every kind of column, a tilt and a policy, as the first release wrote it."""

import json
import re
import zlib
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors import safe_open

from bqr_core import load_model
from bqr_core.cli import main
from bqr_core.stats.heads import Prediction

FOLDER = Path(__file__).parent / "version_1"
EXPECTED = pd.read_csv(FOLDER / "expected.csv")


def test_the_library_gives_the_recorded_answers():
    model, rows = load_model(FOLDER / "model.bqr"), pd.read_csv(FOLDER / "rows.csv", sep=";", dtype=str)
    np.testing.assert_allclose(model.predict_proba(rows)[:, 1], EXPECTED["bqr_probability"], atol=1e-6)
    np.testing.assert_allclose(model.predict_quantiles(rows), EXPECTED.filter(like="quantile"), atol=1e-5)
    assert (model.alpha_, model.noise_rate_, model.classes_.tolist()) == (1.5, 0.1, [False, True])


def test_the_command_gives_the_recorded_decisions(tmp_path):
    assert main(["predict", str(FOLDER / "model.bqr"), str(FOLDER / "rows.csv"), "--out", str(tmp_path / "out")]) == 0
    columns = ["bqr_probability", "bqr_prediction", "bqr_decision"]
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out")[columns], EXPECTED[columns], atol=1e-6)


def documented_inputs(column, value):
    """A cell's numbers, ramps and 0/1 cells, from docs/model-file.md alone."""
    gap = pd.isna(value)
    if column["kind"] == "text":
        hashes = {zlib.crc32(word.encode()) % 2**20 for word in re.findall(r"\w+", "" if gap else value.casefold())}
        return [], [], [bucket in hashes for bucket in column["buckets"]]
    gap_cell = [gap] * (column["missing_share"] > 0)
    if column["kind"] == "categorical":
        common = [not gap and value.lower() == level for level in column["levels"][: column["n_common"]]]
        return [], [], [*common, *[not gap and not any(common)] * (len(column["levels"]) > len(common)), *gap_cell]
    number = np.median(column["quantiles"]) if gap else value.timestamp() if column["kind"] == "date" else value
    z = (number - column["centre"]) / column["spread"]
    soft, days = z / np.sqrt(1 + (z / 3) ** 2), {"day": 1, "week": 7, "year": 365.2425}
    angles = [2 * np.pi * number / (86_400 * days[cycle]) for cycle in column["cycles"]]
    ramps = [np.interp(soft, edges, [-0.3, 0.3]) for edges in pairwise(column["edges"])]
    return [soft, *(0 if gap else wave(angle) for angle in angles for wave in (np.sin, np.cos))], ramps, gap_cell


def test_the_documented_format_is_enough_to_compute_those_answers():
    rows = pd.read_csv(
        FOLDER / "rows.csv", sep=";", decimal=",", na_values=["-999"], parse_dates=["sent"], dayfirst=True
    )
    with safe_open(FOLDER / "model.bqr", "numpy") as file:
        saved = json.loads(file.metadata()["bqr_model"])
        layers = [(file.get_tensor(f"weight_{i}"), file.get_tensor(f"bias_{i}")) for i in range(3)]
    coded = [
        [documented_inputs(column, row[column["name"]]) for column in saved["columns"]] for _, row in rows.iterrows()
    ]
    values = np.array(
        [[x for part in range(3) for cell in cells for x in cell[part]] for cells in coded], dtype=float
    ).T
    for depth, (weight, bias) in enumerate(layers):
        values = weight @ (np.abs(values) if depth else values) + bias
    prediction = Prediction.from_heads(values.mean(axis=0).T, saved["settings"]["levels"]).tilted(saved["tilt"])
    np.testing.assert_allclose(prediction.probability, EXPECTED["bqr_probability"], atol=1e-5)
