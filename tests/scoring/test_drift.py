import numpy as np
import pytest

from bqr_core.scoring.drift import drift_notice, drifted_columns
from tests.parcels import parcel_model, parcels


def drifts(rows):
    return drifted_columns(parcel_model(), parcel_model().encoder.typed(rows))


@pytest.mark.parametrize("rows", [1, 5, 30, 1000])
def test_rows_from_the_same_source_raise_no_notice(rows):
    assert [drift_notice(drifts(parcels(rows, seed))) for seed in range(1, 9)] == [""] * 8


def test_later_dates_raise_no_notice():
    rows = parcels(500, seed=1)
    assert not drifts(rows.assign(sent=rows["sent"] + np.timedelta64(900, "D")))


@pytest.mark.parametrize(
    ("column", "change", "holds", "before", "now"),
    [
        ("crate", lambda rows: "wood", '"wood"', 1 / 3, 1),
        ("crate", lambda rows: rows["parcel_id"], "an unseen level", 0, 1),
        ("chill", lambda rows: np.nan, "missing", 0.1, 1),
        ("load", lambda rows: 50 + rows["load"] * 0.44, "above 5", 0.45, 1),
        ("load", lambda rows: rows["load"] / 2, "below 4", 0.45, 1),
    ],
)
def test_a_shifted_column_is_named_with_its_true_shares(column, change, holds, before, now):
    (drift,) = found = drifts(parcels(500, seed=1).assign(**{column: change}))
    assert (drift.column, drift.holds[: len(holds)]) == (column, holds)
    assert (drift.before, drift.now) == pytest.approx((before, now), abs=0.07)
    assert f'"{column}" is {holds}' in drift_notice(found)
