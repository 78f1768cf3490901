"""Compressed files, opened no further than the size limit."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from pathlib import PurePosixPath
from typing import IO, Any

from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.pictures.archive import DAMAGED, WORKBOOK_PARTS, ZIP, is_picture_zip
from bqr_core.errors import InputError
from bqr_core.words import listed

_OPENERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh[1-9]1AY&SY": bz2.open, rb"\xfd7zXZ\x00": lzma.open}
LOCKED = "The workbook is locked with a password. Save a copy without one."


def unpack(content: bytes, context: ReadContext) -> bytes:
    """The one file inside a gzip, bzip2, xz or zip file. A workbook or a zip of pictures is only checked for size."""
    try:
        if opener := next((opener for signature, opener in _OPENERS.items() if re.match(signature, content)), None):
            content = _read(opener(io.BytesIO(content)), context)
        for _ in range(2):  # a zipped workbook is checked too
            if content.startswith(ZIP):
                content = _unzip(content, context)
    except InputError:
        raise
    except DAMAGED as error:
        raise InputError("The file is damaged, cut short or locked with a password. Save it again.") from error
    return content


def _read(stream: IO[bytes], context: ReadContext) -> bytes:
    unpacked = io.BytesIO()
    with stream:
        while piece := stream.read(2**20):
            context.limits.check_size(unpacked.tell() + len(piece), unpacked=True)
            unpacked.write(piece)
    return unpacked.getvalue()


def _unzip(content: bytes, context: ReadContext) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        context.limits.check_size(sum(member.file_size for member in archive.infolist()), unpacked=True)
        if (manifest := "META-INF/manifest.xml") in archive.namelist() and b"encryption-data" in archive.read(manifest):
            raise InputError(LOCKED)
        if WORKBOOK_PARTS.intersection(archive.namelist()) or is_picture_zip(content):
            return content
        names = [name for name in archive.namelist() if name[-1:] != "/" and PurePosixPath(name).name[:1] != "."]
        if len(names) != 1:
            raise InputError(f"The archive holds {len(names)} files ({listed(names)}). Unpack it, and choose one.")
        return _read(archive.open(names[0]), context)
