from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.figures.explain import beeswarm, dependence, importance_bars, waterfall_chart
from bqr_core.records import Recipe
from bqr_core.stats.smoothing import smoothed_mean
from bqr_core.studies.explain import explain_row, explain_run, later_period_note, waterfall
from bqr_core.studies.training import train
from bqr_core.work import drain

PLAN = "<b>plan</b> %{x}"


@pytest.fixture(scope="module")
def run():
    rng, rows = np.random.default_rng(0), 600
    frame = pd.DataFrame(
        {
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 300, rows), "D"),
            "noise": np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows)),
            PLAN: rng.choice(["<i>basic</i>", "plus", "gold"], rows),
            "debt": rng.normal(size=rows),
        }
    )
    frame["y"] = 3 * frame.debt + 2.5 * (frame[PLAN] == "gold") + rng.logistic(size=rows) > 1
    frame["y"] = frame.y.astype(float).mask(frame.index < 10)
    return drain(
        train(build_dataset(Source.of("loans", frame), Choice(target="y")), Recipe(max_epochs=40), watch=False)
    )


@pytest.fixture(scope="module")
def result(run):
    return drain(explain_run(run))


def test_the_planted_columns_lead_and_push_the_right_way(result):
    assert result.columns[:2] == ["debt", PLAN]
    assert np.corrcoef(result.ranks("debt"), result.effects("debt"))[0, 1] > 0.9
    assert result.mean_effects(PLAN).index[-1] == "gold"
    assert result.shares[0] == result.shares.max()


@pytest.mark.parametrize("row", [0, 70])
def test_a_waterfall_ends_at_the_smoothed_mean_of_the_row_that_it_names(run, result, row):
    [place] = np.flatnonzero(run.held_out.features["debt"] == result.cells["debt"][row])
    assert result.row_names[row] == f"Row {run.dataset.source_rows[run.split.held_out[place]] + 1}"
    steps = waterfall(result, row, most_steps=3)
    assert steps.score == pytest.approx(
        smoothed_mean(run.held_out.heads.quantiles[place], run.held_out.heads.levels), abs=1e-3
    )
    assert (len(steps.steps), steps.other_columns) == (2, 2)
    *drawn, total = waterfall_chart(steps).data[0].x
    assert sum(drawn) == pytest.approx(total)


@pytest.mark.parametrize("lean", [-3.0, 0.0, 3.0])
def test_every_row_ends_on_the_side_of_its_likelier_class(run, lean):
    """Moving the outermost head moves every mean, and no chance near 50%."""
    last = max(name for name in run.network.weights if name.startswith("bias"))
    bias = run.network.weights[last].copy()
    bias[:, -1 if lean > 0 else 0] += 4 * lean
    network = replace(run.network, weights={**run.network.weights, last: bias})
    leaning = replace(run, scorer=network, held_out=run.held_out.scored(network.predict(run.held_out.features)))
    result = drain(explain_run(leaning))
    rows = [waterfall(result, row) for row in range(len(result.cells))]
    yes = result.probability > 0.5
    assert [row.score > row.even_score for row in rows] == yes.tolist()
    assert not lean or (np.array([row.score > 0 for row in rows]) != yes).any()
    assert np.ptp([row.even_score for row in rows]) < 1
    chart = waterfall_chart(rows[0])
    assert chart.layout.shapes[0].x0 == chart.data[0].base == rows[0].even_score
    assert chart.data[0].base + chart.data[0].x[-1] == pytest.approx(rows[0].score)


def test_one_row_alone_gets_the_values_that_it_has_among_others(run, result):
    [position] = np.flatnonzero(run.dataset.features["debt"] == result.cells["debt"][9])
    alone = drain(explain_row(run, position))
    assert alone.row_names == result.row_names[9:10]
    np.testing.assert_allclose([alone.effects(name)[0] for name in result.columns], result.values[9], atol=1e-4)


def test_the_pictures_equal_the_numbers(result):
    dots = np.concatenate([trace.x for trace in beeswarm(result).data])
    np.testing.assert_array_equal(np.sort(dots), np.sort(result.values.ravel()))
    np.testing.assert_allclose(importance_bars(result).data[0].x, np.abs(result.values).mean(axis=0))
    yes = dependence(result, "debt").data[1]
    np.testing.assert_array_equal(
        [yes.x, yes.y], np.array([result.cells.debt, result.effects("debt")])[:, result.labels]
    )


def test_dates_gaps_and_categories_each_have_a_dependence(result):
    def dots(chart):
        return sum(len(trace.x) for trace in chart.data)

    assert dots(dependence(result, "joined")) == dots(dependence(result, PLAN)) == len(result.cells)
    with_gaps, gaps = dependence(result, "noise"), result.cells.noise.isna()
    assert dots(with_gaps) == (~gaps).sum()
    assert with_gaps.layout.shapes[0].y0 == pytest.approx(result.effects("noise")[gaps].mean())


def test_the_users_words_stay_text(result):
    for chart in (
        beeswarm(result),
        importance_bars(result),
        dependence(result, PLAN),
        waterfall_chart(waterfall(result, 0)),
    ):
        drawn = str(chart.to_dict())
        assert "&lt;b&gt;plan" in drawn
        assert "<b>plan" not in drawn
        assert "<i>" not in drawn


def test_after_a_split_by_date_that_columns_push_gets_a_caveat(run):
    by_date = replace(run.dataset, choice=replace(run.dataset.choice, split_by="joined"))
    later = drain(train(by_date, Recipe(max_epochs=1), watch=False))
    assert 'the latest by "joined"' in later_period_note(later)
    assert later_period_note(run) is None
