"""How do the decisions move if one column changes for every row?"""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import cell_text
from bqr_core.data.codes import Code
from bqr_core.data.columns import Column, convert
from bqr_core.data.matching import Doubt
from bqr_core.models.model import Model
from bqr_core.records import Ints
from bqr_core.scoring.answers import Answers, decide_rows
from bqr_core.scoring.sentences import decision_names
from bqr_core.stats.policies.policy import NO, REVIEW, YES
from bqr_core.stats.thinning import evenly
from bqr_core.studies.what_if.cases import Cases
from bqr_core.studies.what_if.edits import plain
from bqr_core.words import counted, quoted

How = Literal["add", "percent", "set"]
MOST_ROWS = 4000
ROWS_TO_RANK = 200
MOST_DAYS = 36_500.0


@dataclass(frozen=True, eq=False)
class Crowd:
    """Rows that training never saw, or an even sample of them, with the decisions on them as they are."""

    rows: pd.DataFrame
    decided: Answers
    about: str
    importance: pd.Series
    doubts: tuple[Doubt, ...] = ()

    def leading(self, columns: list[str]) -> str:
        """Which of these columns moves the rows' scores most."""
        return str(self.importance[columns].idxmax())


@dataclass(frozen=True, eq=False)
class Shift:
    """``moves[was, now]`` counts rows by decision. ``unfamiliar`` counts those that the change made so."""

    moves: Ints
    unfamiliar: int
    class_names: tuple[str, str]
    verdict: str
    detail: str

    @property
    def moved(self) -> int:
        return _moved(self.moves)

    @property
    def before(self) -> Ints:
        return self.moves.sum(axis=1)

    @property
    def after(self) -> Ints:
        return self.moves.sum(axis=0)


def crowd_of(model: Model, cases: Cases) -> Crowd:
    total, noun = len(cases.fresh), f"{cases.fresh_name} row"
    positions = cases.fresh[evenly(total, MOST_ROWS)]
    rows = cases.features.iloc[positions].reset_index(drop=True)
    doubts = tuple(doubt.among(positions) for doubt in cases.doubts)
    about = counted(total, noun) if total == len(rows) else f"{counted(len(rows), noun)} (a sample of {total:,})"
    effects = model.scorer.effects(rows.iloc[evenly(len(rows), ROWS_TO_RANK)])
    importance = pd.Series(np.abs(effects).mean(axis=0), model.encoder.names).reindex(model.needs.names, fill_value=0)
    return Crowd(rows, decide_rows(model, rows, doubts), about, importance, doubts)


def shift_value(code: Code, how: How, text: str | None) -> object:
    """The typed value that ``text`` stands for, or with none, a change worth looking at."""
    if how == "set":
        return code.typical if text is None else convert(pd.Series([text]), replace(code.column, decimal="."))[0]
    amount = convert(pd.Series([text or ""]), Column("amount", "numeric"))[0]
    return float(amount) if pd.notna(amount) else 10.0 if how == "percent" else code.usual_step


def shift(model: Model, crowd: Crowd, column: str, how: How, value: Any) -> Shift:
    """Adding and scaling leave gaps as they are. To a date, days are added."""
    cells, rows = crowd.rows[column], crowd.rows.copy(deep=False)
    if how == "set":
        one = convert(pd.Series([plain(value)]), model.needs[column].column)
        rows[column], change = one.array[np.zeros(len(rows), dtype=int)], f"set to {cell_text(one[0])}"
    else:
        amount, dated = float(value), cells.dtype.kind == "M"
        if dated:
            amount = float(np.clip(amount, -MOST_DAYS, MOST_DAYS))
            rows[column] = cells + pd.Timedelta(days=amount).round("s")
        else:
            rows[column] = cells * (1 + amount / 100) if how == "percent" else cells + amount
        unit = (" day" if abs(amount) == 1 else " days") if dated else "%" if how == "percent" else ""
        change = f"{'down' if amount < 0 else 'up'} by {cell_text(abs(amount))}{unit}"

    doubts = [doubt for doubt in crowd.doubts if how != "set" or doubt.column != column]
    was, now, names = crowd.decided, decide_rows(model, rows, doubts), decision_names(model)
    moves = np.bincount(3 * was.decisions + now.decisions, minlength=9).reshape(3, 3)
    means = float(was.prediction.probability.mean()), float(now.prediction.probability.mean())
    strange = int((now.unfamiliar.mask & ~was.unfamiliar.mask).sum())
    kinds = (NO, REVIEW, YES)
    flows = sorted(((moves[old, new], old, new) for old in kinds for new in kinds if old != new), reverse=True)
    parts = [f"{count:,} from {names[old]} to {names[new]}" for count, old, new in flows if count]
    detail = (
        (f"That is {', '.join(parts)}. " if parts else "")
        + f"The mean chance of {names[YES]} goes from {means[0]:.1%} to {means[1]:.1%}."
        + (f" The change makes {counted(strange, 'row')} unfamiliar, which always means review." if strange else "")
    )
    verdict = f"With {quoted(column)} {change}, the answer changes for {_moved(moves):,} of {crowd.about}."
    return Shift(moves, strange, model.class_names, verdict, detail)


def _moved(moves: Ints) -> int:
    return int(moves.sum() - moves.trace())
