import datetime as dt
import decimal
import io
import json
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bqr_core import InputError, read_table
from bqr_core.data.columns import Column, convert
from bqr_core.data.reading import ReadOptions, load_table
from tests.raw_cells import raw_cells


def rows_of(frame):
    return [list(frame), *frame.to_numpy().tolist()]


def old_excel(frame):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate(rows_of(frame)):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(file := io.BytesIO())
    return file.getvalue()


def spreadsheet(frame, engine):
    frame.to_excel(file := io.BytesIO(), index=False, engine=engine)
    return file.getvalue()


def repacked(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)))
    return file.getvalue()


def strict(part):
    part = part.replace(b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml")
    return part.replace(b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument")


def zipped(frame):
    frame.to_csv(file := io.BytesIO(), index=False, compression={"method": "zip", "archive_name": "table.csv"})
    return file.getvalue()


def arff(frame):
    head = "% a comment\n@RELATION trips\n@attribute depot string\n@attribute 'load' real\n@attribute stops integer\n"
    return f"{head}@attribute late {{yes, no}}\n\n@data\n{frame.to_csv(index=False, header=False)}".encode()


WRITERS = {
    "xlsx": lambda frame: spreadsheet(frame, "openpyxl"),
    "strict xlsx": lambda frame: repacked(spreadsheet(frame, "openpyxl"), strict),
    "ods": lambda frame: spreadsheet(frame, "odf"),
    "xls": old_excel,
    "parquet": lambda frame: frame.to_parquet(),
    "zip": zipped,
    "arff": arff,
    "json lines": lambda frame: frame.to_json(orient="records", lines=True).encode(),
    "json rows": lambda frame: json.dumps(rows_of(frame)).encode(),
    "json lists": lambda frame: json.dumps(frame.to_dict("list")).encode(),
    "json wrapped": lambda frame: json.dumps({"ok": 1, "result": {"items": frame.to_dict("records")}}).encode(),
    "json utf-16": lambda frame: json.dumps(frame.to_dict("records"), indent=2).encode("utf-16"),
    "json table": lambda frame: frame.to_json(orient="table", index=False).encode(),
    **{
        f"json {orient}": lambda frame, orient=orient: frame.to_json(orient=orient).encode()
        for orient in ("records", "columns", "split", "index")
    },
}


@pytest.mark.parametrize("format_name", WRITERS)
def test_formats_are_told_by_content(format_name, clean, tmp_path):
    (path := tmp_path / "table.csv").write_bytes(WRITERS[format_name](clean))
    frame = read_table(path)
    pd.testing.assert_frame_equal(frame.drop(columns="(row name)") if format_name == "json index" else frame, clean)


def test_a_table_on_a_later_sheet_below_a_title_with_sums_beside_it(clean, workbook):
    rows = [[None, *row] for row in rows_of(clean)]
    rows[0] += [None, "Mean load", 51.2]
    rows[3] += [None, "check this"]
    content = workbook(
        Notes=[["These are last year's deliveries, by depot."]] * 30, Data=[[], [None, "Trips"], [], *rows]
    )
    table = load_table(content)
    pd.testing.assert_frame_equal(table.frame, clean)
    assert (table.sheets, table.options.sheet, table.options.header_row) == (("Notes", "Data"), "Data", 4)
    assert 'Loose cells beside the table (in column "G" and "H") are left out.' in table.notes


def test_two_sheets_of_data_are_a_question(clean, workbook):
    content = workbook(Test=rows_of(clean[:10]), Train=rows_of(clean))
    assert load_table(content).questions[0].choices == ("Train", "Test")
    assert len(load_table(content, ReadOptions(sheet="Test")).frame) == 10
    with pytest.raises(InputError, match='"Test" or "Train"'):
        load_table(content, ReadOptions(sheet="Data"))


def test_excel_cells_of_every_type(workbook):
    rows = [
        ["group", "day", "took", 2024, "ok", "price"],
        ["a", dt.date(2024, 2, 1), dt.timedelta(hours=26, minutes=30), 1.234, True, "1,5"],
        [None, dt.datetime(2024, 2, 3, 8, 30), dt.time(1, 15), 2.345, False, "2,5"],
        ["b", "2024-03-04", dt.time(2), 3.456, True, "3,5"],
    ]
    table = load_table(content := workbook(Data=rows, merge=["A2:A3"]))
    assert table.frame.to_dict("list") == {
        "group": ["a", "a", "b"],
        "day": [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-02-03 08:30"), pd.Timestamp("2024-03-04")],
        "took": [26.5, 1.25, 2],
        "2024": [1.234, 2.345, 3.456],
        "ok": ["True", "False", "True"],
        "price": [1.5, 2.5, 3.5],
    }
    with_commas = convert(raw_cells(content)["2024"], Column("2024", "numeric", decimal=","))
    assert with_commas.tolist() == [1.234, 2.345, 3.456]


def test_parquet_types():
    columns = {
        "id": pa.array([2**60 + 1, 2**60 + 2, 2**60 + 3, None]),
        "price": pa.array([decimal.Decimal("1.234"), None, decimal.Decimal("2.500"), None]),
        "at": pa.array([0, 3600, None, None], pa.timestamp("s", tz="Europe/Oslo")),
        "user": pa.array([{"age": 30}, None, {"age": 40}, None]),
        "tags": pa.array([["a"], [], None, None]),
        "nothing": pa.nulls(4),
    }
    pq.write_table(pa.table(columns), file := io.BytesIO())
    table = load_table(file.getvalue())
    assert table.frame.iloc[0, :5].tolist() == [str(2**60 + 1), 1.234, pd.Timestamp("1970-01-01"), 30, '["a"]']
    assert raw_cells(file.getvalue()).iloc[3].tolist() == [""] * 6


def test_nested_and_uneven_records():
    cells = raw_cells(b'{"a": 1, "user": {"age": 30}}\n{"user": null, "a": 2.5, "tags": ["x"]}\n')
    assert cells.to_dict("list") == {"a": ["1", "2.5"], "user.age": ["30", ""], "tags": ["", '["x"]']}
    assert raw_cells(b'{"a": 1, "b": "x"}').to_dict("list") == {"a": ["1"], "b": ["x"]}
    assert raw_cells(b'[{"a": 1, "b": [{"c": 2}]}]').to_dict("list") == {"a": ["1"], "b": ['[{"c": 2}]']}


def test_json_with_comments_and_a_comma_too_many():
    content = b'[{"a": "x,}", "b": "http://c",}, // first\n{"a": "y", "b": "z"},]'
    assert raw_cells(content).to_dict("list") == {"a": ["x,}", "y"], "b": ["http://c", "z"]}


def test_arff_quotes_gaps_and_sparse_rows():
    head = "@relation r\n@attribute 'the town' string\n@attribute n numeric\n@attribute grade {3,1}\n@data\n"
    table = load_table(content := f"{head}'Paris, l\\'Est', ?, 1\n{{0 'a, b', 1 2.500}}\nx,1,3,{{5}}\n1,2\n".encode())
    cells = raw_cells(content).to_numpy().tolist()
    assert cells == [["Paris, l'Est", "?", "1"], ["a, b", "2.500", "3"], ["x", "1", "3"]]
    assert [column.kind for column in table.columns] == ["categorical", "numeric", "categorical"]
    assert "Row 9 does not fit the 3 attributes, and is left out." in table.notes


ARFF_HEAD = "@relation r\n@attribute n numeric % how many\n@attribute late {yes no 'not, 100%'} % or {not}\n@data\n"


@pytest.mark.parametrize(
    "rows",
    [
        "1,yes % a comment, with a comma\n2,no% it's here\n3,'not, 100%' % 'x'",
        "1 yes\n2 \t no\n3 'not, 100%'",
        '1, yes, {2.5} % weighed\n2,,no\n3 "not, 100%" {1}',
        "{0 1} % the first level\n{0 2 1 no}, {3}\n{0 3,1 'not, 100%'}",
    ],
)
def test_arff_rows_are_split_as_weka_splits_them(rows):
    table = load_table((ARFF_HEAD + rows).encode())
    assert table.frame.to_dict("list") == {"n": [1, 2, 3], "late": ["yes", "no", "not, 100%"]}
    assert not table.remarks


def test_arff_levels_are_those_declared():
    table = load_table(b"@relation r\n@attribute pool {NA,-,big one}\n@data\nNA\n-\n?\nbig one\nsmall\n")
    assert table.frame["pool"].cat.add_categories("gap").fillna("gap").tolist() == [
        "NA",
        "-",
        "gap",
        "big one",
        "small",
    ]
    assert any('"small"' in note and "does not declare" in note for note in table.notes)


@pytest.mark.parametrize(
    ("declared", "cell", "moment"),
    [
        ('"dd/MM/yyyy"', "03/02/2024", "2024-02-03"),
        ("yyyy-dd-MM % day first", "2024-03-02", "2024-02-03"),
        ("'yyMMdd HHmm'", "'240203 1405'", "2024-02-03 14:05"),
        ("\"d MMM yyyy 'at' h:mm a\"", "'3 Feb 2024 at 2:05 PM'", "2024-02-03 14:05"),
        ("\"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"", "2024-02-03T14:05:00.500+0200", "2024-02-03 12:05:00.5"),
        ("", "2024-02-03T14:05:00", "2024-02-03 14:05"),
    ],
)
def test_arff_dates_are_read_in_their_declared_format(declared, cell, moment):
    table = load_table(f"@relation r\n@attribute x date {declared}\n@attribute n real\n@data\n{cell},1\n?,2".encode())
    assert (table.frame["x"].tolist(), table.questions) == ([pd.Timestamp(moment), pd.NaT], ())


def test_sparks_stamps_keep_their_year():
    days = [dt.datetime(9999, 12, 31), dt.datetime(1500, 1, 2), dt.datetime(2024, 2, 3, 4, 5)]
    pq.write_table(
        pa.table({"x": days}), file := io.BytesIO(), use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert load_table(file.getvalue()).frame["x"].tolist() == days


def test_parquet_periods_are_dates_and_zoned_times_are_told_of():
    months = pd.PeriodIndex(["2024-01", None, "1960-03"], freq="M")
    zoned = pd.date_range("2024-01-01 09:00", periods=3, tz="Asia/Tokyo")
    table = load_table(pd.DataFrame({"month": months, "quarter": months.asfreq("Q"), "at": zoned}).to_parquet())
    assert table.frame.iloc[0].tolist() == [pd.Timestamp("2024-01-01")] * 3
    assert table.frame["month"][1:].tolist() == [pd.NaT, pd.Timestamp("1960-03-01")]
    assert "Times with a time zone in at are converted to UTC." in table.notes


def test_a_kind_that_the_user_sets_is_noted(clean):
    table = load_table(clean.to_parquet(), ReadOptions(kinds={"STOPS": "categorical"}))
    assert table.notes == ('The kind of "stops" is set by choice: categorical.',)


def locked_xls(clean):
    """The record that says how the rest is encrypted comes second."""
    content = old_excel(clean)
    second = content.index(b"\x09\x08\x10\x00") + 20
    return content[:second] + b"\x2f\x00\x06\x00\x01\x00\x01\x00\x01\x00" + content[second + 10 :]


def locked_ods(clean):
    return repacked(
        spreadsheet(clean, "odf"), lambda part: part.replace(b"</manifest:m", b"<manifest:encryption-data/></m")
    )


@pytest.mark.parametrize("lock", [locked_xls, locked_ods])
def test_a_locked_workbook_is_called_that(lock, clean):
    with pytest.raises(InputError, match="workbook is locked with a password"):
        load_table(lock(clean))


def test_read_table_warns_of_a_guess_and_takes_the_answer(tmp_path):
    (path := tmp_path / "days.csv").write_text("day,n\n01/02/2024,1\n03/05/2024,\n")
    with pytest.warns(UserWarning, match="could be 1 February 2024"):
        assert "1 blank cell in n is treated as missing." in read_table(path).attrs["notes"]
    assert read_table(path, date_order="dmy")["day"][0] == pd.Timestamp("2024-02-01")
