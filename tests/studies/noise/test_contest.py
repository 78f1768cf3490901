import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.samples import load_sample
from bqr_core.data.twists import Twist
from bqr_core.figures.noise.contest import contest_chart
from bqr_core.records import Recipe
from bqr_core.studies.noise import robustness
from bqr_core.studies.noise.boosting_race import boosting_race
from bqr_core.studies.noise.contest import Contest
from bqr_core.work import drain


def contest(*splits):
    return Contest(("Ours", "Peer"), ("Noise",), np.array(splits)[:, None], 100, 50)


@pytest.mark.parametrize(
    ("splits", "words"),
    [
        ([[0.7, 0.8], [0.7, 0.9]], "Peer (85.0%) is ahead of Ours (70.0%) on every split"),
        ([[0.9, 0.7], [0.7, 0.8]], "Ours (80.0%) is ahead of Peer (75.0%) but not on every split"),
        ([[0.9, 0.8], [0.8, 0.9]], "ties with"),
        ([[0.9, 0.8]], "on one split"),
    ],
)
def test_the_verdict_names_whoever_wins_and_how_steadily(splits, words):
    assert words in contest(*splits).verdict(0, "noise")


def test_bars_run_from_the_worst_split_to_the_best():
    ours, _ = contest_chart(contest([0.5, 0.8], [0.6, 0.8], [1.0, 0.8])).data
    assert (ours.y[0], ours.error_y.arrayminus[0], ours.error_y.array[0]) == pytest.approx((0.7, 0.2, 0.3))


def test_every_loss_learns_and_stopping_early_protects_cross_entropy():
    reports = []
    result = drain(robustness.robustness(load_sample("breast_cancer"), Recipe(), splits=2), reports.append)
    assert [len(report.partial.accuracy) for report in reports if report.partial] == [1, 2]
    assert (result.mean[0] > 0.92).all()
    assert (result.mean[-1] < result.mean[0]).all()
    noisy = dict(zip(result.methods, result.mean[2:].mean(axis=0), strict=True))
    assert noisy["Cross-entropy stopped early"] > noisy["Cross-entropy"] + 0.03
    assert f"{abs(100 * (noisy['BQR'] - noisy['Cross-entropy'])):.1f} points" in robustness.verdict(result)


def test_pilboost_stands_flipped_labels_better_than_adaboost():
    result = drain(boosting_race(load_sample("xd6", rows=1000), Recipe(max_epochs=20), Twist(rate=0.3), splits=1))
    accuracy = pd.DataFrame(result.mean, index=result.conditions, columns=result.methods)
    assert (accuracy.loc["No twist"] > 0.95).all()
    assert accuracy.loc["Flipped labels", "PILBoost"] > accuracy.loc["Flipped labels", "AdaBoost"]


def test_the_races_run_on_a_handful_of_rows():
    source = Source.of("tiny", pd.DataFrame({"colour": list("aabbaabbabab"), "y": [0] * 8 + [1] * 4}))
    dataset, recipe = build_dataset(source, Choice(target="y", positives=("1",))), Recipe(max_epochs=2)
    assert drain(robustness.robustness(dataset, recipe, splits=1)).held_out_rows == 3
    assert drain(boosting_race(dataset, recipe, Twist(), splits=1)).held_out_rows == 3


def test_a_narrow_lead_is_not_rounded_away():
    result = Contest(("A", "B"), ("close", "clear"), np.array([[[0.9112, 0.9108], [0.9, 0.8]]]), 100, 2500)
    assert result.table.to_numpy().tolist() == [["91.12%", "91.08%", "A"], ["90.0%", "80.0%", "A"]]
    assert all(share in result.verdict(0, "noise") for share in ("91.12%", "91.08%"))
