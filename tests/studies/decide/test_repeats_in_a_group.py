"""Repeated rows that are few among all cases can be the whole of one group."""

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.roles import Roles
from bqr_core.records import Recipe
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.training import train
from bqr_core.work import drain


@pytest.mark.parametrize(("copies", "standing"), [(1, "guarantee"), (8, "estimate")])
def test_a_group_of_copies_voids_a_guarantee_in_each_group_but_not_one_over_all(copies, standing):
    rng, rows, few = np.random.default_rng(0), 6000, 200
    table = pd.DataFrame(rng.normal(size=(rows, 4)).round(5), columns=list("abcd"))
    table["result"] = np.where(table["a"] > 0, "yes", "no")
    table = table.iloc[np.r_[np.arange(few) // copies, few:rows]].reset_index(drop=True)
    table["region"] = np.where(np.arange(rows) < few, "isle", "mainland")
    dataset = build_dataset(Source.of("cases", table), Choice(target="result", roles=Roles(protect=("region",))))
    run = drain(train(dataset, Recipe(model="logistic")))
    policy = decide(run, Goal(max_error=0.2, in_each_group=True)).policy
    assert (policy.standing, policy.untested) == (standing, ())
    assert decide(run, Goal(max_error=0.2)).policy.standing == "guarantee"
