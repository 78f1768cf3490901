"""A megabyte in one cell is never sent to the browser, nor written into the report."""

import pytest

from bqr_core.report.html import render_report
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.decide.decision import decide
from tests.parcels import as_csv, parcels, run_on

HUGE = "lorem ipsum " * 85_000
SIGN = HUGE[:2000].encode()


def table():
    rows = parcels(120).astype({"load": object})
    rows.loc[:2, ["parcel_id", "note", "load"]] = [[f"{HUGE}{row}"] * 3 for row in range(3)]
    rows.loc[:3, "crate"] = HUGE
    return rows


def oversized(page):
    return [node.type for node in page if getattr(node, "proto", None) and SIGN in node.proto.SerializeToString()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("samples"), table()
    (folder / "huge.csv").write_bytes(as_csv(rows[[*rows.columns.drop("damaged"), "damaged"]]))
    return folder


CASE = {"case": "row", "case_id": 1, "column": "crate"}


@pytest.mark.parametrize(
    ("path", "link"),
    [
        *((path, {}) for path in ("data", "train", "explain")),
        ("noise", {"lab": "labels"}),
        *(("what_if", CASE | {"what_if": view}) for view in ("answer", "changes", "sweep", "map")),
        ("what_if", {"what_if": "all_rows", "shift_column": "crate"}),
    ],
)
def test_pages(open_page, folder, monkeypatch, path, link):
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(folder))
    page = open_page(path, data="huge", epochs=2, **link)
    assert not page.error
    assert not oversized(page)


def test_the_scoring_preview(open_page, folder, monkeypatch):
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(folder))
    page = open_page("what_if", data="huge", epochs=2, what_if="score")
    page.file_uploader[0].upload("new.csv", as_csv(table())).run()
    assert page.dataframe[0].value["crate"][0].startswith("lorem")
    assert not oversized(page)


def test_the_report():
    run = run_on(as_csv(table()))
    assert SIGN.decode() not in render_report(run, decide(run, Goal()))
