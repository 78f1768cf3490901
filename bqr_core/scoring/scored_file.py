"""A new file's every row and column as given, then the model's answer to each row, as CSV."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from bqr_core.data.cell_text import shortened
from bqr_core.data.columns.spellings import as_text, flags
from bqr_core.data.matching import Doubt
from bqr_core.data.reading import ReadOptions
from bqr_core.data.safe_csv import csv_header, csv_rows
from bqr_core.models.model import Model
from bqr_core.records import Floats, Ints
from bqr_core.scoring.answers import EXPECTED_LOSS, OUTPUT_COLUMNS, answer_rows, output_columns
from bqr_core.scoring.audit import AUDIT, Audit
from bqr_core.scoring.drift import drift_notice, drifted_columns
from bqr_core.scoring.familiarity import NO_AMOUNT, Finding, unfamiliar
from bqr_core.scoring.new_rows import NewRows, read_new_rows
from bqr_core.scoring.sentences import decision_names
from bqr_core.stats.policies.policy import NO, REVIEW, YES
from bqr_core.words import counted, listed, quoted
from bqr_core.work import Progress, Work, blocking

CELLS_PER_BATCH, LEAST_BATCH = 100_000, 500
PREVIEW_ROWS = 200
MOST_COLUMNS_NOTED = 5


@dataclass(frozen=True, eq=False)
class ScoredFile:
    """``counts`` are of NO, REVIEW and YES. ``warnings`` bear on trust in the answers; ``notes`` tell of repairs."""

    rows: NewRows
    probability: Floats
    counts: Ints
    unfamiliar: int
    verdict: str
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    preview: pd.DataFrame


def score_file(
    model: Model, content: bytes, options: ReadOptions, write: Callable[[bytes], object], *,
    time_zone: str | None = None, with_reasons: bool = True, audit: Audit | None = None,
) -> Work[ScoredFile]:  # fmt: skip
    """Hands the CSV to ``write`` a batch of rows at a time. ``time_zone`` is that of times written without one."""
    yield Progress(0.0, "Reading the file")
    rows = yield from blocking(read_new_rows, model, content, options, time_zone)
    strange, warnings = yield from blocking(_doubts, model, rows)
    names, renamed = _free_names(list(rows.cells.columns), (*OUTPUT_COLUMNS, EXPECTED_LOSS, AUDIT))
    plain = yield from blocking(_is_ascii, model, rows.cells)
    write((b"" if plain else codecs.BOM_UTF8) + csv_header([*names, *output_columns(model), *[AUDIT] * bool(audit)]))
    drawn = audit.draw(len(rows.cells)) if audit else None
    row_warnings = np.full(len(rows.cells), "", dtype=object)
    row_warnings[list(rows.row_warnings)] = list(rows.row_warnings.values())

    def score(batch: slice) -> tuple[pd.DataFrame, Ints]:
        doubts = [doubt.among(batch) for doubt in rows.doubts]
        scores = answer_rows(model, rows.typed.iloc[batch], doubts, with_reasons=with_reasons)
        given = rows.cells.iloc[batch].set_axis(names, axis=1).reset_index(drop=True)
        table = pd.concat([given, scores.as_columns()], axis=1)
        faults = row_warnings[batch]
        if (faulty := faults != "").any():
            table.loc[faulty, "bqr_decision"], table.loc[faulty, "bqr_warning"] = "review", faults[faulty]
        if drawn is not None:
            table[AUDIT] = drawn[batch] & (table["bqr_decision"] == "auto")
        lines = csv_rows(table)
        write(lines.replace("…".encode(), b"...") if plain else lines)  # a reason cuts a long text short
        return table, np.where(faulty, REVIEW, scores.decisions)

    total, size = len(rows.cells), max(LEAST_BATCH, CELLS_PER_BATCH // rows.cells.shape[1])
    probability, decided = np.empty(total), np.empty(total, dtype=int)
    for start in range(0, total, size):
        yield Progress(start / total, f"{start:,} of {counted(total, 'row')}")
        batch = slice(start, start + size)
        table, decided[batch] = yield from blocking(score, batch)
        probability[batch] = table["bqr_probability"]
        if not start:
            preview = shortened(table.head(PREVIEW_ROWS).copy())
    counts = np.bincount(decided, minlength=3)
    verdict, warnings = _verdict(model, counts, strange), (*warnings, *_unlikely_answers(model, probability, decided))
    notes = (*rows.notes, *renamed)
    if audit and drawn is not None:
        notes += (audit.note(int(drawn[decided != REVIEW].sum()), total - counts[REVIEW]),)
    return ScoredFile(rows, probability, counts, strange, verdict, warnings, notes, preview)


def score_in_memory(
    model: Model, content: bytes, options: ReadOptions, time_zone: str | None = None
) -> Work[tuple[ScoredFile, bytes]]:
    output = BytesIO()
    result = yield from score_file(model, content, options, output.write, time_zone=time_zone)
    return result, output.getvalue()


def _verdict(model: Model, counts: Ints, strange: int) -> str:
    no, _, yes = decision_names(model)
    why = f" ({strange:,} as unfamiliar)" if strange else ""
    return (
        f"Scored {counted(int(counts.sum()), 'row')}: {counts[YES]:,} answered {yes}, "
        f"{counts[NO]:,} answered {no}, and {counts[REVIEW]:,} for review{why}."
    )


def _unlikely_answers(model: Model, probability: Floats, decisions: Ints) -> list[str]:
    """A policy that fears one mistake gives the other answer even where it is the less likely."""
    names = decision_names(model)
    return [
        f"The policy answers {names[answer]} in {counted(rows, 'row')} where {names[other]} is likelier. "
        f"bqr_less_likely marks them. There, bqr_confidence is how sure the model is of {names[other]}: "
        "rank such rows by bqr_probability."
        for answer, other, unlikely in ((YES, NO, probability < 0.5), (NO, YES, probability > 0.5))
        if (rows := int((unlikely & (decisions == answer)).sum()))
    ]


def _doubts(model: Model, rows: NewRows) -> tuple[int, tuple[str, ...]]:
    """How many rows are unfamiliar, and what to tell of them and of the file as a whole."""
    strange = unfamiliar(model, rows.typed, rows.doubts)
    plain = (each for each in strange.findings if each.doubt in ("", NO_AMOUNT))
    findings = sorted(plain, key=lambda each: (not each.doubt, -len(each.values)))
    lines = [_finding_note(finding) for finding in findings[:MOST_COLUMNS_NOTED]]
    if others := [finding.code.column.name for finding in findings[MOST_COLUMNS_NOTED:]]:
        lines.append(f"Unfamiliar values are also in {listed(others)}; bqr_warning names them row by row.")
    count = int(strange.mask.sum()) + sum(not strange.mask[row] for row in rows.row_warnings)
    drift = drift_notice(drifted_columns(model, rows.typed))
    return count, tuple(filter(None, (*_questions(rows.doubts), drift, *lines)))


def _questions(doubts: Sequence[Doubt]) -> Iterator[str]:
    ranked = sorted(doubts, key=lambda doubt: -doubt.rows.sum())
    for doubt in ranked[:MOST_COLUMNS_NOTED]:
        rows = int(doubt.rows.sum())
        until = f" Until then, {counted(rows, 'row')} {'goes' if rows == 1 else 'go'} to review." if rows else ""
        yield f"{doubt.cause} {doubt.fix}{until}"
    if others := dict.fromkeys(doubt.column for doubt in ranked[MOST_COLUMNS_NOTED:]):
        yield f"Cells may also be misread in {listed(others)}; bqr_warning names them row by row."


def _finding_note(finding: Finding) -> str:
    known, parts = finding.values.dropna(), []
    rest = "That row goes" if len(finding.values) == 1 else "Those rows go"
    if finding.doubt == NO_AMOUNT:
        rows = counted(len(finding.values), "row")
        return f"The amount {quoted(finding.code.column.name)} is blank or negative in {rows}. {rest} to review."
    if len(known):
        parts.append(f"{finding.code.unfamiliar_in_brief(known)} in {counted(len(known), 'row')}")
    if gaps := len(finding.values) - len(known):
        parts.append(f"no value in {counted(gaps, 'row')}, though it always had one in training")
    return f"{quoted(finding.code.column.name)} has {', and '.join(parts)}. {rest} to review."


def _free_names(names: Sequence[str], added: Sequence[str]) -> tuple[list[str], list[str]]:
    """A file that was scored before keeps its old answers under other names. Also gives the note that says so."""
    taken, free = {*names, *added}, []
    for name in names:
        if name in added:
            while name in taken:
                name += "_old"
            taken.add(name)
        free.append(name)
    clashes = [name for name in names if name in added]
    return free, [f"The file already has {listed(clashes, most=2)}; those columns now end in _old."] * bool(clashes)


def _is_ascii(model: Model, cells: pd.DataFrame) -> bool:
    """Excel needs a byte-order mark to read anything else, and the mark has to come before the first batch."""
    words = "".join([*cells.columns, *model.class_names, *model.needs.names])
    texts = (as_text(values) for _, values in cells.items() if values.dtype.kind == "O")
    return words.isascii() and all(flags(pc.string_is_ascii(each)).all() for each in texts)
