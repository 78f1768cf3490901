"""Which rows has a model met before? Those prove nothing about it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import value_text
from bqr_core.data.codes import NumberCode
from bqr_core.data.codes.numbers import as_numbers
from bqr_core.models.baseline import Baseline, unpacked
from bqr_core.models.model import Model
from bqr_core.records import Bools, Ints
from bqr_core.stats.gaps import chances_of_lead
from bqr_core.stats.intervals import Rate
from bqr_core.words import counted, quoted

RARE_LOOKALIKES = 0.02  # leaving out so few new cases biases nothing
BY_CHANCE = 0.001
NO_BASELINE = (
    "This model file has no baseline, as it is from an earlier release or from save_model. So it lacks the held-out "
    "figures to compare with, and its training rows can only be guessed at. Save it again from Decide or bqr fit."
)


@dataclass(frozen=True, eq=False)
class Seen:
    """Rows that the model was ``trained`` on, and held-out rows that were ``tested`` to set its policy.

    Rows ``alike`` have a training row's inputs, but no more of them do than chance explains.
    """

    trained: Bools
    tested: Bools
    alike: Bools
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def seen_rows(model: Model, typed: pd.DataFrame, prints: Ints) -> Seen:
    return _by_fingerprint(model.baseline, prints) if model.baseline else _by_summaries(model, typed)


def _by_fingerprint(baseline: Baseline, prints: Ints) -> Seen:
    """Rows of a few coarse columns look alike by chance, about as often as the table's own did (Good and Turing)."""
    fitted, held_out = unpacked(baseline.trained), unpacked(baseline.tested)
    table = np.sort(np.append(fitted, held_out))
    trained = np.isin(prints, fitted)
    tested = np.isin(prints, held_out) & ~trained
    matches, twins = Rate.of(trained | tested), Rate.of(pd.Series(table).duplicated(keep=False))
    whole = any(np.array_equal(np.sort(prints), side) for side in (table, fitted, held_out))
    coarse = twins.value > RARE_LOOKALIKES
    excess = matches.value > twins.value + RARE_LOOKALIKES and chances_of_lead([(matches, twins)])[0] < BY_CHANCE
    none = np.zeros_like(trained)
    if not matches.count:
        return Seen(none, none, none)
    if coarse and not (whole or excess):
        note = (
            f"{matches.value:.0%} of the cases have the very inputs of a row that the model has seen. Its own rows "
            "were as often alike, so they count as new. Old cases among them cannot be told apart."
        )
        return Seen(none, none, trained, notes=(note,))
    start = "This looks like the table that the model was made from. " * (matches.value > 0.9)
    parts = [(trained, "that it trained on"), (tested, "held out to set its policy")]
    found = " and ".join(f"{counted(int(rows.sum()), 'row')} {what}" for rows, what in parts if rows.any())
    alike = " New cases with the very same inputs are among them, so give only new ones if you can." * coarse
    return Seen(
        trained,
        tested,
        none,
        (f"{start}The model has seen {found}. Such rows prove nothing, and are left out.{alike}",),
    )


def _by_summaries(model: Model, typed: pd.DataFrame) -> Seen:
    """A model knows the last date that it trained on, and 33 of each column's values that new rows seldom all have."""
    none = np.zeros(len(typed), dtype=bool)
    codes = [code for code in model.encoder.codes if isinstance(code, NumberCode)]
    for code in codes:
        if code.column.kind == "date" and code.column.name == model.analysis.choice.split_by:
            early = as_numbers(typed[code.column.name]) <= code.high
            last = value_text(code.as_values(np.array([code.high]))[0])
            warning = (
                f"The model trained on cases up to {last} by {quoted(code.column.name)}. The "
                f"{counted(int(early.sum()), 'row')} of that time may be its training table's, and are left out."
            )
            return Seen(early, none, none, (warning,) * bool(early.any()))
    columns = [(np.unique(code.quantiles), typed[code.column.name].dropna()) for code in codes]
    if not all(np.isin(kept, as_numbers(values)).all() for kept, values in columns if len(values)):
        return Seen(none, none, none)
    # In a new table, a kept value turns up about as often as one of the table's own values does twice.
    luck = np.prod([values.duplicated(keep=False).mean() ** len(kept) for kept, values in columns if len(values)])
    if luck > BY_CHANCE:
        return Seen(none, none, none)
    old = ~none
    for code in (code for code in codes if code.column.kind == "date"):
        old &= ~(as_numbers(typed[code.column.name]) > code.high)
    warning = (
        "This looks like the table that the model was made from, or holds it. Its rows prove nothing, so the "
        f"{counted(int(old.sum()), 'row')} that could be among them are left out. Give only new cases."
    )
    return Seen(old, none, none, (warning,))
