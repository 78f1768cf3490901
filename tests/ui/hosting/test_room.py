import time

import numpy as np
import pytest

from bqr_core.errors import InputError
from bqr_core.work import Progress
from bqr_ui.hosting import room as room_module
from bqr_ui.hosting.room import MEGABYTE, Room
from bqr_ui.hosting.visitors import COOKIE, id_in, new_id


def megabytes(count):
    return np.zeros(count * MEGABYTE, dtype=np.uint8)


def endless():
    while True:
        time.sleep(0.001)
        yield Progress(0.0)


@pytest.fixture
def room():
    return Room(visitor_bytes=3 * MEGABYTE, kept_bytes=5 * MEGABYTE)


def test_visitors_see_only_their_own(room):
    room.visitor("a").keep("upload", "a's rows")
    assert room.visitor("a").get("upload") == "a's rows"
    assert room.visitor("b").get("upload") is None


def test_too_much_is_refused_and_the_previous_upload_stays(room):
    visitor, first = room.visitor("a"), megabytes(2)
    visitor.keep("upload", first)
    with pytest.raises(InputError, match=r"needs 4 MB.*may use 3 MB"):
        visitor.keep("other", megabytes(2))
    with pytest.raises(InputError):
        visitor.keep("upload", megabytes(4))
    assert visitor.get("upload") is first
    visitor.keep("upload", megabytes(3))
    assert room.ledger.bytes == 3 * MEGABYTE


def test_a_full_server_makes_room_only_from_visitors_who_have_left(room, monkeypatch):
    monkeypatch.setattr(room_module, "GRACE_SECONDS", 0)
    with room.connected("a"):
        room.visitor("a").keep("upload", megabytes(3))
        with pytest.raises(InputError, match="no room"):
            room.visitor("b").keep("upload", megabytes(3))
        assert room.ledger.bytes == 3 * MEGABYTE
    room.visitor("b").keep("upload", megabytes(3))
    assert room.visitor("a").get("upload") is None


def test_a_spare_value_gives_way_to_any_other_and_pushes_none_out(room):
    a, b = room.visitor("a"), room.visitor("b")
    a.keep("earlier", megabytes(2), spare=True)
    with pytest.raises(InputError):
        a.keep("upload", megabytes(4))
    a.keep("upload", megabytes(1))
    with pytest.raises(InputError):
        b.keep("earlier", megabytes(3), spare=True)
    assert a.get("earlier") is not None
    a.keep("upload", megabytes(2))
    assert (a.get("earlier"), room.ledger.bytes) == (None, 2 * MEGABYTE)
    a.keep("earlier", megabytes(1), spare=True)
    b.keep("upload", megabytes(3))
    assert (a.get("earlier"), room.ledger.bytes) == (None, 5 * MEGABYTE)


def test_nothing_expires_while_a_tab_is_open_then_jobs_do_and_uploads_last(room):
    with room.connected("a"):
        visitor = room.visitor("a")
        visitor.keep("upload", "rows")
        job = room.scheduler.submit("key", endless, owner=visitor)
        room.sweep(0, 0)
    room.sweep()
    assert not job.ended
    room.sweep(grace_seconds=0)
    assert job.state == "stopped"
    assert room.visitor("a").get("upload") == "rows"
    room.cache.put("run", "holds the rows too")
    room.sweep(0, 0)
    assert (visitor.get("upload"), room.ledger.bytes, len(room.cache)) == (None, 0, 0)


def test_only_a_cookie_that_looks_random_names_a_visitor():
    fresh = new_id()
    assert id_in({COOKIE: fresh}) == fresh != new_id()
    assert [id_in(cookies) for cookies in ({}, {COOKIE: ""}, {COOKIE: "guest"})] == [None] * 3
