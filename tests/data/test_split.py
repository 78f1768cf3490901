import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bqr_core import InputError
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.split import split_rows


def dataset_of(labels, **columns):
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(labels)), **columns, "y": labels})
    return build_dataset(Source.of("table", frame), Choice(target="y"))


def days(offsets):
    return pd.Timestamp("2024-01-01") + pd.to_timedelta(offsets, unit="D")


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(3, 300), st.integers(3, 300), st.integers(0, 2**32 - 1))
def test_a_quarter_of_each_class_is_held_out(negatives, positives, seed):
    dataset = dataset_of([0] * negatives + [1] * positives)
    split = split_rows(dataset, seed=seed)
    assert sorted([*split.train, *split.held_out]) == list(range(negatives + positives))
    assert np.bincount(dataset.labels[split.held_out]) == pytest.approx([negatives / 4, positives / 4], abs=0.5)
    assert np.bincount(dataset.labels[split.train]).min() >= 2


def test_the_seed_decides_the_split():
    dataset = dataset_of([0, 1] * 50)
    first, again, other = (split_rows(dataset, seed=seed).held_out.tolist() for seed in (0, 0, 1))
    assert first == again != other


def test_a_date_split_holds_out_the_latest_rows_and_keeps_each_day_whole():
    offsets = np.random.default_rng(1).integers(0, 40, 400).astype(float)
    offsets[:5] = np.nan
    dataset = dataset_of([0, 1] * 200, day=days(offsets))
    split = split_rows(dataset, seed=0, by="day")
    assert split.kind == "date"
    assert np.nanmax(offsets[split.train]) < offsets[split.held_out].min()
    assert len(split.held_out) == pytest.approx(100, abs=10)
    assert "5 rows with no date" in split.description


@pytest.mark.parametrize("seed", range(5))
def test_a_group_split_keeps_groups_whole_and_a_rare_class_on_both_sides(seed):
    groups = np.random.default_rng(seed).integers(0, 24, 600)
    dataset = dataset_of((groups < 2).astype(int), clinic=[f"clinic {group}" for group in groups])
    split = split_rows(dataset, seed=seed, by="clinic")
    assert split.kind == "group"
    assert not set(groups[split.train]) & set(groups[split.held_out])
    assert dataset.labels[split.train].any()
    assert dataset.labels[split.held_out].any()
    assert 60 < len(split.held_out) < 300


@pytest.mark.parametrize(
    ("column", "words"),
    [
        (days(np.arange(40)), '0 rows of "0" to test on'),
        (days(np.zeros(40)), "fewer than two dates"),
        (["a"] * 40, "one group"),
        (["a"] * 20 + ["b"] * 20, "0 rows of .* to train on"),
    ],
)
def test_a_split_that_cannot_work_says_why(column, words):
    with pytest.raises(InputError, match=words):
        split_rows(dataset_of([0] * 20 + [1] * 20, when=column), seed=0, by="when")
