import re

import numpy as np

RACE = "learning_rates?data=d1&rows=1000&epochs=10"


def curves(app, name):
    return {trace["name"]: trace for trace in app.chart(name)["data"]}


def outcomes(app):
    return [label["text"] for label in app.chart("arrivals")["layout"]["annotations"]]


def test_race_is_drawn_while_it_runs_and_stop_keeps_it(app):
    app.page.goto(f"{app.url}learning_rates?data=d1&epochs=5&race_epochs=1000&race_accuracy=1")
    drawn = "document.querySelector('.js-plotly-plot[data-chart=accuracy]')?._fullData?.[0].x.length"
    first = app.page.wait_for_function(drawn).json_value()
    app.page.wait_for_function(f"{drawn} > {first}")
    app.page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    app.settle()
    assert "Racing: stopped" in app.text
    assert first < len(curves(app, "accuracy")["Adaptive"]["y"]) < 1000
    assert all(label.startswith("stopped") for label in outcomes(app))
    assert "so far" not in app.text


def test_sentence_bars_and_curves_agree_and_the_link_holds_the_controls(app):
    app.open(f"{RACE}&race_accuracy=0.85")
    accuracy, rates = curves(app, "accuracy"), curves(app, "rates")
    assert list(accuracy) == ["Adaptive", "Fixed 0.01", "Fixed 0.1", "Fixed 1.0", "Target"]
    assert len(set(rates["Adaptive"]["y"])) > 10
    arrival = int(np.argmax(np.array(accuracy["Adaptive"]["y"]) >= 0.85)) + 1
    assert app.chart("arrivals")["data"][0]["x"][0] == arrival
    assert re.search(rf"85\.0% accuracy on held-out rows.* {arrival} epoch", app.text)

    app.page.get_by_text("Training rows", exact=True).click()
    app.page.get_by_text("accuracy on training rows").first.wait_for()
    app.settle()
    assert app.link["race_rows"] == "training"
    assert curves(app, "accuracy")["Adaptive"]["y"] != accuracy["Adaptive"]["y"]
    assert curves(app, "rates") == rates


def test_a_target_missed_by_a_hair_does_not_read_as_reached(app):
    best = max(max(trace["y"]) for name, trace in curves(app.open(RACE), "accuracy").items() if name != "Target")
    target = app.open(f"{RACE}&race_accuracy={best + 0.0002:.6f}").chart("arrivals")["title"].split()[-1]
    assert all(label.startswith("not reached") and target not in label for label in outcomes(app))


def test_link_cannot_ask_for_a_longer_race(app):
    app.open(f"{RACE}&race_epochs=9999999")
    assert "The default is used instead" in app.text
    assert len(curves(app, "accuracy")["Adaptive"]["y"]) == 100
