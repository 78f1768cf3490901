"""Printing for people: a progress line, and users' text made harmless."""

import re
import shutil
import sys
import time
from typing import TypeVar

from bqr_core.work import Progress, Work, drain

T = TypeVar("T")

BAR_WIDTH = 24
SECONDS_BETWEEN_DRAWS = 0.1


def printable(text: str) -> str:
    """One line with no control characters, so that a cell cannot move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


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
