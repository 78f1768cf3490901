"""The reproduction, on a generated folder laid out like the real one."""

import json
import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.reproduce import __main__ as command
from benchmarks.reproduce import sweep
from benchmarks.reproduce.experiments import Effort, by_confidence, measure
from benchmarks.reproduce.problems import load_problem, trials
from benchmarks.reproduce.readings import DEFAULT, HELD_OUT, ITS_WAY, PRINTED_VALUES
from benchmarks.reproduce.tables import TABLES, render

TINY = Effort(seeds=1, problems_a_table=1, most_rows=120, longest_race=20)


@pytest.fixture
def data(tmp_path):
    """The labels of "banknote" follow its first column, and those of "haberman" are coin tosses."""
    folder, rng, catalog = tmp_path / "data" / "paper", np.random.default_rng(0), []
    folder.mkdir(parents=True)
    for name in ("banknote", "haberman", "abalone", "heart"):
        frame = pd.DataFrame(rng.normal(size=(120, 20)), columns=["max_heart_rate", *"abcdefghijklmnopqrs"])
        frame = frame if name == "haberman" else frame.iloc[:, :2]
        score = rng.normal(size=120) if name == "haberman" else frame["max_heart_rate"]
        frame = frame.assign(kind=rng.integers(0, 3, 120), y=9 + score if name == "abalone" else (score > 0) * 1)
        frame.to_csv(folder / f"{name}.csv", index=False)
        catalog.append({"file": f"{name}.csv", "target": "y", "positive": 1, "identifier": [], "categorical": ["kind"]})
    (folder / "catalog.json").write_text(json.dumps(catalog))
    return folder.parent


@pytest.fixture
def reproduce(data, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "QUICK", TINY)
    return lambda *flags, out="out": command.main(
        ["--data", str(data), "--quick", "--out", str(tmp_path / out), *flags]
    )


def kept(folder):
    return {path.name: path.read_text() for path in (folder / "kept").iterdir()}


def test_one_command_writes_every_table_and_figure(reproduce, tmp_path, capsys):
    assert reproduce() == 0
    assert "[12/12]" in capsys.readouterr().err
    sections = (tmp_path / "out" / "tables.md").read_text(encoding="utf-8").split("### Table ")[1:]
    assert [section[0] for section in sections] == list("1234567")
    for section in sections:
        assert all(f"| {reading} |" in section for reading in ("printed", ITS_WAY, HELD_OUT, DEFAULT))
    assert "| d3 | printed | unreadable |" in sections[0]
    assert "| haberman | printed | 0.80 | not reached | 773 | 78 |  |" in sections[6]
    page = (tmp_path / "out" / "figures.html").read_text(encoding="utf-8")
    assert all(f"<h2>Figure {number}:" in page for number in (1, 2, 3, 4))
    assert page.count("<div data-figure=") == 8


def test_interrupted_run_resumes_and_changed_rows_are_measured_again(reproduce, data, monkeypatch):
    measured = []

    def interrupted_at_the_second(recipe, experiment, *others):
        measured.append(f"{recipe} {experiment}")
        if len(measured) == 2:
            raise KeyboardInterrupt
        return measure(recipe, experiment, *others)

    monkeypatch.setattr(sweep, "measure", interrupted_at_the_second)
    parts = ("--only", "table4", "table5")
    assert [reproduce(*parts) for _ in range(3)] == [130, 0, 0]
    assert measured == ["paper classes", "paper trust", "paper trust", "default classes", "default trust"]

    table = data / "paper" / "banknote.csv"
    pd.read_csv(table)[1:].to_csv(table, index=False)
    reproduce("--only", "table4")
    assert measured[5:] == ["paper classes", "default classes"]


def test_every_missing_file_is_named_and_the_rest_is_run(reproduce, data, tmp_path, capsys):
    for name in ("abalone", "heart"):
        (data / "paper" / f"{name}.csv").unlink()
    assert reproduce("--only", "table2", "table4", "figures") == 2
    errors, tables = capsys.readouterr().err, (tmp_path / "out" / "tables.md").read_text(encoding="utf-8")
    for name in ("abalone", "heart"):
        assert str(data / "paper" / f"{name}.csv") in errors
        assert f"{name}.csv" in tables
    assert DEFAULT in tables.split("### Table 4")[1]


def test_table_that_does_not_match_its_catalog_is_named(reproduce, data, capsys):
    (data / "paper" / "banknote.csv").write_text("other,columns\n1,2\n")
    assert reproduce("--only", "table4") == 2
    assert "banknote.csv does not match" in capsys.readouterr().err


def test_two_dask_workers_give_the_serial_results(reproduce, tmp_path, monkeypatch, capsys):
    pytest.importorskip("distributed")
    parts = ("--only", "table2", "table4", "table5", "table7")
    assert reproduce(*parts, out="serial") == 0
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.setattr(sweep, "measure", None)  # this process can no longer do the work itself
    assert reproduce(*parts, "--dask", "local", out="dask") == 0
    assert "Running on 2 Dask workers" in capsys.readouterr().err
    assert kept(tmp_path / "dask") == kept(tmp_path / "serial")
    assert len(kept(tmp_path / "dask")) == 8


def test_scheduler_that_does_not_answer_is_named(reproduce, monkeypatch, capsys):
    pytest.importorskip("distributed")
    monkeypatch.setattr(sweep, "CONNECT_SECONDS", 0.2)
    with socket.socket() as own:  # bound, so nobody else has the port, but not listening
        own.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{own.getsockname()[1]}"
        assert reproduce("--only", "table4", "--dask", address) == 2
    assert f"No Dask workers answer at {address}" in capsys.readouterr().err


def test_scoring_all_rows_flatters_a_network_that_learnt_nothing(data):
    task = "classes", load_problem(data, "haberman"), Effort(seeds=3)
    readings = measure("paper", *task) | measure("default", *task)
    assert np.mean(readings[ITS_WAY]["accuracy"]) > 0.65
    assert np.mean(readings[HELD_OUT]["accuracy"]) < 0.6
    assert np.mean(readings[DEFAULT]["accuracy"]) < 0.65


def test_held_out_rows_have_no_say_in_the_scaling(data):
    (trial,) = trials(load_problem(data, "banknote"), 1)
    assert (len(trial.train), len({*trial.train, *trial.held_out})) == (96, 120)
    np.testing.assert_allclose(trial.numbers[trial.train].mean(axis=0), 0, atol=1e-12)


def test_error_is_per_bin_retention_is_cumulative_and_an_empty_bin_is_missing():
    figures = by_confidence(np.ones(4, bool), np.array([False, True, True, True]), np.array([0.05, 0.1, 0.25, 0.5]))
    np.testing.assert_array_equal(figures["error"], [0.5, np.nan, 0, np.nan, 0])
    np.testing.assert_array_equal(figures["retention"], [1, 0.5, 0.5, 0.25, 0.25])


def test_r2_is_worked_out_as_the_paper_prints_it():
    """Given the paper's own errors as a measurement, the R² beside them must be the printed one."""
    for name in ("abalone > 9", "energy > 15", "yacht > 7.5"):
        figures = PRINTED_VALUES["table3"][name]
        lines = render(TABLES[2], {name: {ITS_WAY: {"error": [figures["error"]]}}}, summary=True).splitlines()
        ours = next(line for line in lines if line.startswith(f"| {ITS_WAY}"))
        assert float(ours.split("|")[-2]) == pytest.approx(figures["r2"], abs=0.05)


def test_papers_recipe_scored_its_way_gives_the_printed_values(data_dir):
    readings, printed = (
        measure("paper", "classes", load_problem(data_dir, "pima"), Effort(seeds=2)),
        PRINTED_VALUES["table4"],
    )
    assert np.mean(readings[ITS_WAY]["accuracy"]) == pytest.approx(printed["pima"]["accuracy"], abs=0.02)
    np.testing.assert_allclose(np.mean(readings[ITS_WAY]["retention"], 0), printed["pima"]["retention"], atol=0.06)
