"""``bqr fit --compare``: the other models, and their table as text."""

from dataclasses import replace

import pandas as pd

from bqr_core.analysis import Analysis
from bqr_core.cli.terminal import printable, with_progress
from bqr_core.data.dataset import Dataset
from bqr_core.studies.compare import sentences
from bqr_core.studies.compare.comparison import Comparison, compare
from bqr_core.studies.compare.field import train_field
from bqr_core.studies.training import train


def fit_all(dataset: Dataset, analysis: Analysis) -> Comparison:
    network = with_progress(train(dataset, replace(analysis.recipe, model="bqr"), watch=False))
    return compare(with_progress(train_field(network)), analysis.goal)


def lines(result: Comparison | None, in_use: str) -> list[str]:
    if result is None:
        return []
    advice = sentences.recommendation(result)
    if result.recommended != in_use:
        advice += f" To use it, add --model {result.recommended}."
    caution = sentences.caution(result, in_use)
    return [sentences.verdict(result), *sentences.findings(result), advice, *filter(None, [caution])]


def tables(result: Comparison | None) -> str:
    if result is None:
        return ""
    # Side by side, the differences would be wider than a terminal.
    differences = (
        table.melt(table.columns[0], var_name="In", value_name="Difference (95% interval)")
        for table in sentences.differences_tables(result)
    )
    return "\n\n".join(map(_aligned, (sentences.figures_table(result), *differences)))


def _aligned(table: pd.DataFrame) -> str:
    rows = [[printable(cell) for cell in row] for row in (table.columns, *table.to_numpy())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
