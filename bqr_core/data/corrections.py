"""A table whose labels were corrected keeps the first ones beside them, in ``bqr_recorded_TARGET``.

A label that was changed because a model disagreed would flatter any model like it. So models learn from the
corrections, while the split, every score and every guarantee go by the labels as first recorded.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bqr_core.data.columns import Column
from bqr_core.data.labels import Labels, make_labels
from bqr_core.records import Bools
from bqr_core.words import counted, quoted

RECORDED = "bqr_recorded_"
LEFT_OUT = "the target as first recorded"


def recorded_labels(
    frame: pd.DataFrame, columns: Sequence[Column], target: str, labels: Labels, threshold: float | None
) -> Bools:
    """For each labelled row. Where the table records no earlier label, it is the target's own."""
    column = next((column for column in columns if column.name == RECORDED + target), None)
    if column is None or frame[column.name].isna().all():
        return labels.values
    earlier, values = make_labels(frame[column.name], column, labels.positives, threshold), np.zeros(len(frame), bool)
    values[labels.labelled] = labels.values
    values[earlier.labelled] = earlier.values
    return values[labels.labelled]


def corrections_note(target: str, count: int) -> str:
    return (
        f"{counted(count, 'label')} in {quoted(target)} {'was' if count == 1 else 'were'} corrected. The model learns "
        f"from the corrections. Its scores and guarantees go by {quoted(RECORDED + target)}, the labels as first "
        "recorded, since labels that were changed to agree with a model would flatter it."
    )
