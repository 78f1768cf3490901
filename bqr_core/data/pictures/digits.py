"""Two handwritten digits as a sample, and a visitor's own strokes as one more of them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from bqr_core.data.pictures.cells import as_cell
from bqr_core.errors import InputError
from bqr_core.records import Floats

DIGITS = (3, 8)
MOST_POINTS = 5000
# The sample's digits fill the height of their square and about two thirds of its width, in a thick pen.
SIDE, WIDEST, PEN = 8, 0.66, 0.17
_FINE = 128  # strokes are drawn at this size, and then shrunk


def digits_table() -> pd.DataFrame:
    """In the order in which a zip with a folder for each is read."""
    from sklearn.datasets import load_digits

    digits = load_digits()
    rows = np.concatenate([np.flatnonzero(digits.target == digit) for digit in DIGITS])
    pictures = [as_cell(Image.fromarray(np.uint8(255 - ink * 255 / 16))) for ink in digits.images[rows]]
    return pd.DataFrame({"picture": pictures, "label": pd.Categorical(digits.target[rows].astype(str))})


def drawn_digit(strokes: Sequence[Sequence[Sequence[float]]]) -> str:
    """Strokes are lists of (x, y), from the top left. They are centred and sized as the sample's digits were."""
    lines = _checked(strokes)
    low, high = np.vstack(lines).min(axis=0), np.vstack(lines).max(axis=0)
    room, extent = np.array([WIDEST - PEN, 1 - PEN]), np.maximum(high - low, 1e-3)
    scale = np.minimum(room / extent, room[1] / extent.max())
    image, radius = Image.new("L", (_FINE, _FINE), 255), PEN * _FINE / 2
    pen = ImageDraw.Draw(image)
    for line in lines:
        points = [(x, y) for x, y in _FINE * (0.5 + (line - (low + high) / 2) * scale)]
        pen.line(points, fill=0, width=round(2 * radius))
        for point in points:
            pen.circle(point, radius, fill=0)
    return as_cell(image.reduce(_FINE // SIDE))


def _checked(strokes: Sequence[Sequence[Sequence[float]]]) -> list[Floats]:
    try:
        lines: list[Floats] = [np.array(stroke, dtype=float).reshape(len(stroke), 2) for stroke in strokes]
        if 0 < sum(map(len, lines)) <= MOST_POINTS and all(((line >= 0) & (line <= 1)).all() for line in lines):
            return lines
    except (TypeError, ValueError):
        pass
    raise InputError(f"A drawing must have 1 to {MOST_POINTS:,} points, all on the pad. Clear it, and draw again.")
