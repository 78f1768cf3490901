"""Bytes in any usual encoding, as UTF-8 with plain line ends."""

import codecs
import re

from bqr_core.data.names import quoted
from bqr_core.data.reading.journal import Journal
from bqr_core.errors import InputError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_OTHER_CODE_PAGES = ["cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "mac_roman", "cp850"]
_OTHER_CODE_PAGES += ["cp932", "gb18030", "big5", "cp949"]
_ODD_IN_WESTERN = re.compile(r"[^\x00-\x7f\xa0]{4}|[a-z][À-ÞŽŠŒŸ¡-¬¯³¹-¿ƒ†‡ˆ‰‚„˜][a-z]|\ufffd")
_CONTROLS = re.compile(rb"[\x02-\x08\x0e-\x19]")
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
NOT_A_TABLE = "Save the table as CSV, Excel, Parquet, JSON or ARFF."


def to_utf8(content: bytes, journal: Journal) -> bytes:
    encoding = journal.options.encoding or _wide_encoding(content)
    if encoding:
        content = _decoded(content, encoding, journal)
    head = content[:65536]
    if len(_CONTROLS.findall(head)) > 0.01 * len(head):
        raise InputError(f"The file is not text, nor any other format that holds a table. {NOT_A_TABLE}")
    if not content.isascii():
        content = content.replace(codecs.BOM_UTF8, b"")  # joined exports have one in the middle too
        try:
            content.decode()
        except UnicodeDecodeError:
            content = _from_code_page(content, journal)
    journal.detected.setdefault("encoding", "utf-8")
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.replace(b"\x00", b"").rstrip(b"\x1a")


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    even, odd = content[0:4000:2], content[1:4000:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > 0.3 * len(zeros) and letters.count(0) < 0.05 * len(letters):
            return encoding
    return None


def _decoded(content: bytes, encoding: str, journal: Journal) -> bytes:
    try:
        text = content.decode(encoding, "replace")
    except (LookupError, ValueError) as error:
        raise InputError(f"{quoted(encoding)} is not a known encoding. Try utf-8, utf-16 or cp1252.") from error
    if lost := text.count("\ufffd"):
        journal.notes.append(f"Characters that are not valid {encoding} ({lost:,}) are shown as \ufffd.")
    journal.detected["encoding"] = encoding
    return text.encode(errors="replace")


def _from_code_page(content: bytes, journal: Journal) -> bytes:
    """Western Windows text unless it reads oddly as that: detectors mistake it for its neighbours."""
    sample = b"\n".join(line[:2000] for line in content[: 2**24].splitlines() if not line.isascii())[:100_000]
    escaped = sample.decode(errors="surrogateescape")
    if 2 * len(re.findall("[\x80-\udbff\ue000-\uffff]", escaped)) >= len(re.findall("[\udc80-\udcff]", escaped)) * 1.5:
        journal.notes.append("The file mixes UTF-8 with Windows (cp1252) text. Each part is read in its own way.")
        journal.detected["encoding"] = None
        return content.decode(errors="surrogateescape").translate(_STRAY_BYTES).encode()
    western = sample.decode("cp1252", "replace")
    if len(_ODD_IN_WESTERN.findall(western)) > 0.05 * len(re.findall(r"[^\x00-\x7f]+", western)):
        from charset_normalizer import from_bytes

        guesses = [match.encoding for match in from_bytes(sample, cp_isolation=_OTHER_CODE_PAGES)][:3]
        if guesses:
            word = re.search(r"\w*[^\x00-\x7f]+\w*", sample.decode(guesses[0], "replace"))
            shown = f", giving {quoted(word[0])}" if word else ""
            text = f"The file is read as {guesses[0]} text{shown}. If letters look wrong, set the encoding."
            journal.ask(text, "encoding", *guesses, "cp1252")
            return _decoded(content, guesses[0], journal)
    journal.notes.append("The file is read as Windows (cp1252) text.")
    return _decoded(content, "cp1252", journal)
