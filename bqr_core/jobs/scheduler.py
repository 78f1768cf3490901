"""One worker thread that gives every job a short turn.

A thread for each job would have them fight over the interpreter's lock, and a GPU wants one owner. Only a job
whose turns cannot be short, as on a very wide table, moves aside to a second thread, so that it delays nobody else.
"""

import logging
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from bqr_core.errors import InputError
from bqr_core.jobs.cache import Cache
from bqr_core.jobs.job import Job
from bqr_core.work import Call, Needs, Notice, Progress, Work

T = TypeVar("T")

TURN_SECONDS = 0.01
LONG_TURN_SECONDS = 0.05  # of the processor's time
MEGABYTE = 2**20
FREE_BYTES = 8 * MEGABYTE  # a job that needs no more never waits for memory
HEAVY_BYTES = 160 * MEGABYTE  # and one that needs more will have long turns

_log = logging.getLogger(__name__)
_MISSING = object()


class QueueFullError(Exception):
    """The waiting line has no room."""


@dataclass(eq=False)
class _Task:
    """A job, with where its work stands."""

    job: Job[Any]
    make_work: Callable[[], Work[Any]]
    large_for: Hashable = None  # who asked for it, if it needs much memory
    work: Work[Any] | None = None
    reply: Any = None
    thrown: Exception | None = None
    memory: int = 0  # that it holds or, while it waits, wants
    uses_gpu: bool = False
    overran: bool = False

    @property
    def goes_aside(self) -> bool:
        return not self.uses_gpu and (self.overran or self.memory > HEAVY_BYTES)


class Scheduler:
    """Runs each key once, for as long as some owner holds it, and caches what it returns."""

    def __init__(
        self, cache: Cache, *, max_running: int = 48, max_waiting: int = 100, max_held: int = 6, max_calls: int = 4,
        max_large_owners: int = 2, max_bytes: int = 800 * MEGABYTE,
    ) -> None:  # fmt: skip
        self.cache, self.max_running, self.max_waiting, self.max_held = cache, max_running, max_waiting, max_held
        self.max_large_owners, self.max_bytes = max_large_owners, max_bytes
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._held: dict[Hashable, dict[Hashable, Job[Any]]] = {}
        self._line: deque[_Task] = deque()
        self._turns: deque[_Task] = deque()
        self._long_turns: deque[_Task] = deque()
        self._short_of_memory: deque[_Task] = deque()
        self._running: set[_Task] = set()
        self._call_slots = threading.Semaphore(max_calls)
        self._changed = threading.Condition()
        self._started = False

    def submit(
        self, key: Hashable, make_work: Callable[[], Work[T]], *, owner: Hashable, slot: Hashable = None,
        large: bool = False,
    ) -> Job[T]:  # fmt: skip
        """The job for ``key``: finished if cached, shared if under way, else new.

        An owner holds one job a slot, so asking again with other settings lets the old job go. Past ``max_held``
        slots, the one that was asked for longest ago is let go too. Only a few owners at a time have ``large`` jobs
        running, which bounds memory; other jobs pass those that wait.
        """
        with self._changed:
            job = self._cached(key) or self._jobs.get(key)
            held = self._held.setdefault(owner, {})
            previous = held.pop(slot, None)
            if previous is not job:
                self._let_go(previous)
            if job is None:
                job = self._enqueue(_Task(Job(key), make_work, owner if large else None))
            if not job.ended:
                held[slot] = job
            if len(held) > self.max_held:
                self._let_go(held.pop(next(iter(held))))
            if not held:
                self._held.pop(owner, None)
            return job

    def release(self, owner: Hashable, key: Hashable = _MISSING) -> None:
        """The owner no longer wants this key, or any. A job stops when nobody does."""
        with self._changed:
            held = self._held.get(owner, {})
            for slot in [slot for slot, job in held.items() if key is _MISSING or job.key == key]:
                self._let_go(held.pop(slot))
            if not held:
                self._held.pop(owner, None)

    @property
    def running(self) -> int:
        return len(self._running)

    def place_in_line(self, job: Job[Any]) -> int:
        """1 for the next to start; 0 once it has."""
        with self._changed:
            return next((place for place, task in enumerate(self._line, 1) if task.job is job), 0)

    def _cached(self, key: Hashable) -> Job[Any] | None:
        if (result := self.cache.get(key, _MISSING)) is _MISSING:
            return None
        return Job(key, notices=self.cache.get((Notice, key), ())).end("finished", result)

    def _enqueue(self, task: _Task) -> Job[Any]:
        if not self._may_start(task) and len(self._line) >= self.max_waiting:
            raise QueueFullError
        self._jobs[task.job.key] = task.job
        self._line.append(task)
        self._admit()
        if not self._started:
            self._started = True
            for name, turns in (("bqr-worker", self._turns), ("bqr-long-turns", self._long_turns)):
                threading.Thread(target=self._work, args=(turns,), name=name, daemon=True).start()
        return task.job

    def _may_start(self, task: _Task) -> bool:
        large_owners = {one.large_for for one in (*self._running, task)} - {None}
        return len(self._running) < self.max_running and len(large_owners) <= self.max_large_owners

    def _admit(self) -> None:
        for task in filter(self._may_start, list(self._line)):
            self._line.remove(task)
            task.job.state = "running"
            self._running.add(task)
            self._turns.appendleft(task)  # so that a short job answers at once in a busy room
            self._changed.notify_all()
        waiting = self._short_of_memory
        free = self.max_bytes - sum(task.memory for task in self._running if task not in waiting)
        for task in list(waiting):
            free -= 0 if task.job.ended else task.memory  # even if it has to wait, so that no later job passes it
            if task.job.ended or free >= 0:
                waiting.remove(task)
                self._give_turn(task)

    def _give_turn(self, task: _Task) -> None:
        with self._changed:
            (self._long_turns if task.goes_aside else self._turns).append(task)
            self._changed.notify_all()

    def _provide(self, task: _Task, needs: Needs) -> None:
        """What a job held before is given back first, so two jobs never wait for each other."""
        task.uses_gpu |= needs.gpu
        if needs.memory > self.max_bytes:
            task.thrown = InputError(
                f"This needs about {needs.memory / MEGABYTE:,.0f} MB of memory, and the server can give "
                f"{self.max_bytes / MEGABYTE:,.0f} MB. Leave out columns with many different values, choose smaller "
                "layers or fewer members, or use the bqr command on a computer of your own."
            )
        with self._changed:
            task.memory = needs.memory if FREE_BYTES < needs.memory <= self.max_bytes else 0
            if task.memory:
                self._short_of_memory.append(task)
            else:
                self._give_turn(task)
            self._admit()
            if task in self._short_of_memory:
                task.job.text = "waiting for memory, which other visitors' models are using"

    def _let_go(self, job: Job[Any] | None) -> None:
        if job is None or job.ended or any(job in held.values() for held in self._held.values()):
            return
        del self._jobs[job.key]
        self._line = deque(task for task in self._line if task.job is not job)
        job.end("stopped")  # if it has started, the worker closes it at its next turn
        self._admit()

    def _work(self, turns: deque[_Task]) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: turns)
            self._take_turn(turns.popleft())

    def _take_turn(self, task: _Task) -> None:
        try:
            started = time.thread_time()
            request = self._advance(task)
            task.overran = time.thread_time() - started > LONG_TURN_SECONDS
            if task.job.ended:
                if task.work:
                    task.work.close()
                self._retire(task)
            elif isinstance(request, Call):
                threading.Thread(target=self._call, args=(task, request), name="bqr-call", daemon=True).start()
            elif request:
                self._provide(task, request)
            else:
                self._give_turn(task)
        except StopIteration as finished:
            self._retire(task, result=finished.value)
        except BaseException as error:  # a panic in a Rust extension is no Exception, and must not end the worker
            if not isinstance(error, InputError):
                _log.exception("A job failed")
            traceback.clear_frames(error.__traceback__)  # or the error would keep the job's tables alive
            self._retire(task, error=InputError(str(error)) if isinstance(error, InputError) else _ordinary(error))

    def _advance(self, task: _Task) -> Call | Needs | None:
        job, deadline = task.job, time.monotonic() + TURN_SECONDS
        while not job.ended and time.monotonic() < deadline:
            task.work = task.work or task.make_work()
            reply, thrown, task.reply, task.thrown = task.reply, task.thrown, None, None
            step = task.work.throw(thrown) if thrown else task.work.send(reply)
            if not isinstance(step, Progress | Notice):
                return step
            job.record(step)
        return None

    def _call(self, task: _Task, call: Call) -> None:
        with self._call_slots:
            try:
                task.reply = None if task.job.ended else call.function()
            except BaseException as error:
                task.thrown = _ordinary(error)
        self._give_turn(task)

    def _retire(self, task: _Task, result: Any = None, error: Exception | None = None) -> None:
        job = task.job
        if not job.ended and error is None:
            try:
                self.cache.put(job.key, result)
                if job.notices or self.cache.get((Notice, job.key)):
                    self.cache.put((Notice, job.key), job.notices)
            except Exception:
                _log.exception("A result could not be cached")
        with self._changed:
            if not job.ended:
                del self._jobs[job.key]
                job.end("failed" if error else "finished", result, error)
                for owner in list(self._held):
                    self.release(owner, job.key)
            self._running.remove(task)
            self._admit()


def _ordinary(error: BaseException) -> Exception:
    return error if isinstance(error, Exception) else RuntimeError(repr(error))
