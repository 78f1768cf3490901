"""Exports of other programs and other countries, each against the values that it was written from."""

import io

import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError, read_table
from bqr_core.data.reading import load_table

ROWS = 40
RANDOM = np.random.default_rng(0)
AMOUNTS = RANDOM.uniform(1, 900, ROWS).round(2)
MOMENTS = pd.Timestamp("2021") + pd.to_timedelta(RANDOM.integers(9 * 10**7, size=ROWS), "s")
DAYS = MOMENTS.normalize()
SERIALS = (DAYS - pd.Timestamp("1899-12-30")).days


def read_column(name, cells):
    table = load_table(pd.DataFrame({name: cells, "load": AMOUNTS}).to_csv(index=False).encode())
    return table.columns[0].kind, table.frame[name].tolist()


@pytest.mark.parametrize(
    "form", ["${}/mo", "{} per month", "%{}", "{}mmol/L", "{}kg/m2", "{} sq ft", "{}pts", "{}円", "Rp {}", "THB {}"]
)
def test_amounts_with_rates_and_compound_units(form):
    assert read_column("fee", [form.format(amount) for amount in AMOUNTS]) == ("numeric", AMOUNTS.tolist())


@pytest.mark.parametrize("forms", [["{:.2f} CR", "{:.2f} DR"], ["RM{:,.2f}"], ["R {:.2f}"]])
def test_amounts_in_an_unknown_notation_are_not_guessed_at_and_the_fix_is_named(forms):
    cells = [forms[row % len(forms)].format(amount) for row, amount in enumerate(AMOUNTS)]
    table = load_table(pd.DataFrame({"fee": cells, "load": AMOUNTS}).to_csv(index=False).encode())
    assert table.frame["fee"].tolist() == cells
    assert not table.questions  # as numeric, every cell would be missing
    assert f'"{cells[0]}"' in table.notes[0] and "plain numbers" in table.notes[0]


def test_a_price_for_another_period_is_not_taken_as_the_same_unit():
    _, values = read_column("pay", ["$52000/yr", *(f"${amount}/hr" for amount in AMOUNTS[1:])])
    np.testing.assert_array_equal(values, [np.nan, *AMOUNTS[1:]])


@pytest.mark.parametrize(("cell", "value"), [(" $ -   ", 0), ("- €", 0), ("1.200,- €", 1200), ("-", np.nan)])
def test_a_dash_beside_a_currency_stands_for_zeros(cell, value):
    np.testing.assert_array_equal(read_column("fee", [cell, *AMOUNTS[1:]])[1], [value, *AMOUNTS[1:]])


@pytest.mark.parametrize(
    "form",
    [
        "%a %b %d %H:%M:%S %Y",
        "%a %b %d %H:%M:%S +0000 %Y",
        "%d%b%y:%H:%M:%S",
        "%Y%m%dT%H%M%S",
        "%Y%m%d %H:%M:%S",
        "%d.%m.%Y %H.%M.%S",
        "%d-%b-%y %I.%M.%S.000000 %p",
        "%Y-%m-%d-%H.%M.%S",
        "%Y-%m-%d %H:%M:%S +0000 UTC",
        "%a %b %d %Y %H:%M:%S GMT+0000 (Coordinated Universal Time)",
        "%d/%m/%Y - %H:%M:%S",
        "%H:%M:%S %d/%m/%Y",
        "%Y/%m/%d %I:%M:%S %p GMT",
        "%Y/%m/%d %I:%M:%S %p EET",
    ],
)
def test_the_stamps_of_logs_and_databases(form):
    assert read_column("x", MOMENTS.strftime(form)) == ("date", MOMENTS.tolist())


@pytest.mark.parametrize(("zone", "hours"), [("GMT+2", 2), ("GMT-5", -5), ("UTC+10", 10), ("GMT+5:30", 5.5)])
def test_short_offsets(zone, hours):
    local = MOMENTS + pd.Timedelta(hours=hours)
    assert read_column("x", local.strftime(f"%Y/%m/%d %I:%M:%S %p {zone}")) == ("date", MOMENTS.tolist())


@pytest.mark.parametrize(("zero", "point"), [("٠", "٫"), ("۰", "٫"), ("०", "."), ("০", "."), ("๐", ","), ("０", "．")])
def test_any_scripts_digits(zero, point):
    script = {ord("0") + digit: ord(zero) + digit for digit in range(10)} | {ord("."): point}
    assert read_column("x", [f"{-amount:.2f}".translate(script) for amount in AMOUNTS]) == ("numeric", list(-AMOUNTS))
    assert read_column("x", DAYS.strftime("%Y/%m/%d").str.translate(script)) == ("date", DAYS.tolist())


def test_statas_lettered_gaps_are_gaps_except_among_file_endings():
    np.testing.assert_array_equal(read_column("x", [".a", ".Z", 1, 2] * 10)[1], [np.nan, np.nan, 1, 2] * 10)
    assert pd.isna(read_column("x", [".r", "agree", ".d", "disagree"] * 10)[1]).tolist() == [True, False] * 20
    assert read_column("x", [".r", ".c", ".py", ".h"] * 10)[1] == [".r", ".c", ".py", ".h"] * 10


def whole(low, high, distinct=600):
    random = np.random.default_rng(1)
    return np.resize(random.integers(low, high, distinct), 600)


@pytest.mark.parametrize(
    ("name", "cells", "kinds"),
    [
        *((name, whole(7e8, 8e8), ["identifier"]) for name in ("CLIENTNUM", "LoanNr_ChkDgt", "kundennummer")),
        ("Konto", whole(1e9, 9e9), ["identifier", "numeric"]),
        ("custid", whole(1e3, 5e6), ["identifier", "numeric"]),
        ("Konto", whole(1e7, 9e7), ["numeric", "identifier"]),
        ("Konto", whole(1e8, 9e8, 300), ["numeric", "identifier"]),
        ("x", whole(1.6e9, 1.7e9), ["numeric", "identifier"]),
        ("CEP", whole(1e7, 9e7, 60), ["categorical"]),
        *(("Bezirk", whole(low, 10 * low, 60), ["numeric", "categorical"]) for low in (1e3, 1e4, 1e7)),
        ("revenue", whole(1e8, 9e8), ["numeric"]),
        ("paid", whole(1e3, 5e6), ["numeric"]),
        ("Umsatz", whole(1e6, 5e9), ["numeric"]),
        ("Preis", whole(10, 99, 60) * 100 + 95, ["numeric"]),
        ("CreateJob", 200 // whole(1, 400) % 60, ["numeric"]),
        ("built", whole(1900, 2020), ["numeric"]),
    ],
)
def test_keys_and_codes_are_told_by_their_digits_and_doubts_are_asked(name, cells, kinds):
    table = load_table(pd.DataFrame({name: cells, "n": np.arange(600) % 2}).to_csv(index=False).encode())
    assert table.columns[0].kind == kinds[0]
    assert [question.choices for question in table.questions] == [tuple(kinds)] * (len(kinds) > 1)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, SERIALS) for name in ("Joined", "last_login", "ORDERDATE", "Eintrittsdatum", "Day")),
        ("x", DAYS.strftime("%Y%m%d")),
        ("event_time", DAYS.as_unit("s").astype("int64")),
        ("when", DAYS.as_unit("ms").astype("int64")),
    ],
)
def test_dates_kept_as_numbers(name, cells):
    assert read_column(name, cells) == ("date", DAYS.tolist())


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, SERIALS) for name in ("units_shipped", "salary_month", "lap_time", "candidate")),
        ("Joined", SERIALS - 30_000),
        ("turnover", 20_000_000 + 7919 * SERIALS % 900_000),
        *((name, np.arange(ROWS) % 9) for name in ("calls per region", "miles to city", "tenure_job")),
        *((name, np.arange(ROWS) ** 2) for name in ("quality index", "avg ticket")),
    ],
)
def test_measurements_are_not_taken_for_dates_codes_or_keys(name, cells):
    assert read_column(name, cells) == ("numeric", list(cells))


@pytest.mark.parametrize("form", ["192.168.101.{}", "+447700900{}"])
def test_addresses_and_telephones_are_not_measurements(form):
    cells = [form.format(100 + 3 * row) for row in range(ROWS)]
    assert read_column("from", cells) == ("identifier", cells)


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda lines: [f"{line};;" for line in lines], id="semicolons end each line"),
        pytest.param(lambda lines: [*lines[:9], "Page 1 of 2", f"\f{lines[0]}", *lines[9:]], id="a page break"),
    ],
)
def test_what_another_program_added_is_left_out(clean, save):
    lines = save(clean.to_csv(index=False).splitlines())
    pd.testing.assert_frame_equal(load_table("\n".join(lines).encode()).frame, clean)


def test_row_numbers_before_a_key_do_not_shift_the_names():
    frame = pd.DataFrame({"id": [f"K{row + 70}" for row in range(ROWS)], "load": AMOUNTS})
    read = load_table(frame.to_csv(index_label=False).encode()).frame
    assert read[["id", "load"]].to_dict("list") == frame.to_dict("list")


def test_a_firm_called_total_is_a_row():
    lines = ["firm,load,stops,late", *(f"Firm {row},{row}.5,{row % 4},no" for row in range(ROWS)), "Total Oil,3.5,,no"]
    assert load_table("\n".join(lines).encode()).frame["firm"].iloc[-1] == "Total Oil"


@pytest.mark.parametrize(
    ("keywords", "fix"),
    [({"header_row": "1"}, "from 1"), ({"sheet": 0}, "by name"), ({"kinds": 3}, "pair")],
)
def test_a_mistaken_keyword_is_told_its_fix(tmp_path, keywords, fix):
    (path := tmp_path / "table.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=fix):
        read_table(path, **keywords)


@pytest.mark.parametrize(
    ("keywords", "gaps"),
    [
        ({"missing_in": {"a": [999, -1]}}, [2, 0]),
        ({"missing_in": {"a": np.int64(999), "b": "-1"}}, [1, 1]),
        ({"missing": np.array([999, -1])}, [2, 2]),
        ({"missing": "999", "not_missing": None}, [1, 1]),
    ],
)
def test_a_keyword_takes_one_value_or_several(tmp_path, keywords, gaps):
    (path := tmp_path / "table.csv").write_text("a,b\n999,999\n-1,-1\n2,3\n2,3\n")
    assert read_table(path, **keywords).isna().sum().tolist() == gaps


@pytest.mark.parametrize("path", [io.StringIO("a,b"), None, "a\0b", "~$absent.xlsx"])
def test_what_is_no_path_is_refused(path):
    with pytest.raises(InputError, match="path"):
        read_table(path)


@pytest.mark.parametrize(
    ("last", "kept"), [("@SUM(A1)", True), ("=SUM(A1)", True), ("+sum", True), ("= Total", False), ("**Sum**", False)]
)
def test_text_like_a_formula_is_no_label_of_totals(last, kept):
    lines = ["firm,load,stops,late", *(f"Firm {row},{row}.5,{row % 4},no" for row in range(ROWS)), f"{last},3.5,,"]
    assert len(load_table("\n".join(lines).encode()).frame) == ROWS + kept
