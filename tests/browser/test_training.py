"""The home page and /train, as a visitor sees them."""

from playwright.sync_api import expect

# Far more work than a test waits for, so that training is certainly under way.
SLOW = "train?data=d4&rows=100000&layers=128-128&members=10&rate=0.0003&epochs=500"


def median(app):
    return next(trace["y"] for trace in app.chart("learning")["data"] if trace["name"] == "Median")


def button(app, name):
    return app.page.get_by_test_id("stMain").get_by_role("button", name=name)


def snapshots(app):
    return app.page.get_by_label("Snapshot")


def await_more_snapshots(app):
    known = int(snapshots(app).get_attribute("max") or 0)
    app.page.wait_for_function(f"document.querySelector('.bqr-player input').max > {known + 1}")


def test_home_learns_the_wave_with_no_click_and_the_controls_move_through_it(new_visitor):
    app = new_visitor(reduced_motion="no-preference").open()
    expect(app.page.locator(".bqr-player output")).to_contain_text("kept")
    learnt, traces = median(app), {trace["name"]: trace for trace in app.chart("learning")["data"]}
    x = traces["Median"]["x"]
    turns = [x[k] for k in range(1, len(x)) if (learnt[k] > 0) != (learnt[k - 1] > 0)]
    # 5 sin 8x changes sign at the multiples of π/8.
    assert [round(turn / 0.3927) for turn in turns] == [-2, -1, 0, 1, 2]

    snapshots(app).fill("0")
    assert max(median(app)) - min(median(app)) < (max(learnt) - min(learnt)) / 4
    button(app, "Step").click()
    expect(snapshots(app)).to_have_value("1")
    button(app, "Play").first.click()
    button(app, "Pause").click()
    paused = snapshots(app).input_value()
    assert snapshots(app).input_value() == paused == snapshots(app.settle()).input_value()
    snapshots(app).fill(snapshots(app).get_attribute("max"))
    button(app, "Replay").click()
    expect(button(app, "Pause")).to_be_visible()


def test_live_training_keeps_its_chart_and_zoom_survives_a_refresh_and_stops(new_visitor):
    app = new_visitor(reduced_motion="no-preference")
    app.page.goto(app.url + SLOW)
    chart = app.page.locator('.js-plotly-plot[data-chart="learning"]')
    box = chart.locator(".nsewdrag").first.bounding_box()
    app.page.mouse.move(box["x"] + box["width"] * 0.3, box["y"] + box["height"] * 0.2)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + box["width"] * 0.6, box["y"] + box["height"] * 0.8, steps=3)
    app.page.mouse.up()
    app.page.wait_for_function("document.querySelector('[data-chart=learning]').layout.xaxis.range[0] > -0.9")
    zoom = app.chart("learning")["layout"]["xaxis"]["range"]
    chart.evaluate("""element => {
        window.blanks = 0;
        const look = () => {
            window.blanks += !(element.isConnected && element.querySelector('.js-line'));
            requestAnimationFrame(look);
        };
        look();
    }""")

    await_more_snapshots(app)
    button(app, "Stop").click()
    expect(button(app, "Start again")).to_be_visible()
    assert app.settle().chart("learning")["layout"]["xaxis"]["range"] == zoom
    assert app.page.evaluate("window.blanks") == 0

    snapshots(app).evaluate("""input => {
        const stopped = +input.max;
        new MutationObserver(() => (window.rewound ||= input.max < stopped)).observe(input, {attributes: true});
    }""")
    button(app, "Start again").click()
    expect(button(app, "Stop")).to_be_visible()
    app.page.wait_for_function("window.rewound && document.querySelector('.bqr-player input').max > 12")
    before = int(snapshots(app).get_attribute("max"))
    app.page.reload()
    chart.wait_for()
    assert int(snapshots(app).get_attribute("max")) >= before
    button(app, "Stop").click()
    expect(button(app, "Start again")).to_be_visible()
