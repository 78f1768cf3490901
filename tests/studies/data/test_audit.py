import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.split import split_rows
from bqr_core.studies.data.audit import audit

DAYS = pd.date_range("2024-01-01", periods=400)


def plain_table(rows=400, share=0.5):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"a": rng.normal(size=rows), "b": rng.normal(size=rows), "y": 1 * (rng.random(rows) < share)})


def audited(frame, by=None):
    dataset = build_dataset(Source.of("table", frame), Choice(target="y", split_by=by))
    split = split_rows(dataset, seed=0, by=by)
    return audit(dataset, split), split


def test_a_plain_table_has_nothing_to_warn_of():
    assert audited(plain_table())[0].warnings == ()


def test_duplicates_across_the_split_are_counted_whatever_their_identifier():
    frame = pd.concat([plain_table()] * 2, ignore_index=True).assign(id=np.arange(800))
    checks, split = audited(frame)
    expected = np.isin(split.held_out % 400, split.train % 400)
    assert np.array_equal(checks.repeated, expected)
    assert f"{expected.sum()} of the {len(expected)} held-out rows" in checks.warnings[0]


@pytest.mark.parametrize(("share", "side"), [(0.05, "positives"), (0.95, "negatives")])
def test_few_held_out_rows_of_a_class(share, side):
    (warning,) = audited(plain_table(share=share))[0].warnings
    assert warning.startswith(f"Very few held-out {side}")


@pytest.mark.parametrize("days", [DAYS, DAYS[::-1], DAYS[:40].repeat(10)])
def test_time_order_suggests_a_date_split_until_it_is_taken(days):
    frame = plain_table().assign(day=days)
    assert audited(frame)[0].suggestion.column == "day"
    assert audited(frame, by="day")[0].suggestion is None


def test_shuffled_dates_suggest_nothing():
    assert audited(plain_table().assign(day=np.random.default_rng(0).permutation(DAYS)))[0].suggestion is None


def test_a_repeated_key_suggests_a_group_split():
    frame = plain_table().assign(patient_id=[f"P{row // 4}" for row in range(400)])
    assert audited(frame)[0].suggestion.column == "patient_id"
    assert audited(frame.assign(patient_id=[f"P{row}" for row in range(400)]))[0].suggestion is None
