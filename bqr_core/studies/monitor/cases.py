"""A file of past cases as a model meets them: each with its decision and, where that is known, its outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bqr_core.data.columns import judge, level_key
from bqr_core.data.labels import YES_WORDS
from bqr_core.data.names import find_column
from bqr_core.data.reading import ReadOptions
from bqr_core.data.stacking import File
from bqr_core.errors import InputError
from bqr_core.models.baseline import fingerprints
from bqr_core.models.model import Model
from bqr_core.records import Bools, Floats, Ints
from bqr_core.scoring.answers import decide_rows
from bqr_core.scoring.audit import AUDIT
from bqr_core.scoring.new_rows import NewRows
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policies.policy import REVIEW, usable
from bqr_core.stats.weights import LIGHTEST
from bqr_core.studies.monitor.batches import read_batches
from bqr_core.studies.monitor.columns import Clock, Columns, Parts
from bqr_core.studies.monitor.outcomes import Truth, truth_joined, truth_within
from bqr_core.studies.monitor.seen import NO_BASELINE, Seen, seen_rows
from bqr_core.words import counted, quoted
from bqr_core.work import Work, blocking, drain


@dataclass(frozen=True)
class Layout:
    """How to read the file, and its columns that hold the outcome, join a second file, and order or group the cases."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    time_zone: str | None = None
    target: str | None = None
    join_on: str | None = None
    by: str | None = None


@dataclass(frozen=True, eq=False)
class Cases:
    """Every row, and which of several ``files`` it is from. ``stakes`` are the amounts, and 0 where there is none.

    ``extra`` marks the cases that are listed again. In a file with an audit, ``automatic`` marks the rows that no
    person was to see, and ``audited`` those drawn anyway.
    """

    model: Model
    rows: NewRows
    files: Parts | None
    prints: Ints
    scores: Scores
    decisions: Ints
    stakes: Floats
    weights: Floats
    truth: Truth
    seen: Seen
    extra: Bools
    unfamiliar: Bools
    clock: Clock | None
    groups: tuple[Parts, ...]
    automatic: Bools
    audited: Bools | None
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.decisions)

    @property
    def labels(self) -> Bools:
        return self.truth.values == 1

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.truth.values)

    @property
    def untrained(self) -> Bools:
        """Each case once, less those that the model trained on."""
        return ~self.seen.trained & ~self.extra

    @property
    def fresh(self) -> Bools:
        return self.untrained & ~self.seen.tested


def read_cases(model: Model, given: bytes | Sequence[File], outcomes: bytes | None, layout: Layout) -> Cases:
    """The rows are answered afresh, so a raw table and a scored file give the same."""
    return drain(reading_cases(model, given, outcomes, layout))


def reading_cases(model: Model, given: bytes | Sequence[File], outcomes: bytes | None, layout: Layout) -> Work[Cases]:
    """The same in turns, since pretrained encoders are slow."""
    batches = [File("", given)] if isinstance(given, bytes) else given
    rows, files = yield from blocking(read_batches, model, batches, layout.reading, layout.time_zone)
    _held = yield from model.encoder.prepare(rows.typed, model.analysis.recipe.device)
    return (yield from blocking(_cases, model, rows, files, outcomes, layout))


def _cases(model: Model, rows: NewRows, files: Parts | None, outcomes: bytes | None, layout: Layout) -> Cases:
    answers, columns = decide_rows(model, rows.typed, rows.doubts), Columns(model, rows, layout.reading)
    decisions, prints = answers.decisions.copy(), fingerprints(rows.typed[model.encoder.names])
    decisions[list(rows.row_warnings)] = REVIEW
    if outcomes is None:
        truth = truth_within(model, rows.cells, layout.target, layout.reading)
    elif layout.join_on:
        truth = truth_joined(model, rows.cells, prints, outcomes, layout.join_on, layout.target, layout.reading)
    else:
        raise InputError("Say which column names each case in both files (--key).")
    extra, repeated = _listed_again(rows, prints) if truth.extra is None else (truth.extra, [])
    seen, roles = seen_rows(model, rows.typed, prints), model.analysis.choice.roles
    clock, grouped = _order(columns, layout.by, None if truth.cells is None else str(truth.cells.name))
    groups = {name: columns.groups(name) for name in (*roles.protect, *grouped)}
    weights = columns.get(roles.weight, "numeric") if roles.weight else None
    lacking = [
        *(f"{quoted(name)}, so its groups cannot be checked" for name, parts in groups.items() if parts is None),
        *([f"{quoted(roles.weight)}, so each row counts once"] if roles.weight and weights is None else []),
    ]
    automatic = _automatic(rows.cells.get("bqr_decision"), decisions)
    warnings = (
        *seen.warnings,
        *truth.warnings,
        *repeated,
        *(f"The file lacks {what}." for what in lacking),
        *(f"{doubt.cause} {doubt.fix}" for doubt in rows.doubts[:3]),
        *_scored_otherwise(rows.cells, answers.prediction, automatic != (decisions != REVIEW)),
    )
    amounts = np.zeros(len(decisions)) if answers.amounts is None else answers.amounts
    return Cases(
        model=model,
        rows=rows,
        files=files,
        prints=prints,
        scores=answers.prediction,
        decisions=decisions,
        stakes=np.where(usable(amounts), amounts, 0),
        weights=_checked(weights, rows),
        truth=truth,
        seen=seen,
        extra=extra,
        unfamiliar=answers.unfamiliar.mask,
        clock=clock or (Clock.of_files(files) if files else None),
        groups=tuple(filter(None, groups.values())),
        automatic=automatic,
        audited=_audited(rows.cells),
        warnings=warnings,
        notes=(*truth.notes, *seen.notes, *[NO_BASELINE] * (model.baseline is None), *rows.notes),
    )


def table_to_train_on(cases: Cases) -> bytes | None:
    """The cases as CSV, with their outcomes under the target's name and no answers. None if the file is so already."""
    cells, given, target = cases.rows.cells, cases.truth.cells, cases.model.target
    if given is None:
        return None
    own = [name for name in cells if not name.startswith("bqr_") and name not in (given.name, target)]
    table = cells[own].assign(**{target or str(given.name): given.where(cases.known)})[~cases.extra]
    as_given = not (cases.truth.keys or cases.files) and set(table) == set(cells) and len(table) == len(cells)
    return None if as_given and cases.known.sum() == given.count() else table.to_csv(index=False).encode()


def _listed_again(rows: NewRows, prints: Ints) -> tuple[Bools, list[str]]:
    """Monthly exports overlap. A repeated row is the same case, and no new evidence, if a column names each case."""
    if pd.Series(prints).duplicated().any():
        for name in (name for name in rows.unused if not name.startswith("bqr_")):
            keys = rows.cells[name]
            extra = pd.DataFrame({"key": keys.array, "inputs": prints}).duplicated(keep="last").to_numpy()
            if extra.any() and keys[~extra].is_unique and judge(keys[~extra].to_frame())[0].kind == "identifier":
                return extra, [
                    f"By {quoted(name)}, {counted(int(extra.sum()), 'row')} came again. The last one counts."
                ]
    return np.zeros(len(prints), dtype=bool), []


def _order(columns: Columns, by: str | None, outcome: str | None) -> tuple[Clock | None, tuple[str, ...]]:
    """``by`` orders the cases if it holds dates, or numbers that describe no case. Otherwise it groups them."""
    if by is None:
        return columns.usual_clock(), ()
    model, name = columns.model, find_column(by, list(dict.fromkeys([*columns.rows.cells, *columns.rows.typed])))
    if name == outcome or name.startswith("bqr_"):
        raise InputError(f"{quoted(name)} is an outcome or an answer. Choose a date or a group to check by (--by).")
    values, roles = columns.get(name), model.analysis.choice.roles
    if values is None or values.isna().all():
        raise InputError(f"{quoted(name)} is blank in every row. Choose a date or a group to check by (--by).")
    counts_time = values.dtype.kind in "iuf" and name not in (*model.needs.names, *roles.not_inputs)
    return (Clock(values), ()) if values.dtype.kind == "M" or counts_time else (columns.usual_clock(), (name,))


def _checked(weights: pd.Series | None, rows: NewRows) -> Floats:
    if weights is None:
        return np.ones(len(rows.cells))
    if unfit := int((~(weights.drop(list(rows.row_warnings)) >= 0)).sum()):
        raise InputError(
            f"The weight {quoted(str(weights.name))} is blank or negative in {counted(unfit, 'row')}. "
            "Give each a weight of 0 or more."
        )
    if not weights.any():
        raise InputError(f"The weight {quoted(str(weights.name))} is 0 in every row. Give some rows a weight.")
    return weights.fillna(0).clip(lower=LIGHTEST * weights.max()).to_numpy(float)


def _automatic(recorded: pd.Series | None, decisions: Ints) -> Bools:
    """As the case was handled, where the file tells."""
    if recorded is None:
        return decisions != REVIEW
    return np.where(recorded.isin(["auto", "review"]), recorded == "auto", decisions != REVIEW)


def _audited(cells: pd.DataFrame) -> Bools | None:
    if AUDIT not in cells:
        return None
    codes, spellings = pd.factorize(cells[AUDIT])
    return np.array([*(level_key(str(text)) in YES_WORDS for text in spellings), False])[codes]


def _scored_otherwise(cells: pd.DataFrame, scores: Scores, handled_otherwise: Bools) -> Iterator[str]:
    differs = handled_otherwise
    if "bqr_probability" in cells:
        recorded = pd.to_numeric(cells["bqr_probability"].astype("str").str.replace(",", "."), errors="coerce")
        differs = differs | (np.abs(recorded.to_numpy(float) - scores.probability) > 0.01)
    if differs.any():
        yield (
            f"The file's bqr_ columns differ from this model's answers in {counted(int(differs.sum()), 'row')}, as if "
            "another model or policy had scored it. This model's own answers are what is judged."
        )
