"""Excel and Parquet, read back by other libraries."""

import io
import tempfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from bqr_core import InputError
from bqr_core.data.reading import ReadOptions
from bqr_core.scoring import answers, workbook
from bqr_core.scoring.audit import Audit
from bqr_core.scoring.scored_file import score_file, score_in_memory
from bqr_core.work import Progress, drain
from tests.parcels import as_csv, parcel_model, parcels

TEXTS = [
    "=1+1", "{=A1}", "@SUM(A1)", "+1 555", "007", "12345678901234567890", "1e5", "TRUE", "#N/A", "1/2", "a\x01b",
    "_x0041_", "<r><t>x</t></r>", "https://example.invalid/a", " padded ", "two\nlines", "żółw 🐢",
]  # fmt: skip
NEW = parcels(len(TEXTS), seed=1).assign(**{"=said": TEXTS})


def scored(content, file_format):
    return drain(score_in_memory(parcel_model(), content, ReadOptions(), None, Audit(0.5, seed=0), file_format))[1]


def sheet(content):
    names, *rows = CalamineWorkbook.from_filelike(io.BytesIO(scored(content, "xlsx"))).get_sheet_by_index(0).to_python()
    return pd.DataFrame(rows, columns=names)


def parquet(content):
    return pl.read_parquet(scored(content, "parquet")).to_pandas()


@pytest.mark.parametrize("read", [sheet, parquet])
def test_text_stays_text_and_the_answers_are_those_of_the_csv(read, monkeypatch):
    monkeypatch.setattr(answers, "CELLS_PER_BATCH", 1)
    monkeypatch.setattr(answers, "LEAST_BATCH", 7)
    table, plain = read(as_csv(NEW)), pd.read_csv(io.BytesIO(scored(as_csv(NEW), "csv")), keep_default_na=False)
    assert list(table)[: NEW.shape[1]] == list(NEW)
    assert table["=said"].tolist() == TEXTS
    assert table["parcel_id"].tolist() == NEW["parcel_id"].tolist()
    pd.testing.assert_frame_equal(table.filter(like="bqr_"), plain.filter(like="bqr_"))


def test_a_workbook_has_no_formula_or_link():
    cells = [cell for row in openpyxl.load_workbook(io.BytesIO(scored(as_csv(NEW), "xlsx"))).active for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n", "b"}
    assert not any(cell.hyperlink for cell in cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["29.50", "-3", ""], [29.5, -3, ""]),
        (["7", "07", "8"], None),
        (["1", "2", "4000123412341234"], None),
        (["1.1", "1.10", "2"], None),
        (["1.250", "12.500", "3"], None),
    ],
)
def test_a_column_becomes_numbers_in_excel_only_if_nothing_is_lost(cells, expected):
    assert sheet(as_csv(NEW[-3:].assign(extra=cells)))["extra"].tolist() == (expected or cells)


def test_typed_columns_keep_their_types_and_digits():
    given = NEW[:2].assign(key=[2**62 + 1, 5], size=[np.inf, np.nan], born=pd.to_datetime(["1850-01-01", None]))
    table, kept = sheet(given.to_parquet()), parquet(given.to_parquet())
    assert table[["key", "size", "born"]].to_numpy().tolist() == [
        [str(2**62 + 1), "inf", "1850-01-01 00:00:00"],
        [5, "", ""],
    ]
    assert table["sent"].tolist() == given["sent"].dt.date.tolist()
    for name in ("key", "size", "sent", "load"):
        np.testing.assert_array_equal(kept[name], given[name])


def test_excels_limits_are_refused_before_any_row_is_scored(monkeypatch):
    assert sheet(as_csv(NEW[:2].assign(long=["", "x" * 32_767])))["long"].str.len().tolist() == [0, 32_767]
    monkeypatch.delattr("bqr_core.scoring.scored_file.answer_batch")
    with pytest.raises(InputError, match=r'"long" has 32,768 in row 2\. Write CSV or Parquet'):
        sheet(as_csv(NEW[:2].assign(long=["", "🐢" * 16_384])))
    workbook.check_fits(pd.DataFrame({"n": np.zeros(2**20 - 1)}), [])
    with pytest.raises(InputError, match="holds 1,048,575 rows, and this one needs 1,048,576"):
        workbook.check_fits(pd.DataFrame({"n": np.zeros(2**20)}), [])


def test_a_stopped_workbook_leaves_no_rows_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    work, reply = score_file(parcel_model(), as_csv(NEW), ReadOptions(), len, file_format="xlsx"), None
    while not any(tmp_path.iterdir()):
        step = work.send(reply)
        reply = None if isinstance(step, Progress) else step.function()
    work.close()
    assert not any(tmp_path.iterdir())
