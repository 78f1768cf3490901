"""The command's surroundings: a progress line, users' text made harmless, output that fails, and signals."""

import io
import os
import re
import shutil
import signal
import sys
import textwrap
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import NoReturn, TextIO, TypeVar

from bqr_core.data.output import writing_to
from bqr_core.work import Progress, Work, drain

T = TypeVar("T")

WIDEST = 110
BAR_WIDTH = 24
SECONDS_BETWEEN_DRAWS = 0.1
_ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


class _Terminated(BaseException):
    """Carries the signal's number."""


def printable(text: str) -> str:
    """One line with no control characters, so that a cell cannot move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def bullets(heading: str, lines: Iterable[str]) -> str:
    items = [wrapped(line, first="  - ") for line in lines]
    return "\n".join([heading, *items]) if items else ""


def wrapped(text: str, first: str = "") -> str:
    width = min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST)
    return textwrap.fill(
        printable(text), width, initial_indent=first, subsequent_indent=" " * len(first), break_on_hyphens=False
    )


def with_progress(work: Work[T]) -> T:
    """Run work to its end. A terminal sees a bar on stderr, wiped afterwards; a pipe or a log sees nothing."""
    if not sys.stderr.isatty():
        return drain(work)
    next_draw = 0.0

    def draw(progress: Progress) -> None:
        nonlocal next_draw
        if time.monotonic() >= next_draw:
            next_draw = time.monotonic() + SECONDS_BETWEEN_DRAWS
            bar = "#" * round(BAR_WIDTH * progress.done)
            _overwrite(f"[{bar:<{BAR_WIDTH}}] {progress.done:4.0%} {printable(progress.text)}")

    try:
        return drain(work, draw)
    finally:
        _overwrite("")


def _overwrite(line: str) -> None:
    width = shutil.get_terminal_size().columns - 1
    print(f"\r{line:<{width}.{width}}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def printing_to(stream: TextIO) -> Iterator[None]:
    """What the block prints is written at its end, where a failure can only be this stream's."""
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            yield
    finally:
        with writing_to("The standard output"):
            try:
                if text := printed.getvalue():
                    print(text, end="", file=stream, flush=True)
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python complains again as it exits
                raise


@contextmanager
def tidy_when_terminated() -> Iterator[None]:
    """A signal to end unwinds the block first, so that no half-written file stays. One that is ignored stays so."""

    def unwind(number: int, _frame: object) -> NoReturn:
        raise _Terminated(number)

    may_listen = threading.current_thread() is threading.main_thread()
    numbers = [number for number in _ENDING_SIGNALS if may_listen and signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in numbers:
            signal.signal(number, unwind)
        yield
    except _Terminated as stop:
        signal.signal(stop.args[0], signal.SIG_DFL)
        signal.raise_signal(stop.args[0])
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
