from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.samples import load_sample
from bqr_core.figures.confidence.trust import rival_curves, trust_against_confidence
from bqr_core.records import Recipe
from bqr_core.studies.confidence.trust import compare_rivals
from bqr_core.studies.training import train
from bqr_core.work import drain


@pytest.fixture(scope="module")
def run():
    return drain(train(load_sample("d2", 1600), Recipe(max_epochs=30), watch=False))


def test_every_rival_beats_setting_rows_aside_at_random(run):
    result = drain(compare_rivals(run))
    own, trust, network = result.rankings
    assert own.curve.wrong[0] == trust.curve.wrong[0] == result.deciles.wrong.sum()
    assert network.curve.error[0] < 0.08
    for ranking, trace in zip(result.rankings, rival_curves(result).data, strict=True):
        assert ranking.aurc < ranking.curve.error[0] / 2
        assert (trace.x[0], trace.y[0]) == (1, ranking.curve.error[0])
        assert ranking.gap[0] <= ranking.augrc - own.augrc <= ranking.gap[1]
    assert result.deciles.mean_confidence[0] < 0.4 < result.deciles.mean_confidence[-1]
    np.testing.assert_array_equal(trust_against_confidence(result).data[1].y, result.deciles.mean_confidence)


def test_the_verdict_goes_against_delta_when_delta_is_useless(run):
    shuffled = run.held_out.scored(run.held_out.scores[np.random.default_rng(0).permutation(len(run.held_out))])
    verdict = drain(compare_rivals(replace(run, held_out=shuffled))).verdict
    assert "worse than the Trust Score, and worse than the cross-entropy network" in verdict


def test_rows_that_all_have_copies_in_training():
    frame = pd.DataFrame({"plan": ["basic", "plus"] * 30, "y": [False, True] * 30})
    dataset = build_dataset(Source.of("copies", frame), Choice(target="y"))
    result = drain(compare_rivals(drain(train(dataset, Recipe(max_epochs=40), watch=False))))
    assert set(trust_against_confidence(result).layout.xaxis.ticktext) == {"∞"}
    assert result.rankings[1].aurc == 0
