"""Bytes in any usual encoding, as UTF-8 with plain line ends."""

import codecs
import re

import numpy as np

from bqr_core.data.reading.context import ReadContext
from bqr_core.errors import InputError
from bqr_core.words import quoted

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_LATIN_CODE_PAGES = ("cp1252", "cp1250", "mac_roman", "cp850")
_OTHER_CODE_PAGES = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "big5", "cp949"]
_CONTROLS = re.compile(rb"[\x02-\x08\x0e-\x19]")
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
NOT_A_TABLE = "Save the table as CSV, Excel, Parquet, JSON or ARFF."


def to_utf8(content: bytes, context: ReadContext) -> bytes:
    encoding = context.options.encoding or _wide_encoding(content)
    if encoding:
        content = _decoded(content, encoding, context)
    head = content[:16384]
    if len(_CONTROLS.findall(head)) > 0.01 * len(head):
        raise InputError(f"The file is not text, nor any other format that holds a table. {NOT_A_TABLE}")
    if not content.isascii():
        content = content.replace(codecs.BOM_UTF8, b"")  # joined exports have one in the middle too
        try:
            content.decode()
        except UnicodeDecodeError:
            content = _from_code_page(content, context)
    context.detected.setdefault("encoding", "utf-8")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n")
    if b"\r" in content:  # an old Mac's, or one that Windows doubled
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return (content.replace(b"\x00", b"") if b"\x00" in content else content).rstrip(b"\x1a")


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    even, odd = content[0:4000:2], content[1:4000:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > 0.3 * len(zeros) and letters.count(0) < 0.05 * len(letters):
            return encoding
    return None


def _decoded(content: bytes, encoding: str, context: ReadContext) -> bytes:
    try:
        text = content.decode(encoding, "replace")
    except (LookupError, ValueError) as error:
        raise InputError(f"{quoted(encoding)} is not a known encoding. Try utf-8, utf-16 or cp1252.") from error
    if lost := text.count("\ufffd"):
        context.notes.append(f"Characters that are not valid {encoding} ({lost:,}) are shown as \ufffd.")
    context.detected["encoding"] = encoding
    return text.encode(errors="replace")


def _from_code_page(content: bytes, context: ReadContext) -> bytes:
    """Western Windows text unless it reads oddly as that: detectors mistake it for its neighbours."""
    valid = content.decode(errors="ignore")
    valid_size = len(valid.encode())
    if valid_size - len(valid) >= 0.75 * (len(content) - valid_size):
        context.notes.append("The file mixes UTF-8 with Windows (cp1252) text. Each part is read in its own way.")
        context.detected["encoding"] = None
        return content.decode(errors="surrogateescape").translate(_STRAY_BYTES).encode()
    start = content.rfind(b"\n", 0, int((np.frombuffer(content, np.uint8) > 127).argmax())) + 1
    sample = b"\n".join(line for line in content[start : start + 2**18].splitlines() if not line.isascii())
    encoding = next((page for page in _LATIN_CODE_PAGES if _reads_well(sample, page)), None)
    if encoding is None:
        from charset_normalizer import from_bytes

        guess = from_bytes(sample, cp_isolation=_OTHER_CODE_PAGES).best()
        encoding = guess.encoding if guess else "cp1252"
    if encoding == "cp1252":
        context.notes.append("The file is read as Windows (cp1252) text.")
    else:
        word = re.search(r"\w*[^\x00-\x7f]+\w*", sample.decode(encoding, "replace"))
        text = f"The file is read as {encoding} text, giving {quoted(word[0] if word else '')}."
        others = (*_LATIN_CODE_PAGES, *_OTHER_CODE_PAGES)
        context.ask(f"{text} If letters look wrong, set the encoding.", "encoding", encoding, *others)
    return _decoded(content, encoding, context)


def _reads_well(sample: bytes, encoding: str) -> bool:
    """The wrong code page puts symbols and capitals inside words, or makes whole words of accented letters."""
    text = sample.decode(encoding, "replace")
    inside = re.findall(
        r"(?<=[a-z])[^\x00-\x7f\xa0’´–—…°·µ×](?=[a-z])|(?<=[A-Z])[^\w\x00-\x7f\xa0’´–—°·×](?=[a-z])", text
    )
    odd = sum(not letter.islower() for letter in inside) + text.count("\ufffd")
    odd += sum(len(set(run)) > 2 for run in re.findall(r"[^\x00-\x7f\xa0]{4,}", text))
    return odd <= 0.05 * len(re.findall(r"[^\x00-\x7f]+", text))
