import html
from itertools import combinations

import numpy as np
import plotly.graph_objects as go
import pytest
from coloraide import Color
from scipy.stats import binomtest

from bqr_core.figures import theme
from bqr_core.stats.intervals import Rate

VISIONS = ["usual", "protan", "deutan", "tritan"]


def seen(colour, vision):
    return Color(colour) if vision == "usual" else Color(colour).filter(vision).clip()


@pytest.mark.parametrize("page", ["#ffffff", "#15151c"])
@pytest.mark.parametrize("colour", theme.SERIES)
def test_every_colour_has_the_contrast_that_wcag_asks_of_graphics(colour, page):
    assert Color(colour).contrast(page) >= 3


@pytest.mark.parametrize(("bar", "ink"), theme.INK_ON.items())
def test_a_label_on_a_bar_has_the_contrast_that_wcag_asks_of_text(bar, ink):
    assert Color(ink).contrast(bar) >= 4.5


@pytest.mark.parametrize("vision", VISIONS)
def test_any_two_colours_stay_apart_under_colour_blindness(vision):
    """In CIEDE2000, where about 2 can just be seen."""
    for one, other in combinations(theme.SERIES, 2):
        assert seen(one, vision).delta_e(seen(other, vision), method="2000") >= 10, (one, other)


@pytest.mark.parametrize("vision", VISIONS)
def test_the_scale_grows_lighter_from_low_to_high(vision):
    lightness = [seen(colour, vision).get("lab.l") for _, colour in theme.LOW_TO_HIGH]
    assert np.diff(lightness).min() > 5


def test_the_unvalidated_template_is_valid_and_each_figure_has_its_own():
    first = theme.figure()
    go.Figure(first.to_dict())
    first.layout.template.layout.font.size = 3
    assert theme.figure().layout.template.layout.font.size == 13


def test_literal_text_holds_nothing_that_plotly_acts_on():
    name = '<a href="x">R&D</a> %{y}'
    assert not {"<", ">", "%"} & set(theme.literal(name))
    assert html.unescape(theme.literal(name)) == name


def test_a_long_label_keeps_both_ends():
    assert theme.shortened("monthly_charges_in_the_year_2024", 12) == "monthl…_2024"
    assert theme.shortened("short", 12) == "short"


def test_error_bars_span_wilsons_interval():
    bars, (low, high) = theme.error_bars([Rate(3, 20)], width=0), binomtest(3, 20).proportion_ci(method="wilson")
    assert (0.15 - bars["arrayminus"][0], 0.15 + bars["array"][0], bars["width"]) == pytest.approx((low, high, 0))


def test_labels_that_differ_only_in_the_middle_stay_apart():
    names = [f"Customer decided to {verb} the subscription" for verb in ("cancel", "keep")]
    assert theme.told_apart([*names, "short"], 14) == ["…cancel the s…", "…keep the sub…", "short"]
    codes = ["A" * 30 + digit + "Z" * 30 for digit in "123"]
    assert len(set(theme.told_apart(codes, 16))) == 3
    assert max(map(len, theme.told_apart(codes, 16))) == 16
