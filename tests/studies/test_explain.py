from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.figures.explain import beeswarm, dependence, importance_bars, waterfall_chart
from bqr_core.records import Recipe
from bqr_core.stats.smoothing import smoothed_mean
from bqr_core.studies.explain import explain_run, later_period_note, waterfall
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
    assert result.verdict.startswith('"debt" moves the score most')


@pytest.mark.parametrize("row", [0, 70])
def test_a_waterfall_ends_at_the_smoothed_mean_of_the_row_that_it_names(run, result, row):
    in_file = int(result.row_names[row].split()[1]) - 1
    [place] = np.flatnonzero(run.dataset.source_rows[run.split.held_out] == in_file)
    steps = waterfall(result, row, most_steps=3)
    assert steps.score == pytest.approx(
        smoothed_mean(run.held_out.heads.quantiles[place], run.held_out.heads.levels), abs=1e-3
    )
    assert (len(steps.steps), steps.other_columns) == (2, 2)
    *drawn, total = waterfall_chart(steps).data[0].x
    assert sum(drawn) == pytest.approx(total)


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
