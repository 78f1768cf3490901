"""Each page's Python is run, and what it prints is compared with what the page says."""

import ast
import base64
import contextlib
import io
import json
from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import bqr_core
from bqr_core.cli import main
from bqr_core.data.drawings.starts import starts
from bqr_core.data.safe_csv import csv_bytes
from bqr_core.data.samples import load_sample
from bqr_core.data.synthetic import CURVES
from bqr_core.records import Recipe
from bqr_core.stats.intervals import Rate
from bqr_core.stats.policies.policy import Goal
from bqr_core.stats.tilt import ALPHAS
from bqr_core.studies.confidence.retention import confidence
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.explain import explain_run
from bqr_core.studies.training import train
from bqr_core.words import chance
from bqr_core.work import drain
from bqr_ui.text import sentence
from tests.odd_names import odd_table

SMALL = {"rows": 400, "members": 2, "epochs": 6, "layers": 32, "device": "cpu"}


@pytest.fixture
def run_snippet(open_page, tmp_path, monkeypatch):
    """Open a page, unfold its Python and run that, in a folder that is also the teacher's."""
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))

    def run_snippet(path, **link):
        page = open_page(path, **SMALL | link)
        assert not page.code
        page.session_state["python"] = True
        page.run()
        assert not page.exception and not page.error
        text = "\n".join(element.value for element in page.main.markdown)
        code, names = page.code[0].value, {}
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.ImportFrom) and node.module != "sklearn":
                assert node.module == "bqr_core" and {name.name for name in node.names} <= set(bqr_core.__all__)
        assert str(tmp_path) not in code
        with contextlib.chdir(tmp_path), contextlib.redirect_stdout(io.StringIO()) as output:
            exec(code, names)
        return SimpleNamespace(page=page, text=text, code=code, names=names, printed=output.getvalue())

    return run_snippet


@pytest.fixture
def orders(tmp_path):
    """A table with dates, few and many groups, gaps and unlabelled rows, saved as a European spreadsheet would."""
    rng, rows = np.random.default_rng(0), 600
    weight = rng.gamma(3, 2, rows).round(2)
    table = pd.DataFrame(
        {
            "Sent": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, rows), "D"),
            "Depot": rng.choice([*"ABCDEFG", None], rows),
            "Street": [f"street {number}" for number in rng.integers(0, 290, rows)],
            "Weight": weight,
            "Hours": (weight + rng.normal(0, 2, rows)).round(1),
        }
    )
    table.loc[::50, "Hours"] = np.nan
    table.to_csv(tmp_path / "orders.csv", index=False, sep=";", decimal=",")
    return {"data": "orders", "target": "Hours", "threshold": 6}


@cache
def small_run(sample, rows=SMALL["rows"]):
    recipe = Recipe(hidden_layer_sizes=(32,), n_members=2, max_epochs=6, device="cpu")
    return drain(train(load_sample(sample, rows), recipe))


def says(result, figure):
    return figure in result.text and figure in result.printed


def assert_same_scores(result):
    assert [f"{metric.label} {metric.value}" for metric in result.page.metric] == result.printed.splitlines()


def trace(figure, name):
    values = next(one for one in figure["data"] if one.get("name", "").startswith(name))["y"]
    return np.frombuffer(base64.b64decode(values["bdata"]), values["dtype"])


@pytest.mark.parametrize(
    "link",
    [
        {"data": "d1", "data_seed": 3, "seed": 5, "levels": 5, "alpha": 2, "rate": 0.01, "crossing": 0.5},
        {"data": "xd6", "alpha": "auto"},
        {"data": "business", "drop": "Age"},
        {"data": "business", "target": "Plan", "positive": "Plus,Premium", "split_by": "Payment method"},
        {"data": "breast_cancer"},
        {"data": "diabetes"},
        {"data": "diabetes", "target": "sex"},
    ],
    ids=str,
)
def test_train_on_samples(run_snippet, link):
    assert_same_scores(run_snippet("train", **link))


@pytest.mark.parametrize("split_by", ["", "Sent", "Depot"])
def test_train_on_a_file(run_snippet, orders, split_by):
    assert_same_scores(run_snippet("train", **orders, split_by=split_by, drop="Street"))


def test_too_many_groups_to_list_are_admitted_and_still_kept_apart(run_snippet, orders):
    result = run_snippet("train", **orders, split_by="Street")
    assert "NOT the app's rows" in result.code
    streets, held = result.names["table"]["Street"], result.names["held"]
    assert held.any() and not set(streets[held]) & set(streets[~held])


def test_data(run_snippet, orders, tmp_path):
    result, hours = run_snippet("data", **orders), pd.read_csv(tmp_path / "orders.csv", sep=";", decimal=",")["Hours"]
    assert (result.names["y"].sum(), len(result.names["y"])) == ((hours > 6).sum(), hours.count())
    assert says(result, f"{(hours > 6).sum()} of {hours.count()} rows")


def test_confidence(run_snippet):
    result = run_snippet("confidence", data="d4", delta=0.05)
    expected = confidence(small_run("d4").held_out, min_confidence=0.05)
    names, wrong = result.names, expected.chosen.wrong
    assert Rate.of((names["answers"] != names["y_test"])[names["kept"]]) == wrong
    assert sentence(expected.verdict) in result.text and f"{wrong.total} of 100" in result.printed


@pytest.mark.parametrize("link", [{}, {"column": "Contract"}, {"column": "Support calls", "bands": "heads"}], ids=str)
def test_bands(run_snippet, charts, link):
    result = run_snippet("bands", data="business", **link)
    assert np.allclose(result.names["bands"][0.5], trace(charts(result.page)["bands"], "Median"), atol=1e-5)


def assert_same_coverage(result, charts):
    names, observed = result.names, trace(charts(result.page)["coverage"], "Observed")
    np.testing.assert_array_equal(names["below"], observed)
    assert f"holds the truth in {names['holds']:.0%} of {names['held'].sum()} " in result.text


@pytest.mark.parametrize(
    ("data", "kind"),
    [("d1", "pooled"), ("d2", "heads"), ("d3", "calibrated"), ("d4", "pooled"), ("d5", "calibrated"), ("d6", "pooled"),
     ("diabetes", "calibrated"), ("diabetes", "pooled")],
)  # fmt: skip
def test_bands_in_the_numbers_own_units(run_snippet, charts, data, kind):
    result = run_snippet("bands", data=data, bands=kind, data_seed=3)
    assert np.allclose(result.names["bands"][0.5], trace(charts(result.page)["bands"], "Median"), atol=1e-5)
    assert_same_coverage(result, charts)


def test_bands_of_all_held_out_rows(run_snippet):
    result = run_snippet("bands", data="d4", column="*")
    assert f"from {chance(result.names['p'].min())} to {chance(result.names['p'].max())}" in result.text


def test_the_page_its_python_and_the_command_agree_on_bands(run_snippet, charts, orders, tmp_path, capsys):
    result = run_snippet("bands", **orders, split_by="Sent")
    assert_same_coverage(result, charts)
    flags = "--target Hours --threshold 6 --split-by Sent --members 2 --epochs 6 --layers 32 --device cpu --json"
    assert main(["fit", str(tmp_path / "orders.csv"), *flags.split()]) == 0
    expected = {name: result.names[name] for name in ("holds", "coverage_error")}
    assert json.loads(capsys.readouterr().out)["bands"] == pytest.approx(expected)


def test_bands_along_dates(run_snippet, charts, orders):
    result = run_snippet("bands", **orders | {"target": "Depot", "threshold": "", "positive": "A,B"}, column="Sent")
    drawn = trace(charts(result.page)["bands"], "Median")
    assert all(np.isclose(median, drawn, atol=1e-5).any() for median in result.names["bands"][0.5])


@pytest.mark.parametrize(
    "link",
    [*({"data": curve, "noise": 30} for curve in CURVES), {"data": "d1", "noise": 0, "epochs": 60},
     {"data": "business", "twist": "by_class"}],
    ids=str,
)  # fmt: skip
def test_noise(run_snippet, charts, link):
    result = run_snippet("noise", tilt=2.5, alpha=4, **link)
    curve, best, yours = charts(result.page)["distance"]["data"]
    distances = [result.names["distance"](alpha) for alpha in ALPHAS]
    assert np.allclose(distances, trace({"data": [curve]}, "Untwisted"), atol=1e-4)
    assert result.names["best"] == pytest.approx(best["x"][0])
    assert f"{yours['y'][0]:.3f}" in result.printed
    if link["data"] in CURVES:
        for line in ("Twisted", "Untwisted", "Clean"):
            assert np.allclose(result.names[line.lower()], trace(charts(result.page)["posteriors"], line), atol=1e-4)


def test_explain(run_snippet):
    result, expected = (
        run_snippet("explain", data="business", rows=1000),
        drain(explain_run(small_run("business", 1000))),
    )
    importance = result.names["importance"][expected.columns]
    assert np.allclose(importance / importance.sum(), expected.shares, atol=0.005)
    assert sentence(expected.verdict) in result.text and f"{expected.shares.max():.0%}" in result.printed


def test_what_if(run_snippet):
    result = run_snippet("what_if", data="business", case_rank=2, edits='{"Contract":"Two years","Age":null}')
    case = result.names["case"]
    assert case["Contract"][0] == "Two years" and case["Age"].isna().all()
    expected = small_run("business").model.predict(case)
    assert says(result, f"{expected.probability[0]:.1%}") and says(result, f"{expected.confidence[0]:.3f}")


@pytest.mark.parametrize(
    ("link", "goal"),
    [
        ({"max_error": 0.2}, Goal(max_error=0.2)),
        ({"goal": "both"}, Goal(max_missed=0.1, max_false_alarms=0.1)),
        ({"goal": "costs"}, Goal(miss_cost=10, false_alarm_cost=5, review_cost=1, capacity=1)),
        ({"max_error": 0.005}, Goal(max_error=0.005)),
    ],
    ids=str,
)
def test_decide(run_snippet, link, goal):
    names = run_snippet("decide", data="business", rows=1000, **link).names
    assert Rate.of(names["wrong"][names["decided"]]) == decide(small_run("business", 1000), goal).outcomes.error


@pytest.mark.parametrize(
    "goal", [{"goal": "costs", "review_cost": 3}, {"goal": "missed_amount", "max_missed_amount": 0.3}]
)
def test_decide_with_an_amount_and_weights(run_snippet, charts, goal):
    roles = {"amount": "Hours used a week", "weight": "Monthly bill"}
    result = run_snippet("decide", data="business", rows=1000, **roles | goal)
    decided, yes = result.names["decided"], result.names["yes"]
    weights = result.names["table"][roles["weight"]][result.names["held"]]
    shares = [np.average(rows, weights=weights) for rows in (decided & ~yes, ~decided, decided & yes)]
    assert [part["x"][0] for part in charts(result.page)["answers"]["data"]] == pytest.approx(shares)
    assert 0 < decided.mean() < 1


@pytest.mark.parametrize("path", ["train", "bands", "what_if"])
def test_names_cannot_break_out_of_their_quotes(run_snippet, tmp_path, path):
    table = odd_table()
    table['a"); raise SystemExit("b'] = np.where(np.arange(400) % 3, "it's", '"""\\')
    table["back\\slash {0} '"] = np.random.default_rng(1).normal(size=400)
    table.to_csv(tmp_path / "o'dd.csv", index=False)
    result = run_snippet(path, data="o_dd", target=table.columns[3])
    assert list(result.names["table"]) == list(table)
    if path == "train":
        assert_same_scores(result)


@pytest.mark.parametrize(
    ("path", "link"),
    [("bands", {"bands": "cuts"}), ("noise", {"lab": "theory"}), ("noise", {"twist": "features"}),
     ("what_if", {"what_if": "sweep"})],
)  # fmt: skip
def test_a_view_beyond_the_public_names_says_that_it_has_no_python(open_page, path, link):
    def offered(**link):
        page = open_page(path, **SMALL, data="d4", **link)
        shown = "Show the Python" in [panel.label for panel in page.expander]
        assert shown != any("no Python" in caption.value for caption in page.caption)
        return shown

    assert offered() and not offered(**link)


def test_train_with_weights(run_snippet, orders):
    assert_same_scores(run_snippet("train", **orders, weight="Weight", drop="Street"))


def test_a_drawings_python_reads_its_download(run_snippet, tmp_path):
    drawing = starts()["XOR"]
    (tmp_path / "drawing_rows.csv").write_bytes(csv_bytes(drawing.table()))
    result = run_snippet("confidence", data="drawing", drawing=drawing.code)
    assert (result.names["X"].to_numpy() == drawing.places).all() and (result.names["y"] == drawing.rows()[1]).all()
