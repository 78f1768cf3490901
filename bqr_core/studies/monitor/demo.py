"""Something to monitor, for a visitor with no file of their own."""

from dataclasses import replace

import numpy as np

from bqr_core.data.dataset import Choice
from bqr_core.data.samples import sample_source

MONTH, MONTHS, CASES_A_MONTH = "month", 12, 200


def fresh_year(choice: Choice) -> bytes:
    """New cases from a generated sample, as CSV. Nothing changes from month to month."""
    table = sample_source(replace(choice, rows=MONTHS * CASES_A_MONTH, seed=choice.seed + 1)).frame
    return table.assign(**{MONTH: np.arange(len(table)) % MONTHS + 1}).to_csv(index=False).encode()
