import datetime as dt
import json
import re
from dataclasses import replace

import pandas as pd
import pytest

from bqr_core.models.file.storage import model_bytes
from bqr_ui.frame import FAULT
from bqr_ui.navigation import page_file
from tests.parcels import parcel_model, parcels

SMALL = {"data": "business", "rows": 600, "epochs": 10, "goal": "capacity"}


def verdict(page):
    assert FAULT not in [error.value for error in page.error]
    return next(text.value for text in page.markdown if text.value.startswith("#####"))


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


@pytest.mark.parametrize(
    ("view", "drawn", "words"),
    [
        ("answer", {"probability", "distribution"}, "This case goes to review"),
        ("changes", set(), "takes this case out of review"),
        ("sweep", {"sweep"}, "chance of"),
        ("map", {"map"}, "this map"),
        ("all_rows", {"shift"}, "held-out rows"),
        ("score", {"held_out_answers"}, "Upload new rows"),
        ("saved", set(), "Open a saved model"),
    ],
)
def test_each_view_answers_from_a_cold_link(open_page, charts, view, drawn, words):
    page = open_page("what_if", what_if=view, **SMALL)
    assert words in verdict(page)
    assert set(charts(page)) == drawn


def test_an_edit_goes_into_the_link_and_gives_another_visitor_the_same_answer(open_page, charts):
    page = open_page("what_if", case="wrong", case_rank=2, **SMALL)
    labelled(page.number_input, "Support calls").set_value(7.5).run()
    link = link_of(page)
    assert json.loads(link["edits"]) == {"Support calls": 7.5}
    other = open_page("what_if", **link)
    assert "With 1 change" in verdict(page) == verdict(other)
    assert charts(page) == charts(other)
    page.number_input(key="case_rank").set_value(3).run()
    assert "This case" in verdict(page)


def link_of(page):
    return {name: value if isinstance(value, str) else value[0] for name, value in page.query_params.items()}


def row_of(page):
    return next(text.value for text in page.caption if text.value.startswith("Row ")).partition(";")[0]


def test_edits_that_a_link_gives_with_a_rank_stay_with_the_row_that_it_opened_on(open_page):
    asked = {"case": "wrong", "case_rank": 2, "case_id": "5", **SMALL}
    row, page = row_of(open_page("what_if", **asked)), open_page("what_if", edits='{"Support calls":7.5}', **asked)
    assert (row_of(page), page.selectbox("case").value, page.number_input("case_rank").value) == (row, "wrong", 2)
    assert row_of(open_page("what_if", seed=3, **asked)) != row
    for change in ({"seed": 3}, {"goal": "costs"}, {"drop": "Region"}):
        again = open_page("what_if", **link_of(page) | change)
        assert (row_of(again), labelled(again.number_input, "Support calls").value) == (row, 7.5)
    labelled(page.button, "Undo").click().run()
    assert (row_of(page), link_of(page)["case"], "edits" in page.query_params) == (row, "wrong", False)


def test_edits_to_a_row_that_is_gone_move_to_no_other(open_page):
    page = open_page("what_if", case="row", case_id="601", edits='{"Support calls":7.5}', **SMALL)
    assert "edits" not in page.query_params
    assert page.warning


@pytest.mark.parametrize(("key", "value"), [("data_seed", 1), ("rows", 300), ("data.table", "d2")])
def test_other_rows_get_none_of_the_edits(open_page, key, value):
    page = open_page("data", case="row", case_id="5", edits='{"Support calls":7.5}', **SMALL)
    page.multiselect("data.drop").set_value(["Region"]).run()
    assert "edits" in page.query_params
    (page.selectbox if key == "data.table" else page.number_input)(key).set_value(value).run()
    assert not {"edits", "case", "case_id"} & page.query_params.keys()


@pytest.mark.parametrize("path", ["decide", "train", "data"])
def test_a_plain_address_takes_the_last_data_training_and_policy(open_page, path):
    page = open_page("what_if", seed=2, case="wrong", **SMALL)
    settings = link_of(page)
    page.switch_page(str(page_file(path))).query_params.clear()
    assert link_of(page.run()) | {"case": "wrong"} == settings
    assert "your last" in page.warning[0].value


def test_a_generated_number_is_shown_rounded_and_keeps_its_value(open_page):
    page = open_page("what_if", data="d1", rows=300, epochs=3)
    page.session_state["python"] = True
    real = float(re.search(r'"x": ([-.\de]+)', page.run().code[0].value)[1])
    shown = labelled(page.number_input, "x").value
    assert shown == float(f"{real:.7g}") != real
    assert "This case" in verdict(page.run())


def test_a_suggested_change_can_be_tried_and_respects_locks(open_page):
    page = open_page("what_if", what_if="changes", locked='["Support calls","Contract"]', **SMALL)
    offered = [text.value for text in page.markdown if text.value.startswith("**Gives")]
    assert offered
    assert not [text for text in offered if "Support calls" in text or "Contract" in text]
    page.button(key="try 0").click().run()
    assert "the answer goes from review to" in verdict(page)


@pytest.mark.parametrize(
    "link",
    [
        {"edits": "[" * 5000},
        {"edits": '{"Support calls": [1]}'},
        {"edits": '{"Support calls": NaN}'},
        {"edits": '{"Contract": "\\ud800"}'},
        {"what_if": "changes", "locked": "3"},
        {"case_rank": "0"},
        {"model": "upload"},
        {"what_if": "all_rows", "shift": "double", "shift_column": "nothing", "shift_value": "many"},
    ],
)
def test_nonsense_in_a_link_gives_the_default_and_a_notice(open_page, link):
    page = open_page("what_if", **link, **SMALL)
    assert "link" in page.warning[0].value
    assert "With 1 change" not in verdict(page)


def test_an_unknown_row_is_said_to_be_so(open_page):
    page = open_page("what_if", case="row", case_id="nobody", **SMALL)
    assert 'No row answers to "nobody"' in page.error[0].value


def test_one_column_gives_no_map_but_says_why(open_page):
    assert "needs two columns" in verdict(open_page("what_if", what_if="map", data="d1", rows=300, epochs=3))


def test_a_scored_file_is_withdrawn_when_the_policy_changes(open_page):
    page = open_page("score", **SMALL)
    labelled(page.button, "Try it on the held-out rows").click().run()
    assert any("for review" in text.value for text in page.markdown)
    page.query_params["capacity"] = "0.5"
    page.run()
    assert not any("for review" in text.value for text in page.markdown)
    labelled(page.button, "Score ").click().run()
    assert any("for review" in text.value for text in page.markdown)


@pytest.mark.parametrize("columns", [["note"], ["sent", "note", "**load** <b>"]])
def test_times_and_free_text_can_be_edited(open_page, tmp_path, monkeypatch, columns):
    table = parcels(120).rename(columns={"load": "**load** <b>"})
    table["sent"] += pd.to_timedelta(table.index * 431, unit="s")
    table[[*columns, "damaged"]].to_csv(tmp_path / "parcels.csv", index=False)
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    page = open_page("what_if", data="parcels", epochs=2)
    assert "This case" in verdict(page)
    labelled(page.text_input, "note").set_value("ring twice").run()
    for moment in page.datetime_input:
        moment.set_value(dt.datetime(2031, 2, 3, 4, 5)).run()
    assert f"With {min(len(columns), 2)} change" in verdict(page)
    assert ("2031-02-03 04:05:00" in str(page.query_params["edits"])) == ("sent" in columns)
    for view in ("changes", "sweep", "map", "all_rows"):
        page.button_group(key="what_if").set_value(view).run()
        assert ("This view needs" in verdict(page)) == (columns == ["note"])


def test_a_time_among_plain_dates_is_shown_and_kept(open_page, tmp_path, monkeypatch):
    parcels(120).drop(columns="note").to_csv(tmp_path / "parcels.csv", index=False)
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    page = open_page("what_if", data="parcels", epochs=2, edits='{"sent":"2022-03-04 05:06:07.5"}')
    assert page.datetime_input[0].value == dt.datetime(2022, 3, 4, 5, 6, 7)
    assert json.loads(link_of(page.run())["edits"]) == {"sent": "2022-03-04 05:06:07.5"}


def test_a_saved_model_is_named_wherever_it_could_be_taken_for_the_trained_one(open_page):
    page = open_page("score", score="saved", **SMALL)
    page.file_uploader[0].upload("old.bqr", model_bytes(replace(parcel_model(), leaks=("load",)))).run()
    assert "old.bqr" in page.sidebar.caption[-1].value
    assert 'Possible leak in "load"' in page.warning[0].value
    link = dict(page.query_params)
    page.switch_page(str(page_file("decide"))).query_params.update(link)
    assert "old.bqr" in page.run().info[0].value
    page.switch_page(str(page_file("data"))).query_params.update(link)
    page.run().selectbox(key="data.table").set_value("d2").run()
    assert "model" not in page.query_params
