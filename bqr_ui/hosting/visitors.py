"""Who is asking. A visitor is a random cookie, so a refresh finds the same uploads and jobs."""

import re
import secrets
from collections.abc import Mapping

import streamlit as st

from bqr_ui.hosting.room import ROOM, Visitor

COOKIE = "bqr_visitor"


def new_id() -> str:
    return secrets.token_hex(16)


def id_in(cookies: Mapping[str, str]) -> str | None:
    """The visitor's id, if the cookie has the form of one."""
    cookie = cookies.get(COOKIE)
    return cookie if isinstance(cookie, str) and re.fullmatch("[0-9a-f]{32}", cookie) else None


def tab_id() -> str:
    return st.session_state.setdefault("visitors.tab", new_id())


def visitor_id() -> str:
    """Where cookies are refused, each tab is a visitor of its own."""
    return id_in(st.context.cookies) or tab_id()


def visitor() -> Visitor:
    """This browser's store."""
    return ROOM.visitor(visitor_id())
