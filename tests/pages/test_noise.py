import pytest

from bqr_core.studies.noise import untwisting

SMALL = {"rows": 400, "epochs": 5}


def text(page):
    return " ".join(element.value for element in (*page.markdown, *page.caption))


@pytest.mark.parametrize(
    ("link", "drawn", "words"),
    [
        ({}, ["posteriors", "distance"], "25% of the training labels flipped"),
        ({"data": "business", "twist": "insider", "grid": 1}, ["posteriors", "distance"], "trained with the α-loss"),
        ({"data": "d3", "noise": 0, "tilt": 1}, ["posteriors", "distance"], "With nothing twisted"),
        ({"lab": "theory", "data": "business", "gamma": 0}, ["losses", "risk", "repair", "focal"], "sample curve D1"),
        ({"lab": "labels", "planted": 10}, ["floor"], "we flipped 40 of them"),
        ({"lab": "scores", "twist": "by_class"}, ["scores"], "flipped as the training labels were"),
        ({"lab": "losses"}, ["race"], "the mean of 3 splits"),
        ({"lab": "boosting", "noise": 0, "no_noise": 0}, ["race"], "With nothing twisted"),
    ],
)
def test_a_view_draws_its_own_charts_and_no_others(open_page, charts, link, drawn, words):
    page = open_page("noise", **SMALL, **link)
    assert list(charts(page)) == drawn
    assert words in text(page)
    assert not page.error


def test_the_alpha_slider_trains_nothing(open_page, monkeypatch):
    page = open_page("noise", **SMALL)
    monkeypatch.delattr(untwisting, "fit_stack")
    assert "α = 5 " in text(page.slider(key="tilt").set_value(5.0).run())
    assert not page.error
    assert not open_page("noise", **SMALL, alpha=4, lab="scores").error  # nor does the recipe's own α


def test_a_link_cannot_ask_for_more_than_the_sliders_allow(open_page):
    page = open_page("noise", **SMALL, noise=90, tilt="nan", lab="cellar")
    assert (page.slider(key="noise").value, page.slider(key="tilt").value) == (25, 3.0)
