import html

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.stats import binomtest

from bqr_core.figures import theme
from bqr_core.stats.intervals import Rate


def luminance(colour):
    channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4) @ (
        0.2126,
        0.7152,
        0.0722,
    )


@pytest.mark.parametrize("page", ["#ffffff", "#15151c"])
@pytest.mark.parametrize("colour", theme.SERIES)
def test_every_colour_has_the_contrast_that_wcag_asks_of_graphics(colour, page):
    darker, lighter = sorted([luminance(colour), luminance(page)])
    assert (lighter + 0.05) / (darker + 0.05) >= 3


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
