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


def test_read_table_warns_of_a_guess_and_takes_the_answer(tmp_path):
    (path := tmp_path / "days.csv").write_text("day,n\n01/02/2024,1\n03/05/2024,\n")
    with pytest.warns(UserWarning, match="could be 1 February 2024"):
        assert "1 blank cell in n is treated as missing." in read_table(path).attrs["notes"]
    assert read_table(path, date_order="dmy")["day"][0] == pd.Timestamp("2024-02-01")
