"""One column from several files, written in one way."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bqr_core.data.codes import NumberCode
from bqr_core.data.columns import Column
from bqr_core.data.columns.column import DATE_ORDERS
from bqr_core.data.columns.habits import date_mark
from bqr_core.data.columns.spellings import Texts, as_text, matches, str_array
from bqr_core.data.columns.typed_column import TypedColumn
from bqr_core.data.matching import Writing
from bqr_core.data.matching.numbers import match_numbers
from bqr_core.errors import InputError
from bqr_core.words import quoted

_SWAP_MARKS = ((r"\.(\d)", "\0\\1"), (r",(\d|-$)", r".\1"), ("\0", ","))


@dataclass(frozen=True, eq=False)
class Piece:
    """A file's cells of the column, and what they are when that file is read alone."""

    file: str
    cells: pd.Series
    typed: TypedColumn

    @property
    def column(self) -> Column:
        return self.typed.column

    @property
    def values(self) -> pd.Series:
        return pd.Series(self.typed.values, copy=False)

    def holds(self, kind: str) -> bool:
        """By the letter of NumPy's type, since a short file's numbers or dates may count as a constant."""
        return self.values.dtype.kind == kind and bool(self.values.notna().any())


def join_column(pieces: list[Piece]) -> tuple[pd.Series, dict[str, Any], list[str]]:
    """The cells, the decimal mark or date order that they all follow, and notes on what it took."""
    pieces, notes = _on_one_scale(pieces)
    writing: dict[str, Any] = {}
    types = {piece.cells.dtype.name for piece in pieces}
    if len(types) == 1 and (pieces[0].cells.dtype.kind != "O" or types == {"category"}):
        return pd.concat([piece.cells for piece in pieces], ignore_index=True).astype(types.pop()), writing, notes
    texts = {piece: as_text(piece.cells) for piece in pieces}
    marked = [piece for piece in pieces if piece.holds("f") and matches(texts[piece], r".*\d[.,][\d-].*").any()]
    if marks := {piece.column.decimal if piece.cells.dtype.kind == "O" else "." for piece in marked}:
        writing["decimal"] = max(marks)  # the point, if there are both
    if len(marks) > 1:
        with_comma = [piece for piece in marked if piece.column.decimal == "," and piece.cells.dtype.kind == "O"]
        texts |= {piece: _with_marks_swapped(texts[piece]) for piece in with_comma}
    swappable = [piece for piece in pieces if piece.holds("M") and _may_swap(piece)]
    if len(orders := {piece.column.date_order for piece in swappable}) == 1:
        writing["date_order"] = orders.pop()
    elif orders:
        texts |= {piece: _in_iso_form(piece, texts[piece]) for piece in swappable}
        ways = ", ".join(f"{DATE_ORDERS[piece.column.date_order]} in {quoted(piece.file)}" for piece in swappable)
        notes.append(f"Dates in {pieces[0].column.name} are {ways}.")
    return pd.Series(str_array(pa.concat_arrays(list(texts.values()))), copy=False), writing, notes


def _on_one_scale(pieces: list[Piece]) -> tuple[list[Piece], list[str]]:
    """What a text file writes as 12%, a workbook holds as 0.12. The file that has the unit sets the scale."""
    with_unit = [piece for piece in pieces if piece.holds("f") and piece.column.unit]
    if not with_unit:
        return pieces, []
    first, name = with_unit[0], with_unit[0].column.name
    if other := next((piece for piece in with_unit if piece.column.unit != first.column.unit), None):
        raise InputError(
            f"{quoted(name)} is in {quoted(first.column.unit)} in {quoted(first.file)}, but in "
            f"{quoted(other.column.unit)} in {quoted(other.file)}. Convert it to one unit."
        )
    code, scaled, notes = NumberCode.fit(replace(first.column, kind="numeric"), first.values, n_ramps=0), [], []
    for piece in pieces:
        if piece.holds("f") and piece not in with_unit:
            match = match_numbers(code, piece.values, Writing())
            if match.doubts:
                raise InputError(
                    f"{quoted(name)} has the unit {quoted(first.column.unit)} in {quoted(first.file)} but none in "
                    f"{quoted(piece.file)}, where it may be on another scale. Write it in one way in both."
                )
            if match.notes:
                notes.append(f"{quoted(piece.file)}: {name} is brought to the scale of {quoted(first.file)}.")
                piece = replace(piece, cells=match.values)
        scaled.append(piece)
    return scaled, notes


def _with_marks_swapped(texts: Texts) -> Texts:
    for pattern, replacement in _SWAP_MARKS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _may_swap(piece: Piece) -> bool:
    return piece.cells.dtype.kind == "O" and bool(date_mark(as_text(piece.cells[piece.values.notna().to_numpy()])))


def _in_iso_form(piece: Piece, texts: Texts) -> Texts:
    """Cells that are no date stay as they are."""
    moments = piece.values.to_numpy()
    written = np.datetime_as_string(moments, "auto", "UTC" if piece.column.zone else "naive")
    return pc.if_else(np.isnat(moments), texts, pa.array(written, texts.type))
