import numpy as np
import pandas as pd
import pytest

from bqr_core.stats.intervals import Rate
from bqr_core.stats.policies.policy import REVIEW
from bqr_core.stats.weights import among, relative
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.groups.segments import Flagged
from bqr_core.studies.groups.weak_spots import confirmed_spots, weak_spots
from tests.studies.decide.test_decision import trained


def cases(rng, rows):
    return pd.DataFrame(
        {
            "load": np.where(rng.random(rows) < 0.1, np.nan, rng.uniform(0, 100, rows)),
            "stops": rng.integers(10, size=rows).astype(float),
            "depot": pd.Categorical(rng.choice(["east", "north", "south", "west"], rows)),
            "sent": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(24 * 400, size=rows), "h"),
            "urgent": rng.integers(2, size=rows).astype(float),
            "blank": np.nan,
        }
    )


def searched(table, wrong, weights=None):
    cut = len(table) * 3 // 4
    sides = (Flagged(table[rows], wrong[rows], among(weights, rows)) for rows in (np.s_[:cut], np.s_[cut:]))
    return confirmed_spots(*sides).spots, table[cut:]


def test_uniform_mistakes_seldom_give_a_weak_spot():
    rng = np.random.default_rng(0)
    table = cases(rng, 1200)[["load", "stops", "depot"]]
    assert sum(bool(searched(table, rng.random(1200) < 0.2)[0]) for _ in range(100)) <= 5


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("depot == 'north' and stops > 5", {'"depot" is "north"', '"stops" is above 5'}),
        ("load != load", {'"load" is missing'}),
        ("2 < stops <= 4 and urgent == 1", {'"stops" is above 2 but at most 4', '"urgent" is 1'}),
        ("depot != 'west' and stops <= 1", {'"depot" is not "west"', '"stops" is at most 1'}),
    ],
)
def test_a_planted_segment_is_found_in_its_own_words(rule, words):
    rng = np.random.default_rng(0)
    table = cases(rng, 6000)
    wrong = rng.random(6000) < np.where(table.eval(rule), 0.45, 0.08)
    (spot,), held_out = searched(table, wrong)
    assert set(spot.words.split(" and ")) == words
    assert spot.error == Rate.of(wrong[held_out.query(rule).index])


def test_two_segments_are_both_found_and_a_date_means_what_it_says():
    rng = np.random.default_rng(0)
    table = cases(rng, 8000)
    chance = np.where(table["sent"] > "2024-12-20", 0.6, np.where(table["depot"] == "east", 0.25, 0.05))
    (late, east, *_), held_out = searched(table, rng.random(8000) < chance)
    assert (late.rows == (held_out["sent"] > late.words.removeprefix('"sent" is after '))).all()
    assert east.words == '"depot" is "east"'


def test_weights_undo_a_weak_spot_that_only_the_sampling_made():
    rng = np.random.default_rng(0)
    table, wrong = cases(rng, 8000), rng.random(8000) < 0.1
    thinned = (table["depot"] == "north").to_numpy() & ~wrong
    kept = ~thinned | (rng.random(8000) < 0.25)
    assert searched(table[kept], wrong[kept])[0][0].words == '"depot" is "north"'
    assert searched(table[kept], wrong[kept], relative(np.where(thinned, 4.0, 1.0)[kept]))[0] == ()


def test_a_segment_that_the_held_out_rows_do_not_share_is_not_named():
    rng = np.random.default_rng(0)
    table = cases(rng, 4000)
    wrong = rng.random(4000) < np.where((table["depot"] == "north") & (table.index < 3000), 0.6, 0.1)
    assert searched(table, wrong)[0] == ()


@pytest.mark.parametrize("wrong", [False, True])
def test_a_model_that_is_always_right_or_wrong_has_none(wrong):
    assert searched(cases(np.random.default_rng(0), 200), np.full(200, wrong))[0] == ()


def test_a_trained_model_fails_where_its_labels_are_a_coin_toss():
    run = trained(rows=4000)
    decision, north = decide(run), (run.held_out.column("region") == "north").to_numpy()
    [found] = (spot for spot in weak_spots(run).summary(decision) if spot["where"] == '"region" is "north"')
    assert (found["rows"], found["wrong"]) == (north.sum(), run.held_out.wrong[north].sum())
    assert found["review"] == (decision.decisions[north] == REVIEW).sum()
