"""Which encoding is a file to score in? A few rows are too little for a detector, but the model knows their words."""

import re
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from bqr_core.data.columns.spellings import as_text
from bqr_core.data.reading import Limits, RawTable, ReadOptions, load_cells
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.options import ENCODINGS
from bqr_core.data.reading.packing import unpack
from bqr_core.models.model import Model

SAMPLE_BYTES, SAMPLE_ROWS = 2**16, 1000
ENOUGH_TO_DETECT = 20  # distinct words beyond ASCII
CHANCE_HITS = 0.05  # of a text column's hashes among words that it never had


def load_in_known_words(model: Model, content: bytes, options: ReadOptions) -> RawTable:
    """The file in the encoding that gives most of the model's names and levels. Ties go to the training file's."""
    raw, trained = load_cells(content, options, scoring=True), model.reading.encoding
    if options.encoding or (guess := raw.options.encoding or "utf-8").startswith("utf"):
        return raw
    candidates = [name for name in (guess, trained, *ENCODINGS) if name and not name.lower().startswith("utf")]
    readings = _readings(unpack(content, ReadContext(options, Limits.from_environment())), candidates)
    known = {encoding: _words_known(model, text) for encoding, text in readings.items()}
    most = max(known.values(), default=(0, 0))
    best = [encoding for encoding in known if known[encoding] == most]
    if trained in best and (any(most) or trained == guess or len(_words(readings[trained])) < ENOUGH_TO_DETECT):
        encoding, why = trained, "as the training file was"
    elif any(most):
        encoding, why = best[0], "which gives words that the model knows"
    else:
        return raw
    if encoding != guess:
        raw = load_cells(content, replace(options, encoding=encoding), scoring=True)
    note = f"The file is read as {encoding} text, {why}. If letters look wrong, set the encoding (--encoding)."
    questions = tuple(each for each in raw.questions if each.option != "encoding")
    return replace(raw, notes=(note, *raw.notes), questions=questions)


def as_training_misread(model: Model, cells: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A model whose file was read in the wrong code page knows "Gdañsk", not "Gdańsk". So garble these cells alike.

    Columns keep their order. Also gives the note that says so.
    """
    trained = model.reading.encoding
    if not trained or trained.lower().startswith("utf"):
        return cells, []
    texts = (text for _, values in cells.head(SAMPLE_ROWS).items() for text in as_text(values).unique().to_pylist())
    sample = " ".join(text for text in (*cells.columns, *texts) if not text.isascii())[:SAMPLE_BYTES]

    def garbled(text: str, encoding: str | None, errors: str = "replace") -> str:
        return text.encode(encoding, errors).decode(trained, "replace") if encoding else text

    known = {}
    for encoding in (None, *ENCODINGS):
        with suppress(LookupError, ValueError):
            known[encoding] = _words_known(model, " ".join(re.findall(r"\w{2,}", garbled(sample, encoding, "strict"))))
    if not (true := max(known, key=known.__getitem__)):
        return cells, []
    misread = cells.set_axis([garbled(name, true) for name in cells.columns], axis=1)
    if misread.columns.has_duplicates:
        return cells, []
    for name in misread.select_dtypes("str"):
        misread[name] = misread[name].map({text: garbled(text, true) for text in misread[name].dropna().unique()})
    return misread, [
        f"The training file was read as {trained}, but seems to have been {true}. These rows are matched to its "
        f"garbled words. To mend those, train again with the encoding set to {true}."
    ]


def _readings(content: bytes, encodings: list[str]) -> dict[str, str]:
    """Lines beyond ASCII, in each of the encodings that they are valid in."""
    lines = (line[0] for line in re.finditer(rb"(?m)^[^\n\x80-\xff]*[\x80-\xff].*", content))
    sample, readings = bytearray(), {}
    while len(sample) < SAMPLE_BYTES and (line := next(lines, None)):
        sample += line + b"\n"
    for encoding in encodings:
        with suppress(LookupError, ValueError):
            readings[encoding] = sample.decode(encoding)[:SAMPLE_BYTES]
    return readings


def _words(text: str) -> set[str]:
    return {word for word in re.findall(r"\w+|[^\x00-\x7f]", text.casefold()) if not word.isascii()}


def _words_known(model: Model, text: str) -> tuple[int, float]:
    """How many are names, levels or units; then the share that a text column knows, if chance does not explain it."""
    words, codes = _words(text), model.needs.codes
    named = [*model.input_names, model.target, *model.class_names]
    named += [word for code in codes for word in (code.column.unit, *code.choices) if not word.isascii()]
    joined = " ".join(words)
    in_text = max((code.share_known(joined) for code in codes), default=0)
    return len(words & _words(" ".join(named))), in_text * (in_text > CHANCE_HITS)
