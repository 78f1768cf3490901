"""Categories: which spellings are one level."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd

from bqr_core.data.columns.spellings import Spellings
from bqr_core.records import Bools

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_QUOTES = ('""', "''", "“”", "‘’", "„“", "«»")
_GUARD = re.compile(r"^'(?=[=+\-@])")  # the apostrophe that keeps a spreadsheet from running a cell
_SPARE_ZEROS = re.compile(r"(-?[0-9]+)\.0+|(-?[0-9]+\.[0-9]{3})0")


def tidy(text: str) -> str:
    """Text on one line, without stray spaces, enclosing quotes or invisible characters."""
    text = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
    while len(text) > 1 and text[0] + text[-1] in _QUOTES and text[-1] not in text[1:-1].strip(text[-1]):
        text = text[1:-1].strip()
    return text


def level_name(text: str) -> str:
    if text.isascii() and text.isalnum():  # most levels, and a wide table has very many
        return text
    text = _GUARD.sub("", tidy(text))
    return number[1] or number[2] if (number := _SPARE_ZEROS.fullmatch(text)) else text


def level_key(text: str) -> str:
    """Equal for spellings of one level: "Yes", " yes", "'YES'" and "yes.", or "7" and "7.0".

    Turkish pairs I with ı, and İ with i. A word does not say its language, so all four are one letter.
    """
    key = key_with_dots(text)
    return key if key.isascii() else key.replace("i\u0307", "i").replace("ı", "i")


def key_with_dots(text: str) -> str:
    """The same, but for telling ı and İ from i."""
    key = level_name(text if text.isascii() else unicodedata.normalize("NFKC", text).replace("’", "'")).casefold()
    return key[:-1] if key.endswith(".") and key[-2:-1].isalnum() else key


def to_levels(spellings: Spellings, gaps: Bools, key_of: Callable[[str], str] = level_key) -> pd.Categorical:
    """Each level takes its commonest spelling. Levels are sorted, so the order of rows does not matter."""
    names = [level_name(text) for text in spellings.texts.to_pylist()]
    keys = ["" if gap else key_of(name) for name, gap in zip(names, gaps, strict=True)]
    name_of: dict[str, str] = {}
    for _, name, key in sorted(zip((-spellings.counts).tolist(), names, keys, strict=True)):
        if key:
            name_of.setdefault(key, name)
    ordered = sorted(name_of, key=name_of.__getitem__)
    code_of = {key: code for code, key in enumerate(ordered)}
    codes = np.array([code_of.get(key, -1) for key in keys], dtype=np.min_scalar_type(-len(keys) - 1))
    levels = pd.CategoricalDtype(pd.Index([name_of[key] for key in ordered], dtype="str"))
    return pd.Categorical.from_codes(codes.take(spellings.codes), dtype=levels, validate=False)
