"""Each page here is a visitor of its own. tests/browser/test_lessons.py follows a whole class."""

import pytest

from bqr_ui.hosting import classes
from bqr_ui.hosting.room import ROOM
from bqr_ui.panels.lessons.classroom import is_only_here
from tests.pages.test_lessons import click, predict, text


@pytest.fixture
def teacher(open_page, monkeypatch):
    monkeypatch.setattr(ROOM, "classes", classes.Classes())
    return click(open_page("lessons", lesson="confidence"), "Open a class")


@pytest.mark.parametrize("code", ["", "ZZZZZZ", "![x](y)" * 50], ids=len)
def test_a_dead_link_gets_a_notice_and_the_lesson(open_page, code):
    page = open_page("lessons", join=code)
    assert "There is no class" in page.warning[0].value and len(page.warning[0].value) < 200
    assert page.radio and "join" not in page.query_params


def test_a_link_to_this_computer_is_called_useless(teacher):
    assert "--address 0.0.0.0" in teacher.warning[0].value
    assert all(map(is_only_here, ["localhost", "app.localhost", "127.0.0.1", "::1", "0.0.0.0"]))
    assert not any(map(is_only_here, ["192.168.1.20", "localhost.example", "classroom"]))


def test_a_pupil_who_is_one_too_many_or_late_still_takes_part(open_page, teacher, monkeypatch):
    monkeypatch.setattr(classes, "MOST_VOTES", 1)
    code = teacher.query_params["join"]
    predict(open_page, "confidence", "few", join=code)
    extra = open_page("lessons", join=code, lesson="noise", present=1)
    assert extra.slider(key="delta") and not extra.radio and "present" not in extra.query_params
    assert "**Why.**" not in text(extra)
    click(click(teacher, "Try it"), "Show the answer")
    assert "**Why.**" in text(extra.run()) and "Your prediction" not in extra.info[0].value
    click(teacher, "Predict again")
    assert extra.run().radio


def test_a_full_server_says_so(open_page, teacher, monkeypatch):
    monkeypatch.setattr(classes, "MOST_CLASSES", 1)
    assert "classes open" in click(open_page("lessons"), "Open a class").warning[0].value
