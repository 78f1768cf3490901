"""What a model remembers of its table, so that later cases can be set beside it. It is no row."""

import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.codes.numbers import as_numbers
from bqr_core.data.columns import Kind, level_key
from bqr_core.records import Ints

FINGERPRINT = np.dtype("<u4")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Grouping:
    """The groups of a protected column, as they were when a cap was tested in each.

    Those of a number or a date end at ``tops``. Others are levels, of which the last is all the rest if ``pooled``.
    ``promised`` names those that were large enough to test.
    """

    column: str
    kind: Kind
    names: tuple[str, ...]
    tops: tuple[float, ...]
    pooled: bool
    promised: tuple[str, ...]


@dataclass(frozen=True)
class Baseline:
    """``trained`` and ``tested`` are the ``packed`` fingerprints of the rows that fitted the model and set its policy.

    The figures are those of the latter: so many ``rows``, their share of positives, AUC, and the mean cost of a case.
    ``heaviest`` is the largest weight of any row.
    """

    trained: bytes
    tested: bytes
    rows: int
    base_rate: float
    auc: float | None = None
    cost: float | None = None
    heaviest: float = 1.0
    groupings: tuple[Grouping, ...] = ()


def fingerprints(inputs: pd.DataFrame) -> Ints:
    """32 bits for each typed row, however its file spelt it. docs/model-file.md fixes the method for good."""
    state = np.zeros(len(inputs), dtype=np.uint64)
    for name in sorted(inputs):
        state = (state ^ _cell_bits(inputs[name])) * _MIXER
        state ^= state >> np.uint64(32)
    return state.astype(FINGERPRINT)


def packed(prints: Ints) -> bytes:
    """Sorted, so that they tell nothing of the rows' order."""
    return np.sort(prints).astype(FINGERPRINT).tobytes()


def unpacked(content: bytes) -> Ints:
    return np.frombuffer(content, dtype=FINGERPRINT)


def _cell_bits(values: pd.Series) -> Ints:
    if values.dtype.kind not in "iufM":
        codes, texts = pd.factorize(values)
        return np.array([*(zlib.crc32(level_key(text).encode()) for text in texts), 0], dtype=np.uint64)[codes]
    numbers = as_numbers(values)
    with np.errstate(over="ignore"):  # a spreadsheet drops a number's last digits
        rounded = numbers.round() if values.dtype.kind == "M" else numbers.astype(np.float32).astype(np.float64)
    return np.where(np.isnan(rounded), np.inf, rounded + 0.0).view(np.uint64)
