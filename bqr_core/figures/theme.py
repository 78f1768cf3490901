"""One look for every chart.

The palette is of middle lightness, so one figure reads on a light and on a dark page. Figures therefore never set a
text or background colour, except on a bar: whoever shows them does. Hues that colour blindness merges differ in
lightness.
"""

import copy
import html
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from os.path import commonprefix
from typing import Any

import plotly.graph_objects as go

from bqr_core.stats.intervals import Estimate, Rate

YES = "#c13004"  # the positive class
NO = "#246999"  # the negative class
REVIEW = "#b68e01"  # unsure, or handed to a person
MODEL = "#935ada"  # what the model says
TRUTH = "#498d59"  # the known answer, or the ideal; always dashed
ERROR = "#924f63"  # mistakes and twisted labels
PEER = "#18a1c5"  # another model to compare with; always dotted
MUTED = "#8c9399"  # guides and context
SERIES = (MODEL, PEER, REVIEW, ERROR, TRUTH, NO, YES, MUTED)  # for series with no meaning of their own
DASHES = ("solid", "dot", "dash", "dashdot", "longdash", "longdashdot")  # so that colour is never the only cue
LOW_TO_HIGH = ((0.0, "#4a5bd0"), (0.5, "#2aa7a0"), (1.0, "#d4b106"))
INK_ON = {NO: "#fff", YES: "#fff", REVIEW: "#000"}  # for a label on a bar; Plotly's own pick is too faint
CURVE_POINTS = 400  # a line needs no more


_GRID = "rgba(134,139,148,0.18)"
_AXIS: dict[str, Any] = {
    "gridcolor": _GRID,
    "zerolinecolor": _GRID,
    "linecolor": _GRID,
    "automargin": True,
    "ticklabelstandoff": 3,
}
_AXIS["title"] = {"standoff": 8, "font": {"size": 13}}
_TEMPLATE = {
    "layout": {
        "colorway": SERIES,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"size": 13},
        "title": {"font": {"size": 15, "weight": 600}, "x": 0, "xref": "container", "y": 1, "yanchor": "top"}
        | {"pad": {"t": 8, "l": 2}},
        "legend": {"orientation": "h", "x": 0, "xref": "container", "y": 0, "yref": "container", "yanchor": "bottom"},
        "margin": {"l": 8, "r": 12, "t": 36, "b": 8},
        "hoverlabel": {"namelength": -1},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def figure(
    traces: Sequence[Any] = (), *, title: str = "", x: str = "", y: str = "", height: int = 360, **layout: Any
) -> go.Figure:
    """A figure in the house style. ``x`` and ``y`` name the axes; pass the user's words through ``literal`` first."""
    named = {"title": {"text": title}, "xaxis": {"title": {"text": x}}, "yaxis": {"title": {"text": y}}}
    # update_layout, and validating a template, would each cost more than the rest of a small figure.
    chart = go.Figure(traces, _merged(named | {"height": height, "template": {}}, layout))
    chart._layout["template"] = copy.deepcopy(_TEMPLATE)
    return chart


def _merged(base: Any, change: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(change, dict)):
        return change
    return base | {key: _merged(base.get(key), value) for key, value in change.items()}


def literal(text: object) -> str:
    """Text that Plotly shows as it is, though it holds tags or ``%{...}``."""
    return html.escape(str(text), quote=False).replace("%", "&#37;")


def shortened(text: object, limit: int = 32) -> str:
    """A literal label of at most ``limit`` characters, cut in the middle, where long names differ least."""
    whole = str(text)
    return literal(whole if len(whole) <= limit else f"{whole[: limit // 2]}…{whole[-((limit - 1) // 2) :]}")


def told_apart(texts: Iterable[object], limit: int = 32) -> list[str]:
    """Shortened labels to show together."""

    def start_of(text: str) -> str:
        return literal(text if len(text) <= limit else text[: limit - 1] + "…")

    return apart(texts, partial(shortened, limit=limit), limit // 2, start_of)


def apart(
    texts: Iterable[object], label_of: Callable[[str], str], lead: int, start_of: Callable[[str], str] | None = None
) -> list[str]:
    """Labels that would look alike start at the word where they differ instead, at most ``lead`` letters before."""
    wholes = list(map(str, texts))
    labels = list(map(label_of, wholes))

    def distinct(whole: str, label: str) -> str:
        alike = {other for other, same in zip(wholes, labels, strict=True) if same == label}
        if len(alike) == 1:
            return label
        shared = commonprefix(list(alike))  # noqa: RUF071 (these are words, not paths)
        return (start_of or label_of)("…" + whole[max(shared.rfind(" ") + 1, len(shared) - lead) :])

    return list(map(distinct, wholes, labels))


def between_classes(class_names: tuple[str, str], measure: str) -> str:
    """The title of an axis that runs from no to yes."""
    no, yes = told_apart(class_names, 14)
    return f"← {no} · {measure} · {yes} →"


def faded(colour: str, opacity: float) -> str:
    """A palette colour that lets the page show through."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:g})"


def cap_line(name: str, named_at: str = "middle", /, **place: object) -> dict[str, object]:
    """A limit, as one of a layout's ``shapes``."""
    label = {"text": name, "textposition": named_at, "yanchor": "bottom"}
    return {"type": "line", "line": {"color": MUTED, "dash": "dash", "width": 1.5}, "label": label} | place


def error_bars(rates: Sequence[Rate | Estimate], **style: Any) -> dict[str, Any]:
    """Each rate's 95% interval, as a trace's ``error_x`` or ``error_y``."""
    return {
        "array": [rate.interval[1] - rate.value for rate in rates],
        "arrayminus": [rate.value - rate.interval[0] for rate in rates],
    } | style
