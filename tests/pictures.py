"""Small invented pictures, whose class is known to show in one corner only."""

import io

import numpy as np
from PIL import Image

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.reading import ReadOptions
from bqr_core.data.reading.pictures.archive import zipped


def saved(picture, kind="PNG", **options):
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def tiles(count, seed=0, side=32, faintest=15):
    """Cloudy grey tiles, and which are stained: darker at the top right, some of them faintly."""
    random = np.random.default_rng(seed)
    stained, clouds = np.arange(count) % 2 == 1, random.normal(140, 22, (count, 4, 4)).astype(np.float32)
    pixels = np.array([Image.fromarray(one).resize((side, side), Image.Resampling.BICUBIC) for one in clouds])
    depths = stained * random.uniform(faintest, 70, count)
    pixels[:, side // 8 : 3 * side // 8, 5 * side // 8 : 7 * side // 8] -= depths[:, None, None]
    return (pixels + random.normal(0, 3, pixels.shape)).clip(0, 255).astype(np.uint8), stained


def tile_files(count, seed=0, **options):
    pixels, stained = tiles(count, seed, **options)
    return {f"{'stained' if stained[n] else 'clean'}/{n:04}.png": saved(pixels[n]) for n in range(count)}


def zip_of(files):
    return zipped(files.items())


def picture_dataset(files, **choices):
    choice = Choice(file_name="tiles.zip", **{"target": "label", "positives": ("stained",)} | choices)
    return build_dataset(Source.read("tiles.zip", zip_of(files), ReadOptions()), choice)


def _arc(middle, start, end):
    turns = np.radians(np.linspace(start, end, 12))
    return np.column_stack([0.5 + 0.18 * np.sin(turns), middle - 0.2 * np.cos(turns)])


# A 3, then the two strokes that close it to an 8.
STROKES = [np.vstack([_arc(0.3, -60, 190), _arc(0.7, -10, 240)]), _arc(0.3, 190, 300), _arc(0.7, 240, 350)]
