import gzip
import io
import json
import pickle
import sys
import tracemalloc
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bqr_core import InputError, read_table
from bqr_core.data.reading import ReadOptions, load_table


def archive(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as target:
        for name, content in members.items():
            target.writestr(name, content)
    return file.getvalue()


NOT_TABLES = {
    "is empty": b" \n",
    "no rows": b"a,b,c\n",
    "no rows of data": b"[]",
    "PDF": b"%PDF-1.7\n",
    "pickle": pickle.dumps([1, 2]),
    "web page": b"<!DOCTYPE html><html><body>Sign in</body></html>",
    "not text": bytes(range(256)) * 4,
    "line 2": b'[{"a": 1},\n{"a": ',
    "never closed": b'[{"a": 1}, {"a": 2}',
    "nested": b"[" * 100_000,
    "levels deep": b'{"a":' * 50 + b"1" + b"}" * 50,
    "damaged": gzip.compress(b"a,b\n1,2\n" * 100)[:-20],
    "Parquet file is damaged": b"PAR1 nothing here PAR1",
    "not a workbook": archive(**{"[Content_Types].xml": "<a/>"}),
    "holds 2 files": archive(a="x\n1", b="y\n2"),
}


@pytest.mark.parametrize("cause", NOT_TABLES)
def test_what_is_no_table_is_refused_with_the_cause(cause):
    with pytest.raises(InputError, match=cause):
        load_table(NOT_TABLES[cause])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"header_row": 9}, "Row 9"),
        ({"header_row": -1}, "counts from 1"),
        ({"separator": "abc"}, "one character"),
        ({"decimal": ";"}, "decimal mark"),
        ({"date_order": "day"}, "dmy"),
        ({"encoding": "klingon"}, "encoding"),
        ({"kinds": [("price", "number")]}, "numeric"),
        ({"kinds": [("prize", "numeric")]}, '"price"'),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(InputError, match=cause):
        load_table(b"price,n\n1,2\n", ReadOptions(**options))


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="Cannot open"):
            read_table(path)


@pytest.mark.parametrize(("variable", "fits"), [("BQR_MAX_ROWS", 24), ("BQR_MAX_COLUMNS", 4), ("BQR_MAX_CELLS", 96)])
@pytest.mark.parametrize("format_name", ["csv", "json", "parquet", "xlsx"])
def test_limits_are_exact(variable, fits, format_name, clean, workbook, monkeypatch):
    content = {
        "csv": lambda: f"Title\n{clean.to_csv(index=False)}\n\n".encode(),
        "json": lambda: clean.to_json(orient="records").encode(),
        "parquet": clean.to_parquet,
        "xlsx": lambda: workbook(Data=[list(clean), *clean.to_numpy().tolist()]),
    }[format_name]()
    monkeypatch.setenv(variable, str(fits))
    assert load_table(content).frame.shape == (24, 4)
    monkeypatch.setenv(variable, str(fits - 1))
    with pytest.raises(InputError, match=variable):
        load_table(content)


def test_line_breaks_and_braces_inside_cells_are_not_rows(monkeypatch):
    monkeypatch.setenv("BQR_MAX_ROWS", "300")
    assert len(load_table(b"text,n\n" + b'"a\nb\nc",1\n' * 300).frame) == 300
    assert len(load_table(json.dumps([{"text": '{"{{\\'}] * 300).encode()).frame) == 300


def test_a_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("BQR_MAX_MB", "lots")
    with pytest.raises(InputError, match="BQR_MAX_MB must be"):
        load_table(b"a\n1")


def repeated_text():
    column = pa.DictionaryArray.from_arrays(pa.repeat(0, 100_000), ["x" * 100_000])
    pq.write_table(pa.table({"text": column}), file := io.BytesIO(), store_schema=False, write_statistics=False)
    return file.getvalue()


SWELLING = {
    "gzip": lambda: gzip.compress(b"0" * 30_000_000, 1),
    "zip": lambda: archive(table=b"0" * 30_000_000),
    "parquet text": repeated_text,
    "parquet rows": lambda: pd.DataFrame({"a": [False] * 2_000_001}).to_parquet(),
    "lines": lambda: b"a,b\n" + b"1,2\n" * 200_000,
    "records": lambda: b"{}\n" * 200_000,
    "one wide line": lambda: b"a,b\n1,2\n3,4\n" + b"," * 5000,
    "new keys in every record": lambda: json.dumps([{str(number): 1} for number in range(30_000)]).encode(),
}


@pytest.mark.parametrize("kind", SWELLING)
def test_a_small_file_that_swells_is_refused_before_it_does(kind, monkeypatch):
    content = SWELLING[kind]()
    monkeypatch.setenv("BQR_MAX_MB", "1")
    monkeypatch.setenv("BQR_MAX_ROWS", "150000")
    assert len(content) < 2**20
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="limit"):
            load_table(content)
        assert tracemalloc.get_traced_memory()[1] < 25_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit")
def test_one_far_off_cell_in_a_workbook_does_not_take_the_process_down():
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file := io.BytesIO())
    with pytest.raises(InputError, match="stray cells"):
        load_table(file.getvalue())
