"""The controls of the bands, confidence and explain pages move their charts, and a refresh keeps them."""

QUICK = "rows=600&epochs=10"


def trace(app, chart, name):
    return next(each for each in app.chart(chart)["data"] if each["name"] == name)


def click(app, label, link_part):
    app.page.get_by_test_id("stMain").get_by_text(label, exact=True).click()
    app.page.wait_for_url(f"**{link_part}**")
    return app.settle()


def nudge_slider(app, link_part):
    app.page.get_by_test_id("stSlider").get_by_role("slider").press("ArrowRight")
    app.page.wait_for_url(f"**{link_part}**")
    return app.settle()


def test_bands_from_pooled_to_heads_to_cut_points(app):
    pooled = trace(app.open(f"bands?data=d2&cuts=3&{QUICK}"), "bands", "Quantiles 0.1 to 0.9")
    assert trace(click(app, "Raw heads", "bands=heads"), "bands", "Quantiles 0.1 to 0.9")["y"] != pooled["y"]

    assert "With 3 cut-points" in click(app, "More cut-points", "bands=cuts").text
    answer = nudge_slider(app, "cuts=4").text
    assert "With 4 cut-points" in answer
    app.page.reload()
    assert app.settle().text == answer


def test_bands_that_miss_say_why_and_one_click_calibrates_them(app):
    def holds():
        observed = trace(app, "coverage", "Observed")["y"]
        return observed[-1] - observed[0]

    assert "leave out the error of the model" in app.open("bands?data=d1&rows=200").text
    assert holds() < 0.6
    answer = click(app, "Show calibrated bands", "bands=calibrated").text
    assert 0.7 <= holds() <= 0.9
    assert "too few rows" not in answer
    app.page.reload()
    assert app.settle().text == answer

    assert "Calibrated bands: the model was told" in app.open(f"bands?data=diabetes&{QUICK}").text
    assert "need a target that is a number" in app.open(f"bands?data=business&bands=calibrated&{QUICK}").text


def test_the_delta_slider_moves_the_cut_and_the_rivals_open(app):
    nudge_slider(app.open(f"confidence?data=business&{QUICK}"), "delta=0.21")
    curve = trace(app, "retention", "All rows")
    assert f"({curve['y'][curve['x'].index(0.21)]:.1%})" in app.text
    assert trace(app, "roc", "δ ≥ 0.21")["x"][-1] == 1
    assert trace(click(app, "Each δ bin", "roc=bins"), "roc", "δ 0–0.1")["y"][-1] == 1

    click(app, "Compare it with the Trust Score and a cross-entropy network", "trust=1")
    assert len(app.chart("rivals")["data"]) == 3
    assert len(trace(app, "trust", "Mean δ")["y"]) == 10


def test_one_column_leads_on_to_a_table_with_more(app):
    click(app.open(f"explain?data=d2&{QUICK}"), "Try a sample with more columns", "data=business")
    assert app.charts == ["beeswarm", "importance", "dependence", "waterfall"]

    app.choose(app.page.get_by_role("combobox").first, "Monthly bill")
    app.page.wait_for_url("**column=Monthly**")
    assert app.settle().chart("dependence")["layout"]["xaxis"]["title"]["text"] == "Monthly bill"
    assert app.go("Bands").chart("bands")["layout"]["xaxis"]["title"]["text"] == "Monthly bill"
