"""One picture file, as a viewer would show it."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps

from bqr_core.data.pictures.cells import LONGEST_SIDE, as_cell

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM")
FORMAT_NAMES = "PNG, JPEG, GIF, BMP, TIFF, WebP or AVIF"
BYTES_PER_PIXEL = 16  # while one is decoded and converted
# The white of numbers that are wider than a byte. Scanners put 8 or 12 bits in a 16-bit file, and would come out black.
_WHITES = (1, 255, 4095, 65535)


def pixel_count(content: bytes) -> float:
    """From the header alone. It is 0 if that cannot be read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=FORMATS)
    except Image.DecompressionBombError:
        return np.inf
    except Exception:  # a damaged file can raise nearly anything
        return 0
    return image.width * image.height


def small_copy(content: bytes) -> str | None:
    """The picture as a cell: upright, on white, and in grey if it has no colour. None if it cannot be read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image: Image.Image = Image.open(io.BytesIO(content), formats=FORMATS)
            image.draft(None, (2 * LONGEST_SIDE, 2 * LONGEST_SIDE))
            ImageOps.exif_transpose(image, in_place=True)
            image = _in_bytes(image)
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    except Exception:
        return None
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    grey = image.mode == "RGB" and not np.ptp(np.asarray(image), axis=2).any()
    return as_cell(image.convert("L") if grey else image)


def _in_bytes(image: Image.Image) -> Image.Image:
    """As L, RGB or RGBA. Pillow itself would clip wide numbers at 255."""
    if image.mode == "F" or image.mode.startswith("I"):
        values = np.nan_to_num(np.array(image, dtype=np.float32), copy=False, posinf=0, neginf=0)
        brightest = values.max()
        values *= 255 / next((white for white in _WHITES if brightest <= white), brightest)
        return Image.fromarray(values.clip(0, 255, out=values).round(out=values).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)
