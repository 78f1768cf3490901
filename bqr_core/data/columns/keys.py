"""Digits and words that name something rather than measure it: row numbers, keys and codes."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from bqr_core.data.columns.column import Kind
from bqr_core.data.columns.hints import NameHints
from bqr_core.data.columns.spellings import Spellings, Texts, matches, sample_rows, trimmed
from bqr_core.records import Bools, Floats

_FEW_ROWS = 20  # in fewer, cells that all differ prove nothing
_MOST_CODES = 30
LONG = 1e11


def _is_key(distinct: int, rows: int) -> bool:
    """Under a name like customer_id: too few rows for each value to learn from. A store_id is a category."""
    return distinct > max(2, rows / 2) or (distinct > 50 and rows < 20 * distinct)


def _too_distinct(numbers: Floats) -> bool:
    """Whether measurements this dense would surely have repeated a value, as birthdays do."""
    low, high = np.percentile(numbers[sample_rows(len(numbers))], [25, 75])
    return len(numbers) >= _FEW_ROWS and len(numbers) ** 2 / (4 * (high - low + 1)) > 9


def kinds_of_whole_numbers(numbers: Floats, hints: NameHints, cells: Texts | None) -> tuple[Kind, ...]:
    """The likeliest kind, and any other in doubt. ``numbers`` has no gaps. ``cells`` is how they were written."""
    rows = len(numbers)
    padded = long = False
    if cells is not None and not hints.measure and numbers.min() >= 0 and pc.max(pc.binary_length(cells)).as_py() > 2:
        cells = trimmed(cells)
        padded = any(matches(cells.filter(pc.starts_with(cells, "0")).unique(), r"\d{3,}"))
        long = float(numbers.min()) >= max(LONG, float(numbers.max()) / 10) and all(matches(cells[:50], r"\+?\d*"))
    if not (hints.names_things or padded or long) and (hints.measure or pd.Index(numbers[:2000]).has_duplicates):
        return _kinds_by_digits(numbers, hints)
    distinct = pc.count_distinct(cells).as_py() if long else len(pd.unique(numbers))
    if hints.postcode:
        return ("categorical",)
    if hints.key or padded or long or (hints.numbering and numbers.min() >= 10_000):
        return ("identifier" if _is_key(distinct, rows) else "categorical" if distinct > 2 or padded else "numeric",)
    numbered = hints.numbering and (distinct == rows > 2 or (not hints.code and distinct > max(_FEW_ROWS, 0.9 * rows)))
    if numbered or (distinct == rows and not hints.measure and _too_distinct(numbers)):
        return ("identifier",)
    few = 2 < distinct <= min(_MOST_CODES, rows / 2)
    counts = numbers.min() == 0 and distinct > 10 and numbers.max() > 1.5 * distinct  # a long tail, as in CreateJob
    return ("categorical",) if hints.code and few and not counts else _kinds_by_digits(numbers, hints)


def _kinds_by_digits(numbers: Floats, hints: NameHints) -> tuple[Kind, ...]:
    """Keys and codes are long, of one length, and end in any digit. Prices are round, and years are close together."""
    width = min(20, len(f"{np.median(numbers[sample_rows(len(numbers))]):.0f}"))
    alike = np.mean((numbers >= 10.0 ** (width - 1)) & (numbers < 10.0**width))
    if hints.measure or len(numbers) < _FEW_ROWS or width < 4 or (alike < 0.85 and not hints.keyish):
        return ("numeric",)
    distinct = pd.unique(numbers)
    if len(pd.unique(distinct % 10)) < 4:
        return ("numeric",)
    long = width >= 9 and alike == 1 and (hints.keyish or not 1e9 < numbers.max() < 2.2e9)  # the seconds since 1970
    if len(distinct) > 0.98 * len(numbers) and (long or hints.keyish):
        return ("identifier",) if long and hints.keyish else ("identifier", "numeric")
    if len(distinct) > len(numbers) / 3:
        return ("numeric", "identifier") if width >= 6 and alike == 1 else ("numeric",)
    return ("numeric", "categorical") if np.ptp(distinct) > 10 * len(distinct) and alike >= 0.85 else ("numeric",)


def kind_of_words(spellings: Spellings, present: Bools, hints: NameHints) -> Kind:
    """Sentences are text, words that hardly ever repeat are identifiers, and the rest are categories."""
    distinct, rows = int(present.sum()), spellings.rows(present)
    if hints.key and _is_key(distinct, rows):
        return "identifier"
    if distinct <= min(10, rows / 2):
        return "categorical"
    sample = spellings.sample(present)
    characters = pc.count_substring_regex(sample, r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]").to_numpy()
    words = np.mean(pc.count_substring_regex(sample, r"[^\s\d+()-]\S*").to_numpy() + characters / 3)
    if (words >= 3 and distinct > max(_FEW_ROWS / 2, rows / 2)) or (words >= 6 and distinct > min(50, 0.8 * rows)):
        return "text"
    if rows >= _FEW_ROWS and distinct > 0.9 * rows and not hints.postcode:
        return "identifier"
    return "categorical"
