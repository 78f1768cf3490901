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


def tiles(count, seed=0, side=32):
    """Cloudy grey tiles, and which are stained: darker at the top right, some of them faintly."""
    random = np.random.default_rng(seed)
    stained, clouds = np.arange(count) % 2 == 1, random.normal(140, 22, (count, 4, 4)).astype(np.float32)
    pixels = np.array([Image.fromarray(one).resize((side, side), Image.Resampling.BICUBIC) for one in clouds])
    pixels[:, side // 8 : 3 * side // 8, 5 * side // 8 : 7 * side // 8] -= (stained * random.uniform(15, 70, count))[
        :, None, None
    ]
    return (pixels + random.normal(0, 3, pixels.shape)).clip(0, 255).astype(np.uint8), stained


def tile_files(count, seed=0, side=32):
    pixels, stained = tiles(count, seed, side)
    return {f"{'stained' if stained[n] else 'clean'}/{n:04}.png": saved(pixels[n]) for n in range(count)}


def zip_of(files):
    return zipped(files.items())


def picture_dataset(files, **choices):
    choice = Choice(file_name="tiles.zip", **{"target": "label", "positives": ("stained",)} | choices)
    return build_dataset(Source.read("tiles.zip", zip_of(files), ReadOptions()), choice)
