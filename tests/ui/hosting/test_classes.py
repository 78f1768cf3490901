from concurrent.futures import ThreadPoolExecutor

import pytest

from bqr_core.errors import InputError
from bqr_ui.hosting.classes import HOURS, MOST_CLASSES, MOST_VOTES, Classes
from bqr_ui.hosting.room import Room


def test_a_visitor_votes_once_in_their_own_class_and_before_the_answer():
    classes = Classes()
    ours, theirs = (classes.open(teacher, "noise") for teacher in ("teacher", "colleague"))
    for voter, option in (("a", "timid"), ("a", "bold"), ("b", "timid")):
        classes.find(ours.code.lower()).vote(voter, "noise", option)
    ours.reveal("teacher", "noise")
    ours.vote("c", "noise", "timid")
    assert ours.tally("noise") == {"timid": 2}
    assert not ours.tally("shift") and not theirs.tally("noise") and not theirs.poll("noise").revealed


def test_only_the_teacher_leads():
    classes = Classes()
    room = classes.open("teacher", "noise")
    room.vote("pupil", "noise", "timid")
    for act in (room.reveal, room.start_again):
        act("pupil", "noise")
    room.turn_to("pupil", "shift")
    classes.end("pupil", room)
    assert (room.turn, room.lesson, room.poll("noise").revealed, room.tally("noise").total()) == (0, "noise", False, 1)
    assert classes.find(room.code) is room
    classes.end("teacher", room)
    assert classes.find(room.code) is None


def test_classes_and_their_votes_are_bounded():
    classes = Classes()
    first, *_ = (classes.open(f"teacher {number}", "noise") for number in range(MOST_CLASSES))
    assert classes.open("teacher 0", "noise") is first
    with pytest.raises(InputError, match=f"{MOST_CLASSES} classes"):
        classes.open("one more", "noise")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda voter: first.vote(str(voter), "noise", "timid"), range(2 * MOST_VOTES)))
    assert first.tally("noise").total() == MOST_VOTES


def test_a_class_expires_unless_its_teacher_is_about():
    server = Room()
    left, taught = (server.classes.open(teacher, "noise") for teacher in ("gone", "here"))
    for room in (left, taught):
        room.seen -= 3600 * HOURS + 1
    left.turn_to("pupil", "noise")
    taught.turn_to("here", "noise")
    server.sweep()
    assert (server.classes.find(left.code), server.classes.find(taught.code)) == (None, taught)
