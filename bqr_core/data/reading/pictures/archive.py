"""The pictures in a zip, decoded one at a time, in memory, once all of them are known to be within the limits."""

import io
import lzma
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from bqr_core.data.pictures.cells import names_a_picture
from bqr_core.data.reading.limits import Limits
from bqr_core.data.reading.pictures.decoding import BYTES_PER_PIXEL, FORMAT_NAMES, pixel_count, small_copy
from bqr_core.errors import InputError
from bqr_core.words import counted, quoted
from bqr_core.work import Needs, Progress, Work, blocking

T = TypeVar("T")

ZIP = b"PK\x03\x04"
DAMAGED = (OSError, EOFError, ValueError, RuntimeError, OverflowError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml", "xl/workbook.xml"}
_HIDDEN = re.compile(r"(?i)(^|/)(\.[^/.]|__MACOSX/|thumbs\.db\Z|desktop\.ini\Z)|/\Z")
_PIXELS_A_TURN, _FILES_A_TURN = 8_000_000, 200
_BYTES_PER_CELL = 40_000


class Album(bytes):
    """A zip whose pictures are decoded already. It passes wherever a file's content does, and is then quick to read.

    ``cells`` has every picture by name, with None for one that cannot be read.
    """

    cells: dict[str, str | None]


def members(content: bytes) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
    """The archive, and by name the files that its maker could see."""
    try:  # most programs write names in UTF-8 without saying so
        archive = zipfile.ZipFile(io.BytesIO(content), metadata_encoding="utf-8")
    except UnicodeDecodeError:
        archive = zipfile.ZipFile(io.BytesIO(content))
    named = sorted(((tidy_path(one.filename), one) for one in archive.infolist()), key=lambda pair: pair[0])
    return archive, {name: one for name, one in named if name and not _HIDDEN.search(name)}


def tidy_path(path: str) -> str:
    return re.sub(r"^(\.{0,2}/)+", "", re.sub(r"[\\/]+", "/", unicodedata.normalize("NFC", path)))


def is_picture_zip(content: bytes) -> bool:
    """A workbook is a zip too, and may hold a logo."""
    with suppress(*DAMAGED):
        names = members(content)[1] if content.startswith(ZIP) else {}
        return not WORKBOOK_PARTS.intersection(names) and any(map(names_a_picture, names))
    return False


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Loose files as one zip, in memory. Of two with one name, the later goes in a numbered folder."""
    content, names = io.BytesIO(), set[str]()
    with zipfile.ZipFile(content, "w") as archive:
        for number, (name, data) in enumerate(files, 1):
            archive.writestr(zipfile.ZipInfo(f"{number}/{name}" if name in names else name), data)
            names.add(name)
    return content.getvalue()


def decoded(content: bytes) -> Work[bytes]:
    """A zip of pictures as an ``Album``, and any other file as it is."""
    if isinstance(content, Album) or not content.startswith(ZIP) or not (yield from blocking(is_picture_zip, content)):
        return content
    archive, files = yield from blocking(members, content)
    names, limits = [name for name in files if names_a_picture(name)], Limits.from_environment()
    limits.check_size(sum(one.file_size for one in archive.infolist()), unpacked=True)
    limits.check_pictures(len(names))
    if any(files[name].flag_bits & 1 for name in names):
        raise InputError("The zip is locked with a password. Make one without.")

    def each(use: Callable[[bytes], T], some: Sequence[str]) -> list[T]:
        return [use(read_member(archive, files[name])) for name in some]

    sizes: list[float] = []
    for start in range(0, len(names), _FILES_A_TURN):
        yield Progress(0.0, f"Checking {counted(len(names), 'picture')}")
        sizes += yield from blocking(each, pixel_count, names[start : start + _FILES_A_TURN])
        limits.check_pixels(largest := max(sizes), sum(sizes), quoted(names[sizes.index(largest)]))
    yield Needs(memory=len(content) + int(BYTES_PER_PIXEL * largest + sum(min(n, _BYTES_PER_CELL) for n in sizes)))
    cells: list[str | None] = []
    for end in _ends_of_turns(sizes):
        yield Progress(len(cells) / len(names), f"{len(cells):,} of {counted(len(names), 'picture')}")
        cells += yield from blocking(each, small_copy, names[len(cells) : end])
    album = Album(content)
    album.cells = dict(zip(names, cells, strict=True))
    return album


def one_picture(name: str, content: bytes) -> str:
    """A loose file as a cell, within the same limits."""
    Limits.from_environment().check_pixels(size := pixel_count(content), size, quoted(name))
    if (cell := small_copy(content)) is None:
        raise InputError(f"It cannot be read as a picture. Save it as {FORMAT_NAMES}.")
    return cell


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No more than the size that the zip declares for it, and nothing if it is damaged."""
    with suppress(*DAMAGED), archive.open(member) as file:
        return file.read(member.file_size)
    return b""


def _ends_of_turns(sizes: Sequence[float]) -> Iterable[int]:
    start, pixels = 0, 0.0
    for end, size in enumerate(sizes, 1):
        if (pixels := pixels + size) >= _PIXELS_A_TURN or end - start >= _FILES_A_TURN or end == len(sizes):
            yield end
            start, pixels = end, 0.0
