"""What an analyst has typed, uploaded, chosen or edited is what they get, and nothing else is."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from bqr_core.models.file.storage import model_bytes, parse_model
from tests.browser.test_uploads import customers, in_use, upload
from tests.parcels import parcel_model, parcels

QUICK = "members=1&epochs=8&layers=16"
SMALL = f"data=business&rows=600&{QUICK}"


def field(app, label):
    return app.page.get_by_role("spinbutton", name=label)


def enter(app, box, text):
    box.fill(text)
    box.press("Enter")
    return app.settle()


def fetched(app, what, **click):
    with app.page.expect_download(timeout=30_000) as started:
        app.page.get_by_role("button", name=f"Download the {what}").click(**click)
    app.settle()
    return started.value.path().read_bytes()


def row_shown(app):
    return app.page.get_by_text("held out from training").or_(app.page.get_by_text("a training row,")).inner_text()


def edit_calls(app):
    enter(app, field(app, "Support calls"), "9")
    expect(app.page.get_by_text("Changed:")).to_be_visible()
    return row_shown(app.settle())


def test_one_click_downloads_what_was_typed_without_enter(app):
    started = []
    app.page.on("download", lambda download: started.append(download))
    app.open(f"score?{SMALL}&goal=costs").page.get_by_role("button", name="Try it on the held-out rows").click()
    app.page.get_by_role("button", name="Download the scored file").wait_for()

    field(app.settle().go("Decide"), "Of a review").fill("0.25")
    policy = parse_model(fetched(app, "model", delay=2000)).policy  # redrawn under the finger
    scored = pd.read_csv(io.BytesIO(fetched(app.go("Score"), "scored file", delay=2000)))
    automatic = ~scored["bqr_probability"].between(policy.no_below, policy.yes_above) & scored["bqr_warning"].isna()
    assert policy.goal.review_cost == 0.25
    assert (automatic == (scored["bqr_decision"] == "auto")).all()

    field(app.go("Decide"), "Cost of a miss").fill("77")
    assert parse_model(fetched(app, "model")).policy.goal.miss_cost == 77
    field(app, "Of a false alarm").fill("33")
    report = re.sub("</?span>", "", fetched(app, "report").decode())
    assert re.search("--costs ([^<]*)", report)[1].split()[:3] == ["77", "33", "0.25"]
    field(app, "Of a review").fill("1000")
    app.page.get_by_role("link", name="Next: score").click()
    app.page.get_by_text("Rows to score").wait_for()
    assert app.settle().link["review_cost"] == "1000"
    assert (pd.read_csv(io.BytesIO(fetched(app, "scored file")))["bqr_decision"] == "auto").sum() > automatic.sum()
    app.go("Data").go("Decide")
    assert len(started) == 5


def test_a_flat_last_column_is_asked_about_and_the_previous_upload_comes_back(app):
    upload(app.open("data"), "telecom.csv", customers())
    box = app.page.get_by_test_id("stMultiSelect").filter(has_text="Columns to leave out")
    before = app.choose(box.locator("input"), "Region").page.locator("h5").inner_text()

    upload(app, "active.csv", parcels(200).assign(Status="Active"))
    assert "telecom.csv" in in_use(app)
    assert 'only ever "Active"' in app.text
    app.page.get_by_role("button", name='Predict "damaged"').click()
    app.page.get_by_role("button", name="Bring back").wait_for()
    assert "active.csv" in in_use(app.settle())

    app.page.reload()
    app.settle().page.get_by_role("button", name="Bring back").click()
    expect(app.page.locator("h5")).to_have_text(before)
    expect(box).to_contain_text("Region")  # it is drawn after the heading


def test_a_plain_address_keeps_the_settings_and_a_link_keeps_its_own(app):
    chosen = app.open(f"decide?{SMALL}&goal=costs&miss_cost=40").link
    assert app.open("what_if").link == chosen
    assert "carries on with your last" in app.text
    assert "miss_cost=40" in app.page.get_by_role("link", name="Train").get_attribute("href")
    copied, answer = app.page.url.removeprefix(app.url), app.chart("probability")["data"]

    upload(app.open(f"what_if?what_if=saved&{SMALL}&review_cost=3"), "parcels.bqr", model_bytes(parcel_model()))
    assert "parcels.bqr" in in_use(app.open("what_if"))
    assert (app.open(copied).link, app.chart("probability")["data"]) == (chosen, answer)


@pytest.mark.parametrize("uploaded", [False, True])
def test_edits_stay_with_their_row_when_the_model_changes(app, uploaded):
    if uploaded:
        upload(app.open(f"data?{QUICK}"), "telecom.csv", customers()).go("What if")
    else:
        app.open(f"what_if?{SMALL}&edits=%7B%22Age%22:30%7D")  # a link may give edits with a rank
        assert "case_id" in app.page.get_by_role("link", name="Train").get_attribute("href")
    row = edit_calls(app).partition(";")[0]
    assert field(app, "Rank").input_value() == "1"
    app.go("Train").page.locator("summary", has_text="Settings").click()
    enter(app, field(app, "Seed"), "7").go("What if")
    assert app.link["seed"] == "7"
    assert row_shown(app).startswith(row)
    assert field(app, "Support calls").input_value() == "9"


def test_looking_at_a_row_never_edits_it(app):
    table = parcels(200)
    table["sent"] += pd.to_timedelta(np.arange(200) * 60_000 + 17_250, unit="ms")
    table = table.assign(load=table["load"] / 3, note=table["note"].str.replace(" ", "\n", n=1))
    upload(app.open(f"data?{QUICK}"), "parcels.csv", table).go("What if")
    before = app.chart("probability")["data"]
    app.page.get_by_role("spinbutton", name="load").click()
    for view in ("All rows", "One case"):
        app.page.get_by_role("radio", name=view).click()
        app.settle()
    assert "Changed:" not in app.text
    assert app.chart("probability")["data"] == before


def test_a_row_near_even_ends_on_its_own_side_and_any_row_can_be_explained(app):
    long_name, long_value = "Type of crate that it was sent in", "Wooden slats (recycled pine)"
    table = parcels(400).drop(columns="note").replace({"wood": long_value}).rename(columns={"crate": long_name})
    upload(app.open(f"data?{QUICK}"), "parcels.csv", table).go("Explain")
    drawn = " ".join(app.page.locator(".js-plotly-plot text").all_text_contents())
    assert "…" not in drawn
    assert long_value.replace(" ", "") in drawn.replace(" ", "")

    app.go("What if")
    row, chance = row_shown(app).split(",")[0], app.chart("probability")["data"][-1]["x"][0]
    enter(app.go("Explain"), app.page.get_by_role("textbox", name="Identifier or row"), row)
    expect(app.page.get_by_text(f"{row} (").last).to_contain_text("really")
    chart = app.settle().chart("waterfall")
    (even,), ending = chart["layout"]["shapes"], chart["data"][0]["x"][-1]
    assert (ending > 0) == (chance > 0.5)
    assert even["x0"] != 0
    assert "explained_id" not in app.link
