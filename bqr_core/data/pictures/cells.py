"""A picture in a cell is text: the data address of a small copy. So tables of them are hashed, cut and shown as any."""

import base64
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from bqr_core.errors import InputError

LONGEST_SIDE = 224  # what a pretrained encoder looks at
LOSSLESS_SIDE, SHOWN_SIDE = 64, 128
FOLDER, PART = "folder", "split"  # columns that tell where a picture lay

Pixels = NDArray[np.uint8]

# The mark tells these cells from other programs' data addresses, whose pictures nobody has checked.
_STARTS = {kind: f"data:image/{kind.lower()};by=bqr;base64," for kind in ("PNG", "JPEG")}
CELL_STARTS = tuple(_STARTS.values())
# The last few cannot be read. They count as pictures all the same, so that the user is told which formats can.
_PICTURE_NAME = re.compile(r"(?i)\.(png|jpe?g|jfif|gif|bmp|tiff?|webp|avif|p[bgp]m|hei[cf]|dcm)\Z")
_DAMAGED = "A cell holds a damaged picture. Read the pictures from their zip again."


def as_cell(image: Image.Image, lossless: bool = False) -> str:
    """``image`` is grey or RGB, and at most ``LONGEST_SIDE`` long."""
    return _address(image, "PNG" if lossless or max(image.size) <= LOSSLESS_SIDE else "JPEG")


def _address(image: Image.Image, kind: str) -> str:
    image, file = image.copy(), io.BytesIO()
    image.info = {}  # where and by whom it was taken stays behind
    image.save(file, kind, quality=90)
    return _STARTS[kind] + base64.b64encode(file.getvalue()).decode()


def is_picture(cell: object) -> bool:
    return isinstance(cell, str) and cell.startswith(CELL_STARTS)


def holds_pictures(values: pd.Series) -> bool:
    return values.dtype.kind == "O" and is_picture(next(filter(pd.notna, values.iloc[:100]), None))


def picture_columns(table: pd.DataFrame) -> list[str]:
    return [str(name) for name, values in table.items() if holds_pictures(values)]


def names_a_picture(name: str) -> bool:
    return bool(_PICTURE_NAME.search(name))


def path_columns(table: pd.DataFrame) -> list[str]:
    """Beside pictures, the columns with their files or folders, which tend to give the label away."""
    if not picture_columns(table):
        return []
    first = {str(name): str(next(filter(pd.notna, values.iloc[:100]), "")) for name, values in table.items()}
    return [name for name, cell in first.items() if name in (FOLDER, PART) or names_a_picture(cell)]


def without_pictures(table: pd.DataFrame) -> pd.DataFrame:
    """For a file that people read, where the column of names stands for them."""
    return table.drop(columns=picture_columns(table))


def only_pictures(values: pd.Series) -> pd.Series:
    """Any other cell becomes a gap."""
    texts = values.astype("str")
    return texts.where(texts.str.startswith(CELL_STARTS))


def opened(cell: str) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(base64.b64decode(cell.partition(",")[2])), formats=tuple(_STARTS))
        if max(image.size) <= LONGEST_SIDE:
            return image.convert("L" if image.mode == "L" else "RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(_DAMAGED) from error
    raise InputError(_DAMAGED)


def as_shown(cell: object, side: int = SHOWN_SIDE) -> str | None:
    """A copy of this size for a page, or None for what is no picture. A tiny one keeps its pixels sharp."""
    if not is_picture(cell):
        return None
    image = opened(str(cell))
    sharp = max(image.size) <= LOSSLESS_SIDE
    scale, way = side / max(image.size), Image.Resampling.NEAREST if sharp else Image.Resampling.BICUBIC
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return _address(image.resize(size, way), "PNG" if sharp else "JPEG")


def pixels_of(cells: Iterable[str], side: int) -> Pixels:
    """(pictures, side, side, 3). Each is squeezed into the square whole, as cutting could lose what matters."""
    squares = (opened(cell).resize((side, side), Image.Resampling.BICUBIC).convert("RGB") for cell in cells)
    return np.array([np.asarray(square) for square in squares], dtype=np.uint8).reshape(-1, side, side, 3)


def usual_side(cells: Sequence[str]) -> int:
    """The longer side of the middling picture."""
    return int(np.median([max(opened(cell).size) for cell in cells[:: len(cells) // 50 + 1]]))


class Squares(Sequence[Pixels]):
    """Cells as a pretrained encoder takes them. Each is decoded when it is asked for, as all would fill the memory."""

    def __init__(self, cells: Sequence[str]) -> None:
        self._cells = cells

    def __len__(self) -> int:
        return len(self._cells)

    def __getitem__(self, place: Any) -> Any:
        return pixels_of([self._cells[place]], LONGEST_SIDE)[0]
