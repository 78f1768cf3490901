"""The frame around small stand-in pages: errors, waiting and the link."""

import ast
import gc
import re
import threading
import weakref
from dataclasses import dataclass, field

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

import bqr_ui as ui
from app import MENU
from bqr_core.data.paths import app_folder
from bqr_core.errors import InputError
from bqr_core.work import Progress, blocking
from bqr_ui import frame, navigation
from bqr_ui.hosting.room import ROOM
from bqr_ui.hosting.visitors import new_id


@pytest.fixture
def run_framed(monkeypatch):
    def run_framed(body, **link):
        def page():
            ui.start_page("A question?")
            body()

        monkeypatch.setattr(frame, "find_page", lambda _: st.navigation([st.Page(page)]))
        monkeypatch.setattr(frame, "show_menu", lambda _: None)
        test = AppTest.from_string("from bqr_ui import frame; frame.run_page({})", default_timeout=60)
        test.query_params.update(link)
        return test.run()

    return run_framed


@dataclass(frozen=True, eq=False)
class Once:
    """Carries anything into a job, and shares that job with nobody."""

    value: object = None
    key: str = field(default_factory=new_id)


def raises(error):
    yield Progress(0.0)
    raise error.value


def refuses(file):
    raise InputError("It is empty.")


def gives(answer):
    return answer.value


def refines(shown):
    yield Progress(0.5, partial="rough")
    yield from blocking(shown.value.wait, 60)
    return "exact"


@pytest.mark.parametrize("wait", [ui.await_result, ui.follow])
@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (InputError("Rename **this**."), "Rename ` **this** `."),
        (KeyError("a private value"), frame.FAULT),
        (MemoryError(), "The server ran out of memory. Try fewer rows, or a smaller model."),
    ],
)
def test_a_failed_job_is_one_sentence(run_framed, wait, error, shown):
    once = Once(error)
    page = run_framed(lambda: wait("Working", raises, once))
    assert not page.exception
    assert [error.value for error in page.error] == [shown]


def test_a_fault_in_a_page_is_logged_and_not_shown(run_framed, caplog):
    page = run_framed(lambda: {}["a private value"])
    assert not page.exception
    assert [error.value for error in page.error] == [frame.FAULT]
    assert "a private value" in caplog.text


def test_a_followed_job_shows_its_partial_answer_before_its_result(run_framed):
    seen, shown = [], Once(threading.Event())

    def body():
        job = ui.follow("Working", refines, shown)
        seen.append(job.result or job.partial)
        if seen[-1] == "rough":
            shown.value.set()

    run_framed(body)
    assert seen[-2:] == ["rough", "exact"]


def test_a_waiting_visitor_is_told_their_place_in_line(run_framed, monkeypatch):
    gate, told = threading.Event(), []
    monkeypatch.setattr(ROOM.scheduler, "max_running", 1)
    for place in range(2):
        ROOM.scheduler.submit((gate, place), lambda: blocking(gate.wait, 60), owner="others", slot=place)

    def progress(_bar, _done, text):
        told.append(text)
        gate.set()

    monkeypatch.setattr("streamlit.delta_generator.DeltaGenerator.progress", progress)
    page = run_framed(lambda: st.text(ui.await_result("Working", gives, Once("done"))))
    assert told[0] == "Working: the server is busy, and you are number 2 in line"
    assert page.text[0].value == "done"


@pytest.mark.parametrize(("rows", "large"), [(5000, False), (60_000, True)])
def test_jobs_on_a_large_table_are_marked_for_the_scheduler(run_framed, monkeypatch, rows, large):
    marks, submit = [], ROOM.scheduler.submit

    def marking(*job, **options):
        marks.append(options["large"])
        return submit(*job, **options)

    def body():
        ui.current_dataset()
        ui.await_result("Working", gives, Once())

    monkeypatch.setattr(ROOM.scheduler, "submit", marking)
    run_framed(body, rows=str(rows))
    assert marks == [False, False, large]  # loading and labelling come first


def test_a_full_line_is_said_and_the_page_takes_the_next_free_place(run_framed, monkeypatch):
    gate, told = threading.Event(), []
    monkeypatch.setattr(ROOM.scheduler, "max_running", 1)
    monkeypatch.setattr(ROOM.scheduler, "max_waiting", 2)
    for place in range(3):
        ROOM.scheduler.submit((gate, place), lambda: blocking(gate.wait, 60), owner="others", slot=place)

    def warning(_area, text, **_):
        told.append(text)
        gate.set()

    monkeypatch.setattr("streamlit.delta_generator.DeltaGenerator.warning", warning)
    page = run_framed(lambda: st.text(ui.await_result("Working", gives, Once("done"))))
    assert told[0].startswith("The server is full: 2 jobs are waiting in line.")
    assert page.text[0].value == "done"


def test_controls_read_the_link_write_it_and_leave_defaults_out(run_framed, monkeypatch):
    monkeypatch.setattr(ui.link, "PARAMETERS", {"share", "view", "raw"})

    def body():
        share = ui.slider("Share", "share", 0.0, 0.5, 0.2, 0.01)
        view = ui.choice("View", "view", {"a": "First", "b": "Second"}, widget="radio")
        st.text(f"{share} {view} {ui.toggle('Raw', 'raw')} {ui.link.current()}")

    page = run_framed(body, share="0.35", view="b")
    assert page.text[0].value == "0.35 b False {'share': '0.35', 'view': 'b'}"
    page.toggle(key="raw").set_value(True).run()
    page.slider(key="share").set_value(0.2).run()
    assert page.text[0].value == "0.2 b True {'view': 'b', 'raw': '1'}"


def test_a_click_that_still_carries_the_old_address_does_not_undo_a_change(run_framed, monkeypatch):
    monkeypatch.setattr(ui.link, "_ECHO_SECONDS", 1000)
    page = run_framed(lambda: st.text(ui.number("Seed", "seed", 0, 9, 0)))
    page.number_input(key="seed").set_value(4).run()
    page.query_params.clear()
    assert page.run().text[0].value == "4"
    page.query_params = {"_restored": "1"}  # the same address, brought up by Back
    assert page.run().text[0].value == "0"
    assert not page.query_params and not page.warning


def test_the_menu_lists_exactly_the_pages():
    listed = {navigation.page_file(path) for section in MENU.values() for path, _, _ in section}
    assert listed == set((app_folder() / "pages").glob("*.py"))


def test_pages_and_panels_reach_the_helpers_in_one_way():
    for path in [*app_folder().glob("pages/*.py"), *app_folder().glob("bqr_ui/panels/**/*.py")]:
        source = path.read_text(encoding="utf-8")
        modules = [node.module for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
        assert all(name.startswith("bqr_ui.panels") for name in modules if name.startswith("bqr_ui")), path
        assert "#####" not in source, f"{path} should call ui.verdict"


def test_nothing_imports_streamlits_insides():
    """The one import is the type of a container, which Streamlit's public functions return."""
    for path in [*app_folder().glob("pages/*.py"), *app_folder().glob("bqr_ui/**/*.py")]:
        modules = re.findall(r"(?:from|import) (streamlit\.[\w.]+)", path.read_text(encoding="utf-8"))
        assert set(modules) <= {"streamlit.delta_generator", "streamlit.typing"}, path


def test_a_refused_file_is_not_kept_alive_by_its_error(run_framed):
    once = [Once(Once())]
    content, page = weakref.ref(once[0].value), run_framed(lambda: ui.await_result("Reading", refuses, once.pop()))
    assert page.error[0].value == "It is empty."
    gc.collect()
    assert content() is None
