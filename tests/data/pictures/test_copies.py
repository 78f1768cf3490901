import numpy as np
import pytest
from PIL import Image

from bqr_core.data.split import split_rows
from tests.pictures import picture_dataset, saved, tile_files, tiles

COUNT = 80


@pytest.fixture(scope="module")
def files():
    """Every tile, then the same resized and saved as JPEG. A table gives each file a day and a camera at random."""
    random, (pixels, stained), files = np.random.default_rng(0), tiles(COUNT), {}
    rows = ["file,day,camera,label"]
    for row in range(2 * COUNT):
        image, side = Image.fromarray(pixels[row % COUNT]), random.choice([24, 32, 100])
        files[f"{row}.jpg"] = saved(image) if row < COUNT else saved(image.resize((side, side)), "JPEG", quality=70)
        about = f"2024-03-{random.integers(13, 29)},c{random.integers(400)}"
        rows.append(f"{row}.jpg,{about},{'stained' if stained[row % COUNT] else 'clean'}")
    return files | {"labels.csv": "\n".join(rows).encode()}


@pytest.mark.parametrize("by", [None, "day", "camera"])
def test_copies_stay_on_one_side(files, by):
    dataset = picture_dataset(files, split_by=by)
    assert dataset.copies.tolist() == [*range(COUNT)] * 2
    split = split_rows(dataset, seed=1, by=by)
    assert len(split.held_out) >= (4 if by == "day" else 30)
    assert not set(split.train % COUNT) & set(split.held_out % COUNT)
    if by == "camera":
        assert not set(dataset.table[by][split.train]) & set(dataset.table[by][split.held_out])


def test_pictures_that_differ_only_in_a_detail_are_no_copies():
    pixels = np.tile(tiles(1)[0], (40, 1, 1))
    for n, picture in enumerate(pixels):
        picture[4 * (n // 8) :, 4 * (n % 8) :][:4, :4] -= 30
    dataset = picture_dataset({f"{('clean', 'stained')[n % 2]}/{n}.png": saved(pixels[n]) for n in range(40)})
    assert dataset.copies.tolist() == list(range(40))


def test_a_class_of_one_picture_many_times_can_still_be_split():
    files = tile_files(40)
    files |= {name: files["clean/0000.png"] for name in files if name.startswith("clean")}
    dataset = picture_dataset(files)
    assert np.bincount(dataset.labels[split_rows(dataset, seed=0).held_out]).tolist() == [5, 5]
