"""The model to save: with its policy, and with the baseline that Monitor will need."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bqr_core.data.codes.numbers import as_numbers
from bqr_core.models.baseline import Baseline, Grouping, fingerprints, packed
from bqr_core.models.model import Model
from bqr_core.stats.scores import auc
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.groups.grouping import MISSING, protected_groups
from bqr_core.studies.training import Run


def model_to_save(run: Run, decision: Decision, leaks: tuple[str, ...] = ()) -> Model:
    dataset, policy = run.dataset, decision.policy
    prints, roles = fingerprints(dataset.features), dataset.choice.roles
    grouped = roles.protect if policy.goal.in_each_group else ()
    baseline = Baseline(
        trained=packed(prints[run.training.positions]),
        tested=packed(prints[run.held_out.positions]),
        **tested_figures(decision),
        heaviest=float(dataset.table[roles.weight].max()) if roles.weight else 1.0,
        groupings=tuple(_grouping(dataset.table[column], policy.untested) for column in grouped),
    )
    return replace(run.model_under(policy, leaks), baseline=baseline)


def tested_figures(decision: Decision) -> dict[str, Any]:
    """What a baseline keeps of the rows that tested the policy."""
    evidence = decision.evidence
    area = auc(evidence.labels, evidence.probability, evidence.weights)
    return {
        "rows": len(evidence.labels),
        "base_rate": decision.outcomes.share_of(True).value,
        "auc": None if math.isnan(area) else area,
        "cost": decision.costs.policy.value if decision.costs else None,
    }


def _grouping(values: pd.Series, untested: tuple[str, ...]) -> Grouping:
    column, (codes, names) = str(values.name), protected_groups(values)
    present = [*names, *[MISSING] * bool((codes < 0).any())]
    promised = tuple(name for name in present if f"{column} = {name}" not in untested)
    if values.dtype.kind not in "iufM":
        return Grouping(column, "categorical", tuple(names), (), values.nunique() > len(names), promised)
    tops = tuple(float(np.max(as_numbers(values[codes == code]))) for code in range(len(names)))
    return Grouping(column, "date" if values.dtype.kind == "M" else "numeric", tuple(names), tops, False, promised)
