"""A check and a duel as JSON's plain values. docs/command.md names the keys, which are kept for good."""

import math
from typing import Any

from bqr_core.stats.intervals import Estimate, Rate
from bqr_core.studies.monitor import sentences
from bqr_core.studies.monitor.against import ANSWERS, Duel
from bqr_core.studies.monitor.check import Check, Series
from bqr_core.studies.monitor.promise import Watched


def check_summary(result: Check) -> dict[str, Any]:
    changes, cost, baseline = result.changes, result.cost, result.model.baseline
    calibration = changes.calibration
    summary = {
        "status": result.status,
        "rows": result.rows,
        "seen": result.seen,
        "missing_outcomes": result.fresh - result.labelled,
        "decided": result.error.total,
        "wrong": result.error.count,
        "error": result.error.value,
        "expected_error": result.foretold["max_error"],
        **_dates(result.worst),
        "caps": [
            {"cap": each.cap, "limit": each.limit, "group": each.group, "status": each.status}
            | {"rows": each.rate.total, "wrong": each.rate.count, **_figure(each.rate), **_dates(each)}
            for each in result.watched
        ],
        "cost": cost and {**_figure(cost.real), "held_out": cost.held_out, "expected": cost.foretold},
        "periods": [part for series in result.periods for part in _parts(series, "period")],
        "groups": [part for series in result.groups for part in _parts(series, "group")],
        "drifted": [drift.column for drift in changes.drifts],
        "base_rate": calibration
        and {
            **_figure(calibration.base_rate),
            "held_out": baseline and baseline.base_rate,
            "expected": calibration.stated,
        },
        "weak_spots": [
            {"where": spot.words, "rows": spot.error.total, "wrong": spot.error.count} for spot in changes.spots or ()
        ],
        "keys": result.keys or None,
        "verdict": f"{sentences.verdict(result)} {sentences.explanation(result)}".strip(),
        "notes": [*result.warnings, *sentences.details(result), *sentences.changes(result), *result.notes],
    }
    return _finite(summary)


def duel_summary(duel: Duel) -> dict[str, Any]:
    summary = {
        "rows": duel.rows,
        "seen": duel.left_out,
        "changed": len(duel.places),
        "moves": [
            {"from": before, "to": after, "rows": int(duel.moves[theirs, ours])}
            for theirs, before in ANSWERS.items()
            for ours, after in ANSWERS.items()
        ],
        "differences": {
            each.measure: {"model": each.ours, "against": each.theirs, **_figure(each.gap)} for each in duel.differences
        },
        "verdict": duel.verdict,
        "notes": list(duel.notes),
    }
    return _finite(summary)


def _dates(watched: Watched | None) -> dict[str, str | None]:
    breach = watched.breach if watched else None
    return {"since": breach.since if breach else None, "shown_by": breach.alarm if breach else None}


def _parts(series: Series, noun: str) -> list[dict[str, Any]]:
    return [
        {"column": series.column, noun: name, "measure": series.measure, "rows": rows, **_figure(observed)}
        for name, rows, observed in zip(series.names, series.rows, series.observed, strict=True)
    ]


def _figure(figure: Estimate | Rate | None) -> dict[str, Any]:
    if figure is None or not all(map(math.isfinite, (figure.value, *figure.interval))):
        return {"value": figure and figure.value, "interval": None}
    return {"value": figure.value, "interval": list(figure.interval)}


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
