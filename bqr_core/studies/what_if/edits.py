"""What would the model say of this case, if some of its values were different?"""

import datetime as dt
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import cell_text
from bqr_core.data.matching import Doubt, unreadable_doubts
from bqr_core.data.pictures.cells import is_picture
from bqr_core.models.model import Model
from bqr_core.records import Floats
from bqr_core.scoring.answers import ReasonedAnswers, answer_rows, answering, policy_of
from bqr_core.scoring.familiarity import carrying
from bqr_core.scoring.reasons import N_REASONS, NEGLIGIBLE
from bqr_core.scoring.sentences import decision_names
from bqr_core.stats.heads import with_heads
from bqr_core.stats.policies.policy import REVIEW, YES, Policy
from bqr_core.words import chance, counted, quoted
from bqr_core.work import Work

WRITTEN_DIGITS = 12

Plain = float | str | None  # a cell as JSON holds it; a date is ISO text
Edits = Mapping[str, Plain]
Counterweight = Literal["policy", "other columns", "average row"]


@dataclass(frozen=True, eq=False)
class WhatIf:
    """``rows`` and ``answers`` hold the case as it was, then as edited. ``changed`` names the columns that differ."""

    rows: pd.DataFrame
    answers: ReasonedAnswers
    changed: tuple[str, ...]
    policy: Policy
    class_names: tuple[str, str]
    verdict: str

    @property
    def row(self) -> pd.DataFrame:
        return self.rows.iloc[1:].reset_index(drop=True)

    @property
    def by_importance(self) -> list[str]:
        """Columns by their effect on the unedited case, so that an edit does not reshuffle them.

        An amount that is no input has no effect on the chance, and comes last.
        """
        effects = self.answers.effects[0]
        return [*self.rows.columns[np.argsort(-np.abs(effects), kind="stable")], *self.rows.columns[len(effects) :]]

    @property
    def zone_edges(self) -> Floats:
        """(before and now, 4): from 0 to 1, where no gives way to review and that to yes, at the case's amount."""
        amounts = np.zeros(2) if self.answers.amounts is None else self.answers.amounts
        return np.column_stack([np.zeros(2), *self.policy.thresholds(amounts), np.ones(2)])

    @property
    def answer_names(self) -> tuple[str, ...]:
        decided = zip(self.answers.decisions, self.answers.classes, strict=True)
        return tuple("Review" if decision == REVIEW else answer for decision, answer in decided)

    @property
    def quantiles(self) -> pd.DataFrame:
        """A row for each level, with the heads before and after."""
        prediction = with_heads(self.answers.prediction)
        return pd.DataFrame(
            {"Level": prediction.levels, "Before": prediction.quantiles[0], "Now": prediction.quantiles[1]}
        )

    def outweighed_by(self, side: int) -> Counterweight | None:
        """Why the case (0 before, 1 now) gets its answer, if the reasons that are listed add up to the other one."""
        effects, probability = self.answers.effects[side], self.answers.prediction.probability[side]
        towards = 1 if self.answers.classes[side] == self.class_names[1] else -1
        if towards * effects[np.argsort(-np.abs(effects), kind="stable")[:N_REASONS]].sum() >= -NEGLIGIBLE:
            return None
        if (towards > 0) != (probability > 0.5):
            return "policy"
        return "other columns" if towards * effects.sum() > 0 else "average row"

    def despite_reasons(self, side: int) -> str:
        if not (cause := self.outweighed_by(side)):
            return ""
        answer, other = map(quoted, sorted(self.class_names, key=lambda name: name != self.answers.classes[side]))
        because = {
            "policy": f"the policy answers {answer} even at this chance{_and_amount(self.policy)}",
            "other columns": f"the other columns outweigh them, so {answer} is likelier",
            "average row": f"an average row starts further towards {answer}, which stays likelier",
        }
        return f"Together these point to {other}, but {because[cause]}."

    @property
    def changes(self) -> str:
        return "; ".join(change_text(name, *self.rows[name]) for name in self.changed)


def what_if(model: Model, row: pd.DataFrame, edits: Edits) -> WhatIf:
    """``row`` is one typed row. An edit is ignored if the model lacks its column, or it shows the same value."""
    rows, changed = _edited(model, row, edits)
    answers = answer_rows(model, rows)
    verdict = _verdict(model, answers, len(changed))
    return WhatIf(rows, answers, tuple(changed), policy_of(model), model.class_names, verdict)


def read_case(model: Model, row: pd.DataFrame, edits: Edits) -> Work[None]:
    """Run the pretrained encoders in turns, so that ``what_if`` finds their latest vectors at once."""
    yield from answering(model, _edited(model, row, edits)[0])


def _edited(model: Model, row: pd.DataFrame, edits: Edits) -> tuple[pd.DataFrame, list[str]]:
    rows, changed, doubts = row.iloc[[0, 0]].reset_index(drop=True), [], list[Doubt]()
    for code in model.needs.codes:
        if (name := code.column.name) in edits:
            both = code.read(pd.Series([plain(row[name].iloc[0]), edits[name]]))
            lost = unreadable_doubts(code.column, pd.Series([edits[name]]), both[1:])
            if as_shown(both[0]) != as_shown(both[1]) or lost:
                rows[name] = both
                changed.append(name)
                doubts += lost
    rows.attrs = carrying(rows.iloc[1:], doubts).attrs
    return rows, changed


def plain(cell: object) -> Plain:
    if pd.isna(cell) or cell == "":
        return None
    if isinstance(cell, dt.date):
        return pd.Timestamp(cell).isoformat(" ")
    return float(cell) if isinstance(cell, int | float) else str(cell)


def as_shown(cell: object) -> Plain:
    """A number as it was written; one with more digits than anyone writes, rounded as it is in sentences.

    A time goes to the second.
    """
    value = plain(cell.floor("s") if isinstance(cell, pd.Timestamp) else cell)
    computed = isinstance(value, float) and float(f"{value:.{WRITTEN_DIGITS}g}") != value
    return float(cell_text(value)) if computed else value


def movable_columns(model: Model) -> list[str]:
    """Those whose values can be listed or spanned, which free text cannot."""
    return [code.column.name for code in model.needs.codes if code.movable]


def change_text(column: str, before: object, after: object) -> str:
    if is_picture(after):
        return column
    was, now = cell_text(before), cell_text(after)
    if was == now and not isinstance(before, str):  # they differ in seconds, or in a late digit
        was, now = str(plain(before)), str(plain(after))
    return f"{column} from {was} to {now}"


def chance_beside_answer(probability: float, spell: Callable[[float], str] = chance) -> str:
    """A bare 50% would not say why the answer is the one and not the other."""
    text = spell(probability)
    hidden = text == spell(0.5) and probability != 0.5
    return f"just {'over' if probability > 0.5 else 'under'} 50%" if hidden else text


def _and_amount(policy: Policy) -> str:
    return " and amount" * policy.goal.costs_vary


def _verdict(model: Model, answers: ReasonedAnswers, n_changes: int) -> str:
    names, yes = decision_names(model), quoted(model.class_names[1])
    (was, now), (before, after) = answers.decisions, map(chance_beside_answer, answers.prediction.probability)
    unfamiliar = " (unfamiliar values)" if answers.unfamiliar.mask[1] else ""
    unlikely = now != REVIEW and (now == YES) != (answers.prediction.probability[1] > 0.5)
    at = f"at this chance{_and_amount(policy_of(model))}"
    why = f" That is the less likely answer, but the one that the policy gives {at}." if unlikely else ""
    if not n_changes:
        outcome = f"goes to review{unfamiliar}" if now == REVIEW else f"is answered {names[now]}"
        return f"This case {outcome}: its chance of {yes} is {after}.{why}"
    moves = f"stays {after}" if before == after else f"goes from {before} to {after}"
    answer = f"is still {names[now]}" if was == now else f"goes from {names[was]} to {names[now]}"
    changes = counted(n_changes, "change")
    return f"With {changes}, the chance of {yes} {moves}, and the answer {answer}{unfamiliar}.{why}"
