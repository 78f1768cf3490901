import numpy as np
import pandas as pd
import pytest

from bqr_core.data.columns import convert, judge, level_key

NAN = float("nan")
MANY = [f"{10 + 1.7 * step:.1f}" for step in range(30)]


def read(cells, name="x"):
    frame = pd.DataFrame({name: cells, "other": np.linspace(0, 1, len(cells))})
    column = judge(frame)[0]
    return column, convert(frame[name], column)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["12,5", "3", "0,25"], [12.5, 3, 0.25]),
        (["1.234,5", "2.000", "17"], [1234.5, 2000, 17]),
        (["1,234.5", "2,000", "17"], [1234.5, 2000, 17]),
        (["1.234.567", "2.000"], [1234567, 2000]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1\u00a0234,5", "12 000", "1\u202f000"], [1234.5, 12000, 1000]),
        (["1'234.50", "2’000"], [1234.5, 2000]),
        (["12,34,567", "1,00,000"], [1234567, 100000]),
        (["$84,835.00 ", "-$5", "$-6", "($7.50)", "$ (8)", "USD 9"], [84835, -5, -6, -7.5, -8, 9]),
        (["12,50 €", "3 EUR", "1.000,00€"], [12.5, 3, 1000]),
        (["R$ 1.234,56", "R$ 2,00"], [1234.56, 2]),
        (["8.9%", "12 %", "-3%"], [8.9, 12, -3]),
        (["72 kg", "80.5kg", "64 KG", "70"], [72, 80.5, 64, 70]),
        (["1 year", "2 years", "10 years"], [1, 2, 10]),
        (["3 rooms", "1 room", "4 rooms"], [3, 1, 4]),
        (["21.5 °C", "-3°C"], [21.5, -3]),
        (["45 m²", "120 m²"], [45, 120]),
        (["12-", "(3)", "−4", "+5"], [-12, -3, -4, 5]),
        (["$1.5k", "$2M", "$300"], [1500, 2e6, 300]),
        (["1,5E+03", "2,5e-3"], [1500, 0.0025]),
        (["1e300", "-1e-300", "1e999", "inf", "-Infinity"], [1e300, -1e-300, NAN, NAN, NAN]),
        (["１２", "'13", '"14"', " 15 "], [12, 13, 14, 15]),
        (["14:30", "09:15:00", "2:45 PM", "12:00 am"], [14.5, 9.25, 14.75, 0]),
        (["1", "N/A", "none", "?", "-", "#DIV/0!", "unknown", "", "2"], [1, *[NAN] * 7, 2]),
        ([1.234, "2,5", 3, None], [1.234, 2.5, 3, NAN]),
        ([*MANY, "pending", "ca. 40"], [*map(float, MANY), NAN, NAN]),
        ([*(f"{cell} kg" for cell in MANY), "300 g"], [*map(float, MANY), NAN]),
    ],
)
def test_numbers_are_read_however_they_are_written(cells, numbers):
    column, values = read(cells)
    assert column.kind == "numeric"
    np.testing.assert_allclose(values, numbers, rtol=1e-14)


@pytest.mark.parametrize(
    ("cells", "moments"),
    [
        (["2024-01-31", "2024-02-01 13:05:09", ""], ["2024-01-31", "2024-02-01 13:05:09", None]),
        (["01/02/2024", "25/12/2023"], ["2024-02-01", "2023-12-25"]),
        (["01/02/2024", "6/16/14", "2014-07-04"], ["2024-01-02", "2014-06-16", "2014-07-04"]),
        (["01.02.2024", "3.4.2024"], ["2024-02-01", "2024-04-03"]),
        (["3 Feb 2024", "March 1st, 2024", "05-Jan-24"], ["2024-02-03", "2024-03-01", "2024-01-05"]),
        (["Mon, 15 Jan 2024", "1. März 2024", "02JAN2020"], ["2024-01-15", "2024-03-01", "2020-01-02"]),
        (["1/13/2024 2:05 PM", "1/2/2024 12:00 AM"], ["2024-01-13 14:05", "2024-01-02"]),
        (["2024-01-01T10:00:00+02:00", "2024-01-01T10:00:00.5Z"], ["2024-01-01 08:00", "2024-01-01 10:00:00.5"]),
        (["2024/1/5", "2024年2月6日", "45292"], ["2024-01-05", "2024-02-06", "2024-01-01"]),
        (["2024-03", "Jan 2020", "11/2021"], ["2024-03-01", "2020-01-01", "2021-11-01"]),
        (["Dec-11", "Mar-99"], ["2011-12-01", "1999-03-01"]),
        (["25/12/55", "26/12/05"], ["1955-12-25", "2005-12-26"]),
        (["1/1/2020", "1/2/2020", "1/3/2020", "1/4/2020"], ["2020-01-01", "2020-02-01", "2020-03-01", "2020-04-01"]),
        (["2023-02-28", "2023-02-30", "n/a", "2024-02-29"], ["2023-02-28", None, None, "2024-02-29"]),
    ],
)
def test_dates_are_read_however_they_are_written(cells, moments):
    column, values = read(cells)
    assert column.kind == "date"
    assert values.tolist() == [pd.Timestamp(moment) for moment in moments]


@pytest.mark.parametrize("cells", [[45292, 45293], [20240101, 20240102], [1704067200, 1704153600]])
def test_numbers_are_dates_only_under_a_name_that_says_so(cells):
    assert read(cells, "order_date")[1].tolist() == [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-01-02")]
    assert read(cells, "income")[0].kind == "numeric"


@pytest.mark.parametrize(
    ("name", "cells", "levels"),
    [
        ("x", ["Yes", " yes", "Yes", "'YES'", "no.", "no", "no", "ｎｏ"], ["Yes", "no"]),
        ("x", ["café", "cafe\u0301", "tea"], ["café", "tea"]),
        ("x", [7.0, "7B", 12, "7"], ["12", "7", "7B"]),
        ("x", ["0", "1", "2", "3+"] * 10, ["0", "1", "2", "3+"]),
        ("x", ["3G", "4G", "5G"], ["3G", "4G", "5G"]),
        ("x", ["18-25", "26-35", "1-5"], ["1-5", "18-25", "26-35"]),
        ("x", ["1.2.3", "1.10.2"], ["1.10.2", "1.2.3"]),
        ("x", ["None", "unknown", "mild", "N/A", "?", ""], ["None", "mild", "unknown"]),
        ("x", ["yes", "no", "NA"], ["no", "yes"]),
        ("x", ["EU", "APAC", "NA"], ["APAC", "EU", "NA"]),
        ("region", ["Europe", "Asia", "NA"], ["Asia", "Europe", "NA"]),
        ("x", ["+", "-", "+"], ["+", "-"]),
        ("x", [True, False, None], ["False", "True"]),
        ("x", ["x", "", "x"], ["x"]),
        ("x", ["007", "012", "007", "012"], ["007", "012"]),
        ("marital_status", [1, 2, 3] * 5, ["1", "2", "3"]),
        ("store_id", [11, 12, 13] * 5, ["11", "12", "13"]),
    ],
)
def test_levels(name, cells, levels):
    column, values = read(cells, name)
    assert (column.kind, values.cat.categories.tolist()) == ("categorical", levels)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", list(range(1, 61)), "identifier"),
        ("x", np.random.default_rng(0).permutation(3000)[:600], "identifier"),
        ("x", [f"{number:06}" for number in range(0, 60_000, 997)], "identifier"),
        ("x", [f"C-{number}" for number in range(60)], "identifier"),
        ("x", [str(10**18 + number**3) for number in range(60)], "identifier"),
        ("customerID", [number**3 for number in range(60)], "identifier"),
        ("Invoice No", [number**3 for number in range(60)], "identifier"),
        ("x", [number**3 for number in range(60)], "numeric"),
        ("InvoiceNo", [*(str(536000 + number // 3) for number in range(300)), "C536379"], "categorical"),
        ("x", [f"K{number}" for number in range(30_000)], "identifier"),
        ("x", [f"K{number // 2}" for number in range(30_000)], "categorical"),
        ("paid", [number**3 for number in range(60)], "numeric"),
        ("age", list(range(18, 78)), "numeric"),
        ("x", np.arange(60.0), "numeric"),
        ("x", [0, 1, 2] * 20, "numeric"),
        ("years_of_marriage", [0, 1, 2] * 20, "numeric"),
        ("month", ["01", "02", "11"] * 20, "numeric"),
        ("x", [f"the parcel came {number} days late" for number in range(60)], "text"),
        ("x", ["paid by bank transfer each month", "paid in cash at the door"] * 30, "categorical"),
        ("x", [f"town {number % 500}x" for number in range(3000)], "categorical"),
        ("x", ["2012", "2012.0"], "constant"),
        ("x", ["", "NA"], "constant"),
    ],
)
def test_kinds(name, cells, kind):
    assert read(cells, name)[0].kind == kind


def test_identifiers_keep_their_digits():
    assert read(["00012", "00340", "12345678901234567891"], "id")[1].tolist() == [
        "00012",
        "00340",
        "12345678901234567891",
    ]


@pytest.mark.parametrize(
    "cells", [["1.234,5", "2.000", ""], ["25/12/2023", "01/02/2024", ""], ["a", "A ", "b"], ["5", "5"], ["x", "x"]]
)
def test_converting_twice_changes_nothing(cells):
    column, values = read(cells)
    pd.testing.assert_series_equal(convert(values, column), values)


def test_a_new_file_follows_the_training_file_where_it_is_ambiguous():
    amount, day = read(["1.234,5", "7"])[0], read(["25/12/2023", "26/12/2023"])[0]
    assert convert(pd.Series(["2.500"]), amount).tolist() == [2500]
    assert convert(pd.Series([2.512], dtype=object), amount).tolist() == [2.512]
    assert convert(pd.Series(["01/02/2024"]), day).tolist() == [pd.Timestamp("2024-02-01")]


def test_a_new_file_that_plainly_has_other_conventions_is_read_by_them_throughout():
    amount, day = read(["1.234,5", "7"])[0], read(["25/12/2023", "26/12/2023"])[0]
    assert convert(pd.Series(["2.500", "0.25"]), amount).tolist() == [2.5, 0.25]
    assert convert(pd.Series(["01/02/2024", "12/25/2024"]), day)[0] == pd.Timestamp("2024-01-02")


def test_a_part_of_a_column_has_only_its_own_levels():
    column, values = read(["a", "b", None, "c", "c"])
    pd.testing.assert_series_equal(convert(values[2:], column), values[2:].cat.remove_unused_categories())


@pytest.mark.parametrize(
    ("name", "cells", "first"),
    [
        ("x", pd.array([1, None, 3], "Int64"), 1),
        ("id", pd.arrays.SparseArray([0, 1, 2]), "0"),
        ("x", pd.to_timedelta([90, None, 50], unit="min"), 1.5),
        ("x", pd.date_range("2020", periods=3, tz="Europe/Oslo"), pd.Timestamp("2019-12-31 23:00")),
        ("x", pd.Series(pd.date_range("2020", periods=3)).astype("date32[pyarrow]"), pd.Timestamp("2020")),
    ],
)
def test_typed_columns(name, cells, first):
    assert read(cells, name)[1][0] == first


def test_another_unit_is_never_taken_for_the_training_unit():
    weight = read(["70 kg", "80 kg"])[0]
    np.testing.assert_array_equal(convert(pd.Series(["150 lb", "60", "61kg"]), weight), [NAN, 60, 61])


def test_level_keys_keep_different_levels_apart():
    spellings = ["7", "07", "70", "7.5", "A+", "A-", "A", "<=50K", ">50K", "."]
    assert len({level_key(text) for text in spellings}) == len(spellings)
