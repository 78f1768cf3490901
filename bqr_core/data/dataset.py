"""A table with its question asked: which rows are labelled, with what, and which columns a model may use."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bqr_core.data import corrections
from bqr_core.data.columns import Column, Question, convert, judge
from bqr_core.data.drawings.drawing import Drawing
from bqr_core.data.labels import Labels, make_labels
from bqr_core.data.matching import Doubt, unreadable_doubts
from bqr_core.data.names import find_column
from bqr_core.data.pictures.cells import LOSSLESS_SIDE, usual_side
from bqr_core.data.pictures.copies import copies_note, first_copies
from bqr_core.data.reading import ReadOptions
from bqr_core.data.roles import Roles
from bqr_core.data.stacking import File, load_stacked, stack_name
from bqr_core.data.synthetic import Curve
from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.intervals import Rate
from bqr_core.words import counted, listed, quoted

DEFAULT_ROWS = 5000
_UNUSABLE = {"identifier": "an identifier", "constant": "the same in every row"}
_GROUP = "the group that rows are split by"


@dataclass(frozen=True)
class Choice:
    """All that a user chose on the way to a dataset. It names a sample or a file; rows and seed are a sample's.

    ``more_files`` are stacked under the first.
    A drawing is a sample that also names a file: its download, which the command and the snippets read.
    """

    sample: str | None = None
    file_name: str | None = None
    rows: int = DEFAULT_ROWS
    seed: int = 0
    target: str = ""
    positives: tuple[str, ...] = ()
    threshold: float | None = None
    drop: tuple[str, ...] = ()
    split_by: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    roles: Roles = field(default_factory=Roles)
    more_files: tuple[str, ...] = ()
    drawing: Drawing | None = None


@dataclass(frozen=True, eq=False)
class Source:
    """A typed table with a name, before any target is chosen. ``reading`` is how it was read, all guesses resolved."""

    name: str
    frame: pd.DataFrame
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    reading: ReadOptions = field(default_factory=ReadOptions)
    questions: tuple[Question, ...] = ()
    sheets: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    unreadable: dict[str, pd.Series] = field(default_factory=dict)

    @classmethod
    def read(cls, name: str, content: bytes, options: ReadOptions) -> "Source":
        return cls.stacked([File(name, content)], options)

    @classmethod
    def stacked(cls, files: Sequence[File], options: ReadOptions) -> "Source":
        table, name = load_stacked(files, options), stack_name([file.name for file in files])
        about = table.notes, table.options, table.questions, table.sheets, table.cautions, table.unreadable
        return cls(name, table.frame, table.columns, *about)

    @classmethod
    def of(cls, name: str, frame: pd.DataFrame) -> "Source":
        """A table that is already in memory, its columns judged as a file's would be."""
        columns = judge(frame)
        return cls(
            name, pd.DataFrame({column.name: convert(frame[column.name], column) for column in columns}), columns
        )


@dataclass(frozen=True, eq=False)
class Dataset:
    """The labelled rows of a table.

    ``features`` and ``columns`` hold what a model may use, and ``table`` every column of the same rows.
    ``source_rows`` are their positions in the file. ``latent`` is the true z − threshold, where that is known.
    ``left_out`` gives the reason for each unused column, and ``unlabelled`` counts the rows that are left out.
    ``unreadable`` has, by column and row of the file, cells such as "abc" that were taken as gaps.
    ``labels`` are as first recorded, and ``corrected`` holds the positions of those that a person has flipped since.
    With pictures, ``copies`` gives for each row the first that has the same one, or nearly.
    """

    name: str
    features: pd.DataFrame
    columns: tuple[Column, ...]
    table: pd.DataFrame
    source_rows: Ints
    labels: Bools
    target: str
    class_names: tuple[str, str]
    fingerprint: str
    notes: tuple[str, ...] = ()
    latent: Floats | None = None
    threshold: float | None = None
    curve: Curve | None = None
    choice: Choice = field(default_factory=Choice)
    reading: ReadOptions = field(default_factory=ReadOptions)
    left_out: dict[str, str] = field(default_factory=dict)
    identifiers: tuple[str, ...] = ()
    unlabelled: int = 0
    amount: Column | None = None
    unreadable: dict[str, pd.Series] = field(default_factory=dict)
    corrected: Ints = field(default_factory=lambda: np.empty(0, dtype=int))
    copies: Ints | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def key(self) -> str:
        return self.fingerprint

    @property
    def corrected_labels(self) -> Bools:
        labels = self.labels.copy()
        labels[self.corrected] ^= True
        return labels

    @property
    def picture(self) -> str | None:
        """The input that holds pictures."""
        return next((column.name for column in self.columns if column.kind == "picture"), None)

    @cached_property
    def has_large_pictures(self) -> bool:
        cells = self.features[self.picture].dropna().tolist() if self.picture else []
        return bool(cells) and usual_side(cells) > LOSSLESS_SIDE

    @property
    def features_and_amount(self) -> pd.DataFrame:
        """All that it takes to decide a row."""
        if self.amount is None or self.amount.name in self.features:
            return self.features
        return self.features.join(self.table[self.amount.name])

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        """The unreadable cells, as scoring would find them. It sends their rows to review."""
        return tuple(
            doubt
            for column in dict.fromkeys([*self.columns, self.amount])
            if column and column.name in self.unreadable
            for doubt in unreadable_doubts(column, self.unreadable_in(column.name), self.table[column.name])
        )

    def unreadable_in(self, name: str) -> pd.Series:
        """Each row's cell if it is unreadable, and else a gap."""
        return self.unreadable[name].astype("str").reindex(self.source_rows).reset_index(drop=True)

    @property
    def positives(self) -> Rate:
        return Rate.of(self.labels)

    @property
    def summary(self) -> str:
        positives, (no, yes) = self.positives, self.class_names
        return (
            f"{quoted(self.target)} is {quoted(yes)} in {positives.count:,} of {positives.total:,} rows "
            f"({positives.value:.{0 if 0.1 < positives.value < 0.9 else 1}%}), and {quoted(no)} in the rest. "
            f"The model learns it from {counted(len(self.columns), 'column')}."
        )


def build_dataset(source: Source, choice: Choice) -> Dataset:
    """Apply a user's choices to a table. The app and the command both come through here."""
    names = [column.name for column in source.columns]
    target = find_column(choice.target, names)
    drop = tuple(dict.fromkeys(find_column(name, names) for name in choice.drop))
    split_by = None if choice.split_by is None else find_column(choice.split_by, names)
    if source.columns[names.index(target)].kind == "picture":
        raise InputError(
            f"The target {quoted(target)} holds the pictures themselves. If they have no labels yet, put each class in "
            "a folder of its own, or add a table to the zip with each picture's file name and label."
        )
    if target in drop:
        raise InputError(f"{quoted(target)} is the target, so it cannot be left out. It is never used as an input.")
    if target == split_by:
        raise InputError(f"{quoted(target)} is the target, so rows cannot be split by it. Choose a date or a group.")

    choice = replace(
        choice, target=target, drop=drop, split_by=split_by, roles=choice.roles.found_in(source.columns, target)
    )
    left_out = _left_out([column for column in source.columns if column.name != target], choice)
    columns = tuple(column for column in source.columns if column.name != target and column.name not in left_out)
    if not columns:
        raise _no_inputs(target, left_out)

    labels = make_labels(source.frame[target], source.columns[names.index(target)], choice.positives, choice.threshold)
    choice = replace(choice, positives=labels.positives)
    table = source.frame[labels.labelled] if labels.unlabelled else source.frame
    table = table.reset_index(drop=True)
    choice.roles.check_weights(table, labels.values)
    notes = (*(question.text for question in source.questions), *source.notes, *_notes(labels, choice))
    notes += tuple(_group_note(column) for column in source.columns if left_out.get(column.name) == _GROUP)
    recorded = corrections.recorded_labels(source.frame, source.columns, target, labels, choice.threshold)
    if len(corrected := np.flatnonzero(recorded != labels.values)):
        notes += (corrections.corrections_note(target, len(corrected)),)
    copies = next((first_copies(table[column.name]) for column in columns if column.kind == "picture"), None)
    notes += () if copies is None else copies_note(copies, labels.values)
    faults = {name: cells.to_dict() for name, cells in source.unreadable.items()}
    return Dataset(
        name=source.name,
        features=table[[column.name for column in columns]],
        columns=columns,
        table=table,
        source_rows=np.flatnonzero(labels.labelled),
        labels=recorded,
        target=target,
        class_names=labels.class_names,
        fingerprint=_fingerprint(source.frame, labels.labelled, (source.name, source.columns, choice, notes, faults)),
        notes=notes,
        latent=labels.latent,
        threshold=choice.threshold,
        choice=choice,
        reading=source.reading,
        left_out=left_out,
        identifiers=tuple(column.name for column in source.columns if column.kind == "identifier"),
        unlabelled=labels.unlabelled,
        amount=next((column for column in source.columns if column.name == choice.roles.amount), None),
        unreadable=source.unreadable,
        corrected=corrected,
        copies=copies,
    )


def _left_out(columns: Sequence[Column], choice: Choice) -> dict[str, str]:
    reasons = {}
    for column in columns:
        if role := choice.roles.not_inputs.get(column.name):
            reasons[column.name] = role
        elif column.name.startswith(corrections.RECORDED):
            reasons[column.name] = corrections.LEFT_OUT
        elif column.kind in _UNUSABLE:
            reasons[column.name] = _UNUSABLE[column.kind]
        elif column.name in choice.drop:
            reasons[column.name] = "left out by choice"
        elif column.name == choice.split_by and column.kind != "date":
            reasons[column.name] = _GROUP  # no held-out row has a group seen in training
    return reasons


def _no_inputs(target: str, left_out: dict[str, str]) -> InputError:
    if not left_out:
        return InputError(
            f"The table has only one column, {quoted(target)}, and a model needs a target and at least one other. "
            "If the file has more, set its separator."
        )
    reasons = "; ".join(f"{quoted(name)} is {reason}" for name, reason in list(left_out.items())[:4])
    return InputError(
        f"No column is left to predict {quoted(target)} from ({reasons}). "
        "Keep or add a column that describes each case, or change a column's kind."
    )


def _notes(labels: Labels, choice: Choice) -> list[str]:
    notes = list(labels.notes)
    if unlabelled := labels.unlabelled:
        notes.append(
            f"{counted(unlabelled, 'unlabelled row')} (no value in {quoted(choice.target)}) "
            f"{'is' if unlabelled == 1 else 'are'} left out; {len(labels.values):,} remain."
        )
    if choice.drop:
        notes.append(f"Left out of the model by choice: {listed(choice.drop, most=12)}.")
    if choice.roles.amount:
        notes.append(f"{quoted(choice.roles.amount)} is the amount at stake, so rows to score will need it.")
    return notes + [
        f"{quoted(name)} is {role}, so the model never sees it." for name, role in choice.roles.not_inputs.items()
    ]


def _group_note(column: Column) -> str:
    note = f"{quoted(column.name)} is left out of the model, since rows are split by its groups."
    if column.kind == "numeric":
        note += " Each of its numbers is one group, in no order: to test on the latest rows, split by a date column."
    return note


def _fingerprint(table: pd.DataFrame, labelled: Bools, description: object) -> str:
    """Covers names, notes and unlabelled rows too: whoever shares a cached result sees all of its table."""
    digest = hashlib.sha256(ascii(description).encode())
    digest.update(labelled.tobytes())
    digest.update(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
    return digest.hexdigest()[:32]
