"""Shares and rates as they are written in a sentence."""

import math
from collections.abc import Callable

import numpy as np

from bqr_core.stats.intervals import Rate


def percent(share: float) -> str:
    """Three digits, and more next to 100%, where the distance from it is what matters."""
    digits = 3 - math.floor(math.log10(100 * (1 - share))) if 0.99 < share < 1 else 3
    return np.format_float_positional(100 * share, digits, fractional=False, trim="-") + "%"


def chance(probability: float) -> str:
    """A percentage that never rounds to certainty."""
    return "under 1%" if probability < 0.01 else "over 99%" if probability > 0.99 else f"{probability:.0%}"


def out_of(rate: Rate, noun: str = "", spell: Callable[[float], str] = "{:.1%}".format) -> str:
    """``3 of 1,200 rows (0.2%)``. Among no rows there is no share to give."""
    counts = f"{rate.count:,} of {rate.total:,} {noun}".rstrip()
    return f"{counts} ({spell(rate.value)})" if rate.total else counts
