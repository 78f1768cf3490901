"""How the Bands page's snippet ends: the bands as drawn and, where the number is known, how well they hold."""

from bqr_core.data.dataset import Dataset
from bqr_core.report.snippets.source import block, comment, enclosed, literal, one_row
from bqr_core.stats.bands.calibrated import Calibration
from bqr_core.stats.bands.coverage import STREAM, Stretch
from bqr_core.studies.bands.check import Check
from bqr_core.studies.sweep import MOST_CATEGORIES, sweep
from bqr_core.studies.training import Run

_BUMPS = "2 * ((1 - 3 * x + 18 * x**2) * np.exp(-4.5 * x**2) - 1.5)"
_HIDDEN_NUMBERS = {  # make_dataset gives only their labels
    "d1": "5 * np.sin(8 * x) + rng.normal(0, 1, len(x))",
    "d2": "8 * x**2 + rng.normal(0, 0.5, len(x))",
    "d3": "np.sqrt(16 * x**2 + 5) - 2.5 + rng.uniform(-0.3, 0.3, len(x))",
    "d4": "2 * x * np.sin(0.5 / x) + rng.normal(0, 0.5, len(x))",
    "d5": f"{_BUMPS} + rng.normal(0, 0.25, len(x))",
    "d6": f"{_BUMPS} + rng.exponential(0.5, len(x))",
}
_COPIED = "Copied from the page, which fits them to the training rows' out-of-fold scores. Those are not public."


def ending(run: Run, check: Check | None, *, column: str | None, pooled: bool) -> str:
    drawn = block(
        "rows = X_test" if column is None else _swept_rows(run, column),
        "p = model.predict_proba(rows)[:, 1]",
        "bands = pd.DataFrame(quantiles(rows), columns=model.levels_)",
        'print(f"The chance runs from {p.min():.0%} to {p.max():.0%}")',
        "print(bands)",
    )
    if check is None:
        return f"def quantiles(rows):\n    return model.predict_quantiles(rows, pooled={pooled})\n\n{drawn}"
    quantiles = _calibrated(check.units) if isinstance(check.units, Calibration) else _stretched(check.units)
    return "\n\n".join((quantiles, drawn, _coverage(run.dataset, check)))


def _stretched(stretch: Stretch) -> str:
    return block(
        comment(_COPIED),
        f"slope, offset = {literal(stretch.slope)}, {literal(stretch.offset)}",
        "\ndef quantiles(rows):",
        f"    return slope * model.predict_quantiles(rows, pooled={stretch.pooled}) + offset",
    )


def _calibrated(calibration: Calibration) -> str:
    copied = {name: getattr(calibration, name) for name in ("knots", "centres", "spreads", "steps")}
    copied |= {"normal_scores": calibration.scale.scores, "own_units": calibration.scale.values}
    return block(
        comment(_COPIED),
        *(enclosed(f"{name} = [", map(literal, numbers), "]") for name, numbers in copied.items()),
        "\ndef quantiles(rows):",
        "    level = model.levels_[0]",
        "    log_odds = model.predict_quantiles(rows, pooled=True)[:, :1] - np.log(level / (1 - level))",
        "    scores = np.interp(log_odds, knots, centres) + np.interp(log_odds, knots, spreads) * steps",
        "    return np.interp(scores, normal_scores, own_units)",
    )


def _coverage(dataset: Dataset, check: Check) -> str:
    untied = block(
        "# Spread rows that share a value evenly around it, as the page does.",
        f"z = z + {literal(check.truth.step)} * np.random.default_rng({STREAM}).uniform(-0.5, 0.5, len(z))",
    )
    return block(
        _number(dataset),
        untied if check.truth.step else "",
        "below = (z[held, None] < quantiles(X_test)).mean(axis=0)",
        "holds, coverage_error = below[-1] - below[0], np.abs(below - model.levels_).mean()",
        f'print(f"The {check.coverage.mass:.0%} band holds the truth in {{holds:.0%}} of {{held.sum():,}} rows")',
        'print(f"Coverage is off by {coverage_error:.3f}")',
    )


def _number(dataset: Dataset) -> str:
    """Defines ``z``."""
    if dataset.curve is None:
        return f"z = table[{literal(dataset.target)}].astype(float).to_numpy()"
    return block(
        "# The hidden number, drawn as make_dataset drew it.",
        f"rng = np.random.default_rng({dataset.choice.seed})",
        "x = rng.uniform(-1, 1, len(y))",
        f"z = {_HIDDEN_NUMBERS[str(dataset.choice.sample)]}",
    )


def _swept_rows(run: Run, column: str) -> str:
    values = sweep(run.model, run.model.typical_row(), column).values
    if run.model.encoder[column].column.kind == "text":
        spanned = block(
            "# The page picks other texts from the held-out rows.",
            f"values = X_test[{literal(column)}].dropna().unique()[:7]",
        )
    elif len(values) <= MOST_CATEGORIES + 1:
        spanned = enclosed("values = [", map(literal, values), "]")
    elif values.dtype.kind == "M":
        some = values.iloc[:: len(values) // MOST_CATEGORIES + 1]
        spanned = block("# Some of the chart's dates.", enclosed("values = [", map(literal, some), "]"))
    else:
        spanned = f"values = np.linspace({literal(values.iloc[0])}, {literal(values.iloc[-1])}, {len(values)})"
    if len(run.dataset.columns) == 1:
        return block(spanned, f"rows = pd.DataFrame({{{literal(column)}: values}})")
    return block(
        one_row("typical", run.model.typical_row()),
        spanned,
        "rows = typical.loc[[0] * len(values)].reset_index(drop=True)",
        f"rows[{literal(column)}] = values",
    )
