from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.samples import load_sample
from bqr_core.figures.bands.latent import bands_chart, coverage_chart
from bqr_core.records import Recipe
from bqr_core.stats.links import logit
from bqr_core.studies.bands.latent import latent_bands, leading_column
from bqr_core.studies.training import train
from bqr_core.work import drain


def trained(frame, epochs=3, **choice):
    dataset = build_dataset(Source.of("table", frame), Choice(target="y", **choice))
    return drain(train(dataset, Recipe(max_epochs=epochs), watch=False))


@pytest.fixture(scope="module")
def d2():
    return drain(train(load_sample("d2", 2000), Recipe(max_epochs=30), watch=False))


def test_pooled_bands_lie_near_the_true_quantiles_in_the_latents_own_units(d2):
    bands = latent_bands(d2, column="x")
    assert np.abs(bands.quantiles - bands.true_quantiles).mean() < 0.3 * d2.dataset.latent.std()
    assert bands.threshold == pytest.approx(8 / 3, abs=0.05)
    np.testing.assert_array_equal(bands.rows.latent > bands.threshold, bands.rows.labels)


@pytest.mark.parametrize("pooled", [True, False])
def test_coverage_counts_the_rows_below_the_bands_as_drawn(d2, pooled):
    bands = latent_bands(d2, column="x", pooled=pooled)
    drawn = [np.interp(bands.rows.places, bands.sweep.values, band) for band in bands.quantiles.T]
    np.testing.assert_allclose(bands.coverage.observed, (bands.rows.latent < drawn).mean(axis=1), atol=0.01)
    assert f"holds the truth in {np.ptp(bands.coverage.below) / 500:.0%}" in bands.verdict


@pytest.mark.parametrize("pooled", [True, False])
def test_both_readings_straddle_the_boundary_in_the_region_of_uncertainty(d2, pooled):
    bands = latent_bands(d2, column="x", pooled=pooled)
    straddle = (bands.quantiles[:, 0] <= bands.boundary) & (bands.quantiles[:, -1] > bands.boundary)
    np.testing.assert_array_equal(straddle, bands.sweep.uncertain)


def test_without_a_latent_there_is_no_coverage_and_no_rescaling(d2):
    bands = latent_bands(replace(d2, dataset=replace(d2.dataset, latent=None, curve=None)), column="x")
    assert (bands.coverage, bands.boundary, bands.rows.latent) == (None, 0, None)
    np.testing.assert_allclose(bands.quantiles[:, 4], logit(bands.sweep.prediction.probability), atol=1e-6)


def test_the_pictures_equal_the_numbers(d2):
    bands = latent_bands(d2, column="x")
    traces = {trace.name: trace for trace in reversed(bands_chart(bands).data)}
    np.testing.assert_array_equal(traces["Median"].y, bands.quantiles[:, 4])
    np.testing.assert_array_equal(
        traces["Quantiles 0.1 to 0.9"].y, [*bands.quantiles[:, 0], *bands.quantiles[::-1, -1]]
    )
    np.testing.assert_array_equal(traces["Region of uncertainty"].y[1:-1], bands.sweep.uncertain)
    np.testing.assert_array_equal(traces["Labels say little"].y[1:-1], bands.sweep.silent)
    assert len(traces["Really no"].x) + len(traces["Really yes"].x) == 500
    np.testing.assert_array_equal(coverage_chart(bands.coverage).data[1].y, bands.coverage.observed)


def test_ranked_rows_are_the_held_out_rows_own(d2):
    bands = latent_bands(d2, column=None)
    assert (np.diff(bands.quantiles[:, 4]) >= 0).all()
    assert bands.sweep.prediction.log_odds[[0, -1]].tolist() == [
        d2.held_out.scores.log_odds.min(),
        d2.held_out.scores.log_odds.max(),
    ]
    assert np.corrcoef(bands.quantiles[:, 4], bands.rows.latent)[0, 1] > 0.9


def test_the_leading_column_is_the_number_that_matters():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 3)), columns=["a", "b", "c"])
    assert leading_column(trained(frame.assign(y=frame.b < 0), epochs=10)) == "b"


def test_a_text_column_is_swept_over_real_texts_that_stay_text():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(["<b>good</b>", "bad", "%{x}", "soup", "was", "the"], 9)) for _ in range(120)]
    run = trained(pd.DataFrame({"review": texts, "y": [text.count("good") > 1 for text in texts]}))
    assert leading_column(run) is None
    bands = latent_bands(run, column="review")
    assert len(bands.sweep.values) > 2
    assert set(bands.sweep.values) <= set(texts)
    labels = "".join(bands_chart(bands).layout.xaxis.ticktext)
    assert "&lt;" in labels
    assert not {"<", "%"} & set(labels)
