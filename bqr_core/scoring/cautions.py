"""What bears on trust in a whole batch of answers. The command prints it, and the library warns of it."""

from collections.abc import Iterator, Sequence

import pandas as pd

from bqr_core.data.matching import Doubt
from bqr_core.models.model import Model
from bqr_core.records import Bools, Floats, Ints
from bqr_core.scoring.drift import drift_notice, drifted_columns
from bqr_core.scoring.familiarity import NO_AMOUNT, Finding, unfamiliar
from bqr_core.scoring.sentences import decision_names
from bqr_core.stats.policies.policy import NO, YES
from bqr_core.words import counted, listed, quoted

MOST_COLUMNS_NOTED = 5


def unlikely_answers(model: Model, probability: Floats, decisions: Ints) -> list[str]:
    """A policy that fears one mistake gives the other answer even where it is the less likely."""
    names = decision_names(model)
    return [
        f"The policy answers {names[answer]} in {counted(rows, 'row')} where {names[other]} is likelier. "
        f"bqr_less_likely marks them. There, bqr_confidence is how sure the model is of {names[other]}: "
        "rank such rows by bqr_probability."
        for answer, other, unlikely in ((YES, NO, probability < 0.5), (NO, YES, probability > 0.5))
        if (rows := int((unlikely & (decisions == answer)).sum()))
    ]


def doubts_about(model: Model, typed: pd.DataFrame, doubts: Sequence[Doubt]) -> tuple[Bools, tuple[str, ...]]:
    """Which rows are unfamiliar, and what to tell of them and of the rows as a whole."""
    strange = unfamiliar(model, typed, doubts)
    plain = (each for each in strange.findings if each.doubt in ("", NO_AMOUNT))
    findings = sorted(plain, key=lambda each: (not each.doubt, -len(each.values)))
    lines = [_finding_note(finding) for finding in findings[:MOST_COLUMNS_NOTED]]
    if others := [finding.code.column.name for finding in findings[MOST_COLUMNS_NOTED:]]:
        lines.append(f"Unfamiliar values are also in {listed(others)}; bqr_warning names them row by row.")
    drift = drift_notice(drifted_columns(model, typed))
    return strange.mask, tuple(filter(None, (*_questions(doubts), drift, *lines)))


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
