import codecs
import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bqr_core.data.safe_csv import csv_bytes


def read_back(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize(
    "cell",
    ["=1+1", "+SUM(A1:A2)", "-2+3", "@cmd", "\t=1", "\r=1", "  =1", "＝1", "-1+cmd|' /C calc'!A0", "-A1", "-1\n=2"],
)
def test_formulas_become_text_in_cells_and_headers(cell):
    assert read_back(pd.DataFrame({cell: [cell]})) == [["'" + cell], ["'" + cell]]


@pytest.mark.parametrize(
    "cell", ["-5", "-0.38", "-.5", "-1,5", "-1.234,50", "-1e-5", "+3", "-$5.00", "-8.9%", "-3 °C", "-", "007", " a=b "]
)
def test_numbers_and_ordinary_text_stay_as_given(cell):
    assert read_back(pd.DataFrame({"x": [cell]})) == [["x"], [cell]]


def test_typed_columns_read_back_equal():
    frame = pd.DataFrame(
        {
            "amount": [-0.1 - 0.2, np.nan, 1e-300],
            "count": [-3, 0, 2**60],
            "flag": [True, False, True],
            "level": pd.Categorical(["a", None, "=b"]),
            "day": pd.to_datetime(["2024-01-31", None, "2024-03-01"]),
        }
    )
    read = pd.read_csv(io.BytesIO(csv_bytes(frame)))
    pd.testing.assert_frame_equal(read.iloc[:, :3], frame.iloc[:, :3])
    assert read["level"].fillna("").tolist() == ["a", "", "'=b"]
    assert read["day"].fillna("").tolist() == ["2024-01-31", "", "2024-03-01"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.text('ab1 ,;"\n\r\t=+-@é', max_size=6), min_size=2, max_size=2), min_size=1, max_size=4))
def test_any_text_keeps_its_place_and_gains_at_most_an_apostrophe(rows):
    for given_row, row in zip(rows, read_back(pd.DataFrame(rows, columns=["a", "b"]))[1:], strict=True):
        for given_cell, cell in zip(given_row, row, strict=True):
            assert cell in (given_cell, "'" + given_cell)
            assert not cell.lstrip().startswith(("=", "@"))


def test_a_blank_row_of_one_column_is_kept():
    assert read_back(pd.DataFrame({"x": ["a", None, "b"]})) == [["x"], ["a"], [""], ["b"]]


def test_only_text_beyond_ascii_gets_the_mark_that_excel_needs():
    assert csv_bytes(pd.DataFrame({"x": ["a"]})) == b"x\na\n"
    assert csv_bytes(pd.DataFrame({"x": ["é"]})) == codecs.BOM_UTF8 + "x\né\n".encode()
