"""What surrounds every page: the menu, the heading, and a sentence in place of any traceback."""

import logging
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bqr_core.errors import InputError
from bqr_ui import downloads, link, next_step, notices, snippets, waiting, widgets
from bqr_ui.components import copy_link_button, run_script
from bqr_ui.glossary import ASSETS, term
from bqr_ui.navigation import Menu, arrive, find_page, show_menu
from bqr_ui.runs import reserve_sidebar
from bqr_ui.text import sentence

NAME = "BQR Explorer"
FAULT = "Something went wrong on our side. Your data and settings are safe. Reload the page, or try other settings."

_PRESENTABLE = ("lessons", "playground")
_WEB = Path(__file__).parent / "web"
_CSS = "".join((_WEB / f"{name}.css").read_text(encoding="utf-8") for name in ("style", "presenter", "lessons"))
_STYLE = f"<style>{' '.join(_CSS.split())}</style>"  # one line, since Streamlit dedents it at every run
_LOGO, _ICON = ((ASSETS / f"{name}.svg").read_text(encoding="utf-8") for name in ("logo", "icon"))
_log = logging.getLogger(__name__)


def run_page(menu: Menu) -> None:
    """Draw whichever of these pages the address names."""
    page = find_page(menu)
    title = f"{page.title} · {NAME}" if page.url_path else NAME
    st.set_page_config(title, _ICON, layout="wide", initial_sidebar_state=230)
    st.logo(_LOGO, size="large", icon_image=_ICON)
    st.html(_STYLE)
    arrive(page.url_path)
    link.catch_up()
    notices.start(page.url_path)
    link.drop_unknown()
    widgets.start(page.url_path)
    waiting.start()
    snippets.start()
    show_menu(menu)
    reserve_sidebar()
    presenting = page.url_path in _PRESENTABLE and link.get("present") == "1"
    with st.sidebar:
        run_script("presenting", "mode", page=presenting and page.url_path)
        _redraw_on_reconnection()
    try:
        page.run()
        downloads.finish()
        snippets.show()
        next_step.show(menu, page.url_path or "home")
        waiting.keep_following()
    except Exception as error:
        show_error(error)


@st.fragment(run_every=24 * 3600)
def _redraw_on_reconnection() -> None:
    """After a restart, a browser asks for its page again only if the page has a timer, so here is one."""


def start_page(question: str, terms: Sequence[str] = ()) -> None:
    """The page's heading, its terms from the glossary, and Copy link."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="heading"):
        st.title(question, anchor=False, width="stretch")
        if terms:
            st.popover("Words used here").markdown("\n\n".join(map(term, terms)))
        copy_link_button(
            "It holds your settings but not your file: whoever opens it must upload the same file."
            if link.get("data") == "upload"
            else "Whoever opens it sees the same settings and numbers."
        )
    notices.show_here()


def verdict(text: str, area: DeltaGenerator | None = None) -> None:
    """The page's answer, in plain text. It goes in ``area`` if a place was kept for it higher up."""
    (area or st).markdown(f"##### {sentence(text)}", anchors=False)


def show_error(error: Exception) -> bool:
    """Say what happened in a sentence. True tells Streamlit that it need show nothing more."""
    if isinstance(error, InputError):
        st.error(sentence(error), icon=":material/error:")
    elif isinstance(error.__cause__ or error, MemoryError):
        st.error("The server ran out of memory. Try fewer rows, or a smaller model.", icon=":material/error:")
    else:
        if not isinstance(error, waiting.JobFailedError):
            _log.error("A page failed", exc_info=error)
        st.error(FAULT, icon=":material/error:")
    return True
