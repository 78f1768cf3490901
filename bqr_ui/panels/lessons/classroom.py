"""A class on the page: opening and joining one, its QR code and its tally."""

import html
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import segno
import streamlit as st

import bqr_ui as ui
from bqr_core.errors import InputError
from bqr_core.words import counted

_INVITING = "lessons.inviting"
_ONLY_HERE = (
    "**Your class cannot open this link,** as its address means “this computer” on every device. Start the app with "
    "`bqr app --address 0.0.0.0`, go to the Network URL that it prints, and open the class there."
)


def current() -> ui.classes.Classroom:
    """The class that the link names, or else a private one. A pupil's link is turned to the teacher's lesson."""
    code = ui.link.get("join")
    if classroom := ui.ROOM.classes.find(code or ""):
        if classroom.teacher != ui.visitor_id():
            st.session_state["lessons.turn"] = classroom.turn  # first, so that no later turn can go unnoticed
            ui.link.write(lesson=classroom.lesson, present=None)
        return classroom
    if code is not None:
        ui.notices.notify(
            f"There is no class {ui.literal(code[:12])} here. It has ended, or the link is mistyped: ask your teacher "
            "for a new one. Meanwhile you can take the lessons on your own."
        )
        del st.query_params["join"]
    return st.session_state.setdefault("lessons.alone", ui.classes.Classroom(ui.visitor_id()))


def offer_to_open(lesson: str) -> None:
    if st.button("Open a class", icon=":material/groups:"):
        try:
            ui.link.write(join=ui.ROOM.classes.open(ui.visitor_id(), lesson).code)
        except InputError as error:
            ui.notices.notify(ui.sentence(error))
        else:
            ui.notices.dismiss()
            invite(True)
            st.rerun()


def inviting() -> bool:
    """Whether the QR code takes the chart's place."""
    return st.session_state.get(_INVITING, False)


def invite(on: bool) -> None:
    st.session_state[_INVITING] = on


def teachers_bar(classroom: ui.classes.Classroom) -> None:
    def end() -> None:
        ui.ROOM.classes.end(ui.visitor_id(), classroom)
        ui.link.write(join=None)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle("QR code", **ui.showing("qr_code", inviting(), invite))
        st.button("End the class", on_click=end)


def pupils_bar(classroom: ui.classes.Classroom) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"In class {classroom.code}. Your vote is anonymous.", width="content")
        st.button("Leave", type="tertiary", on_click=ui.link.write, kwargs={"join": None})
    _run_again_on_news(classroom, "turn", st.session_state["lessons.turn"])


def invitation(classroom: ui.classes.Classroom) -> None:
    """The link is built on the address in the teacher's own browser, so it holds behind a proxy too."""
    page = urlsplit(st.context.url or "http://localhost/lessons")
    link = page._replace(netloc=page.netloc.rpartition("@")[2], query=f"join={classroom.code}", fragment="").geturl()
    if is_only_here(page.hostname or ""):
        st.warning(_ONLY_HERE, icon=":material/wifi_off:")
    picture = segno.make_qr(link, error="m").png_data_uri(scale=16)
    st.html(f'<div class="bqr-invitation"><img alt="QR code" src="{picture}"><p>{html.escape(link)}</p></div>')
    st.caption(
        f"The class ends when you end it, or {ui.classes.HOURS} hours after you were last on this page.",
        text_alignment="center",
    )


def is_only_here(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host.rstrip(".").rpartition(".")[2] == "localhost"


@st.fragment
def live_tally(classroom: ui.classes.Classroom, lesson: str, options: dict[str, str]) -> None:
    if ui.ROOM.classes.find(classroom.code) is not classroom:
        st.rerun()
    _run_again_on_news(classroom, "votes", tally(classroom, lesson, options))


def tally(classroom: ui.classes.Classroom, lesson: str, options: dict[str, str]) -> int:
    votes = classroom.tally(lesson)
    with st.container(gap=None, key="tally"):
        for option, text in options.items():
            share = votes[option] / (votes.total() or 1)
            st.markdown(f"**{votes[option]}** · {text}")
            st.html(f'<div class="bqr-votes"><div style="width: {share:.0%}"></div></div>')
        st.caption(counted(votes.total(), "prediction"))
    return votes.total()


def _run_again_on_news(classroom: ui.classes.Classroom, watched: str, seen: int) -> None:
    """The browser asks the server for two numbers, which runs no page, and asks for a run only once one has changed."""
    data = {"code": classroom.code, "watched": watched, "seen": seen}
    ui.mount("class_news", data, key="unseen-class-news", on_news_change=lambda: None)
