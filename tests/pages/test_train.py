def test_x(open_page):
    page = open_page("train", data="d2", rows=500, epochs=3)
    assert "Right on" in page.markdown[0].value + "".join(m.value for m in page.markdown)
    page.number_input(key="seed").set_value(3).run()
    assert page.query_params["seed"] in ("3", ["3"])
    assert not page.error
