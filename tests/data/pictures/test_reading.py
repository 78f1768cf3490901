import io
import struct
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

from bqr_core.data.dataset import Choice, Source
from bqr_core.data.pictures.cells import opened
from bqr_core.data.reading import ReadOptions, load_cells, load_table
from bqr_core.data.reading.pictures import archive
from bqr_core.data.reading.pictures.decoding import small_copy
from bqr_core.data.safe_csv import csv_bytes
from bqr_core.data.samples import sample_dataset
from bqr_core.errors import InputError
from bqr_core.work import Call, drain
from tests.pictures import picture_dataset, saved, tile_files, tiles, zip_of

GREY = tiles(1)[0][0][:, :24]
COLOUR = np.dstack([GREY, GREY[::-1], 255 - GREY])


def plain(shade):
    return saved(np.full((4, 4), shade, dtype=np.uint8))


def shades(frame):
    return [opened(cell).getpixel((0, 0)) for cell in frame["picture"]]


def turned(kind):
    """Stored on its side, with the tag that tells a viewer to turn it clockwise."""
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "a camera's maker"
    return (
        saved(np.rot90(COLOUR), kind, exif=exif, quality=100, subsampling=0)
        if kind == "JPEG"
        else saved(np.rot90(COLOUR), kind, exif=exif)
    )


HOLE = np.where(GREY > 150, 0, 255).astype(np.uint8)
SPELLINGS = {
    "turned JPEG": (turned("JPEG"), COLOUR),
    "turned PNG": (turned("PNG"), COLOUR),
    "turned TIFF": (turned("TIFF"), COLOUR),
    "grey as RGB": (saved(np.dstack([GREY] * 3), "BMP"), GREY),
    "palette": (saved(Image.fromarray(GREY).convert("P"), "GIF"), GREY),
    "CMYK": (saved(Image.fromarray(COLOUR).convert("CMYK"), "TIFF"), COLOUR),
    "CMYK JPEG": (saved(Image.fromarray(COLOUR).convert("CMYK"), "JPEG", quality=100), COLOUR),
    "WebP": (saved(COLOUR, "WEBP", lossless=True), COLOUR),
    "16 bits": (saved(GREY.astype(np.uint16) * 257), GREY),
    "16 bits, big end first": (saved((GREY.astype(np.uint16) * 257).astype(">u2"), "TIFF"), GREY),
    "12 bits in 16": (saved(GREY.astype(np.uint16) * 16), GREY),
    "floats": (saved(GREY / np.float32(255), "TIFF"), GREY),
    "one bit": (saved(GREY > 150), 255 - HOLE),
    "transparent": (saved(np.dstack([COLOUR, HOLE])), np.where(HOLE[..., None], COLOUR, 255)),
    "transparent grey": (saved(np.dstack([GREY, HOLE])), np.where(HOLE, GREY, 255)),
    "transparent palette": (saved(Image.fromarray(GREY * (HOLE > 0)).convert("P"), transparency=0), GREY | ~HOLE),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_picture_is_read_as_a_viewer_shows_it(spelling):
    content, expected = SPELLINGS[spelling]
    image = opened(small_copy(content))
    assert np.abs(np.asarray(image, dtype=int) - expected).max() <= (4 if "JPEG" in spelling else 1)
    assert not image.getexif()


def test_a_large_picture_is_kept_small_and_in_proportion():
    large = Image.fromarray(COLOUR).resize((1500, 2000))
    assert opened(small_copy(saved(large, "JPEG"))).size == (168, 224)


@pytest.mark.parametrize(
    ("paths", "labels", "parts"),
    [
        (["a/1", "b/1", "c/1"], "abc", None),
        (["top/set/a/1", "top/set/b/1"], "ab", None),
        (["a/day1/1", "a/day2/1", "b/day1/1"], "aab", None),
        (["./a\\1", "./b\\1"], "ab", None),
        (["x/test/a/1", "x/train/a/1", "x/train/b/1"], "aab", ["test", "train", "train"]),
        (["x/seg_test/seg_test/a/1", "x/seg_train/seg_train/b/1"], "ab", ["seg_test", "seg_train"]),
        (["test/1", "train/a/1", "train/b/1"], [None, "a", "b"], ["test", "train", "train"]),
        (["test/train/1", "train/bus/1", "train/train/1"], ["train", "bus", "train"], ["test", "train", "train"]),
        (["bus/1", "train/1"], ["bus", "train"], None),
        (["invalid/1", "valid/1"], ["invalid", "valid"], None),
        (["1", "NA/1", "none/1"], [None, "NA", "none"], None),
        (["Mu\u0308ll/1", "Müll/2", "猫/1"], ["Müll", "Müll", "猫"], None),
    ],
)
def test_folders_give_the_labels(paths, labels, parts):
    frame = load_table(zip_of({f"{path}.PNG": plain(shade) for shade, path in enumerate(paths)})).frame
    assert shades(frame) == list(range(len(paths)))
    assert [label if isinstance(label, str) else None for label in frame["label"]] == list(labels)
    assert (list(frame["split"]) if "split" in frame else None) == parts


def test_names_in_utf8_without_its_flag_and_in_the_old_code_page():
    for spelt in ("Müll".encode(), "Mülll".encode("cp437")):
        content = zip_of({"XXXXX/1.png": plain(1), "b/1.png": plain(2)}).replace(b"XXXXX", spelt)
        assert load_table(content).frame["label"][0].startswith("Müll")


@pytest.mark.parametrize(
    "names",
    [
        ("0001.png", "0002.png", "0003.png"),
        ("1", "2", "3"),
        ("images/0001.png", "IMAGES/0002.PNG", " 0003 "),
        ("C:\\me\\images\\0001.png", "/home/me/images/0002.png", "./images/0003.png"),
    ],
)
def test_a_table_gives_the_labels_and_other_columns(names):
    rows = [f"{names[2]};1;7,5", f"{names[0]};0;2,5", "gone.png;1;1,5", f"{names[1]};1;4,5"]
    files = {f"set/images/{n:04}.png": plain(n) for n in (1, 2, 3, 4)} | {"set/notes.txt": b"See the table."}
    table = load_table(zip_of(files | {"set/labels.csv": "\n".join(["picture;ill;age", *rows]).encode()}))
    assert shades(table.frame) == [3, 1, 2, 4]
    assert table.frame["age"].tolist()[:3] == [7.5, 2.5, 4.5]
    assert table.frame["ill"].isna().tolist() == [False, False, False, True]
    assert [column.kind for column in table.columns][:2] == ["identifier", "picture"]
    assert all(name in " ".join(table.notes) for name in ("gone.png", "0004.png", "notes.txt"))


def test_a_name_that_fits_two_pictures_gets_neither():
    files = {"a/1.png": plain(1), "b/1.png": plain(2), "a/2.png": plain(3), "b/3.png": plain(4)}
    frame = load_table(zip_of(files | {"t.csv": b"file,y\n1.png,no\n2.png,yes\n3.png,no\n"})).frame
    assert shades(frame.dropna(subset="y")) == [3, 4]


def test_names_are_never_inputs():
    files = {f"{part}/{name}": content for part in ("train", "test") for name, content in tile_files(20).items()}
    assert list(picture_dataset(files).features) == ["picture"]
    as_csv = csv_bytes(load_table(zip_of(files)).frame.replace({"file": {"/": " of the "}}, regex=True))
    assert [column.kind for column in load_table(as_csv).columns[:3]] == ["identifier", "identifier", "picture"]
    for column in ("file", "split", "picture"):
        with pytest.raises(InputError, match="cannot be changed"):
            load_table(zip_of(files), ReadOptions(kinds=((column, "text"),)))


def test_stray_and_broken_files_are_skipped_with_a_note_but_scored_as_gaps():
    hidden = dict.fromkeys(["__MACOSX/a/._1.png", "a/.DS_Store", "a/Thumbs.db"], b"x")
    files = {"a/1.png": plain(1), "a/cut.png": saved(GREY)[:200], "b/1.png": plain(2), "b/new.heic": b"x"}
    content = zip_of(files | hidden | {"read me.pdf": b"%PDF-"})
    table = load_table(content)
    assert shades(table.frame) == [1, 2]
    assert [sum(name in note for note in table.notes) for name in ("cut.png", "new.heic", "me.pdf", "_")] == [
        1,
        1,
        1,
        0,
    ]
    assert load_cells(content, scoring=True).frame["picture"].isna().tolist() == [False, True, False, True]


def test_pictures_without_labels_can_be_scored_but_not_learnt_from():
    content = zip_of({f"new/{shade}.png": plain(shade) for shade in range(3)})
    assert shades(load_cells(content, scoring=True).frame) == [0, 1, 2]
    assert shades(load_cells(plain(9), scoring=True).frame) == [9]
    with pytest.raises(InputError, match="a folder of its own"):
        sample_dataset(Source.read("new.zip", content, ReadOptions()), Choice())
    with pytest.raises(InputError, match="No picture can be read"):
        load_table(zip_of({"a.heic": b"x"}))


def test_a_zip_of_one_table_and_a_workbook_with_a_logo_are_still_tables():
    import openpyxl

    assert load_table(zip_of({"t.csv": b"a,b\n1,2\n3,4\n"})).frame.shape == (2, 2)
    book = openpyxl.Workbook()
    for row in (("a", "b"), (1, 2), (3, 4)):
        book.active.append(row)
    book.active.add_image(openpyxl.drawing.image.Image(io.BytesIO(plain(0))))
    book.save(file := io.BytesIO())
    assert load_table(file.getvalue()).frame.shape == (2, 2)


def claiming(side):
    """A PNG whose header gives this size."""
    header = b"IHDR" + struct.pack(">II", side, side) + plain(0)[24:29]
    return plain(0)[:12] + header + struct.pack(">I", zlib.crc32(header)) + plain(0)[33:]


@pytest.mark.parametrize(
    ("setting", "last", "cause"),
    [
        (("BQR_MAX_PICTURES", "2"), plain(0), "limit of 2 pictures.*BQR_MAX_PICTURES"),
        (("BQR_MAX_MEGAPIXELS", "3"), claiming(2000), "limit of 3 megapixels.*BQR_MAX_MEGAPIXELS"),
        (("BQR_MAX_MB", "1"), bytes(2**20), "unpacks to more than the limit of 1 MB"),
        (None, claiming(9000), "z.png.*64 megapixels"),
        (None, claiming(60_000), "z.png.*64 megapixels"),
    ],
    ids=["count", "pixels in all", "size", "pixels in one", "a bomb"],
)
def test_past_a_limit_nothing_is_decoded(setting, last, cause, monkeypatch):
    monkeypatch.setattr(archive, "small_copy", lambda content: pytest.fail("decoded"))
    if setting:
        monkeypatch.setenv(*setting)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in {"a/1.png": plain(1), "b/1.png": plain(2), "b/z.png": last}.items():
            packed.writestr(name, content)
    with pytest.raises(InputError, match=cause):
        load_table(file.getvalue())


def test_decoding_goes_in_turns_is_done_once_and_writes_nothing(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    content, done = zip_of({f"../{n % 2}/{n}.png": plain(n % 256) for n in range(450)}), []
    assert isinstance(next(archive.decoded(content)), Call)
    album = drain(archive.decoded(content), lambda progress: done.append(progress.done))
    assert len(set(done)) >= 3
    monkeypatch.setattr(archive, "small_copy", lambda content: pytest.fail("decoded again"))
    assert len(load_table(album).frame) == 450
    assert not list(tmp_path.iterdir())
