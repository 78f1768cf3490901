"""The Dask example, through a scheduler's address, against one call on all the rows."""

import numpy as np
import pandas as pd
import pytest
from dask.distributed import LocalCluster

from bqr_core import load_model, score_rows
from bqr_core.models.file.storage import model_bytes
from examples import score_on_dask
from tests.parcels import parcel_model, parcels

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
# Day first, and in an order that leaves the early files with no day past the 12th to show it.
ROWS = parcels(300, seed=1).assign(sent=lambda rows: rows["sent"].dt.strftime("%d/%m/%Y"))
ROWS = ROWS.sort_values("sent", ignore_index=True)
ROWS.loc[[3, 200], "crate"] = ["WOOD", "wicker"]


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, dashboard_address=None) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def run(scheduler, tmp_path, monkeypatch):
    def run(rows, cuts, **options):
        (tmp_path / "in").mkdir()
        for number, positions in enumerate(np.split(np.arange(len(rows)), cuts)):
            rows.iloc[positions].to_parquet(f"in/{number}.parquet", index=False, **options)
        monkeypatch.setattr("sys.argv", ["score_on_dask.py", "model.bqr", "in", "out", "--scheduler", scheduler])
        score_on_dask.main()
        return pd.read_parquet("out")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(score_on_dask, "SAMPLE_ROWS", 40)
    monkeypatch.setattr(score_on_dask, "ROWS_AT_ONCE", 120)
    (tmp_path / "model.bqr").write_bytes(model_bytes(parcel_model()))
    return run


@pytest.mark.parametrize(("cuts", "options"), [([], {}), ([1, 1, 50], {"row_group_size": 200})])
def test_the_answers_are_those_of_one_process_however_the_rows_are_cut(run, cuts, options, capsys):
    scored, model = run(ROWS, cuts, **options), load_model("model.bqr")
    together = score_rows(model, ROWS)
    pd.testing.assert_frame_equal(scored, ROWS.join(together))
    assert not score_rows(model, ROWS[:50])["bqr_warning"].equals(together["bqr_warning"][:50])
    assert f"300 rows, {(together['bqr_decision'] == 'review').sum()} of them for review" in capsys.readouterr().out


def test_a_file_that_would_be_read_another_way_stops_the_job(run, tmp_path, capsys):
    odd = ROWS[:20].assign(sent="04/25/2024")
    with pytest.raises(SystemExit):
        run(pd.concat([ROWS] * 5 + [odd]), [1500])
    assert "1.parquet writes dates" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
