"""The canvas, and how its drawing gets into the link.

Once a visitor has drawn, the browser's copy is the one that counts. It sends the whole drawing after every stroke, so
a message that is skipped, or a click that carries an older address, loses nothing.
"""

from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

import bqr_ui as ui
from bqr_core.data.drawings.drawing import EDGE, MOST_POINTS, Drawing
from bqr_core.data.drawings.starts import starts
from bqr_core.data.samples import DRAWING_SLUG
from bqr_core.errors import InputError
from bqr_core.figures.playground.picture import COLOURS

KEY = "board"

_STYLE = f"<style>{(Path(ui.__file__).parent / 'web' / 'playground.css').read_text(encoding='utf-8')}</style>"
_STARTS = {title: drawing.code for title, drawing in starts().items()}


class Answer(NamedTuple):
    """While a model is ``learning``, the last picture stays. Otherwise it gives way to this one, even to none."""

    verdict: str
    picture: dict[str, Any] | None = None
    learning: bool = False


def current_drawing() -> Drawing:
    st.html(_STYLE)
    _follow_hand()
    ui.carry_on()
    return ui.data.linked_drawing()


def current_spot() -> tuple[float, float]:
    """Where the visitor last touched the picture."""
    match _hand().get("spot"):
        case [int(x), int(y)] if 0 <= x <= EDGE and 0 <= y <= EDGE:
            return 2 * x / EDGE - 1, 2 * y / EDGE - 1
    return 0.0, 0.0


def show(drawing: Drawing, answer: Answer) -> None:
    data = {"drawing": drawing.code, "learning": answer.learning, "picture": answer.picture}
    fixed = {"starts": _STARTS, "most": MOST_POINTS, "colours": COLOURS}
    ui.mount("playground", data | fixed, key=KEY, on_hand_change=_link_to_hand)
    _follow_hand()  # after a restart of the server, the browser's copy is only known from here on


def _hand() -> dict[str, Any]:
    hand = st.session_state.get(KEY, {}).get("hand")
    return hand if isinstance(hand, dict) else {}


def _follow_hand() -> None:
    if _link_to_hand():
        st.rerun()  # the menu's links are already drawn


def _link_to_hand() -> bool:
    """Put the browser's drawing in the link. True if that changed it."""
    code = _hand().get("drawing")
    if not isinstance(code, str) or code == ui.link.get("drawing"):
        return False
    try:
        Drawing.read(code)
    except InputError:
        return False  # no browser of ours sends this
    ui.link.write(drawing=code, **ui.data.changes_to_use(DRAWING_SLUG))
    ui.notices.dismiss()
    return True
