import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.split import split_rows
from bqr_core.figures.data.overview import classes_along
from bqr_core.studies.data.audit import audit
from bqr_core.studies.data.overview import overview, telling_columns

RNG = np.random.default_rng(0)
Y = RNG.random(900) < 0.3
COLUMNS = {
    "strong": 2 * Y + RNG.normal(size=900),
    "gappy": np.where(RNG.random(900) < 0.1, np.nan, RNG.normal(size=900)),
    "outlier": np.append(RNG.normal(size=899), 1e12),
    "whole": np.arange(900) % 60,
    "flag": RNG.integers(0, 2, 900),
    "<b>town</b>": [f"%{{x}} {number}" for number in RNG.integers(0, 30, 900)],
    "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(0, 500, 900), unit="D"),
    "comment": [
        " ".join(RNG.choice(["good", "slow", "the", "parcel", "was", "late"], 5 + row % 30)) for row in range(900)
    ],
}


@pytest.fixture(scope="module")
def dataset():
    return build_dataset(Source.of("table", pd.DataFrame(COLUMNS).assign(y=Y)), Choice(target="y"))


@pytest.mark.parametrize("column", COLUMNS)
def test_every_row_is_counted_once_and_drawn(dataset, column):
    result = overview(dataset, column)
    assert (result.counts.sum(axis=0) + result.gaps).tolist() == np.bincount(Y).tolist()
    assert result.without_value == dataset.features[column].isna().sum()
    assert [list(bar.y) for bar in classes_along(result).data] == result.counts.T[::-1].tolist()


def test_levels_match_a_crosstab(dataset):
    assert overview(dataset, "flag").counts.tolist() == pd.crosstab(COLUMNS["flag"], Y).to_numpy().tolist()


def test_one_far_value_does_not_squeeze_the_picture(dataset):
    assert overview(dataset, "outlier").counts.sum(axis=1).max() < 150


def test_evenly_spread_whole_numbers_give_even_bars(dataset):
    assert len(set(overview(dataset, "whole").counts.sum(axis=1))) == 1


def test_the_most_telling_column_comes_first(dataset):
    assert telling_columns(dataset)[0] == "strong"


def test_names_stay_literal(dataset):
    layout = classes_along(overview(dataset, "<b>town</b>")).layout
    assert layout.xaxis.title.text == "&lt;b&gt;town&lt;/b&gt;"
    assert layout.xaxis.ticktext[0].startswith("&#37;{x}")


SPREAD = np.linspace(-1, 1, 60)
AWKWARD = {
    "huge": 1.7e308 * SPREAD,
    "tiny": 1e-310 * SPREAD,
    "close together": 1e15 + np.arange(60.0) % 20,
    "only in unlabelled rows": np.where(np.arange(60) < 2, SPREAD, np.nan),
    "words only in unlabelled rows": ["a", "b", *[None] * 58],
    "few dates": pd.to_datetime(["1700-01-01", "2200-06-01", None] * 20),
    "dates within a second": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(60), unit="ms"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", AWKWARD)
def test_an_awkward_column_is_ranked_audited_and_drawn(kind):
    frame = pd.DataFrame({"plain": np.sin(np.arange(60)), "odd": AWKWARD[kind], "y": [None, None, *["no", "yes"] * 29]})
    dataset = build_dataset(Source.of("table", frame), Choice(target="y"))
    assert set(telling_columns(dataset)) == {"plain", "odd"}
    assert not audit(dataset, split_rows(dataset, seed=0)).repeated.any()
    result = overview(dataset, "odd")
    assert sum(sum(bar.y) for bar in classes_along(result).data) == dataset.features["odd"].count()
    assert result.centres is None or not pd.isna(result.centres).any()
    assert "inf" not in " ".join(result.bins)
