"""Bytes as UTF-8 with plain line ends. No detector tells all code pages apart, so a guess is always shown."""

import re

from bqr_core.data.columns.column import Question
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.options import ENCODINGS
from bqr_core.errors import InputError
from bqr_core.words import quoted

_WORD = re.compile(rb"(?:(?:[\x81-\xfe]\d){2}|[@-\xff])+")  # a Chinese character's bytes may include digits


def to_utf8(content: bytes, context: ReadContext) -> bytes:
    encoding = context.options.encoding
    if encoding or not content.isascii():
        try:
            text, encoding = (content.decode(encoding, "replace"), encoding) if encoding else _detect(content, context)
        except (LookupError, ValueError) as error:
            raise InputError(f"{quoted(str(encoding))} is not a known encoding. Try utf-8 or cp1252.") from error
        if (lost := text.count("\ufffd") - content.count("\ufffd".encode())) > 0:
            context.notes.append(f"Characters that are not valid {encoding} ({lost:,}) are shown as \ufffd.")
            if not (context.options.encoding or context.questions):
                context.ask("The file mixes encodings. Mend it, or set one.", "encoding", encoding, "cp1252")
        content = text.replace("\ufeff", "").encode(errors="replace")  # joined exports have one in the middle too
    context.detected["encoding"] = encoding or "utf-8"
    if b"\0" in content[:8]:
        doubt = "The file may be UTF-16 or UTF-32. If letters look wrong, set the encoding."
        context.ask(doubt, "encoding", context.detected["encoding"], "utf-16-le", "utf-16-be", "utf-32")
    content = content.replace(b"\0", b"").rstrip(b"\x1a")
    for _ in range(2 * (b"\r" in content)):  # Windows may have doubled it
        content = content.replace(b"\r\n", b"\n")
    return content.replace(b"\r", b"\n")


def _detect(content: bytes, context: ReadContext) -> tuple[str, str]:
    import chardetng_py
    import webencodings

    # The detector is made for prose. In a table it must see each word once, or a column of £ outweighs all else.
    start = max(0, len(content) - len(content.lstrip(bytes(range(128)))) - 100)
    found = _WORD.findall(content[start : content.find(b"\n", start + 2**20) + 1 or None])
    words = [word for word in dict.fromkeys(found) if not word.isascii()]
    guess = chardetng_py.detect(b" ".join([*words, b""]), allow_utf8=True, tld=b"uk")  # unhinted, £ is taken for Ł
    text, used = webencodings.decode(content, guess.replace("cp874", "windows-874"))
    if not (encoding := used.codec_info.name).startswith("utf"):
        context.questions.append(_question(words[:1000], encoding))
    return text, encoding


def _question(words: list[bytes], guess: str) -> Question:
    """The guess, and each other encoding in which these words are valid and differ, told apart by one word."""
    readings: dict[str, str] = {}
    for encoding in (guess, *(name for name in ENCODINGS if name != "utf-16")):
        reading = b" ".join(words).decode(encoding, "replace")
        if encoding in (guess, "utf-8") or "\ufffd" not in reading:
            readings.setdefault(reading, encoding)
    choices = tuple(readings.values())
    spelt = (tuple(word.decode(encoding, "replace")[:24] for encoding in choices) for word in words)
    examples = max(spelt, key=lambda ways: (len(set(ways[:4])), len(set(ways)), min(len(ways[0]), 5)))
    others = [f"{name} gives {quoted(shown)}" for name, shown in zip(choices, examples, strict=True)][1:4]
    text = f"The file is not Unicode. It is read as {guess}, giving {quoted(examples[0])}. If letters look wrong, "
    return Question(f"{text}set the encoding: {', '.join(others)}.", "encoding", choices, examples=examples)
