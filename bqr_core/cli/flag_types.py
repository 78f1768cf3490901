"""Readers of flags' values. Each refusal says what the flag takes."""

import math
from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ArgumentTypeError(f"{text!r} is not a number; write it with a decimal point, such as 0.5")
    return value


def share(text: str) -> float:
    """0.05, or 5%."""
    return number(text[:-1]) / 100 if text.endswith("%") else number(text)


def whole(least: int, most: int = 2**32 - 1) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
            raise ArgumentTypeError(f"{text!r} is not a whole number from {least:,} to {most:,}")
        return int(text)

    return read


def positive_or(*words: str) -> Callable[[str], float | str]:
    def read(text: str) -> float | str:
        try:
            if text in words or float(text) > 0:
                return text if text in words else float(text)
        except ValueError:
            pass
        raise ArgumentTypeError(f"{text!r} is neither a number above 0 nor {' nor '.join(words)}")

    return read


def several(read: Callable[[str], T]) -> Callable[[str], tuple[T, ...]]:
    """Values separated by commas."""
    return lambda text: tuple(read(part.strip()) for part in text.split(","))
