"""The noise lab's controls, which several of its views show."""

from typing import cast

import streamlit as st

import bqr_ui as ui
from bqr_core.data.twists import TWIST_NAMES, Twist, TwistKind
from bqr_core.stats.tilt import ALPHAS

MOST_NOISE = 45

_RATE_LABELS = {
    "symmetric": "Label noise: training labels flipped",
    "by_class": "Label noise: yes labels flipped",
    "features": "Feature noise: training rows scrambled",
    "insider": "Insider noise: training rows spoilt",
}
_EXPLAINED = {
    "symmetric": "The same share of each class gets the wrong label.",
    "by_class": "Each class has a rate of its own. The noise slider sets that of the yes rows.",
    "features": "In the rows that are hit, some cells are swapped for another row's. Labels stay as they are.",
    "insider": "In the rows that are hit, the three most telling columns get heavy noise, or the next category.",
}


def twist_and_alpha() -> tuple[Twist, float]:
    """The two sliders, with the kind of twist folded away beside them."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        rate, alpha = _rate_slider(), alpha_slider(default=3.0)
        return _twist(rate), alpha


def alpha_slider(default: float) -> float:
    low, high = float(ALPHAS[0]), float(ALPHAS[-1])
    return round(ui.slider("Untwist with α", "tilt", low, high, default, 0.1, format="%.1f", help=ui.term("tilt")), 2)


def twist_only() -> Twist:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        return _twist(_rate_slider())


def percent_slider(label: str, name: str, high: int, default: int, **options: object) -> float:
    return ui.slider(label, name, 0, high, default, 1, format="%d%%", **options) / 100


def _rate_slider() -> float:
    label = _RATE_LABELS[ui.link.slug("twist", TWIST_NAMES, "symmetric")]
    return percent_slider(label, "noise", MOST_NOISE, 25, help=ui.term("twist"))


def _twist(rate: float) -> Twist:
    with st.popover("Kind of twist"):
        names = {str(kind): name for kind, name in TWIST_NAMES.items()}
        captions = list(_EXPLAINED.values())
        kind = ui.choice("What goes wrong in training", "twist", names, widget="radio", captions=captions)
        no_rate = percent_slider("Flips by class: no labels flipped", "no_noise", MOST_NOISE, 5)
        cell_rate = percent_slider("Scrambled cells: their share of a row that is hit", "cell_noise", 100, 50)
    return Twist(cast(TwistKind, kind), rate, no_rate, cell_rate)
