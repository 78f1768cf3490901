"""Files with an amount at stake must keep their answers. Never regenerate these: each is a generated table's model,
whose amount is no input, beside some rows and the answers that it gave when it was written."""

from pathlib import Path

import pandas as pd
import pytest

from bqr_core.cli import main

FOLDER = Path(__file__).parent / "version_2"


@pytest.mark.parametrize("name", ["cost_shares", "missed_amount"])
def test_the_command_gives_the_recorded_decisions(name, tmp_path):
    rows, out = FOLDER / f"{name}.csv", tmp_path / "out.csv"
    assert main(["predict", str(FOLDER / f"{name}.bqr"), str(rows), "--out", str(out)]) == 0
    expected = pd.read_csv(rows)
    pd.testing.assert_frame_equal(pd.read_csv(out)[list(expected)], expected, rtol=1e-4, atol=1e-6)
