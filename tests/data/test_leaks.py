import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.leaks import find_leaks
from bqr_core.data.samples import load_sample

ROWS = 2000
RNG = np.random.default_rng(0)
Y = RNG.random(ROWS) < 0.2
NOISE, CHANCE = RNG.normal(size=ROWS), RNG.random(ROWS)


def leaks_with(column):
    frame = pd.DataFrame({"honest": Y + RNG.normal(size=ROWS), "suspect": column, "y": Y.astype(int)})
    return find_leaks(build_dataset(Source.of("table", frame), Choice(target="y")))


LEAKS = {
    "a copy in other words": np.where(Y, "closed", "open"),
    "a copy with a few slips": (Y ^ (CHANCE < 0.01)).astype(int),
    "a score": 9 * Y + NOISE,
    "a middle band of a measurement": np.where(Y, NOISE / 10, np.sign(NOISE) + NOISE),
    "a code in the middle of its range": np.where(Y, 2, 1 + 2 * (CHANCE < 0.5)),
    "a reason given only afterwards": np.where(Y, np.where(CHANCE < 0.5, "price", "service"), None),
    "a date set for some of the class": pd.to_datetime(
        np.where(Y & (CHANCE < 0.3), 19000 + 900 * CHANCE, np.nan), unit="D"
    ),
    "a rare flag": (Y & (CHANCE < 0.1)).astype(int),
    "an amount that is otherwise zero": np.where(Y & (CHANCE < 0.2), 50 + NOISE, 0),
    "one rare level": np.where(Y & (CHANCE < 0.15), "written off", np.where(NOISE > 0, "new", "old")),
}
HONEST = {
    "a strong column": 2.5 * Y + NOISE,
    "many levels": [f"town {number}" for number in RNG.integers(0, 700, ROWS)],
    "a rare flag unrelated to the target": (CHANCE < 0.01).astype(int),
    "a flag set too seldom to judge": (Y & (np.cumsum(Y) <= 4)).astype(int),
    "a level that rules the outcome out": np.where(~Y & (CHANCE < 0.2), "locked in", "free"),
}


@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_named(kind):
    (leak,) = leaks_with(LEAKS[kind])
    assert leak.column == "suspect"
    assert leak.evidence.startswith('"suspect"')


@pytest.mark.parametrize("kind", HONEST)
def test_an_honest_column_is_not(kind):
    assert leaks_with(HONEST[kind]) == ()


@pytest.mark.parametrize("slug", ["d1", "business", "breast_cancer", "diabetes"])
def test_no_sample_raises_a_false_alarm(slug):
    assert find_leaks(load_sample(slug)) == ()
