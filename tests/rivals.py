"""Every model of one small generated table, whose labels follow a rule that suits trees."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.roles import Roles
from bqr_core.records import Recipe
from bqr_core.stats.links import sigmoid
from bqr_core.studies.compare.field import train_field
from bqr_core.studies.training import train
from bqr_core.work import drain

RECIPE = Recipe(hidden_layer_sizes=(8,), max_epochs=8, device="cpu")


def true_log_odds(table):
    return np.where((table["term"] % 24 < 12) != (table["kind"] == "shop"), 2.5, -2.5) + 0.5 * table["size"].fillna(1)


def loans(rows=900, seed=0):
    """``points`` is a rough score that runs the wrong way: the more, the safer."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "term": rng.integers(0, 72, rows).astype(float),
            "kind": rng.choice(["farm", "mill", "shop"], rows),
            "size": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows).round(2)),
            "luck": rng.normal(size=rows).round(2),
        }
    )
    truth = true_log_odds(table)
    points = (600 - 10 * truth + rng.normal(0, 40, rows)).round()
    return table.assign(points=points, default=np.where(rng.random(rows) < sigmoid(truth), "yes", "no"))


def dataset_of(table, **roles):
    choice = Choice(file_name="loans.csv", target="default", positives=("yes",), roles=Roles(**roles))
    return build_dataset(Source.of("loans.csv", table), choice)


def run_of(dataset, model):
    return drain(train(dataset, replace(RECIPE, model=model), watch=False))


def field_of_table(table, **roles):
    return drain(train_field(run_of(dataset_of(table, **roles), "bqr")))


@cache
def loan_field():
    return field_of_table(loans(), current_score="points")
