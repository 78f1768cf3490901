"""Files that we write: whole or not at all, never over an input, and safe to open in a spreadsheet."""

import codecs
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bqr_core.errors import InputError

PathLike = str | os.PathLike[str]

_FORMULA_START = r"^(?:[\t\r]|[\s\x{a0}\x{feff}]*[=+\-@＝＋－＠])"
# A signed amount holds no operator, bracket or reference, so it can call nothing. A lone dash marks a gap.
_SIGNED_AMOUNT = (
    r"^ *(?:-+|[+-](?i:inf|infinity)"
    r"|[+-] ?\p{Sc}? ?[.,]?\d[\d.,' \x{a0}\x{202f}]*(?:[eE][+-]?\d+)?(?: ?[\p{Sc}%°\pL]{1,5})?) *$"
)


def check_outputs(outputs: Iterable[PathLike | None], *, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse outputs that cannot be written or would replace an input or each other. Call it before slow work."""
    taken = [(Path(path), "an input") for path in inputs]
    for path in (Path(output) for output in outputs if output is not None):
        try:
            if path.is_dir():
                raise InputError(f"{path} is a folder; give the name of a file to write.")
            if not path.parent.is_dir():
                raise InputError(f"The folder {path.parent} does not exist; create it, or write somewhere else.")
            for other, role in taken:
                if _same_file(path, other):
                    raise InputError(f"{path} is also {role} and would be overwritten; give the output another name.")
        except OSError as error:
            raise _unwritable(path, error) from error
        taken.append((path, "another output"))


@contextmanager
def atomic_file(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> Iterator[BinaryIO]:
    """A binary file that takes the place of ``path`` only when the block ends well."""
    check_outputs([path], inputs=inputs)
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device must not be replaced
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".bqr-{secrets.token_hex(8)}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from error


def write_atomically(path: PathLike, content: bytes) -> None:
    with atomic_file(path) as stream:
        stream.write(content)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """A table as CSV in which no cell or header can run as a formula."""
    content = csv_header(frame.columns) + csv_rows(frame)
    # Excel needs the mark to read UTF-8; plain ASCII is better off without it.
    return content if content.isascii() else codecs.BOM_UTF8 + content


def csv_header(names: Iterable[object]) -> bytes:
    return csv_rows(pd.DataFrame([[str(name) for name in names]]))


def csv_rows(frame: pd.DataFrame) -> bytes:
    """The rows alone, so that a large table can be written a batch at a time."""
    if frame.empty:
        return b""
    fields = [_fields(values) for _, values in frame.items()]
    lines = pc.binary_join_element_wise(*fields, ",")
    return "\n".join([*pc.if_else(pc.equal(lines, ""), '""', lines).to_pylist(), ""]).encode()


def _fields(values: pd.Series) -> pa.Array:
    if values.dtype.kind in "fiu":
        return pa.array(values, from_pandas=True).cast(pa.string()).fill_null("")
    cells = pa.array(values.astype("str"), from_pandas=True).cast(pa.string()).fill_null("")
    risky = pc.match_substring_regex(cells, _FORMULA_START)
    if pc.any(risky).as_py():
        risky = pc.and_not(risky, pc.match_substring_regex(cells, _SIGNED_AMOUNT))
        cells = pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)
    # Semicolons and tabs are quoted too: some spreadsheets split on them, which would start a new cell.
    special = pc.match_substring_regex(cells, r'[",;\t\r\n]')
    if pc.any(special).as_py():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        cells = pc.if_else(special, quoted, cells)
    return cells


def _same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()


def _unwritable(path: PathLike, error: OSError) -> InputError:
    return InputError(
        f"{path} cannot be written ({error.strerror or error}); close it if it is open, or write elsewhere."
    )
