import json

import pytest

from bqr_core.data.drawings.drawing import Drawing
from bqr_core.data.drawings.starts import starts
from bqr_core.studies.playground.zones import fit_points, zones
from bqr_core.work import drain
from bqr_ui.text import sentence

RINGS = starts()["Rings"]
SIX = Drawing("points", ((20, 200, 1), (30, 220, 1), (50, 205, 1), (200, 100, 0), (220, 90, 0), (210, 120, 0)))


def board(page):
    return next(data for one in page.get("bidi_component") if "starts" in (data := json.loads(one.proto.json)))


def verdict(page):
    return next(one.value for one in page.markdown if one.value.startswith("#####"))


def test_the_page_answers_for_the_drawing_and_the_sliders_in_its_link(open_page):
    page = open_page("playground", drawing=RINGS.code, noise=20, tilt=2.5, delta=0.3)
    expected = zones(drain(fit_points(RINGS, 0.2)), min_confidence=0.3, alpha=2.5)
    assert sentence(expected.verdict) in verdict(page)
    assert board(page)["drawing"] == RINGS.code
    assert len(board(page)["picture"]["flipped"]) == expected.fit.flipped.sum()


def test_one_class_has_no_picture_and_asks_for_the_other_here_and_elsewhere(open_page):
    code = Drawing("points", SIX.points[:3]).code
    page = open_page("playground", drawing=code)
    assert board(page)["picture"] is None and "Paint 3 more" in verdict(page)
    assert "Paint 3 more" in open_page("data", data="drawing", drawing=code).warning[0].value


@pytest.mark.parametrize("path", ["playground", "data"])
def test_a_link_that_is_cut_short_gets_a_notice_and_the_moons(open_page, path):
    page = open_page(path, data="drawing", drawing=RINGS.code[:500])
    assert "cut short" in page.warning[0].value and "drawing" not in page.query_params


@pytest.mark.parametrize("path", ["confidence", "noise", "explain", "decide"])
def test_the_smallest_drawing_opens_on_other_pages(open_page, path):
    page = open_page(path, data="drawing", drawing=SIX.code, epochs=5)
    assert not page.error and verdict(page)
    assert any("Your drawing" in one.value and "6 rows" in one.value for one in page.sidebar.caption)


def test_opening_it_elsewhere_drops_what_was_asked_of_another_table(open_page):
    page = open_page("playground", drawing=SIX.code, data="business", drop="Age", seed=4)
    link = next(one.proto for one in page.main.get("page_link") if one.proto.label == "Decide")
    assert set(link.query_string.split("&")) == {f"drawing={SIX.code}", "data=drawing", "seed=4"}
