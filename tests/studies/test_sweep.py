import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.figures.bands.latent import sweep_chart
from bqr_core.records import DECILES, Recipe
from bqr_core.stats.heads import Prediction, optimal_heads
from bqr_core.studies.sweep import MOST_CATEGORIES, Sweep, sweep
from bqr_core.studies.training import train
from bqr_core.work import drain

ROWS = 300


@pytest.fixture(scope="module")
def run():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "price": np.append(rng.uniform(0, 10, ROWS - 2), [1e6, 1e6]),
            "visits": rng.integers(0, 4, ROWS),
            "day": pd.date_range("2021-01-01", periods=ROWS, freq="2D"),
            "city": rng.choice([f"city {letter}" for letter in "abcdefghijklmnopqrst"], ROWS),
            "y": rng.random(ROWS) < 0.5,
        }
    )
    return drain(train(build_dataset(Source.of("shop", frame), Choice(target="y")), Recipe(max_epochs=2), watch=False))


@pytest.mark.parametrize("column", ["price", "visits", "day", "city"])
def test_a_sweep_is_the_models_answer_for_each_edited_row(run, column):
    row = run.dataset.features.iloc[[3]]
    swept = sweep(run.model, row, column)
    for place in (0, len(swept.values) - 1):
        alone = run.model.predict(row.assign(**{column: swept.values.iloc[place]}))
        np.testing.assert_allclose(swept.prediction.quantiles[place], alone.quantiles[0], atol=1e-9)
    assert swept.discrete == (column in ("visits", "city"))
    assert sweep_chart(swept).data[-1].name == "This row"


def test_values_suit_the_column(run):
    def values(column, **edits):
        return sweep(run.model, run.model.typical_row().assign(**edits), column).values

    assert values("visits").tolist() == [0, 1, 2, 3]
    assert 9 < values("price").max() < 20, "an outlier must not squeeze the rest"
    assert values("price", price=-50).min() == -50
    assert (values("day") == values("day").dt.normalize()).all()
    assert set(values("day", day=pd.Timestamp("2021-06-02")).dt.day_name()) == {"Wednesday"}
    assert len(values("city")) == MOST_CATEGORIES
    assert values("city", city="elsewhere").iloc[-1] == "elsewhere"


def test_a_row_with_a_gap_has_no_mark(run):
    chart = sweep_chart(sweep(run.model, run.model.typical_row().assign(price=np.nan), "price"))
    assert "This row" not in [trace.name for trace in chart.data]


def perfect_sweep(log_odds, x):
    prediction = Prediction.from_heads(optimal_heads(log_odds, DECILES), DECILES)
    return Sweep("dose", pd.Series(x), False, prediction, ("ill", "well"))


def test_the_marked_stretches_follow_from_the_probability():
    x = np.linspace(-8, 8, 1601)
    swept = perfect_sweep(x, x)
    np.testing.assert_array_equal(swept.uncertain, np.abs(x) < np.log(9))
    np.testing.assert_array_equal(swept.silent, np.abs(x) > np.log(99))
    assert swept.verdict == (
        'The chance of "well" rises from under 1% to over 99% as "dose" goes from -8 to 8. '
        "The model is unsure from -2.2 to 2.2."
    )


def test_the_verdict_goes_the_way_of_the_curve():
    x = np.linspace(0, 2, 201)
    assert 'falls from 50% to 10% as "dose" goes from 0 to 2.' in perfect_sweep(-x * np.log(3), x).verdict
    assert "moves up and down between 20% and 80%" in perfect_sweep(np.log(4) * np.sin(5 * x), x).verdict


def test_the_verdict_counts_stretches_and_knows_a_flat_line():
    x = np.linspace(0.5, 3.5, 301)
    assert "on 3 stretches" in perfect_sweep(9 * np.sin(np.pi * x), x).verdict
    assert "too sharply" in perfect_sweep(1e4 * (x - 2.005), x).verdict
    assert (
        'stays at 95% at every value of "dose" drawn. The model is fairly sure' in perfect_sweep(3 + 0 * x, x).verdict
    )
