import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.records import Recipe
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.monitor.against import duel
from bqr_core.studies.monitor.cases import Layout, read_cases
from bqr_core.studies.monitor.handover import model_to_save
from bqr_core.studies.training import train
from bqr_core.work import drain


def coarse(values, seed, rows=1000):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.integers(values, size=(rows, 3)), columns=list("abc")).assign(y=rng.integers(2, size=rows))


def run_on(table, **choice):
    return drain(train(build_dataset(Source.of("t", table), Choice(target="y", **choice)), Recipe(model="logistic")))


def fresh(model, table):
    return read_cases(model, table.to_csv(index=False).encode(), None, Layout()).fresh


@pytest.mark.parametrize("values", [2, 10])
def test_new_rows_that_look_alike_by_chance_still_count(values):
    run = run_on(coarse(values, 0))
    model = model_to_save(run, decide(run, Goal()))
    assert fresh(model, coarse(values, 1)).all()
    assert fresh(run.model, coarse(values, 1)).all()
    assert not fresh(model, coarse(values, 0)).any()


def test_a_coarse_table_is_found_under_new_rows():
    run = run_on(coarse(20, 0))
    counted = fresh(model_to_save(run, decide(run, Goal())), pd.concat([coarse(20, 0), coarse(20, 1)]))
    assert not counted[:1000].any()
    assert counted[1000:].mean() > 0.8


def test_without_a_baseline_the_training_period_is_left_out():
    table = coarse(5, 0).assign(day=pd.date_range("2020-01-01", periods=1000))
    run = run_on(table, split_by="day")
    assert np.flatnonzero(fresh(run.model, table)).tolist() == run.split.held_out.tolist()


def test_a_comparison_leaves_out_even_the_rows_that_may_be_alike_by_chance():
    run = run_on(coarse(20, 0))
    model, table = model_to_save(run, decide(run, Goal())), pd.concat([coarse(20, 0)[:8], coarse(20, 1)])
    cases = read_cases(model, table.to_csv(index=False).encode(), None, Layout())
    known = table.merge(coarse(20, 0).iloc[run.split.train, :3].drop_duplicates(), on=list("abc"))
    assert cases.fresh.all()
    assert duel(cases, cases, ("a", "b")).left_out == len(known)
