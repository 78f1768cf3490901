import pytest

QUICK = {"rows": 400, "epochs": 3}


def names(chart):
    return {trace["name"] for trace in chart["data"]}


@pytest.mark.parametrize(
    ("reading", "assumption"),
    [
        ("pooled", "logistic noise"),
        ("heads", "own heads"),
        ("calibrated", "true numbers then set"),
        ("cuts", "which two cut-points"),
    ],
)
def test_a_known_latent_is_overlaid_and_the_assumption_named(open_page, charts, reading, assumption):
    page = open_page("bands", data="d2", bands=reading, **QUICK)
    assert set(charts(page)) == {"bands", "coverage"}
    assert {"Median", "True 0.1 and 0.9", "Really yes"} <= names(charts(page)["bands"])
    assert any(assumption in caption.value for caption in page.main.caption)


def test_every_column_draws_and_a_samples_goes_into_the_link(open_page, charts):
    page = open_page("bands", data="business", **QUICK)
    *columns, _ = page.selectbox[0].options
    for column in columns:
        page.selectbox[0].set_value(column).run()
        assert charts(page)["bands"]["layout"]["xaxis"]["title"]["text"] == column
    assert columns[-1] in page.query_params["column"]
    assert set(charts(page)) == {"bands"}


@pytest.mark.parametrize(
    ("column", "title"), [("*", "Each held-out row's bands"), ("of another table", "Bands along x")]
)
def test_the_linked_column(open_page, charts, column, title):
    assert charts(open_page("bands", data="d2", column=column, **QUICK))["bands"]["layout"]["title"]["text"] == title


def test_a_column_called_star_is_not_taken_for_all_rows(open_page, charts, tmp_path, monkeypatch):
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    (tmp_path / "stars.csv").write_text("*,y\n" + "".join(f"{row % 97},{row % 97 > 40}\n" for row in range(400)))
    page = open_page("bands", data="stars", column="*", epochs=1)
    assert page.selectbox[0].options == ["*", "All held-out rows, ranked"]
    assert charts(page)["bands"]["layout"]["xaxis"]["title"]["text"] == "*"


def test_cut_points_on_a_plain_yes_or_no_say_what_they_need(open_page):
    assert "has 2 values" in open_page("bands", data="business", bands="cuts", **QUICK).info[0].value


def test_cut_points_on_too_many_grades_say_how_many_there_are(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    (tmp_path / "towns.csv").write_text("size,town\n" + "".join(f"{row % 97},town {row % 40}\n" for row in range(800)))
    page = open_page("bands", data="towns", target="town", positive="town 1,town 2", bands="cuts", epochs=1)
    assert "has 40 values" in page.info[0].value


def test_grades_in_words_are_put_in_order_first(open_page, charts):
    page = open_page("bands", data="business", target="Plan", positive="Premium", bands="cuts", **QUICK)
    assert not charts(page)
    order = page.multiselect[0].options[::-1]
    page.multiselect[0].set_value(order).run()
    assert charts(page)["bands"]["layout"]["yaxis"]["ticktext"] == order


def test_a_link_cannot_ask_for_more_cut_points_than_the_slider(open_page):
    page = open_page("bands", data="d2", bands="cuts", cuts=5000, **QUICK)
    assert "from 1 to 31" in page.warning[0].value
    assert page.slider("cuts").value == 7


@pytest.mark.parametrize(("data", "kind"), [("d2", "pooled"), ("diabetes", "calibrated"), ("business", "pooled")])
def test_what_a_table_opens_on(open_page, data, kind):
    assert open_page("bands", data=data, **QUICK).session_state["bands"] == kind


def test_calibrated_bands_on_a_plain_yes_or_no_give_a_notice_and_the_pooled_ones(open_page, charts):
    page = open_page("bands", data="business", bands="calibrated", **QUICK)
    assert "need a target that is a number" in page.info[0].value
    assert charts(page) == charts(open_page("bands", data="business", **QUICK))


def test_bands_that_miss_on_a_table_lead_back_to_its_default(open_page):
    page = open_page("bands", data="diabetes", bands="heads")
    assert "each head assumes" in page.warning[0].value
    next(button for button in page.button if button.label == "Show calibrated bands").click().run()
    assert (page.session_state["bands"], len(page.warning)) == ("calibrated", 0)
    assert "bands" not in page.query_params
