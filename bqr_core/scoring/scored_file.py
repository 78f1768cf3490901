"""A new file's every row and column as given, then the model's answer to each row."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import shortened
from bqr_core.data.pictures.cells import picture_columns
from bqr_core.data.reading import ReadOptions
from bqr_core.data.reading.pictures.archive import decoded
from bqr_core.models.model import Model
from bqr_core.records import Floats, Ints
from bqr_core.scoring.answers import (
    EXPECTED_LOSS,
    OUTPUT_COLUMNS,
    ReasonedAnswers,
    answer_batch,
    batches,
    output_columns,
)
from bqr_core.scoring.audit import AUDIT, Audit
from bqr_core.scoring.cautions import doubts_about, unlikely_answers
from bqr_core.scoring.new_rows import NewRows, read_new_rows
from bqr_core.scoring.sentences import decision_names
from bqr_core.scoring.writers import table_writer
from bqr_core.stats.policies.policy import NO, REVIEW, YES
from bqr_core.words import counted, listed
from bqr_core.work import Progress, Work, blocking, stage

PREVIEW_ROWS = 200


@dataclass(frozen=True, eq=False)
class ScoredFile:
    """``counts`` are of NO, REVIEW and YES. ``warnings`` bear on trust in the answers; ``notes`` tell of repairs."""

    rows: NewRows
    probability: Floats
    decisions: Ints
    counts: Ints
    unfamiliar: int
    verdict: str
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    preview: pd.DataFrame

    def decisions_first(self, labels: Sequence[str]) -> pd.DataFrame:
        """The preview, led by an identifier, or else the row's number, and the ``labels`` of NO, REVIEW and YES."""
        table, cells = self.preview, self.rows.cells
        own, added = table.iloc[:, : cells.shape[1]], table.iloc[:, cells.shape[1] :]
        key = own.iloc[:, [cells.columns.get_loc(name) for name in self.rows.keys[:1]]]
        lead = key if self.rows.keys else pd.DataFrame({"bqr_row": table.index + 1})
        said = added.drop(columns=["bqr_decision", "bqr_prediction"])
        said.insert(0, "bqr_decision", np.array(labels)[self.decisions[: len(table)]])
        shown = pd.concat([lead, said, own], axis=1)
        return shown.loc[:, ~shown.columns.duplicated()]


def score_file(
    model: Model, content: bytes, options: ReadOptions, write: Callable[[bytes], object], *,
    time_zone: str | None = None, with_reasons: bool = True, audit: Audit | None = None, file_format: str = "csv",
) -> Work[ScoredFile]:  # fmt: skip
    """Hands the scored file to ``write``, CSV a batch at a time. ``time_zone`` is that of times written without one."""
    yield Progress(0.0, "Reading the file")
    content = yield from decoded(content)
    rows = yield from blocking(read_new_rows, model, content, options, time_zone)
    names, notes = _free_names(list(rows.cells.columns), (*OUTPUT_COLUMNS, EXPECTED_LOSS, AUDIT))
    given, total = rows.cells.set_axis(names, axis=1), len(rows.cells)
    added, words = (*output_columns(model), *[AUDIT] * bool(audit)), "".join([*model.class_names, *model.needs.names])
    pictures = picture_columns(given)  # in the file, their names stand for them
    written = given.drop(columns=pictures)
    faults = np.full(total, "", dtype=object)
    faults[list(rows.row_warnings)] = list(rows.row_warnings.values())
    drawn = audit.draw(total) if audit else np.zeros(total, dtype=bool)
    probability, decided = np.empty(total), np.empty(total, dtype=int)

    def beside_cells(batch: slice, answers: ReasonedAnswers) -> pd.DataFrame:
        table = pd.concat([given.iloc[batch].reset_index(drop=True), answers.as_columns()], axis=1)
        if (faulty := faults[batch] != "").any():
            table.loc[faulty, "bqr_decision"], table.loc[faulty, "bqr_warning"] = "review", faults[batch][faulty]
        probability[batch], decided[batch] = table["bqr_probability"], np.where(faulty, REVIEW, answers.decisions)
        drawn[batch] &= decided[batch] != REVIEW
        return table.assign(**{AUDIT: drawn[batch]}) if audit else table

    if pictures:  # whether they are unfamiliar, which comes first, may take their vectors
        _held = yield from model.encoder.prepare(rows.typed, model.analysis.recipe.device)
    with ExitStack() as file:
        add = yield from blocking(file.enter_context, table_writer(file_format, write, written, added, words))
        strange, warnings = yield from blocking(doubts_about, model, rows.typed, rows.doubts)
        for batch in batches(model, given):
            yield (now := Progress(batch.start / total, f"{batch.start:,} of {counted(total, 'row')}"))
            answering = answer_batch(model, rows.typed, rows.doubts, batch, with_reasons=with_reasons)
            answers = yield from stage(answering, now.done, min(batch.stop / total, 1.0), now.text)
            table = yield from blocking(beside_cells, batch, answers)
            yield from blocking(add, table.drop(columns=pictures))
            if not batch.start:
                preview = shortened(table.head(PREVIEW_ROWS).copy())
        yield from blocking(file.close)
    counts, unfamiliar = np.bincount(decided, minlength=3), int((strange | (faults != "")).sum())
    notes += [audit.note(int(drawn.sum()), total - counts[REVIEW])] if audit else []
    verdict, warnings = _verdict(model, counts, unfamiliar), (*warnings, *unlikely_answers(model, probability, decided))
    return ScoredFile(rows, probability, decided, counts, unfamiliar, verdict, warnings, (*rows.notes, *notes), preview)


def score_in_memory(
    model: Model, content: bytes, options: ReadOptions, time_zone: str | None = None, audit: Audit | None = None,
    file_format: str = "csv",
) -> Work[tuple[ScoredFile, bytes]]:  # fmt: skip
    output = BytesIO()
    scoring = score_file(
        model, content, options, output.write, time_zone=time_zone, audit=audit, file_format=file_format
    )
    return (yield from scoring), output.getvalue()


def _verdict(model: Model, counts: Ints, strange: int) -> str:
    no, _, yes = decision_names(model)
    why = f" ({strange:,} as unfamiliar)" if strange else ""
    return (
        f"Scored {counted(int(counts.sum()), 'row')}: {counts[YES]:,} answered {yes}, "
        f"{counts[NO]:,} answered {no}, and {counts[REVIEW]:,} for review{why}."
    )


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
