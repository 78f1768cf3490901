import numpy as np
import pandas as pd
import pytest

from bqr_core.data.twists import Twist, flip_labels, most_informative
from bqr_core.errors import InputError

KINDS = ["symmetric", "by_class", "features", "insider"]


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    labels = random.random(2000) < 0.3
    features = pd.DataFrame(
        {
            "idle": random.normal(size=2000),
            "income": np.where(random.random(2000) < 0.1, np.nan, 2 * labels + random.normal(size=2000)),
            "postcode": pd.Categorical(random.integers(300, size=2000).astype(str)),
            "plan": pd.Categorical(np.where(labels ^ (random.random(2000) < 0.2), "monthly", "yearly")),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(100 * labels + random.integers(300, size=2000), "D"),
            "remark": pd.array(random.integers(10**6, size=2000).astype(str), dtype="str"),
        }
    )
    return features.set_axis(random.permutation(5000)[:2000]), labels


def changed_cells(before, after):
    return ~((before == after) | (before.isna() & after.isna())).to_numpy(dtype=bool)


def test_each_class_loses_its_own_share():
    labels = np.arange(1000) < 200
    flipped = flip_labels(labels, (0.1, 0.35), seed=3) != labels
    assert (flipped[~labels].sum(), flipped[labels].sum()) == (80, 70)


def test_flips_do_not_follow_a_column_drawn_from_the_same_seed():
    x = np.random.default_rng(0).random(4000)
    flipped = flip_labels(np.zeros(4000, dtype=bool), 0.3, seed=0)
    assert abs(np.corrcoef(x, flipped)[0, 1]) < 0.05


@pytest.mark.parametrize("kind", KINDS)
def test_a_higher_rate_keeps_the_earlier_damage_and_the_input(table, kind):
    features, labels = table
    original = features.assign(label=labels)
    low, high = (
        spoilt.assign(label=flipped)
        for spoilt, flipped in (Twist(kind, rate).apply(features, labels, seed=1) for rate in (0.1, 0.3))
    )
    early, late = changed_cells(original, low), changed_cells(original, high)
    assert 0 < early.sum() < late.sum()
    assert not changed_cells(low, high)[early].any()
    assert late.any(axis=1).sum() <= 600
    assert [dtype.kind for dtype in high.dtypes] == [dtype.kind for dtype in original.dtypes]
    pd.testing.assert_frame_equal(features.assign(label=labels), original)


def test_the_insider_goes_for_the_telling_columns(table):
    features, labels = table
    assert set(most_informative(features, labels)) == {"income", "plan", "joined"}
    spoilt, kept = Twist("insider", 0.4).apply(features, labels, seed=0)
    assert list(features.columns[changed_cells(features, spoilt).any(axis=0)]) == ["income", "plan", "joined"]
    assert (kept == labels).all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_exact_twisted_posterior_matches_a_simulation(kind):
    def clean(x):
        return np.where(x > 0.4, 0.95, 0.05)

    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, 200_000)
    twist = Twist(kind, 0.4, no_rate=0.1)
    spoilt, labels = twist.apply(pd.DataFrame({"x": x}), random.random(len(x)) < clean(x), seed=0)
    observed = pd.Series(labels).groupby(pd.cut(spoilt["x"], np.linspace(-1, 1, 11))).mean()
    grid = np.linspace(-0.995, 0.995, 200)
    np.testing.assert_allclose(twist.posterior(grid, clean(grid)).reshape(10, 20).mean(axis=1), observed, atol=0.012)


def test_a_rate_must_be_a_share():
    with pytest.raises(InputError, match="from 0 to 1"):
        Twist("symmetric", 25)


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_the_insiders_noise_is_twice_the_sd_in_any_unit(unit):
    x = np.random.default_rng(0).normal(size=4000)
    spoilt, _ = Twist("insider", 1).apply(pd.DataFrame({"x": x * unit}), x > 0, seed=0)
    assert (spoilt["x"] / unit - x).std() == pytest.approx(2, rel=0.05)


def test_the_insider_swaps_texts_where_there_is_nothing_else(table):
    features, labels = table[0][["remark"]], table[1]
    spoilt, _ = Twist("insider", 0.4).apply(features, labels, seed=0)
    assert changed_cells(features, spoilt).mean() == pytest.approx(0.4, abs=0.01)
    assert set(spoilt["remark"]) <= set(features["remark"])
