"""One worker thread that gives every job a short turn.

A thread for each job would have them fight over the interpreter's lock, and a GPU wants one owner.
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
from bqr_core.work import Call, Work

T = TypeVar("T")

TURN_SECONDS = 0.01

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


class Scheduler:
    """Runs each key once, for as long as some owner holds it, and caches what it returns."""

    def __init__(
        self, cache: Cache, *, max_running: int = 48, max_waiting: int = 100, max_held: int = 6, max_calls: int = 4,
        max_large_owners: int = 2,
    ) -> None:  # fmt: skip
        self.cache, self.max_running, self.max_waiting, self.max_held = cache, max_running, max_waiting, max_held
        self.max_large_owners = max_large_owners
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._held: dict[Hashable, dict[Hashable, Job[Any]]] = {}
        self._line: deque[_Task] = deque()
        self._turns: deque[_Task] = deque()
        self._running: set[_Task] = set()
        self._call_slots = threading.Semaphore(max_calls)
        self._changed = threading.Condition()
        self._worker: threading.Thread | None = None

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
            result = self.cache.get(key, _MISSING)
            job = Job(key).end("finished", result) if result is not _MISSING else self._jobs.get(key)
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

    def place_in_line(self, job: Job[Any]) -> int:
        """1 for the next to start; 0 once it has."""
        with self._changed:
            return next((place for place, task in enumerate(self._line, 1) if task.job is job), 0)

    def _enqueue(self, task: _Task) -> Job[Any]:
        if not self._may_start(task) and len(self._line) >= self.max_waiting:
            raise QueueFullError
        self._jobs[task.job.key] = task.job
        self._line.append(task)
        self._admit()
        if self._worker is None:
            self._worker = threading.Thread(target=self._work, name="bqr-worker", daemon=True)
            self._worker.start()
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
            self._changed.notify()

    def _let_go(self, job: Job[Any] | None) -> None:
        if job is None or job.ended or any(job in held.values() for held in self._held.values()):
            return
        del self._jobs[job.key]
        self._line = deque(task for task in self._line if task.job is not job)
        job.end("stopped")  # if it has started, the worker closes it at its next turn

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._turns)
            self._take_turn(self._turns.popleft())

    def _take_turn(self, task: _Task) -> None:
        try:
            call = self._advance(task)
            if task.job.ended:
                if task.work:
                    task.work.close()
                self._retire(task)
            elif call:
                threading.Thread(target=self._call, args=(task, call), name="bqr-call", daemon=True).start()
            else:
                self._turns.append(task)
        except StopIteration as finished:
            self._retire(task, result=finished.value)
        except BaseException as error:  # a panic in a Rust extension is no Exception, and must not end the worker
            if not isinstance(error, InputError):
                _log.exception("A job failed")
            traceback.clear_frames(error.__traceback__)  # or the error would keep the job's tables alive
            self._retire(task, error=_ordinary(error))

    def _advance(self, task: _Task) -> Call | None:
        job, deadline = task.job, time.monotonic() + TURN_SECONDS
        while not job.ended and time.monotonic() < deadline:
            task.work = task.work or task.make_work()
            reply, thrown, task.reply, task.thrown = task.reply, task.thrown, None, None
            step = task.work.throw(thrown) if thrown else task.work.send(reply)
            if isinstance(step, Call):
                return step
            job.done, job.text = step.done, step.text
            if step.partial is not None and step.partial is not job.partial:
                job.partial = step.partial
                job.news += 1
        return None

    def _call(self, task: _Task, call: Call) -> None:
        with self._call_slots:
            try:
                task.reply = None if task.job.ended else call.function()
            except BaseException as error:
                task.thrown = _ordinary(error)
        with self._changed:
            self._turns.append(task)
            self._changed.notify()

    def _retire(self, task: _Task, result: Any = None, error: Exception | None = None) -> None:
        job = task.job
        if not job.ended and error is None:
            try:
                self.cache.put(job.key, result)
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
