"""Findings follow the numbers, also where those go against the lesson. The usual outcomes are in the page's tests."""

from types import SimpleNamespace

import numpy as np
import pytest

from bqr_core.data.samples import load_sample
from bqr_core.records import Recipe
from bqr_core.stats.intervals import Rate
from bqr_core.stats.retention import retain
from bqr_core.studies.bands.crossing import crossing
from bqr_core.studies.lessons import findings
from bqr_core.studies.training import train
from bqr_core.work import drain


def judged(lesson, finding):
    assert set(finding.facts) == set(findings.SHAPES[lesson].facts)
    assert finding.outcome in findings.SHAPES[lesson].outcomes
    return finding.outcome


def test_the_drawn_heads_cross_about_as_often_as_the_held_out_rows():
    run = drain(train(load_sample("d1", 2000), Recipe(n_members=1, crossing_weight=0.0), watch=False))
    result = crossing(run, column="x")
    assert np.array_equal(result.out_of_order, (result.heads != np.sort(result.heads, axis=1)).any(axis=1))
    assert result.everywhere.count
    assert result.out_of_order.mean() == pytest.approx(result.everywhere.value, abs=0.07)  # x is uniform


@pytest.mark.parametrize(
    ("sure", "unsure", "outcome"),
    [
        ((9, 90), (0, 10), "sure"),
        ((9, 90), (2, 10), "unsure"),
        ((0, 0), (1, 100), "unsure"),
        ((0, 90), (0, 10), "nowhere"),
    ],
)
def test_crossing_is_judged_by_rates_not_counts(sure, unsure, outcome):
    result = SimpleNamespace(
        where_sure=Rate(*sure), where_unsure=Rate(*unsure), everywhere=Rate(sure[0] + unsure[0], 100)
    )
    assert judged("quantiles", findings.where_heads_cross(result, shown=result)) == outcome


@pytest.mark.parametrize(
    ("wrong_rows", "outcome", "said"),
    [(range(10), "few", "6%"), (range(30, 40), "some", "37%"), (range(90, 100), "most", "no cut halves it")],
)
def test_the_price_of_halving_the_error(wrong_rows, outcome, said):
    wrong = np.isin(np.arange(100), wrong_rows)
    everything = SimpleNamespace(wrong=Rate.of(wrong))
    result = SimpleNamespace(curve=retain(wrong, np.arange(100) / 200), everything=everything, verdict="")
    finding = findings.price_of_halving(result)
    assert judged("confidence", finding) == outcome
    assert said in finding.facts["halving"]


@pytest.mark.parametrize(("wrong", "outcome"), [(80, "under"), (97, "at"), (103, "at"), (120, "over")])
def test_the_error_against_a_cap_of_a_tenth(wrong, outcome):
    policy, outcomes = SimpleNamespace(goal=SimpleNamespace(max_error=0.1)), SimpleNamespace(error=Rate(wrong, 1000))
    decision = SimpleNamespace(policy=policy, outcomes=outcomes, verdict="", promise="")
    assert judged("policy", findings.error_against_cap(decision, your_cap=0.1, shown=decision)) == outcome


def test_a_share_never_rounds_across_the_line_that_it_is_judged_by():
    result = SimpleNamespace(everything=SimpleNamespace(wrong=Rate(1, 1000)), verdict="")
    result.curve = SimpleNamespace(error=np.array([0.001, 0]), retention=np.array([1, 0.754]), cutoffs=[0, 0.1])
    finding = findings.price_of_halving(result)
    assert finding.outcome == "few" and "24.6%" in finding.facts["halving"]

    policy = SimpleNamespace(goal=SimpleNamespace(max_error=0.1))
    for wrong, outcome, said in ((946, "under", "9.46%"), (950, "at", "9.5%")):
        decision = SimpleNamespace(policy=policy, outcomes=SimpleNamespace(error=Rate(wrong, 10_000)))
        finding = findings.error_against_cap(decision, your_cap=0.1, shown=SimpleNamespace(verdict="", promise=""))
        assert finding.outcome == outcome and said in finding.facts["error"]
