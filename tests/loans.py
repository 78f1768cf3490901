"""A small book of loans, whose sizes have a long tail and whose regions differ greatly in size."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.roles import Roles
from bqr_core.records import Recipe
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.training import train
from bqr_core.work import drain

COSTS = Goal(miss_cost=100, false_alarm_cost=20, review_cost=60, miss_share=0.6, false_alarm_share=0.1)


def table(rows=2000):
    """Some sizes are blank, and some negative."""
    rng = np.random.default_rng(0)
    risk, size = rng.normal(size=rows), (1000 * rng.lognormal(0, 1.2, rows)).round(2)
    return pd.DataFrame(
        {
            "risk": risk.round(4),
            "term": rng.integers(6, 60, rows),
            "size": size * rng.choice([1, np.nan, -1], rows, p=(0.97, 0.02, 0.01)),
            "region": rng.choice(["north", "south", "isle"], rows, p=(0.6, 0.39, 0.01)),
            "stands for": rng.uniform(1, 4, rows).round(2),
            "result": np.where(rng.random(rows) < expit(4 * risk - 1), "lost", "paid"),
        }
    )


@cache
def trained(as_input=False, weighted=False):
    roles = Roles(protect=("region",), amount="size", weight="stands for" if weighted else None)
    drop = ("stands for",) if as_input else ("stands for", "size")
    choice = Choice(file_name="loans.csv", target="result", positives=("lost",), drop=drop, roles=roles)
    recipe = Recipe(hidden_layer_sizes=(8,), n_members=2, max_epochs=15, device="cpu")
    return drain(train(build_dataset(Source.of("loans.csv", table()), choice), recipe, watch=False))
