"""The one link that ends every page. A sample is a tour of the menu, while an upload is led towards Decide."""

import streamlit as st

from bqr_core.data.samples import UPLOAD_SLUG
from bqr_ui import link, models
from bqr_ui.navigation import Menu, page_link

INVITATIONS = {
    "playground": "paint your own points",
    "lessons": "take a five-minute lesson",
    "data": "choose a table",
    "train": "train a model",
    "compare": "compare it with other models",
    "bands": "read its bands",
    "confidence": "see how far to trust it",
    "noise": "see what wrong labels do",
    "explain": "see which columns drive it",
    "what_if": "try changing a case",
    "decide": "decide which cases need a person",
    "score": "score new rows",
    "monitor": "check the promise against outcomes",
}
_OUT_OF_ORDER = {"monitor": "what_if", "learning_rates": "train"}
_ON_THE_WAY = ("data", "train", "compare", "decide", "score")


def show(menu: Menu, page: str) -> None:
    pages = [path for section in menu.values() for path, _, _ in section]
    if page not in pages:
        return
    step = after(page, pages, link.get("data") == UPLOAD_SLUG, models.answering_saved_model() is not None)
    # Score opens on its files and, from Decide, with the policy that was just set.
    changes = {"score": None} | ({"model": None} if page == "decide" else {}) if step == "score" else {}
    with st.container(horizontal=True, horizontal_alignment="right", key="next-step"):
        page_link(step, f"**Next: {INVITATIONS[step]}**", **changes)


def after(page: str, pages: list[str], upload: bool, saved_model: bool) -> str:
    if page == "what_if" and saved_model:
        return "score"
    if upload and page not in ("score", "monitor"):
        way = [path for path in pages if path in _ON_THE_WAY]
        return way[way.index(page) + 1] if page in way else "decide"
    return _OUT_OF_ORDER.get(page) or pages[pages.index(page) + 1]
