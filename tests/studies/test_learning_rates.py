from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.model_selection import train_test_split
from torch import nn

from bqr_core import BQRClassifier, LipschitzLR, bqr_loss, crossing_penalty
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.samples import load_sample
from bqr_core.figures.learning_rates import accuracy_curves, arrival_bars, rate_curves
from bqr_core.nn.objectives import Quantiles
from bqr_core.nn.optimisers import Sgd
from bqr_core.nn.trainer import Member, Schedule
from bqr_core.nn.trainer import train as train_stack
from bqr_core.records import DECILES, Encoded, Recipe
from bqr_core.stats.intervals import Rate
from bqr_core.studies import learning_rates
from bqr_core.studies.learning_rates import Race, fair_target, race, standings
from bqr_core.studies.training import train
from bqr_core.work import drain

RECIPE = Recipe(max_epochs=15, device="cpu")


@pytest.fixture(scope="module")
def run():
    return drain(train(load_sample("d1", 1500), RECIPE, watch=False))


@pytest.fixture(scope="module")
def raced(run):
    return drain(race(run, max_epochs=30))


def made_up(*accuracies, rates=(2.0, 2.0, 0.5)):
    """A race of three epochs, from each runner's held-out accuracies. On training rows all are right from the start."""
    held_out = np.array(accuracies, dtype=float).T
    return Race(np.ones_like(held_out), held_out, np.tile(rates, (4, 1)).T, 3, 100, Rate(60, 100), Rate(12, 20))


SOON, LATE, NEVER, BROKEN = (0.9, 0.5, 0.9), (0.5, 0.6, 0.9), (0.5, 0.6, 0.7), (0.5, np.nan, np.nan)


def test_adaptive_rate_beats_the_papers_two_fixed_rates(run, raced):
    adaptive, slowest, slow, _ = standings(raced, target=fair_target(run)).runners
    assert slowest.arrival is None
    assert 3 * adaptive.arrival < (slow.arrival or 31)
    assert adaptive.accuracy[-1] > 0.9


def test_only_the_adaptive_rate_moves(raced):
    np.testing.assert_allclose(raced.rates[:, 1:], np.tile([0.01, 0.1, 1.0], (30, 1)), rtol=1e-6)
    assert 0 < raced.rates[-1, 0] < raced.rates[0, 0] <= 2


def test_runners_differ_in_nothing_but_their_rate(run, monkeypatch):
    monkeypatch.setattr(learning_rates, "RATES", (0.3, 0.3, 1e30, 0.3))
    result = standings(drain(race(run, max_epochs=4)), target=0.9)
    np.testing.assert_array_equal(result.runners[0].accuracy, result.runners[3].accuracy)
    assert [runner.diverged for runner in result.runners] == [False, False, True, False]


def test_partial_answers_are_the_start_of_the_final_one(run, raced):
    reports = []
    drain(race(run, max_epochs=3), reports.append)
    partials = [report.partial for report in reports if report.partial]
    assert [standings(partial, target=0.9).finished for partial in partials] == [False, False, True]
    np.testing.assert_array_equal(partials[1].held_out, raced.held_out[:2])


def test_held_out_labels_never_reach_training(run, raced):
    labels = run.dataset.labels.copy()
    labels[run.split.held_out] ^= True
    flipped = drain(race(replace(run, dataset=replace(run.dataset, labels=labels)), max_epochs=3))
    np.testing.assert_array_equal(flipped.training, raced.training[:3])
    np.testing.assert_allclose(flipped.held_out, 1 - raced.held_out[:3])


def test_large_table_is_thinned_and_keeps_its_rare_class():
    x = np.random.default_rng(0).normal(size=9000)
    frame = pd.DataFrame({"x": x, "y": np.where(x > np.sort(x)[-13], "yes", "no")})
    dataset = build_dataset(Source.of("rare", frame), Choice(target="y", positives=("yes",)))
    large = drain(race(drain(train(dataset, replace(RECIPE, max_epochs=1), watch=False)), max_epochs=1))
    assert (large.training_rows, large.training_majority.total, large.held_out_majority.total) == (4000, 2000, 2000)
    assert max(large.training_majority.value, large.held_out_majority.value) < 1


@pytest.mark.parametrize(
    ("accuracies", "sentence"),
    [
        ((SOON, NEVER, LATE, LATE), "first, in 1 epoch. A fixed rate of 0.1 or 1.0 comes next, in 3 epochs."),
        ((LATE, NEVER, NEVER, SOON), "A fixed rate of 1.0 reaches 90.0% accuracy on held-out rows first, in 1 epoch."),
        ((LATE, NEVER, NEVER, LATE), "A fixed rate of 1.0 ties with the adaptive rate"),
        ((BROKEN, NEVER, LATE, NEVER), "The adaptive rate has not, after 3 epochs."),
        ((LATE, NEVER, NEVER, BROKEN), "Only the adaptive rate has reached"),
        ((NEVER, NEVER, NEVER, BROKEN), "after 3 epochs. The best is 70.0%."),
    ],
)
def test_verdict_says_who_won_even_against_the_paper(accuracies, sentence):
    assert sentence in standings(made_up(*accuracies), target=0.9).verdict


def test_training_rows_can_judge_in_place_of_held_out_ones():
    result = standings(made_up(NEVER, NEVER, NEVER, NEVER), target=0.9, held_out=False)
    assert [runner.arrival for runner in result.runners] == [1, 1, 1, 1]
    assert "on training rows" in result.verdict


def test_warns_of_divergence_and_of_a_target_that_guessing_meets():
    diverged, trivial = standings(made_up(SOON, NEVER, NEVER, BROKEN), target=0.6).warnings
    assert diverged.startswith("Fixed 1.0 diverged")
    assert "scores 60.0%" in trivial
    assert not standings(made_up(SOON, NEVER, NEVER, LATE), target=0.61).warnings


def test_overfitting_is_named_only_where_held_out_falls_beyond_chance_as_training_rises():
    falling = made_up((0.9, 0.8, 0.5), (0.9, 0.8, 0.85), BROKEN, (0.9, 0.8, 0.5))
    training = np.array([(0.8, 0.9, 1.0), (0.8, 0.9, 1.0), BROKEN, (0.9, 0.8, 0.5)]).T
    assert (
        "falls: Adaptive from 90.0% to 50.0%. "
        in standings(replace(falling, training=training), target=0.9).overfitting
    )
    assert not standings(falling, target=0.9).overfitting


def test_says_when_the_cap_and_not_the_formula_sets_the_rate():
    assert "acts as a fixed rate" in standings(made_up(*[SOON] * 4, rates=(2.0,) * 3), target=0.9).rate_verdict
    assert "is 0.5 after 3 epochs" in standings(made_up(*[SOON] * 4), target=0.9).rate_verdict


def test_pictures_show_the_numbers(raced):
    result = standings(raced, target=0.9)
    for place in range(4):
        np.testing.assert_array_equal(accuracy_curves(result).data[place].y, raced.held_out[:, place])
        np.testing.assert_array_equal(rate_curves(result).data[place].y, raced.rates[:, place])
    bars = arrival_bars(standings(made_up(SOON, NEVER, LATE, BROKEN), target=0.9))
    assert list(bars.data[0].x) == [1, 3, 3, 3]
    assert tuple(label.text for label in bars.layout.annotations) == (
        "1 epoch",
        "not reached (best 70.0%)",
        "3 epochs",
        "diverged",
    )


def test_stacked_trainer_and_scheduler_set_the_same_rates():
    """With the whole table as one batch, a plain torch loop must retrace the stack's every step."""
    x = np.random.default_rng(0).normal(size=(32, 3)).astype(np.float32) * 20
    labels, schedule = x[:, 0] > 0, Schedule((8,), batch_size=32, max_epochs=5, slope=0.0, watch=True)
    stack = train_stack(Encoded.plain(x), [Member(np.arange(32), labels)], Quantiles(DECILES), Sgd(["lalr"]), schedule)
    start, *epochs = filter(None, stack)

    network = nn.Sequential(nn.Linear(3, 8), nn.ReLU(), nn.Linear(8, 9))
    for parameter, values in zip(network.parameters(), start.weights.values(), strict=True):
        parameter.data = torch.tensor(values).reshape(parameter.shape)
    optimizer = torch.optim.SGD(network.parameters(), lr=start.rates[0])
    scheduler = LipschitzLR(optimizer, network[-1], levels=DECILES)
    for snapshot in epochs:
        assert 2 > scheduler.get_last_lr()[0] == pytest.approx(snapshot.rates[0], rel=1e-4)
        optimizer.zero_grad()
        heads = network(torch.tensor(x))
        (bqr_loss(heads, torch.tensor(labels), levels=DECILES) + crossing_penalty(heads)).backward()
        optimizer.step()
        scheduler.step()
    assert len({snapshot.rates[0] for snapshot in epochs}) == 4


@pytest.mark.parametrize("seed", range(10))
def test_lalr_never_diverges_on_banknote(data_dir, seed):
    table = pd.read_csv(data_dir / "paper" / "banknote.csv")
    seen, held_out = train_test_split(table, test_size=0.25, stratify=table["class"], random_state=seed)
    model = BQRClassifier(learning_rate="lalr", random_state=seed).fit(seen.drop(columns="class"), seen["class"])
    assert model.score(held_out.drop(columns="class"), held_out["class"]) >= 0.98
