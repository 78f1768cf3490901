"""One piece of slow work, and what onlookers may know of it."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, TypeVar

from bqr_core.work import Notice, Progress

T = TypeVar("T")


@dataclass(eq=False)
class Job(Generic[T]):
    """Only the scheduler writes to a job. Each new ``partial`` answer adds one to ``news``."""

    key: Hashable
    state: Literal["waiting", "running", "finished", "failed", "stopped"] = "waiting"
    done: float = 0.0
    text: str = ""
    partial: Any = None
    news: int = 0
    notices: tuple[str, ...] = ()
    error: Exception | None = None
    _result: Any = None
    _ended: threading.Event = field(default_factory=threading.Event)
    _answered: threading.Event = field(default_factory=threading.Event)

    @property
    def finished(self) -> bool:
        return self.state == "finished"

    @property
    def ended(self) -> bool:
        return self._ended.is_set()

    @property
    def result(self) -> T:
        """What the work returned, or None until it has."""
        return self._result

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job has ended, after waiting at most this long for it to."""
        return self._ended.wait(seconds)

    def wait_for_answer(self, seconds: float) -> None:
        """Wait at most this long for a first partial answer, or for the end."""
        self._answered.wait(seconds)

    def record(self, step: Progress | Notice) -> None:
        if isinstance(step, Notice):
            self.notices = tuple(dict.fromkeys((*self.notices, step.text)))
            return
        self.done, self.text = step.done, step.text
        if step.partial is not None and step.partial is not self.partial:
            self.partial = step.partial
            self.news += 1
            self._answered.set()

    def end(
        self, state: Literal["finished", "failed", "stopped"], result: Any = None, error: Exception | None = None
    ) -> "Job[T]":
        self._result, self.error, self.state = result, error, state
        self._ended.set()
        self._answered.set()
        return self

    def frozen(self) -> "Job[T]":
        """This job as it stands, for someone who has stopped watching. It may go on for others."""
        return replace(self, _ended=threading.Event(), _answered=threading.Event()).end("stopped")
