"""A drawing, its code in a link, and its table. The code is public: docs/links.md describes it."""

import math
import re
import string
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bqr_core.data.labels import FEWEST_ROWS_OF_A_CLASS
from bqr_core.data.synthetic import Curve, Draw, Noise, exponential, normal, uniform
from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats
from bqr_core.words import counted

MOST_POINTS = 1000  # 3,000 characters of link, where nginx takes 8,000
EDGE = 255  # x and y are whole numbers up to this in a code, and run from −1 to 1 in a table
CURVE_ROWS = 2000
FILE_NAME = "drawing_rows.csv"
NOISE_SIZES = (0.02, 0.8, 0.25)  # the least, the most and the default
NOISES: dict[str, Callable[[float], Noise]] = {  # each from its standard deviation
    "normal": normal,
    "uniform": lambda sd: uniform(sd * math.sqrt(3)),
    "skewed": exponential,
}

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"
_CODE = re.compile(r"(points|curve)\.([0-9]{1,6})\.([A-Za-z0-9_-]*)")


@dataclass(frozen=True)
class Drawing:
    """Points (x, y, mark). A mark is 0 for no or 1 for yes, plus 2 if the Flip tool made it so.

    The points of a curve are joined up, and its rows are drawn from it with noise.
    """

    kind: str
    points: tuple[tuple[int, int, int], ...]
    noise_shape: str = "normal"
    noise_size: float = NOISE_SIZES[2]

    @classmethod
    def of(cls, kind: str, places: Floats, labels: Bools) -> Self:
        """From places (points, 2) between −1 and 1. Of two on one spot the last stays: twins would look like a leak."""
        x, y = np.rint((places.clip(-1, 1) + 1) * EDGE / 2).astype(int).T.tolist()
        marks = dict(zip(zip(x, y, strict=True), labels.astype(int).tolist(), strict=True))
        return cls(kind, tuple((*spot, mark) for spot, mark in marks.items()))

    @classmethod
    def read(cls, code: str) -> Self:
        if not (match := _CODE.fullmatch(code)):
            raise InputError("It is not written as Playground writes one: copy the link again.")
        kind, count, digits = match[1], int(match[2]), match[3]
        if count > MOST_POINTS:
            raise InputError(f"It has {count:,} points, and a drawing holds at most {MOST_POINTS:,}.")
        if len(digits) < 3 * count:
            raise InputError(f"It is cut short after {len(digits) // 3:,} of {count:,} points: copy the whole link.")
        if len(digits) > 3 * count:
            raise InputError("It goes on after its last point.")
        values = np.array([_DIGITS.index(digit) for digit in digits], dtype=int).reshape(count, 3) @ [4096, 64, 1]
        x, y, marks = values // 1024, values // 4 % 256, values % 4
        if kind == "curve" and (count < 2 or (np.diff(x) <= 0).any()):
            raise InputError("A curve needs two points or more, from left to right.")
        return cls(kind, tuple(zip(x.tolist(), y.tolist(), marks.tolist(), strict=True)))

    @property
    def code(self) -> str:
        values = (1024 * x + 4 * y + mark for x, y, mark in self.points)
        digits = "".join(_DIGITS[value >> shift & 63] for value in values for shift in (12, 6, 0))
        return f"{self.kind}.{len(self.points)}.{digits}"

    @property
    def key(self) -> tuple[object, ...]:
        return (self.code, self.noise_shape, self.noise_size) if self.kind == "curve" else (self.code,)

    @property
    def places(self) -> Floats:
        return (np.reshape(self.points, (-1, 3))[:, :2] * 2 / EDGE - 1).round(3)

    @property
    def flipped(self) -> Bools:
        return np.reshape(self.points, (-1, 3))[:, 2] >= 2

    @property
    def curve(self) -> Curve:
        """The hidden number, whose mean is the line as drawn."""
        noise, (knots, heights) = NOISES[self.noise_shape](self.noise_size), self.places.T
        return Curve("as drawn", lambda x: np.interp(x, knots, heights) - noise.mean, noise)

    def sample(self, seed: int = 0) -> Draw:
        """Rows of a curve. They are yes where the hidden number is above zero."""
        x, z, _ = self.curve.sample(CURVE_ROWS, seed)
        return Draw(x.round(4), z, z > 0)

    def rows(self) -> tuple[Floats, Bools]:
        """All that a model gets to see: inputs (rows, 2), or (rows, 1) of a curve, and labels."""
        if self.kind == "curve":
            x, _, labels = self.sample()
            return x[:, None], labels
        return self.places, np.reshape(self.points, (-1, 3))[:, 2] % 2 == 1

    def check(self) -> None:
        """Say what it lacks, if no model could learn from it."""
        no, yes = (max(FEWEST_ROWS_OF_A_CLASS - int(count), 0) for count in np.bincount(self.rows()[1], minlength=2))
        if self.kind == "curve" and (yes or no):
            side, label = ("above", "no") if no else ("below", "yes")
            raise InputError(f"The curve is so far {side} zero that hardly a row is {label}. Draw it nearer to zero.")
        if yes or no:
            more = (counted(count, f'more "{name}" point') for count, name in ((yes, "yes"), (no, "no")) if count)
            wanted = " and ".join(more) if self.points else 'a cloud of "yes" and a cloud of "no"'
            raise InputError(f"Paint {wanted}: a model needs at least {FEWEST_ROWS_OF_A_CLASS} points of each.")

    def table(self) -> pd.DataFrame:
        inputs, labels = self.rows()
        table = pd.DataFrame(inputs, columns=["x", "y"][: inputs.shape[1]])
        return table.assign(label=pd.Categorical.from_codes(labels.astype(int), ["no", "yes"]))
