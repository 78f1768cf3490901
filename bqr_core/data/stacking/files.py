"""Each file is read in its own way. Their cells are then judged together, as those of one file would be."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from bqr_core.data.columns import Question
from bqr_core.data.columns.judging import examine_all
from bqr_core.data.columns.typed_column import TypedColumn
from bqr_core.data.corrections import RECORDED
from bqr_core.data.matching import match_names
from bqr_core.data.paths import as_path
from bqr_core.data.reading import Limits, ReadOptions, load_cells, load_table, read_file
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.formats import find_cells
from bqr_core.data.reading.loading import Table, column_options, typed_table
from bqr_core.data.stacking.cautions import overlaps, separate_levels
from bqr_core.data.stacking.joining import Piece, join_column
from bqr_core.errors import InputError
from bqr_core.words import counted, listed, quoted

_ANSWERS = "bqr_"  # how the columns that scoring adds begin
_WAYS_OF_WRITING = ("decimal", "date_order")
TOGETHER = "The files together have"


class File(NamedTuple):
    name: str
    content: bytes


@dataclass(eq=False)
class _Part:
    name: str
    cells: pd.DataFrame
    context: ReadContext


def read_files(paths: Sequence[Any]) -> list[File]:
    """Each is called by its name or, if two share one, by its path."""
    limits, files, size = Limits.from_environment(), list[File](), 0
    names = [as_path(path).name for path in paths]
    for path, name in zip(paths, names, strict=True):
        files.append(File(name if names.count(name) == 1 else str(path), read_file(path)))
        if (size := size + len(files[-1].content)) > limits.size and len(files) > 1:
            raise limits.refusal("megabytes", TOGETHER)
    return files


def load_stacked(files: Sequence[File], options: ReadOptions) -> Table:
    """The files' rows in the order given, under the first one's names."""
    if len(files) == 1:
        return load_table(files[0].content, options)
    parts = _read_parts(files, options)
    _align(parts)
    context = _common_context(parts, options)
    told = column_options(list(parts[0].cells), context)
    typed = _typed_alone(parts)
    joined = {}
    for name in told:
        pieces = [Piece(part.name, part.cells[name], own[name]) for part, own in zip(parts, typed, strict=True)]
        joined[name], writing, notes = join_column(pieces)
        told[name] = replace(told[name], **writing)
        context.notes += notes
        context.questions += _still_open(pieces)
    table = typed_table(pd.DataFrame(joined, copy=False), told, context)
    sizes = [(part.name, len(part.cells)) for part in parts]
    cautions = (*overlaps(table.frame, table.columns, sizes), *separate_levels(table.frame, table.columns, sizes))
    stacked = "Stacked: " + ", ".join(f"{counted(rows, 'row')} of {quoted(name)}" for name, rows in sizes) + "."
    return replace(table, notes=(*cautions, stacked, *table.notes), cautions=cautions)


def stack_name(names: Sequence[str]) -> str:
    return " + ".join(names) if len(names) < 3 else f"{names[0]} + {len(names) - 1} more"


def needs_encoding(content: bytes) -> bool:
    """Unicode tells its own, so an encoding that was chosen for another file is not for this one."""
    try:
        return any(question.option == "encoding" for question in load_cells(content).questions)
    except InputError:
        return True


def own_options(content: bytes, options: ReadOptions) -> ReadOptions:
    return options if options.encoding and needs_encoding(content) else replace(options, encoding=None)


def check_together(files: Sequence[File], limits: Limits) -> None:
    if sum(len(file.content) for file in files) > limits.size:
        raise limits.refusal("megabytes", TOGETHER)
    names: dict[bytes, str] = {}
    for name, content in files:
        if content in names:
            raise InputError(f"{quoted(names[content])} and {quoted(name)} are the same file. Give it once.")
        names[content] = name


def _read_parts(files: Sequence[File], options: ReadOptions) -> list[_Part]:
    limits, parts = Limits.from_environment(), list[_Part]()
    check_together(files, limits)
    for name, content in files:
        context = ReadContext(own_options(content, options), limits)
        with about_file(name):
            parts.append(_Part(name, find_cells(content, context), context))
        limits.check_shape(sum(len(part.cells) for part in parts), parts[0].cells.shape[1], TOGETHER)
    return parts


@contextmanager
def about_file(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{quoted(name)}: {error}") from error


def _align(parts: list[_Part]) -> None:
    """Give every part the first one's names, in its order. A scored file's answers are no reason to refuse it."""
    recorded = dict.fromkeys(name for part in parts for name in part.cells if name.startswith(RECORDED))
    for part in parts:  # a file whose labels were never corrected has no earlier ones
        part.cells = part.cells.assign(
            **{name: pd.Series(index=part.cells.index, dtype="str") for name in recorded if name not in part.cells}
        )
    everywhere = set.intersection(*(set(part.cells.columns) for part in parts))
    for part in parts:
        if answers := [name for name in part.cells.columns if name.startswith(_ANSWERS) and name not in everywhere]:
            part.cells = part.cells.drop(columns=answers)
            part.context.notes.append(f"A model's answers are left out: {listed(answers)}.")
    first, names = parts[0], list(parts[0].cells.columns)
    for part in parts[1:]:
        sources = match_names(names, part.cells.columns)
        only = (
            (first.name, [name for name in names if name not in sources]),
            (part.name, list(part.cells.columns.drop(list(sources.values())))),
        )
        if differences := [f"only {quoted(file)} has {listed(own, most=12)}" for file, own in only if own]:
            raise InputError(
                f"Files can be stacked only if they have the same columns, but {', and '.join(differences)}. "
                "Add, rename or remove those columns."
            )
        part.cells = part.cells[[sources[name] for name in names]].set_axis(names, axis=1)
        part.context.notes += [
            f"{quoted(source)} is taken as {quoted(name)}." for name, source in sources.items() if source != name
        ]


def _common_context(parts: list[_Part], options: ReadOptions) -> ReadContext:
    """What was detected in all files alike, and what each has to tell about its layout."""
    context = ReadContext(options, parts[0].context.limits)
    for part in parts:
        own = part.context
        context.notes += [f"{quoted(part.name)}: {note}" for note in own.notes]
        context.questions += [_named(part.name, question) for question in own.questions]
        context.declared, context.sheets = own.declared | context.declared, context.sheets or own.sheets
    for option, value in parts[0].context.detected.items():
        if all(part.context.detected.get(option) == value for part in parts):
            context.detected[option] = value
    return context


def _typed_alone(parts: list[_Part]) -> list[dict[str, TypedColumn]]:
    """A file that leaves its decimal mark or date order open follows those with its separator that prove theirs."""

    def examined(part: _Part, **writing: Any) -> dict[str, TypedColumn]:
        context = replace(part.context, options=replace(part.context.options, **writing), notes=[])
        return {one.column.name: one for one in examine_all(part.cells, column_options(list(part.cells), context))}

    typed = [examined(part) for part in parts]
    proofs: dict[tuple[str | None, str], set[str]] = {}
    for part, own in zip(parts, typed, strict=True):
        for option, way in {pair for one in own.values() for pair in one.proven.items()}:
            proofs.setdefault((part.context.detected.get("separator"), option), set()).add(way)
    for place, part in enumerate(parts):
        guessed, separator = {one.guessed for one in typed[place].values()}, part.context.detected.get("separator")
        proven = {option: proofs.get((separator, option), set()) for option in _WAYS_OF_WRITING if option in guessed}
        if writing := {option: min(ways) for option, ways in proven.items() if len(ways) == 1}:
            typed[place] = examined(part, **writing)
    return typed


def _still_open(pieces: list[Piece]) -> list[Question]:
    return [
        _named(piece.file, question)
        for piece in pieces
        for question in piece.typed.questions
        if question.option in _WAYS_OF_WRITING
    ]


def _named(file: str, question: Question) -> Question:
    return replace(question, text=f"{quoted(file)}: {question.text}")
