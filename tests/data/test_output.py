import codecs
import csv
import io
import os
import stat

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bqr_core import InputError
from bqr_core.data.output import atomic_file, check_outputs, csv_bytes, write_atomically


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


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "out.csv"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path):
    path, link = tmp_path / "out.csv", tmp_path / "link.csv"
    path.write_bytes(b"old")
    path.chmod(0o600)
    link.symlink_to(path)
    write_atomically(link, b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode), link.is_symlink()) == (b"new", 0o600, True)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(pipe, b"rows")
    assert (os.read(reader, 10), pipe.is_fifo()) == (b"rows", True)
    os.close(reader)


@pytest.mark.parametrize("alias", [os.symlink, os.link])
def test_an_input_is_never_overwritten_under_any_name(tmp_path, alias):
    source = tmp_path / "in.csv"
    source.write_bytes(b"rows")
    alias(source, tmp_path / "alias.csv")
    for name in ("in.csv", "alias.csv"):
        with pytest.raises(InputError, match="an input"), atomic_file(tmp_path / name, inputs=[source]) as stream:
            stream.write(b"new")
    assert source.read_bytes() == b"rows"


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["."], "is a folder"),
        (["no/out"], "does not exist"),
        (["a", "./a"], "another output"),
        (["x" * 999], "written"),
    ],
)
def test_unusable_outputs_are_refused_before_the_work(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        check_outputs([None, *(tmp_path / name for name in names)])
