"""Drawings to start from."""

from functools import cache

import numpy as np

from bqr_core.data.drawings.drawing import Drawing
from bqr_core.records import Bools, Floats

FIRST = "Moons"
_KNOTS = 52  # of a curve: one every fifth step of the grid


@cache
def starts(count: int = 400) -> dict[str, Drawing]:
    """By their titles. Each but the empty one has about ``count`` points, or is a curve.

    The last of each kind is blank.
    """
    rng = np.random.default_rng(0)
    yes, rare = np.arange(count) % 2 == 1, np.arange(count) % 16 == 0
    side, along = np.where(yes, 1.0, -1.0)[:, None], np.linspace(0, 1, count)

    def circle(turns: Floats) -> Floats:
        return np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])

    def scattered(centres: Floats, spread: float, labels: Bools = yes) -> Drawing:
        return Drawing.of("points", centres + rng.normal(0, spread, (count, 2)), labels)

    def curve(heights: Floats) -> Drawing:
        return Drawing.of("curve", np.column_stack([x, heights]), np.zeros(_KNOTS, dtype=bool))

    x, outward = np.linspace(-1, 1, _KNOTS), np.sqrt(0.02 + 0.98 * along)
    corners = rng.choice([-0.42, 0.42], (count, 1)) * np.column_stack([np.ones(count), side])
    return {
        "Moons": scattered(side * (circle(along / 2) * [0.5, 0.7] - [0.25, 0.17]), 0.11),
        "Rings": scattered(circle(along) * (0.5 - 0.21 * side), 0.09),
        "XOR": scattered(corners, 0.2),
        "Spirals": scattered(side * 0.88 * outward[:, None] * circle(1.25 * outward), 0.05),
        "Overlapping clouds": scattered(side * [0.25, 0.15], 0.26),
        "A rare class": scattered(np.where(rare[:, None], [0.4, 0.3], [-0.15, -0.1]), 0.24, rare),
        "An empty canvas": Drawing("points", ()),
        "A wave": curve(0.5 * np.sin(6 * x)),
        "A bowl": curve(1.1 * x**2 - 0.45),
        "A step": curve(0.4 * np.tanh(20 * x)),
        "A flat line": curve(0 * x),
    }
