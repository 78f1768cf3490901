import json
import os
import sysconfig

import pytest

from bqr_core.cli import main
from tests.pages.test_snippets import run_snippet  # noqa: F401

LINK = {"data": "business", "rows": 400, "members": 2, "epochs": 6, "layers": 32, "device": "cpu"}
FLAGS = "fit --sample business --rows 400 --members 2 --epochs 6 --layers 32 --device cpu --max-error 0.3 --json"


@pytest.fixture
def command(capsys):
    def command(more):
        assert main(f"{FLAGS} {more}".split()) == 0
        return json.loads(capsys.readouterr().out)

    return command


def test_the_page_shows_the_commands_numbers_and_one_click_changes_the_model(open_page, charts, command):
    page, entries = open_page("compare", **LINK, goal="error", max_error=0.3), command("--compare")["comparison"]
    assert page.table[0].value["AUC"].tolist() == [f"{entry['auc']:.3f}" for entry in entries]
    gaps = [entry["against_bqr"]["decided"]["difference"] for entry in entries[1:]]
    assert [trace["x"][0] for trace in charts(page)["decided"]["data"]] == pytest.approx(gaps)
    page.button("use trees").click().run()
    assert page.query_params["use"] in ("trees", ["trees"])
    assert "boosted trees" in page.sidebar.caption[-1].value


def test_when_no_model_certifies_the_cap_a_looser_one_is_offered(open_page, charts):
    page = open_page("compare", **LINK, goal="error", max_error=0.005)
    assert "decided" not in charts(page)
    next(button for button in page.button if "can be certified" in button.label).click().run()
    assert page.table[0].value["Share decided"].str.endswith("%").any()


@pytest.mark.parametrize(
    ("path", "link"),
    [
        ("explain", {}),
        ("decide", {}),
        ("score", {}),
        ("confidence", {"trust": 1}),
        *(("what_if", {"what_if": view}) for view in ("answer", "changes", "sweep", "map", "all_rows")),
    ],
)
def test_the_pages_serve_the_mix(open_page, path, link):
    page = open_page(path, **LINK, **link, use="mix")
    assert not page.error
    assert "the mix of BQR and trees" in page.sidebar.caption[-1].value


@pytest.mark.parametrize("path", ["train", "bands"])
def test_a_page_that_needs_quantiles_says_so_and_offers_the_way_back(open_page, path):
    page = open_page(path, **LINK, model="trees")
    assert "so it shows BQR" in page.info[0].value
    next(button for button in page.button if button.label == "Use BQR everywhere").click().run()
    assert not page.info
    assert "use" not in page.query_params


def test_the_python_gives_the_rivals_numbers(run_snippet, command, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)  # it calls bqr, as once installed
    ran = run_snippet("decide", **LINK, goal="error", max_error=0.3, use="trees")
    counts = command("--model trees")["policy"]["held_out"]
    assert counts["decided"] > 0
    assert (ran.names["decided"].sum(), ran.names["wrong"].sum()) == (
        counts["decided"],
        counts["missed"] + counts["false_alarms"],
    )
