"""Slow work as a generator, so that whoever drives it can show progress, take turns or stop it."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """How far work has come. ``partial`` is the best answer so far; None means that the last one still stands."""

    done: float
    text: str = ""
    partial: Any = None


@dataclass(frozen=True)
class Call:
    """A call that cannot yield. The driver runs it where it blocks nobody, and sends back its result."""

    function: Callable[[], Any]


@dataclass(frozen=True)
class Needs:
    """What the next stretch of work will take. A driver that serves others too may make it wait, or refuse."""

    memory: int = 0  # in bytes
    gpu: bool = False


@dataclass(frozen=True)
class Notice:
    """A sentence to show with the result, however deep in the work it arose."""

    text: str


Step = Progress | Call | Needs | Notice
Work = Generator[Step, Any, T]


def blocking(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Work[T]:
    """``result = yield from blocking(f, x)`` is ``f(x)``, off the shared worker. ``f`` must not touch the GPU."""
    return (yield Call(partial(function, *args, **kwargs)))


def relay(work: Work[T], convert: Callable[[Progress], Progress]) -> Work[T]:
    """The same work, with each report passed through ``convert``."""
    resume: Callable[[Any], Step] = work.send
    reply = None
    try:
        while True:
            try:
                step = resume(reply)
            except StopIteration as finished:
                return finished.value
            report = convert(step) if isinstance(step, Progress) else step
            try:
                resume, reply = work.send, (yield report)
            except Exception as error:
                resume, reply = work.throw, error
    finally:
        work.close()


def stage(work: Work[T], start: float, end: float, text: str = "") -> Work[T]:
    """``work`` as the stretch from ``start`` to ``end`` of a longer job. Its partial answers stay its own."""
    return relay(
        work, lambda step: replace(step, done=start + step.done * (end - start), text=text or step.text, partial=None)
    )


def drain(work: Work[T], on_progress: Callable[[Progress], object] | None = None) -> T:
    """Run work to its end on this thread."""
    resume: Callable[[Any], Step] = work.send
    reply = None
    while True:
        try:
            step = resume(reply)
        except StopIteration as finished:
            return finished.value
        resume, reply = work.send, None
        if isinstance(step, Call):
            try:
                reply = step.function()
            except Exception as error:
                resume, reply = work.throw, error
        elif on_progress and isinstance(step, Progress):
            on_progress(step)
