from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.samples import load_sample
from bqr_core.figures.bands.latent import bands_chart, coverage_chart
from bqr_core.records import Recipe
from bqr_core.stats.links import logit
from bqr_core.studies.bands.latent import calibrated_bands, latent_bands, leading_column
from bqr_core.studies.bands.truth import numeric_target
from bqr_core.studies.training import train
from bqr_core.work import drain

KINDS = ["pooled", "heads", "calibrated"]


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


def bands_of_kind(run, kind):
    if kind == "calibrated":
        return calibrated_bands(run, numeric_target(run.dataset), column="x")
    return latent_bands(run, column="x", pooled=kind == "pooled")


@pytest.mark.parametrize("kind", KINDS)
def test_held_out_rows_never_choose_the_bands_that_they_judge(d2, kind):
    latent = d2.dataset.latent.copy()
    latent[d2.split.held_out] = 3 * latent[d2.split.held_out] + 1000
    fewer = replace(d2.split, held_out=d2.split.held_out[:99])
    other = replace(d2, dataset=replace(d2.dataset, latent=latent), split=fewer, held_out=d2.held_out[:99])
    first, second = bands_of_kind(d2, kind), bands_of_kind(other, kind)
    np.testing.assert_array_equal(first.quantiles, second.quantiles)
    assert (first.boundary, first.threshold) == (second.boundary, second.threshold)
    assert not second.check.coverage.below.any()


def test_calibrated_bands_are_unsure_where_they_span_the_labels_line(d2):
    bands = bands_of_kind(d2, "calibrated")
    traces = {trace.name: trace for trace in bands_chart(bands).data}
    spans = (bands.quantiles[:, 0] <= bands.threshold) & (bands.threshold < bands.quantiles[:, -1])
    assert 0 < spans.mean() < 0.5
    np.testing.assert_array_equal(traces["Region of uncertainty"].y[1:-1], spans)
    assert not {"Labels say little", "Model's no/yes line"} & set(traces)
    assert f"from {bands.quantiles[:, 4].min():.1f} to {bands.quantiles[:, 4].max():.1f}" in bands.verdict


@pytest.mark.parametrize("kind", KINDS)
def test_coverage_counts_the_rows_below_the_bands_as_drawn(d2, kind):
    bands = bands_of_kind(d2, kind)
    drawn = [np.interp(bands.rows.places, bands.sweep.values, band) for band in bands.quantiles.T]
    np.testing.assert_allclose(bands.check.coverage.observed, (bands.rows.latent < drawn).mean(axis=1), atol=0.01)
    assert f"holds the truth in {np.ptp(bands.check.coverage.below) / 500:.0%}" in bands.verdict


@pytest.mark.parametrize("pooled", [True, False])
def test_both_readings_straddle_the_boundary_in_the_region_of_uncertainty(d2, pooled):
    bands = latent_bands(d2, column="x", pooled=pooled)
    straddle = (bands.quantiles[:, 0] <= bands.boundary) & (bands.quantiles[:, -1] > bands.boundary)
    np.testing.assert_array_equal(straddle, bands.sweep.uncertain)


def test_without_a_latent_there_is_no_coverage_and_no_rescaling(d2):
    bands = latent_bands(replace(d2, dataset=replace(d2.dataset, latent=None, curve=None)), column="x")
    assert (bands.check, bands.boundary, bands.rows.latent) == (None, 0, None)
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
    np.testing.assert_array_equal(coverage_chart(bands.check.coverage).data[1].y, bands.check.coverage.observed)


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
    assert leading_column(trained(frame.assign(b=(1.5 * frame.b).round(), y=frame.b < 0), epochs=10)) == "b"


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
