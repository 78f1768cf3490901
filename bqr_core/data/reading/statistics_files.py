"""SPSS, Stata and SAS files. Their value labels stand for the codes, and their missing codes are gaps."""

from contextlib import closing
from typing import Any

import pandas as pd

from bqr_core.data.columns.spellings import str_array, text_array
from bqr_core.data.reading.child_process import read_in_child
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.layout import unique_names
from bqr_core.words import listed, quoted

_LABELLED_SHARE = 0.75  # of a column's values. With fewer, the labels only mark the ends of a scale or special codes


def read_statistics(content: bytes, context: ReadContext, *, program: str, suffix: str) -> pd.DataFrame:
    limits, fix = context.limits, "Export it again, set its encoding, or save the table as CSV."
    job = ["statistics", suffix, context.options.encoding, limits.rows, limits.cells]
    damaged, swollen = (f"The {program} file is damaged, or {why}. {fix}" for why in ("cut short", "far too large"))
    columns, labelled, size = {}, [], 0
    with closing(read_in_child(job, content, limits, damaged, swollen)) as messages:
        about = next(messages)
        limits.check_shape(about["rows"], len(about["names"]))
        names = unique_names([name or "" for name in about["names"]], context)
        for (cells, pairs), name in zip(messages, names, strict=False):
            limits.check_shape(len(cells), len(names))
            if labels := _labels_to_use(name, set(cells) - {None, ""}, dict(pairs), context):
                cells = [labels.get(cell, cell) for cell in cells]
                limits.check_size(size := size + sum(len(str(cell)) for cell in cells), unpacked=True)
                labelled.append(name)
            columns[name] = _series(cells)
    if labelled:
        context.notes.append(f"Codes are replaced by the file's value labels in {listed(labelled)}.")
    return pd.DataFrame(columns, copy=False)


def _labels_to_use(name: str, values: set[Any], labels: dict[Any, str], context: ReadContext) -> dict[Any, str]:
    kind = {column.casefold(): kind for column, kind in context.options.kinds}.get(name.casefold())
    if kind == "numeric" or not (codes := sorted(values & labels.keys())):
        return {}
    if kind or len(codes) >= _LABELLED_SHARE * len(values) or isinstance(codes[0], str):
        return labels
    shown = ", ".join(f"{code:.15g} as {quoted(labels[code])}" for code in codes[:4])
    text = f"The file labels only some values of {name} ({shown}), so it is read as numbers. Set its kind to"
    context.ask(f"{text} categorical to use the labels.", "kinds", "numeric", "categorical", column=name)
    return {}


def _series(cells: list[Any]) -> pd.Series:
    if str in set(map(type, cells)):
        return pd.Series(str_array(text_array(cells)))
    numbers = pd.Series(cells, dtype=float)
    whole = (numbers.abs().max() < 2**53) and (numbers.dropna() % 1 == 0).all()
    return numbers.astype("int64[pyarrow]") if whole else numbers  # keys and row numbers are told among whole numbers
