"""A row for each picture: its name, the picture, and what its folder or a table in the zip says of it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

import pandas as pd

from bqr_core.data.columns import Kind
from bqr_core.data.columns.spellings import as_text
from bqr_core.data.columns.typed_column import ColumnOptions
from bqr_core.data.pictures.cells import FOLDER, PART
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.pictures.archive import Album, decoded, members, read_member, tidy_path
from bqr_core.data.reading.pictures.decoding import FORMAT_NAMES
from bqr_core.data.reading.pictures.folders import parts_and_classes
from bqr_core.errors import InputError
from bqr_core.words import counted, listed, quoted
from bqr_core.work import drain

PICTURE, FILE, LABEL = "picture", "file", "label"
MOST_TABLES_TRIED = 8
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".jsonl", ".json", ".txt")

TableReader = Callable[[bytes, ReadContext], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class _Listing:
    """A table that names pictures. ``named`` has, for each column that does, the picture of each row; best first."""

    file: str
    cells: pd.DataFrame
    named: dict[str, pd.Series]
    context: ReadContext

    @property
    def pictures(self) -> pd.Series:
        return next(iter(self.named.values()))


def read_pictures(content: bytes, context: ReadContext, read_table: TableReader) -> pd.DataFrame:
    """Rows to score all come back, with a gap for a picture that is absent or broken. For training they are skipped."""
    album = drain(decoded(content))
    assert isinstance(album, Album)
    if not any(album.cells.values()):
        raise InputError(f"No picture can be read: {listed(album.cells, most=3)}. Save them as {FORMAT_NAMES}.")
    strays = [name for name in members(album)[1] if name not in album.cells]
    listings = _listings(album, strays, context, read_table)
    listing = max(listings, key=lambda one: ("train" in one.file.casefold(), one.pictures.nunique()), default=None)
    if listing:
        vars(context).update(vars(listing.context))
        strays.remove(listing.file)
    frame = _listed_rows(album, listing, context) if listing else _folder_rows(album, context)
    _settle(context, PICTURE, "picture")
    _note_files(context, strays, "other file", "skipped")
    broken = [name for name, cell in album.cells.items() if cell is None]
    fate = "" if context.scoring else "skipped, as "
    _note_files(context, broken, "picture", f"{fate}damaged or not {FORMAT_NAMES}")
    return frame if context.scoring else frame[frame[PICTURE].notna()].reset_index(drop=True)


def _folder_rows(album: Album, context: ReadContext) -> pd.DataFrame:
    frame = pd.DataFrame({FILE: list(album.cells), PICTURE: list(album.cells.values())}, dtype="str")
    _settle(context, FILE, "identifier")
    parts, classes = parts_and_classes(list(album.cells))
    if len(set(parts)) > 1:
        frame.insert(1, PART, parts)
        _note_parts(context, parts)
    if any(classes):
        frame[LABEL] = classes
        context.declared[LABEL] = ColumnOptions(kind="categorical", not_missing=tuple(set(classes) - {""}))
    return frame


def _listed_rows(album: Album, listing: _Listing, context: ReadContext) -> pd.DataFrame:
    """The table's rows, then the pictures that it does not name."""
    own, key = {PICTURE: f"{PICTURE} (in the table)"}, next(iter(listing.named))
    unlisted = sorted(set(album.cells) - set(listing.pictures))
    frame = pd.concat([listing.cells, pd.DataFrame({key: unlisted}, dtype="str")], ignore_index=True)
    frame[key] = pd.Series([*as_text(listing.cells[key]).to_pylist(), *unlisted], dtype="str")
    names = pd.Series([*listing.pictures, *unlisted], dtype="str")
    frame = frame.rename(columns=own)
    frame.insert(list(listing.cells).index(key) + 1, PICTURE, names.map(album.cells).astype("str"))
    for column in listing.named:
        _settle(context, own.get(column, column), "identifier")
    context.notes.append(f"Pictures are matched to the rows of {quoted(listing.file)} by {quoted(key)}.")
    absent = as_text(listing.cells[key][listing.pictures.isna()]).to_pylist()
    fate = "" if context.scoring else "skipped, as "
    _note_files(context, absent, "row", f"{fate}without a picture, or with several of that name")
    _note_files(context, unlisted, "picture", f"not in {quoted(listing.file)}")
    classes = dict(zip(album.cells, parts_and_classes(list(album.cells))[1], strict=True))
    if any(classes.values()) and FOLDER not in frame and not context.scoring:
        frame.insert(0, FOLDER, names.map(classes).astype("str"))
        _settle(context, FOLDER, "identifier")
        context.notes.append(f"If the folders are the classes, choose {quoted(FOLDER)} as the column to predict.")
    return frame


def _listings(album: Album, files: Sequence[str], context: ReadContext, read_table: TableReader) -> Iterator[_Listing]:
    """The tables in which a column names pictures: half of those in the zip, or another one in half of its rows."""
    tables = [name for suffix in _TABLE_SUFFIXES for name in files if name.casefold().endswith(suffix)]
    if not tables:
        return
    (archive, inside), by_spelling = members(album), _spellings(list(album.cells))
    for file in tables[:MOST_TABLES_TRIED]:
        with suppress(InputError):
            own = ReadContext(context.options, context.limits, context.scoring)
            cells = read_table(read_member(archive, inside[file]), own)
            found = {str(name): _pictures_named(values, by_spelling) for name, values in cells.items()}
            counts = Counter({name: pictures.nunique() for name, pictures in found.items()})
            enough = max(min(len(cells), len(album.cells)) / 2, 0.9 * max(counts.values()))
            # Of row numbers and names that both fit, such as 7 and 12.png, the names are meant.
            best = sorted(found, key=lambda name: (not as_text(cells[name])[0].as_py().count("."), -counts[name]))
            if named := {name: found[name] for name in best if counts[name] >= enough}:
                yield _Listing(file, cells, named, own)


def _spellings(names: Sequence[str]) -> dict[str, str | None]:
    """Each way to name a picture: the end of its path, with its suffix or without. None where it fits several."""
    found: dict[str, str | None] = {}
    for name in names:
        path = name.casefold()
        for spelling in {*_endings(path), *_endings(stem := str(PurePosixPath(path).with_suffix(""))), _number(stem)}:
            found[spelling] = None if spelling in found else name
    return found | {name.casefold(): name for name in names} | {"": None}


def _pictures_named(cells: pd.Series, by_spelling: dict[str, str | None]) -> pd.Series:
    def find(cell: str) -> str | None:
        endings = _endings(tidy_path(cell[:1000].strip()).casefold())
        return next((by_spelling[ending] for ending in endings if ending in by_spelling), None)

    texts = as_text(cells).to_pylist()
    return pd.Series(texts).map({text: find(text) for text in set(texts)}).astype("str")


def _endings(path: str) -> list[str]:
    """The longest first."""
    steps = path.split("/")[-8:]
    return ["/".join(steps[start:]) for start in range(len(steps))]


def _number(stem: str) -> str:
    """A spreadsheet turns 0012 into 12."""
    name = stem.rpartition("/")[2]
    return name.lstrip("0") or "0" if name.isdecimal() else name


def _settle(context: ReadContext, column: str, kind: Kind) -> None:
    context.declared[column] = ColumnOptions(kind=kind, settled=True)


def _note_parts(context: ReadContext, parts: Sequence[str]) -> None:
    _settle(context, PART, "identifier")
    if not context.scoring:
        folders = listed(sorted(set(parts) - {""}))
        context.notes.append(f"The folders {folders} count alike, unless the rows to test on go by {quoted(PART)}.")


def _note_files(context: ReadContext, names: Sequence[str], noun: str, what: str) -> None:
    if names:
        verb = "is" if len(names) == 1 else "are"
        context.notes.append(f"{counted(len(names), noun)} {verb} {what}: {listed(names, most=3)}.")
