CHARTS = {"beeswarm", "importance", "dependence", "waterfall"}


def test_one_column_still_draws_and_offers_more(open_page, charts):
    page = open_page("explain", data="d2", rows=400, epochs=3)
    assert set(charts(page)) == CHARTS
    assert "Try a sample with more columns" in [link.proto.label for link in page.get("page_link")]


def test_many_columns_fold_away(open_page, charts):
    page = open_page("explain", data="breast_cancer", epochs=2, layers=8)
    assert len(charts(page)["importance"]["layout"]["yaxis"]["ticktext"]) == 10
    assert "21 other columns" in charts(page)["waterfall"]["layout"]["yaxis"]["ticktext"]
    page.toggle("more_columns").set_value(True).run()
    assert len(charts(page)["importance"]["layout"]["yaxis"]["ticktext"]) == 30


def test_the_link_picks_the_row_and_survives_a_smaller_table(open_page):
    for asked, shown in ((7, "7"), (150, "1")):
        page = open_page("explain", data="d2", rows=400, epochs=3, explained=asked)
        picker = page.selectbox("explained")
        assert picker.value == shown
        assert page.markdown[-1].value.startswith(picker.options[picker.index].partition(":")[0] + ":")
        assert not page.warning


def test_any_row_is_looked_up_and_its_link_opens_on_it(open_page, charts):
    settings = {"data": "business", "rows": 400, "epochs": 3}
    page = open_page("explain", explained=7, **settings)
    ranked, named = charts(page)["waterfall"], charts(open_page("explain", explained_id="C000400", **settings))
    page.text_input("explain.row").set_value("401").run()
    assert page.error
    page.text_input("explain.row").set_value("400").run()
    assert charts(page)["waterfall"] == named["waterfall"] != ranked
    page.selectbox("explained").set_value("7").run()
    assert (charts(page)["waterfall"], "explained_id" in page.query_params) == (ranked, False)
