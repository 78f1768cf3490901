"""Files that a visitor takes away.

Streamlit's own button hands over the file of the page's last run, which knows nothing of a number typed since. So the
button in sight only asks. The run that follows has every value on screen, and web/download.js then clicks a hidden one.
"""

import mimetypes
import re
import secrets
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import streamlit as st

from bqr_ui.components import mount

_ASKED, _TICKETS = "downloads.asked", "downloads.tickets"


def download(label: str, make: Callable[[], bytes | str], source: str, ending: str, **options: Any) -> None:
    """A button whose file, named after its ``source``, is only made when it is clicked."""
    tickets = st.session_state.setdefault(_TICKETS, {})
    with st.container(key=f"download-{_slug(label)}", width="content", gap=None):
        if _button(label, options):
            st.session_state[_ASKED].discard(label)
            tickets[label] = f"file-{secrets.token_hex(8)}"
        if ticket := tickets.get(label):
            mime = mimetypes.guess_type(ending)[0] or "application/octet-stream"
            st.download_button(label, make, file_name(source, ending), mime, ticket, on_click="ignore")
        mount("download", {"ticket": ticket}, key=f"fetch-{_slug(label)}")


def file_name(source: str, ending: str) -> str:
    return f"{_slug(PurePath(source).stem)}_{ending}"


def asked_for(label: str, **options: Any) -> bool:
    """The same button, while its file is out of date. If it was clicked, do the work, then call ``download``."""
    with st.container(key=f"download-{_slug(label)}", width="content"):
        return _button(label, options)


def finish() -> None:
    """Call it once the page is drawn. A click that it could not serve must not start a download later."""
    st.session_state.pop(_ASKED, None)


def _button(label: str, options: dict[str, Any]) -> bool:
    def ask() -> None:
        st.session_state.setdefault(_ASKED, set()).add(label)

    st.button(label, f"ask-{_slug(label)}", on_click=ask, icon=":material/download:", **options)
    return label in st.session_state.get(_ASKED, ())


def _slug(name: str) -> str:
    return re.sub(r"\W+", "_", name).strip("_")[:60] or "bqr"
