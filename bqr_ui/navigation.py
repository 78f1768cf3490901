"""Moving between pages. Streamlit's own menu would drop the settings from the link, so these links carry them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

import streamlit as st

from bqr_core.data.paths import app_folder
from bqr_ui import link

Menu = Mapping[str, Sequence[tuple[str, str, str]]]  # under each heading, the path, title and icon of its pages

_PAGES = app_folder() / "pages"


def page_file(page: str) -> Path:
    return _PAGES / f"{page}.py"


def find_page(menu: Menu) -> st.Page:
    """The page that the address names. Pages get no icon here: Streamlit would fetch it from Google for the tab."""
    entries = [entry for section in menu.values() for entry in section]
    pages = [st.Page(page_file(path), title=title, default=path == "home") for path, title, _ in entries]
    return st.navigation(pages, position="hidden")


def show_menu(menu: Menu) -> None:
    settings = link.current()
    with st.sidebar.container(gap=None, key="menu"):
        for heading, entries in menu.items():
            if heading:
                st.caption(heading)
            for path, _, icon in entries:
                st.page_link(page_file(path), icon=f":material/{icon}:", query_params=settings, width="stretch")


def page_link(page: str, label: str | None = None, /, **changes: object) -> None:
    """A link to a page, named by its path, with these settings changed."""
    settings = link.current(**changes)
    st.page_link(page_file(page), label=label, icon=":material/arrow_forward:", query_params=settings)


def go_to(page: str, /, **changes: object) -> NoReturn:
    st.switch_page(page_file(page), query_params=link.current(**changes))
