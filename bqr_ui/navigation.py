"""Moving between pages. Streamlit's own menu would drop the settings from the link, so these links carry them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import streamlit as st

from bqr_core.data.paths import app_folder
from bqr_core.errors import InputError
from bqr_ui import link
from bqr_ui.components import run_script
from bqr_ui.hosting.visitors import visitor

Menu = Mapping[str, Sequence[tuple[str, str, str]]]  # under each heading, the path, title and icon of its pages

# A lesson and a page spell these alike in a link, but each keeps its own.
SHARED_WITH_LESSONS = ("delta", "explained", "max_error", "noise", "tilt")

_PAGES = app_folder() / "pages"


def page_file(page: str) -> Path:
    return _PAGES / f"{page}.py"


def find_page(menu: Menu) -> st.Page:
    """The page that the address names. Pages get no icon here: Streamlit would fetch it from Google for the tab."""
    entries = [entry for section in menu.values() for entry in section]
    pages = [st.Page(page_file(path), title=title, default=path == "home") for path, title, _ in entries]
    return st.navigation(pages, position="hidden")


def show_menu(menu: Menu) -> None:
    with st.sidebar.container(gap=None, key="menu"):
        for heading, entries in menu.items():
            st.caption(heading)
            for path, _, icon in entries:
                st.page_link(
                    page_file(path), icon=f":material/{icon}:", query_params=_settings_for(path), width="stretch"
                )
        run_script("menu", "closing")


def page_link(page: str, label: str | None = None, /, **changes: object) -> None:
    """A link to a page, named by its path, with these settings changed."""
    settings = _settings_for(page, **changes)
    st.page_link(page_file(page), label=label, icon=":material/arrow_forward:", query_params=settings)


def go_to(page: str, /, **changes: object) -> NoReturn:
    st.switch_page(page_file(page), query_params=_settings_for(page, **changes))


def arrive(page: str) -> None:
    """Begin a run of this page. Note the settings that a visit to the lessons, or away from them, will put aside."""
    place, own = _place(page), {name: value for name in SHARED_WITH_LESSONS if (value := link.get(name))}
    if st.session_state.get("navigation.place", place) != place:
        link.forget_changes(SHARED_WITH_LESSONS)
    st.session_state["navigation.place"] = place
    own_data = link.get("data") if own and page != "lessons" else None  # a lesson brings its own
    if (own_data, own) != visitor().get(place, (None, {})):
        with suppress(InputError):  # on a full server, they go back to their defaults
            visitor().keep(place, (own_data, own))


def _settings_for(page: str, /, **changes: object) -> dict[str, str]:
    if _place(page) != st.session_state["navigation.place"]:
        data, aside = visitor().get(_place(page), (None, {}))
        changes = dict.fromkeys(SHARED_WITH_LESSONS) | (aside if data in (None, link.get("data")) else {}) | changes
    return link.current(**changes)


def _place(page: str) -> str:
    return "navigation.lessons" if page == "lessons" else "navigation.pages"
