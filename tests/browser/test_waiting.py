"""What is on the screen while slow work runs, and after Stop."""

import re

from playwright.sync_api import expect

# Far more work than a test waits for.
SLOW = "rows=100000&layers=128-128&members=10&rate=0.0003"
AT_ONCE = {"timeout": 10_000}

# Counts the frames in which the chart or a slider is out of sight.
WATCH = """name => {
    window.blanks = 0;
    const parts = [...document.querySelectorAll(`[data-chart=${name}], [data-testid=stSlider]`)];
    const seen = parts.filter(part => part.checkVisibility());
    const look = () => {
        window.blanks += seen.some(part => !part.checkVisibility({visibilityProperty: true}));
        requestAnimationFrame(look);
    };
    look();
}"""

# Notes each time that a text goes out of sight or comes back, however briefly.
SIGHTINGS = """text => {
    window.sightings = [true];
    const page = document.querySelector("[data-testid=stMain]");
    const look = () => page.innerText.includes(text) !== sightings.at(-1) && sightings.push(!sightings.at(-1));
    new MutationObserver(look).observe(page, {subtree: true, childList: true, attributes: true});
}"""


def main(app):
    return app.page.get_by_test_id("stMain")


def chart(app, name):
    return app.page.locator(f"[data-chart={name}]")


def stop(app):
    main(app).get_by_role("button", name="Stop").click()
    expect(main(app).get_by_role("button", name="Start again")).to_be_visible()
    return app.settle()


def still_running(app):
    return main(app).get_by_role("button", name="Stop").is_visible()


def test_another_view_clears_the_last_at_once(app):
    assert "upper bound" in app.open("noise?data=breast_cancer&lab=labels").text
    app.page.get_by_role("radio", name="Boosting race").click()
    expect(main(app).get_by_test_id("stProgress")).to_be_visible()
    expect(chart(app, "floor")).to_be_hidden(**AT_ONCE)
    assert not re.search("upper bound|surest predictions|suspect labels|on purpose", app.text)
    assert still_running(app)
    assert "so far" not in stop(app).text


def test_a_view_that_must_wait_clears_the_last_at_once(app):
    app.open(f"noise?data=d4&{SLOW}&epochs=500&lab=theory")
    app.page.get_by_role("radio", name="Corrected scores").click()
    expect(main(app).get_by_test_id("stProgress")).to_be_visible()
    expect(chart(app, "focal")).to_be_hidden(**AT_ONCE)
    assert not re.search("true chance|focal loss", app.text)
    assert still_running(app)
    stop(app)


def test_a_slow_run_clears_the_last_and_stays_stopped_through_a_reload(app):
    app.open(f"train?data=d4&{SLOW}&epochs=1&seed=3")
    app.page.get_by_text("Settings", exact=True).click()
    app.page.get_by_role("spinbutton", name="Most epochs").fill("500")
    app.page.evaluate(SIGHTINGS, "Right on")
    app.page.keyboard.press("Enter")
    expect(main(app).get_by_test_id("stProgress")).to_be_visible()
    expect(main(app).get_by_text("Held-out AUC")).to_be_hidden(**AT_ONCE)
    assert "Right on" not in app.text
    expect(main(app).get_by_text("No snapshot yet")).to_be_hidden()  # the first one makes the page run again
    assert still_running(app)
    assert app.page.evaluate("sightings") == [True, False]

    snapshots = stop(app).page.get_by_label("Snapshot").get_attribute("max")
    app.page.reload()
    expect(main(app).get_by_text("Training: stopped")).to_be_visible(**AT_ONCE)
    assert app.settle().page.get_by_label("Snapshot").get_attribute("max") == snapshots
    main(app).get_by_role("button", name="Start again").click()
    stop(app)


def test_a_slider_that_retrains_keeps_its_chart_in_sight_and_zoomed(app):
    app.open("noise?data=d2&rows=2000&lab=scores")
    whole = app.chart("scores")["layout"]["xaxis"]["range"]
    plot = chart(app, "scores").locator(".nsewdrag").first
    plot.drag_to(plot, source_position={"x": 50, "y": 30}, target_position={"x": 200, "y": 150}, steps=3, force=True)
    zoomed = app.settle().chart("scores")["layout"]["xaxis"]["range"]
    for view, name, noise in (("Corrected scores", "scores", 26), ("Untwist", "posteriors", 27)):
        app.page.get_by_role("radio", name=view).click()
        app.settle().page.evaluate(WATCH, name)
        app.page.get_by_role("slider").first.press("ArrowRight")
        app.page.wait_for_url(f"**noise={noise}**")
        assert app.settle().page.evaluate("window.blanks") == 0
        if name == "scores":
            assert app.chart(name)["layout"]["xaxis"]["range"] == zoomed != whole
            app.page.reload()  # ends the watch on this chart
            app.settle()


def test_a_stopped_noisy_fit_is_not_said_to_be_training(app):
    app.page.goto(f"{app.url}noise?data=d4&{SLOW}&epochs=499")
    expect(main(app).get_by_text("Training on the twisted rows")).to_be_visible()
    assert "stopped" in stop(app).text
    assert "still training" not in app.text
    assert "the model's" not in main(app).get_by_role("heading", level=5).inner_text()
