"""A few figures that show what a column was read as."""

from typing import Any

import numpy as np
import pandas as pd

from bqr_core.data.columns.column import Column
from bqr_core.words import counted, quoted

MOST_LEVELS = 20
_EXAMPLES = 3


def summarise(values: pd.Series, column: Column) -> dict[str, Any]:
    """Plain values, ready for JSON. Which keys follow ``distinct`` depends on the type of the values."""
    present = values.dropna()
    summary = {"name": column.name, "kind": column.kind, "missing": len(values) - len(present)}
    summary["distinct"] = int(present.nunique())
    if present.empty or column.kind == "picture":
        return summary
    if present.dtype.kind == "f":
        numbers = present.to_numpy()
        # Divided first, as sums of the largest floats would overflow.
        median, mean = 2 * np.median(numbers / 2), float(f"{np.sum(numbers / len(numbers)):.12g}")
        low, high = float(numbers.min()), float(numbers.max())
        return summary | {"min": low, "median": float(median), "mean": min(max(mean, low), high), "max": high}
    if present.dtype.kind == "M":
        return summary | {"min": present.min().isoformat(), "max": present.max().isoformat()}
    if isinstance(present.dtype, pd.CategoricalDtype):
        counts = present.value_counts(sort=False).sort_values(ascending=False, kind="stable")[:MOST_LEVELS]
        return summary | {"levels": {level: int(count) for level, count in counts.items()}}
    return summary | {"examples": [text[:200] for text in present[:_EXAMPLES]]}


def in_words(summary: dict[str, Any]) -> str:
    if "median" in summary:
        return f"{summary['min']:.7g} to {summary['max']:.7g}, median {summary['median']:.7g}"
    if "min" in summary:
        return " to ".join(summary[end].removesuffix("T00:00:00").replace("T", " ") for end in ("min", "max"))
    if "levels" in summary:
        more = ", …" * (summary["distinct"] > 4)
        return f"{counted(summary['distinct'], 'level')}: {', '.join(map(quoted, [*summary['levels']][:4]))}{more}"
    if summary["kind"] == "picture":
        return counted(summary["distinct"], "distinct picture")
    examples = summary.get("examples")
    return f"{summary['distinct']:,} distinct, such as {quoted(examples[0])}" if examples else "none"
