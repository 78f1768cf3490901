import sys
import threading
import time
from functools import partial

import pytest

from bqr_core.errors import InputError
from bqr_core.jobs.cache import Cache
from bqr_core.jobs.scheduler import HEAVY_BYTES, LONG_TURN_SECONDS, MEGABYTE, QueueFullError, Scheduler
from bqr_core.work import Needs, Progress, blocking

PATIENCE = 60


class Endless:
    """Work that goes on until it is told to finish, and tells when it has started and been closed."""

    def __init__(self):
        self.started, self.closed, self.finish = threading.Event(), threading.Event(), threading.Event()
        self.starts = 0

    def __call__(self):
        self.starts += 1
        try:
            while not self.finish.is_set():
                yield Progress(0.5, "going", partial="so far")
                self.started.set()
                time.sleep(0.001)
            return "whole"
        finally:
            self.closed.set()


def answer(value):
    yield Progress(1.0)
    return value


def outcome(job):
    assert job.wait(PATIENCE)
    return job.state, job.result


@pytest.fixture
def make_scheduler():
    made = []

    def make(**limits):
        made.append(Scheduler(Cache(2**20, 100), **limits))
        return made[-1]

    yield make
    for scheduler in made:
        for owner in "abc":
            scheduler.release(owner)


def test_identical_requests_share_one_computation_and_then_its_result(make_scheduler):
    scheduler, work = make_scheduler(), Endless()
    first, second = (scheduler.submit("key", work, owner=owner) for owner in "ab")
    assert work.started.wait(PATIENCE)
    assert (first.done, first.text, first.partial, first.news) == (0.5, "going", "so far", 1)
    work.finish.set()
    assert outcome(first) == outcome(second) == ("finished", "whole")
    assert scheduler.submit("key", work, owner="c").result == "whole"
    assert work.starts == 1


def test_a_short_job_ends_while_a_long_one_goes_on(make_scheduler):
    scheduler, work = make_scheduler(), Endless()
    long = scheduler.submit("long", work, owner="a")
    assert work.started.wait(PATIENCE)
    assert outcome(scheduler.submit("short", lambda: answer(1), owner="b")) == ("finished", 1)
    assert long.state == "running"


def test_a_call_that_cannot_yield_holds_nobody_up(make_scheduler):
    scheduler, gate = make_scheduler(), threading.Event()
    stuck = scheduler.submit("stuck", lambda: blocking(gate.wait, PATIENCE), owner="a")
    assert outcome(scheduler.submit("other", lambda: blocking(sum, [1, 2]), owner="b")) == ("finished", 3)
    assert not stuck.ended
    gate.set()
    assert outcome(stuck) == ("finished", True)


def test_a_job_stops_only_when_its_last_owner_lets_go(make_scheduler):
    scheduler, work = make_scheduler(), Endless()
    job, _ = (scheduler.submit("key", work, owner=owner) for owner in "ab")
    assert work.started.wait(PATIENCE)
    scheduler.release("a", "key")
    assert job.state == "running"
    scheduler.release("b")
    assert job.state == "stopped"
    assert work.closed.wait(PATIENCE)
    assert outcome(scheduler.submit("key", lambda: answer("afresh"), owner="a")) == ("finished", "afresh")


def test_new_settings_in_a_slot_replace_the_old_job_but_asking_again_does_not(make_scheduler):
    scheduler = make_scheduler()
    old = scheduler.submit(0.1, Endless(), owner="a", slot="noise")
    assert scheduler.submit(0.1, Endless(), owner="a", slot="noise") is old
    assert not old.ended
    scheduler.submit(0.2, Endless(), owner="a", slot="noise")
    assert old.state == "stopped"


def test_an_owner_holds_a_bounded_number_of_jobs(make_scheduler):
    scheduler = make_scheduler(max_held=2)
    others = scheduler.submit("theirs", Endless(), owner="b")
    jobs = [scheduler.submit(number, Endless(), owner="a", slot=number) for number in range(4)]
    assert [job.ended for job in [*jobs, others]] == [True, True, False, False, False]


def test_the_line_is_bounded_and_moves_in_order(make_scheduler):
    scheduler, works = make_scheduler(max_running=1, max_waiting=2), [Endless() for _ in range(3)]
    jobs = [scheduler.submit(owner, work, owner=owner) for owner, work in zip("abc", works, strict=True)]
    assert [scheduler.place_in_line(job) for job in jobs] == [0, 1, 2]
    with pytest.raises(QueueFullError):
        scheduler.submit("one too many", Endless(), owner="d")
    works[0].finish.set()
    assert works[1].started.wait(PATIENCE)
    assert scheduler.place_in_line(jobs[2]) == 1
    scheduler.release("c")
    works[1].finish.set()
    assert outcome(scheduler.submit("later", lambda: answer(1), owner="d")) == ("finished", 1)
    assert works[2].starts == 0


def test_large_jobs_of_a_few_owners_run_at_a_time_and_small_ones_pass_the_rest(make_scheduler):
    scheduler, works = make_scheduler(max_large_owners=1, max_waiting=2), [Endless() for _ in range(4)]
    jobs = [scheduler.submit(n, works[n], owner=owner, slot=n, large=True) for n, owner in enumerate("abac")]
    assert [scheduler.place_in_line(job) for job in jobs] == [0, 1, 0, 2]
    assert outcome(scheduler.submit("small", lambda: answer(1), owner="d")) == ("finished", 1)
    with pytest.raises(QueueFullError):
        scheduler.submit("one too many", Endless(), owner="d", large=True)
    works[0].finish.set()
    assert outcome(jobs[0]) == ("finished", "whole")
    assert jobs[1].state == "waiting"
    scheduler.release("a")
    assert works[1].started.wait(PATIENCE)
    assert (jobs[3].state, works[3].starts) == ("waiting", 0)


def fails_on_the_worker():
    yield Progress(0.1)
    raise InputError("mend this")


def fails_when_closed(started):
    try:
        while True:
            yield Progress(0.1)
            started.set()
    finally:
        raise RuntimeError("on the way out")


@pytest.mark.parametrize(
    ("make_work", "error"),
    [
        (fails_on_the_worker, InputError),
        (lambda: blocking(int, "x"), ValueError),
        (lambda: 1 / 0, ZeroDivisionError),
        (lambda: blocking(sys.exit, 3), RuntimeError),
        (sys.exit, RuntimeError),
    ],
)
def test_a_failure_reaches_only_its_owner_and_is_not_cached(make_scheduler, make_work, error):
    scheduler, work = make_scheduler(), Endless()
    bystander = scheduler.submit("bystander", work, owner="a")
    failed = scheduler.submit("bad", make_work, owner="b")
    assert outcome(failed) == ("failed", None)
    assert isinstance(failed.error, error)
    work.finish.set()
    assert outcome(bystander) == ("finished", "whole")
    assert outcome(scheduler.submit("bad", lambda: answer("mended"), owner="b")) == ("finished", "mended")


def test_work_that_fails_as_it_is_closed_frees_its_place(make_scheduler):
    scheduler, started = make_scheduler(max_running=1), threading.Event()
    scheduler.submit("bad", lambda: fails_when_closed(started), owner="a")
    assert started.wait(PATIENCE)
    scheduler.release("a")
    assert outcome(scheduler.submit("next", lambda: answer(1), owner="b")) == ("finished", 1)


def test_work_may_catch_the_error_of_its_own_call(make_scheduler):
    def careful():
        try:
            return (yield from blocking(int, "x"))
        except ValueError:
            return "caught"

    assert outcome(make_scheduler().submit("key", careful, owner="a")) == ("finished", "caught")


def needing(needs, work):
    yield needs
    return (yield from work())


def threads_after(needs, turn):
    """The thread that takes the turn after this one."""
    yield needs
    turn()
    yield Progress(0.5)
    return threading.current_thread().name


def test_jobs_wait_for_memory_in_order_and_small_ones_pass(make_scheduler):
    scheduler, works, jobs = make_scheduler(max_bytes=100 * MEGABYTE), [Endless() for _ in range(3)], []
    for owner, megabytes, work in zip("abc", (60, 60, 30), works, strict=True):
        jobs.append(scheduler.submit(owner, partial(needing, Needs(megabytes * MEGABYTE), work), owner=owner))
        small = scheduler.submit(("small", owner), partial(needing, Needs(MEGABYTE), lambda: answer(1)), owner="d")
        assert outcome(small) == ("finished", 1)
    assert works[0].started.wait(PATIENCE)
    assert [work.starts for work in works] == [1, 0, 0]
    assert "waiting for memory" in jobs[1].text
    scheduler.release("b")
    assert works[2].started.wait(PATIENCE)
    later = scheduler.submit("later", partial(needing, Needs(60 * MEGABYTE), lambda: answer(2)), owner="b")
    works[0].finish.set()
    assert (outcome(later), works[1].starts) == (("finished", 2), 0)


def test_a_job_that_needs_more_than_the_server_has_is_refused_before_it_starts(make_scheduler):
    work = Endless()
    job = make_scheduler(max_bytes=100 * MEGABYTE).submit(0, partial(needing, Needs(150 * MEGABYTE), work), owner="a")
    assert (outcome(job), work.starts) == (("failed", None), 0)
    assert isinstance(job.error, InputError)
    assert "150 MB of memory, and the server can give 100 MB" in str(job.error)


def test_a_heavy_jobs_turn_holds_nobody_up(make_scheduler):
    scheduler, begun, gate = make_scheduler(), threading.Event(), threading.Event()
    heavy = partial(threads_after, Needs(2 * HEAVY_BYTES), lambda: (begun.set(), gate.wait(PATIENCE)))
    stuck = scheduler.submit("heavy", heavy, owner="a")
    assert begun.wait(PATIENCE)
    assert outcome(scheduler.submit("other", lambda: answer(1), owner="b")) == ("finished", 1)
    assert not stuck.ended
    gate.set()


@pytest.mark.parametrize(("gpu", "thread"), [(False, "bqr-long-turns"), (True, "bqr-worker")])
def test_a_job_that_overruns_its_turn_moves_aside_unless_it_uses_the_gpu(make_scheduler, gpu, thread):
    def long_turn():
        end = time.thread_time() + 2 * LONG_TURN_SECONDS
        while time.thread_time() < end:
            pass

    job = make_scheduler().submit("key", partial(threads_after, Needs(gpu=gpu), long_turn), owner="a")
    assert outcome(job) == ("finished", thread)
