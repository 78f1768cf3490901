import numpy as np
import pandas as pd
import pytest

from bqr_core.scoring.familiarity import unfamiliar
from tests.parcels import parcel, parcel_model, parcels


def test_fresh_rows_from_the_same_source_are_familiar():
    found = unfamiliar(parcel_model(), parcels(2000, seed=1))
    assert not found.mask.any()
    assert set(found.warnings) == {""}


@pytest.mark.parametrize(
    "changes",
    [
        {"load": 95},
        {"load": 0},
        {"crate": " WOOD "},
        {"chill": np.nan},
        {"sent": "2090-01-01"},
        {"note": "at the side door"},
    ],
)
def test_a_little_outside_another_spelling_a_known_gap_and_a_later_date_are_familiar(changes):
    assert not unfamiliar(parcel_model(), parcel(**changes)).mask[0]


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"load": 900}, "load is 900, far outside the training range of 10"),
        ({"load": -1e300}, "load is -1e+300, and was never negative"),
        ({"load": -1}, "load is -1, and was never negative in training"),
        ({"chill": -900}, "chill is -900, far outside"),
        ({"crate": "wicker"}, 'crate is "wicker", a level not seen in training'),
        ({"load": "heavy"}, "load is missing or unreadable, which it never was in training"),
        ({"crate": None}, "crate is missing"),
        ({"sent": "1970-01-01"}, "sent is 1970-01-01, far outside the training range of 2024-01"),
    ],
)
def test_the_warning_names_the_column_and_its_value(changes, warning):
    found = unfamiliar(parcel_model(), pd.concat([parcel(), parcel(**changes), parcel()]))
    assert found.mask.tolist() == [False, True, False]
    assert found.warnings[0] == found.warnings[2] == ""
    assert found.warnings[1].startswith(warning)


def test_a_row_with_many_faults_names_three():
    row = parcel(load=900, crate="wicker", chill=500, sent="1900-01-01")
    parts = unfamiliar(parcel_model(), row).warnings[0].split("; ")
    assert [part.split()[0] for part in parts[:3]] == ["load", "crate", "chill"]
    assert parts[3:] == ["and 1 more"]
