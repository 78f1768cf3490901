from dataclasses import replace

import numpy as np

from bqr_core import BQRClassifier
from bqr_core.data.samples import load_sample
from bqr_core.records import Recipe
from bqr_core.studies.training import train
from bqr_core.work import drain

DATASET = load_sample("business", 800, 0)
RECIPE = Recipe(max_epochs=8, seed=3, device="cpu")


def test_held_out_rows_do_not_change_the_model():
    run = drain(train(DATASET, RECIPE))
    features = DATASET.features.copy()
    features.iloc[run.split.held_out] = features.iloc[[0] * len(run.held_out)]
    other = drain(train(replace(DATASET, features=features), RECIPE))
    assert other.model.encoder == run.model.encoder
    np.testing.assert_equal(other.network.weights, run.network.weights)
    assert not np.array_equal(other.held_out.heads.quantiles, run.held_out.heads.quantiles)


def test_the_estimator_gives_the_runs_numbers_on_the_runs_rows():
    run = drain(train(DATASET, RECIPE))
    estimator = BQRClassifier(max_epochs=8, random_state=3, device="cpu")
    estimator.fit(DATASET.features.iloc[run.split.train], DATASET.labels[run.split.train])
    held_out = DATASET.features.iloc[run.split.held_out]
    np.testing.assert_array_equal(estimator.predict_confidence(held_out), run.held_out.scores.confidence)


def test_out_of_fold_predictions_know_nothing_of_their_own_labels():
    accuracies = []
    for seed in range(99, 123):  # one draw has an sd of 0.02
        noise = replace(DATASET, labels=np.random.default_rng(seed).random(800) < 0.5)
        run = drain(train(noise, replace(RECIPE, learning_rate=0.02), watch=False))
        labels, seen = noise.labels[run.split.train], run.model.predict(noise.features.iloc[run.split.train])
        accuracies.append([(each.positive == labels).mean() for each in (run.training.scores, seen)])
    left_out, seen = np.mean(accuracies, axis=0)
    assert left_out < 0.53 and seen > 0.56


def test_frames_show_a_curve_being_learnt():
    dataset, partials = load_sample("d1", 2000, 0), []
    run = drain(train(dataset, Recipe()), lambda step: partials.append(step.partial))
    assert [frames for frames in partials if frames][-1] == run.moments
    errors = [
        np.abs(each.prediction.probability - dataset.curve.probability(each.values)).mean() for each in run.moments
    ]
    assert errors[0] > 0.3 and errors[-1] < 0.04
    assert sum(0.06 < error < 0.3 for error in errors) >= 5
