"""What do the choices behind a saved model come to on another table?"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from bqr_core.data.columns.column import DATE_ORDERS, KINDS
from bqr_core.data.corrections import RECORDED
from bqr_core.data.dataset import Choice, Source
from bqr_core.data.labels import value_counts
from bqr_core.data.matching import match_names
from bqr_core.data.names import find_column
from bqr_core.data.reading import ReadOptions
from bqr_core.data.roles import Roles
from bqr_core.data.stacking import File, needs_encoding
from bqr_core.errors import InputError
from bqr_core.models.model import Model
from bqr_core.words import listed, quoted

_LAYOUT = ("sheet", "header_row", "separator", "encoding")
_WAYS = DATE_ORDERS | {".": "the point", ",": "the comma"}
_NOTHING_TOLD = ReadOptions()
_WAS_REFITTED = "That model was refitted on all rows. To refit this one too, use Decide or --refit."
_OLDER_FILE = (
    "This model file does not record protected columns, a weight, a current score or overrides of the reader, as it "
    "comes from an earlier release or from Python. Set any of those again."
)


@dataclass(frozen=True, eq=False)
class Repeated:
    """The table, the choices as it spells them, and what the user should know about the difference."""

    source: Source
    choice: Choice
    notes: tuple[str, ...]


def same_choices(
    model: Model, files: Sequence[File], choice: Choice, told: ReadOptions = _NOTHING_TOLD, make_do: bool = False
) -> Repeated:
    """``choice`` is the model's, with any changes. ``told`` is the part of its reading that is about these files.

    With ``make_do``, columns that have gone are done without.
    """
    choice = replace(choice, file_name=files[0].name, more_files=tuple(file.name for file in files[1:]))
    source, reading = _find_table(model, files, choice, told)
    repeated = on_source(model, source, replace(choice, reading=reading), make_do)
    habits = dict(_habits(model, source))
    choice = replace(repeated.choice, reading=replace(repeated.choice.reading, **habits))
    if choice.reading != _of_no_column(reading):
        before, source = source, Source.stacked(files, choice.reading)
        _check_kinds(before, source, set(dict(choice.reading.kinds)) - set(dict(reading.kinds)))
    notes = tuple(
        f"The file leaves its {option.replace('_', ' ')} open, so it is the model's: {_WAYS[way]}."
        for option, way in habits.items()
    )
    return Repeated(source, choice, (*repeated.notes, *notes))


def on_source(model: Model, source: Source, choice: Choice, make_do: bool = False) -> Repeated:
    """The same for a table that has been read. Columns that the model did not know are left out."""
    if not choice.target:
        raise InputError("This model was fitted in Python, so its file names no target. Choose it (--target).")
    needed, spelt = _needed(model, choice), _spellings(model, source, choice)
    gone = {name: role for name, role in needed.items() if name not in spelt}
    if choice.target in gone or (gone and not make_do):
        raise _gone(gone, source, choice)
    choice = _respelt(choice, spelt)
    if not (choice.positives or choice.threshold is not None) and spelt.get(model.target, "") in ("", choice.target):
        choice = _with_classes(choice, model.class_names, source)

    kinds = {column.name: column.kind for column in source.columns}
    back = [spelt[name] for name in model.analysis.choice.drop if name in spelt and spelt[name] not in choice.drop]
    known = {spelt[name] for name in needed if name in spelt} | {*choice.drop, *back, *dict(choice.reading.kinds)}
    known |= {name for name in kinds if name.startswith(RECORDED)}
    new = [name for name, kind in kinds.items() if name not in known and kind not in ("identifier", "constant")]
    inputs = {spelt[one.name]: one.kind for one in model.encoder.columns if one.name in spelt and one.kind in KINDS}
    drifted = {name: kind for name, kind in inputs.items() if kinds[name] not in (kind, "constant") and not make_do}
    reading = replace(choice.reading, kinds=tuple((drifted | dict(choice.reading.kinds)).items()))
    notes = (
        ("The saved model used {}, which this table lacks.", gone),
        ("Left out, as the saved model did not use them: {}.", new),
        ("No longer left out: {}.", [name for name in back if name != choice.target]),
    )
    said = [text.format(listed(names, most=12)) for text, names in notes if names]
    older = [] if model.knows_its_choices else [_OLDER_FILE]
    said += [_WAS_REFITTED] * bool(model.policy and model.policy.basis == "refit")
    return Repeated(source, replace(choice, drop=(*choice.drop, *new), reading=reading), (*older, *said))


def _find_table(model: Model, files: Sequence[File], choice: Choice, told: ReadOptions) -> tuple[Source, ReadOptions]:
    """Laid out as was chosen for the model's table. If this one is saved another way, as detected, or as that was."""
    given = {option: getattr(told, option) for option in _LAYOUT}
    found = {option: getattr(model.reading, option) if way is None else way for option, way in given.items()}
    asked = choice.reading if model.knows_its_choices else replace(choice.reading, **found)
    usable = asked.encoding not in (None, "utf-8") and any(needs_encoding(file.content) for file in files)
    asked = asked if usable else replace(asked, encoding=told.encoding)
    as_found = replace(replace(asked, **found), encoding=asked.encoding)
    wanted, tried, errors = _needed(model, choice).keys(), [], []
    for reading in dict.fromkeys((asked, replace(asked, **given), as_found)):
        try:
            source = Source.stacked(files, _of_no_column(reading))
        except InputError as error:
            errors.append(error)
            continue
        tried.append((len(wanted - _spellings(model, source, choice).keys()), source, reading))
        if not tried[-1][0]:
            break
    if not tried:
        raise errors[min(1, len(errors) - 1)]
    return min(tried, key=lambda one: one[0])[1:]


def _of_no_column(reading: ReadOptions) -> ReadOptions:
    """Until the table is read, it is not known how it spells its columns."""
    return replace(reading, kinds=(), missing_in=())


def _needed(model: Model, choice: Choice) -> dict[str, str]:
    """The columns that the choices cannot do without, each with its part."""
    roles, dropped = choice.roles, match_names(model.encoder.names, choice.drop)
    parts = {name: "an input" for name in model.encoder.names if name not in dropped}
    parts |= roles.not_inputs | {roles.amount or "": "the amount", choice.split_by or "": "the split"}
    return {name: part for name, part in (parts | {choice.target: "the target"}).items() if name}


def _spellings(model: Model, source: Source, choice: Choice) -> dict[str, str]:
    """The table's name for each column that is spoken of, if it has one."""
    about_one = (name for name, _ in (*choice.reading.kinds, *choice.reading.missing_in))
    names = [*_needed(model, choice), *choice.drop, *about_one, *model.analysis.choice.drop, model.target]
    found = match_names(list(dict.fromkeys(filter(None, names))), source.frame)
    for name in set(filter(None, names)) - found.keys():  # a flag may spell a column otherwise than the model does
        with suppress(InputError):
            found[name] = find_column(name, list(source.frame))
    return found


def _gone(gone: dict[str, str], source: Source, choice: Choice) -> InputError:
    what = ", ".join(f"{quoted(name)} ({role})" for name, role in list(gone.items())[:12])
    text = f"The table lacks what the saved model's choices need: {what}. It has {listed(source.frame, most=12)}."
    if choice.target in gone:
        return InputError(f"{text} Add or rename the target, or choose another (--target).")
    return InputError(f"{text} Add or rename each, or do without it (--drop for an input).")


def _respelt(choice: Choice, spelt: dict[str, str]) -> Choice:
    """Without the columns that the table lacks."""

    def each(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(spelt[name] for name in names if name in spelt)

    def pairs(given: Sequence[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
        return tuple((spelt[name], value) for name, value in given if name in spelt)

    roles: dict[str, Any] = {
        role: each(named) if role == "protect" else spelt.get(named) for role, named in vars(choice.roles).items()
    }
    reading = replace(choice.reading, kinds=pairs(choice.reading.kinds), missing_in=pairs(choice.reading.missing_in))
    return replace(
        choice, target=spelt[choice.target], drop=each(choice.drop), split_by=spelt.get(choice.split_by or ""),
        roles=Roles(**roles), reading=reading,
    )  # fmt: skip


def _with_classes(choice: Choice, class_names: tuple[str, str], source: Source) -> Choice:
    """An older file has only the classes' names, such as "above 3", "late or lost" and "not on time"."""
    (no, yes), values = class_names, value_counts(source.frame[choice.target])
    if yes.startswith("above ") and no == yes.replace("above", "at most", 1) and yes not in values:
        with suppress(ValueError):
            return replace(choice, threshold=float(yes.removeprefix("above ")))
    if yes == f"not {no}" and yes not in values:
        return replace(choice, positives=tuple(value for value in values if value not in (no, *no.split(" or "))))
    if yes == "positive" and no == "negative" and yes not in values:
        return choice
    return replace(choice, positives=(yes,) if yes in values else tuple(yes.split(" or ")))


def _habits(model: Model, source: Source) -> Iterator[tuple[str, Any]]:
    """Where this table can be read in two ways and the guess is not how the model's was written."""
    ours = {column.name: column for column in model.needs.columns}
    for question in source.questions:
        column = ours.get(question.column or "")
        if column and question.option in ("decimal", "date_order") and column.date_mark != "":
            alike = source.reading.separator == model.reading.separator
            if alike and (way := getattr(column, question.option)) in question.choices[1:]:
                yield question.option, way


def _check_kinds(before: Source, after: Source, as_the_model: set[str]) -> None:
    for column in after.columns:
        had, has = (source.frame[column.name].dropna() for source in (before, after))
        if column.name in as_the_model and 2 * len(has) < len(had):
            raise InputError(
                f"{quoted(column.name)} is {column.kind} in the saved model, but here it holds cells such as "
                f"{quoted(str(had.iloc[0]))}. Mend it, or take it as it is now (--kind)."
            )
