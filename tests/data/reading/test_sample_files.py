import json

import pytest

from bqr_core import InputError
from bqr_core.data.reading import load_table

KEYS = ("LoanNr_ChkDgt", "sample_id")


def entries(folder):
    for entry in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        yield entry, load_table((folder / entry["file"]).read_bytes())


def check_labels(entry, table, target):
    labels = table.frame[target]
    assert len(labels) == entry["rows"], entry["file"]
    assert labels.count() == entry.get("rows_with_target", entry["rows"]), entry["file"]
    assert (labels == entry["positive_value"]).sum() == entry["positives"], entry["file"]
    assert labels.nunique() == 2, entry["file"]


def test_published_files_read_as_expected(data_dir):
    for entry, table in entries(data_dir / "messy"):
        if table.options.header_row:
            assert list(table.frame) == entry["columns"]
        columns = dict(zip(entry["columns"], table.columns, strict=True))
        check_labels(entry, table, columns[entry["target"]].name)
        for kind in ("numeric", "categorical", "identifier", "date"):
            for name in entry[kind]:
                allowed = ("numeric", "categorical") if name in entry["either_type_acceptable"] else (kind,)
                assert columns[name].kind in allowed, (entry["file"], name)
        assert [question.option for question in table.questions] in ([], ["missing_in"]), entry["file"]


def test_known_pitfalls_read_as_expected(data_dir):
    for entry, table in entries(data_dir / "cases"):
        check_labels(entry, table, entry["target"])
        assert list(table.frame) == entry.get("columns", list(table.frame))
        for name, levels in entry.get("levels", {}).items():
            assert set(table.frame[name]) == set(levels)
        for name, value in entry.get("first_row", {}).items():
            assert table.frame[name][0] == value
    mixed = load_table((data_dir / "cases" / "mixed_cells.xlsx").read_bytes())
    assert mixed.notes == ('2 unreadable cells in reading ("pending") are treated as missing.',)
    assert set(mixed.frame["bay"]) == {"7", "7B", "12"}


def test_no_measurement_in_the_public_tables_is_taken_for_a_key_or_asked_about(data_dir):
    for path in (path for folder in ("paper", "suite", "decisions") for path in (data_dir / folder).glob("*.csv")):
        table = load_table(path.read_bytes())
        keys = [column.name for column in table.columns if column.kind == "identifier"]
        assert (keys, table.questions) == ([name for name in table.frame if name in KEYS], ()), path.name


def test_a_workbook_with_a_password(data_dir):
    with pytest.raises(InputError, match="password"):
        load_table((data_dir / "reports" / "password.xlsx").read_bytes())
