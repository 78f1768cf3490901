"""Slow work, seen from a page: progress, the place in line, and Stop.

The page's thread only watches. A click or a refresh interrupts the watching, never the job.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar, overload

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bqr_core.data.dataset import Dataset
from bqr_core.errors import InputError
from bqr_core.jobs.calls import KeyedCall
from bqr_core.jobs.job import Job
from bqr_core.jobs.scheduler import QueueFullError
from bqr_core.work import Work
from bqr_ui.components import run_script
from bqr_ui.hosting.room import ROOM
from bqr_ui.hosting.visitors import tab_id, visitor
from bqr_ui.notices import notify
from bqr_ui.text import sentence

P = ParamSpec("P")
T = TypeVar("T")

TICK_SECONDS = 0.4
_GLANCE_SECONDS = 0.1  # a job that ends this soon never shows a bar
_FIRST_REDRAW_SECONDS = 4.0
_BAR_SECONDS_A_JOB = 0.06
_MOST_HALTED = 8
_LARGE_ROWS, _LARGE_CELLS = 50_000, 1_000_000  # up to these, a job needs a few tens of megabytes
_MISSING = object()


class JobFailedError(Exception):
    """A job failed through no fault of the user's. The scheduler has logged why."""


@dataclass
class _ProgressBar:
    """A job's progress bar on this run of the page."""

    job: Job[Any]
    label: str
    row: DeltaGenerator
    bar: DeltaGenerator
    news: int
    on_news: Callable[[Any], object] | None = None
    shown: tuple[int, str] = field(default=(-1, ""))
    due: float = 0.0

    def draw(self) -> None:
        """In a full room every bar creeps, and drawing them all at each tick would slow the jobs further."""
        if time.monotonic() < self.due:
            return
        self.due = time.monotonic() + _BAR_SECONDS_A_JOB * ROOM.scheduler.running
        place = ROOM.scheduler.place_in_line(self.job) if self.job.state == "waiting" else 0
        detail = f"the server is busy, and you are number {place} in line" if place else sentence(self.job.text)
        text = detail if detail.startswith(self.label) else ": ".join(filter(None, (self.label, detail)))
        now = (min(100, max(0, int(100 * self.job.done))), text)
        if now != self.shown:
            self.shown = now
            self.bar.progress(*now)


@overload
def await_result(label: str, study: Callable[P, Work[T]], /, *args: P.args, **kwargs: P.kwargs) -> T: ...
@overload
def await_result(label: str, study: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T: ...
def await_result(label: str, study: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """What ``study(*args, **kwargs)`` gives. Everyone who asks the same shares one job, and later its cached result.

    ``label`` names the job on its page: other arguments under the same label let the old job go.
    ``jobs/calls.py`` says what an argument may be.
    """
    area = st.empty()
    job = _submit(KeyedCall(study, *args, **kwargs), label, area)
    if not job.wait(_GLANCE_SECONDS):
        watch = _watch(job, label, area)
        _hide_leftovers(watch.row, drawn=False)
        while not job.wait(TICK_SECONDS):
            visitor()  # counts as being here, and is where Streamlit can interrupt the wait
            watch.draw()
    if not _settle(job, label, area).finished:
        st.stop()
    return job.result


def follow(
    label: str,
    study: Callable[..., Work[T]],
    /,
    *args: Any,
    on_news: Callable[[Any], object] | None = None,
    early_look: bool = False,
    **kwargs: Any,
) -> Job[T]:
    """The job as it stands now, without waiting. The page is run again when it ends.

    It is also run again for each new partial answer, unless ``on_news`` takes those. With ``early_look`` it
    waits a moment for the first one, which spares drawing the page without it.
    """
    area = st.empty()
    job = _submit(KeyedCall(study, *args, **kwargs), label, area)
    if early_look:
        job.wait_for_answer(TICK_SECONDS)
    if job.wait(0 if early_look else _GLANCE_SECONDS):
        return _settle(job, label, area)
    watch = _watch(job, label, area)
    watch.on_news = on_news
    st.session_state.setdefault("waiting.followed", []).append(watch)
    return job


def cached(study: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """For what is too quick to be a job, but too slow to repeat at every click."""
    call = KeyedCall(study, *args, **kwargs)
    value = ROOM.cache.get(call.key, _MISSING)
    if value is _MISSING:
        value = call.compute()
        ROOM.cache.put(call.key, value)
    return value


def start() -> None:
    st.session_state["waiting.widgets"] = Counter()
    st.session_state["waiting.followed"], st.session_state["waiting.large"] = [], False


def working_on(dataset: Dataset) -> None:
    """The page's jobs from here on are about this data. On a large table, they may have to wait for memory."""
    st.session_state["waiting.large"] = len(dataset) > _LARGE_ROWS or dataset.features.size > _LARGE_CELLS


def keep_following() -> None:
    """Once the page is drawn, move its bars until it has to be drawn again."""
    watches: list[_ProgressBar] = st.session_state["waiting.followed"]
    if watches:
        _hide_leftovers(watches[0].row, drawn=True)
    # React shows a newly loaded kind of widget only when idle, which a slow browser never is while bars move.
    # Drawing the page again shows it at once, so that is done now and then, ever more rarely.
    # A page that has followed the same jobs to their end before has all its widgets.
    seen = st.session_state.setdefault("waiting.seen", set())
    patience = st.session_state.pop("waiting.patience", _FIRST_REDRAW_SECONDS)
    if all(watch.label in seen for watch in watches):
        patience = math.inf
    started = next_tick = time.monotonic()
    while watches:
        if time.monotonic() - started > patience:
            st.session_state["waiting.patience"] = 4 * patience
            st.rerun()
        next_tick = max(next_tick + TICK_SECONDS, time.monotonic())
        watches[0].job.wait(next_tick - time.monotonic())
        visitor()
        for watch in watches:
            news, watch.news = watch.job.news != watch.news, watch.job.news
            if watch.job.ended or (news and not watch.on_news):
                seen.update([watch.label] * watch.job.finished)
                _remember_unless_finished(watch.job)
                st.rerun()
            if news and watch.on_news:
                watch.on_news(watch.job.partial)
            watch.draw()


def _submit(call: KeyedCall, label: str, area: DeltaGenerator) -> Job[Any]:
    if halted := _stopped().get(call.key) or _halted().get(call.key):
        return halted
    large = st.session_state.get("waiting.large", False)
    while True:
        try:
            return ROOM.scheduler.submit(call.key, call.work, owner=visitor(), slot=(tab_id(), label), large=large)
        except QueueFullError:
            area.warning(
                f"The server is full: {ROOM.scheduler.max_waiting} jobs are waiting in line. "
                "This page takes the next free place by itself.",
                icon=":material/hourglass_top:",
            )
            time.sleep(5 * TICK_SECONDS)


def _watch(job: Job[Any], label: str, area: DeltaGenerator) -> _ProgressBar:
    row = area.container(horizontal=True, vertical_alignment="bottom")
    watch = _ProgressBar(job, label, row, row.empty(), job.news)
    watch.draw()
    row.button("Stop", key=_numbered(f"stop {label}"), icon=":material/stop:", on_click=_stop, args=(job,))
    return watch


def _numbered(name: str) -> str:
    """A widget's key that the next run uses again. Streamlit keeps a callback, and so its job, for every key."""
    counts = st.session_state["waiting.widgets"]
    counts[name] += 1
    return f"{name} {counts[name]}"


def _hide_leftovers(row: DeltaGenerator, drawn: bool) -> None:
    """What the last run drew and this one has not. Unless the page is ``drawn`` in full, some of it will be back."""
    with row:
        run_script("leftovers", _numbered("bar"), drawn=drawn, at=time.monotonic())


def _settle(job: Job[T], label: str, area: DeltaGenerator) -> Job[T]:
    """Take the bar of an ended job away. Raise its error, or offer to start it again."""
    area.empty()
    for notice in job.notices:
        notify(sentence(notice))
    _remember_unless_finished(job)
    if job.error:
        if isinstance(job.error, InputError):
            raise InputError(str(job.error))
        del _halted()[job.key]  # the next click tries again
        raise JobFailedError from job.error
    if not job.finished:
        row = area.container(horizontal=True, vertical_alignment="center")
        row.markdown(f":material/stop_circle: {label}: stopped.", width="content")
        row.button("Start again", key=_numbered(f"restart {label}"), on_click=_restart, args=(job,))
    return job


def _stop(job: Job[Any]) -> None:
    if not job.ended:
        _keep_stopped(_stopped() | {job.key: job.frozen()})
        ROOM.scheduler.release(visitor(), job.key)


def _restart(job: Job[Any]) -> None:
    _halted().pop(job.key, None)
    _keep_stopped({key: one for key, one in _stopped().items() if key != job.key})


def _stopped() -> dict[Hashable, Job[Any]]:
    """The jobs that this visitor has stopped. They stay so through a reload, and in every tab."""
    return visitor().get("waiting.stopped", {})


def _keep_stopped(jobs: dict[Hashable, Job[Any]]) -> None:
    try:
        visitor().keep("waiting.stopped", dict(list(jobs.items())[-_MOST_HALTED:]))
    except InputError:  # with no room for them there, they still stay stopped in this tab
        visitor().drop("waiting.stopped")
        _halted().update(jobs)


def _remember_unless_finished(job: Job[Any]) -> None:
    if job.ended and not job.finished and job.key not in _stopped():
        halted = _halted()
        halted[job.key] = job
        if len(halted) > _MOST_HALTED:
            del halted[next(iter(halted))]


def _halted() -> dict[Hashable, Job[Any]]:
    """This tab's jobs that failed or were let go. A reload starts them again, but a rerun of the page must not."""
    return st.session_state.setdefault("waiting.halted", {})
