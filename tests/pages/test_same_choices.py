"""The Data page with several files, and with a saved model's choices."""

import shlex
from dataclasses import replace

import pytest

from bqr_core.cli import main
from bqr_core.models.file.storage import model_bytes, read_model
from bqr_core.stats.policies.policy import Goal
from tests.cli.test_like import STATE, TABLE
from tests.pages.test_data import click, upload, uploaded_dataset
from tests.pages.test_monitor import upload as upload_to
from tests.parcels import as_csv
from tests.studies.again.test_thresholds import later
from tests.studies.again.test_thresholds import saved as capped_model


@pytest.fixture
def saved(tmp_path):
    def saved(flags):
        TABLE.to_csv(table := tmp_path / "all.csv", index=False)
        assert main(["fit", str(table), *shlex.split(f"{STATE} {flags}"), "--out", str(tmp_path / "a.bqr")]) == 0
        return tmp_path / "a.bqr"

    return saved


def link(page):
    return {name: value[0] if isinstance(value, list) else value for name, value in page.query_params.items()}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (
            "--model logistic --seed 3 --amount value --costs 3 1 0.5 --kind trips=categorical",
            "use=logistic seed=3 goal=costs miss_cost=3 false_alarm_cost=1 review_cost=0.5 capacity=1 miss_share=0 "
            "false_alarm_share=0",
        ),
        (
            "--layers 8 --epochs 1 --split-by day --protect driver --max-missed 0.4 --in-each-group",
            "layers=8 epochs=1 goal=missed max_missed=0.4 in_each_group=1",
        ),
    ],
)
def test_a_model_and_then_a_table_give_the_same_choices(open_page, saved, flags, expected):
    path = saved(flags)
    page = upload(open_page("data", alpha=2, max_error=0.2), path.read_bytes(), "a.bqr")
    assert "Now upload a table" in page.info[0].value
    choice = uploaded_dataset(upload(page, TABLE)).choice
    assert replace(choice, file_name=None) == read_model(path).analysis.choice
    assert link(page) == {"data": "upload", **dict(pair.split("=") for pair in expected.split())}


def test_what_has_gone_or_is_not_offered_is_named(open_page, saved):
    path = saved("--model logistic --layers 5 --max-error 0.7")
    page = upload(upload(open_page("data"), TABLE.drop(columns="load")), path.read_bytes(), "a.bqr")
    assert "load" in page.error[0].value
    click(page, "Keep the choices that still fit")
    assert (uploaded_dataset(page).choice.positives, page.error.len) == (("lost", "late"), 0)
    assert all(word in page.warning[0].value for word in ("load", "Layers", "Goal"))


def test_a_second_upload_stacks_with_the_first_under_its_choices(open_page):
    table = TABLE.drop(columns="state")
    page = upload(open_page("data"), table[:200], "old.csv")
    page.multiselect(key="data.drop").set_value(["trips"]).run()
    upload(page, table[190:].to_csv(index=False, sep=";", decimal=",").encode(), "new.csv")
    next(button for button in page.button if button.label.startswith("Stack it")).click().run()
    dataset = uploaded_dataset(page)
    assert (len(dataset), dataset.choice.drop, dataset.choice.more_files) == (310, ("trips",), ("new.csv",))
    assert any("10 rows" in warning.value for warning in page.warning)
    assert not [button for button in page.button if button.label.startswith("Stack it")]


def test_decide_refits_on_all_rows_and_says_what_that_costs(open_page):
    page = open_page("decide", data="d1", rows=400, use="logistic")
    page.toggle(key="decide.refit").set_value(True).run()
    assert not page.exception
    assert any("refitted on all 400 rows" in warning.value for warning in page.warning)


def test_monitor_sets_new_thresholds_and_offers_a_looser_cap_where_none_pass(open_page, charts):
    page = open_page("monitor", rows=200, use="logistic")
    upload_to(page, "Open a saved model", "a.bqr", model_bytes(capped_model(Goal(max_error=0.015))))
    upload_to(page, "Cases to check", "cases.csv", as_csv(later(1)))
    assert "new_answers" not in charts(page.toggle[0].set_value(True).run())
    assert "new_answers" in charts(page.toggle[1].set_value(True).run())
    assert "Download the model with these thresholds" in [button.label for button in page.button]
