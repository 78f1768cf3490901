"""SPSS, Stata and SAS files, as pyreadstat and pandas write them."""

import datetime as dt
import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from bqr_core import InputError
from bqr_core.data.reading import ReadOptions, load_table


@pytest.fixture
def saved(tmp_path):
    def write(frame, kind, **options):
        if isinstance(kind, int):
            frame.to_stata(file := io.BytesIO(), version=kind, write_index=False, **options)
            return file.getvalue()
        plain = frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))
        getattr(pyreadstat, f"write_{kind}")(plain, str(tmp_path / "table"), **options)
        return (tmp_path / "table").read_bytes()

    return write


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {}) for kind in ("sav", "dta", "xport", 114, 118)),
        ("sav", {"compress": True}),
        ("xport", {"file_format_version": 5}),
        (117, {"byteorder": "big"}),
    ],
)
def test_each_format_gives_the_clean_table(kind, options, saved, clean):
    pd.testing.assert_frame_equal(load_table(saved(clean, kind, **options)).frame.rename(columns=str.lower), clean)


def test_a_portable_file(saved, clean):
    frame = load_table(saved(clean.iloc[:, 1:], "por")).frame
    pd.testing.assert_frame_equal(frame.rename(columns=str.lower), clean.iloc[:, 1:])


SURVEY = pd.DataFrame(
    {
        "case": np.arange(1.0, 61),
        "voted": [1.0, 2, 9] * 20,
        "trust": [1.0, 2, 3, 4, 5, 98] * 10,
        "day": [dt.date(2024, 2, 1 + row % 9) for row in range(60)],
    }
)
LABELS = {"voted": {1: "Yes", 2: "No", 9: "Refused"}, "trust": {1: "None at all", 5: "Complete", 98: "Don't know"}}


def test_spss_labels_and_missing_codes(saved):
    missing = {"voted": [9], "trust": [{"lo": 90, "hi": 99}]}
    table = load_table(content := saved(SURVEY, "sav", variable_value_labels=LABELS, missing_ranges=missing))
    assert [column.kind for column in table.columns] == ["identifier", "categorical", "numeric", "date"]
    assert table.frame["voted"].value_counts().to_dict() == {"No": 20, "Yes": 20}
    np.testing.assert_array_equal(table.frame["trust"][:6], [1, 2, 3, 4, 5, np.nan])
    assert table.frame["day"][1] == pd.Timestamp("2024-02-02")

    (question,) = table.questions
    answered = load_table(content, ReadOptions(kinds={"voted": "numeric"}).answered(question, "categorical"))
    assert answered.frame["trust"][:5].tolist() == ["None at all", "2", "3", "4", "Complete"]
    assert (answered.frame["voted"][:2].tolist(), answered.questions) == ([1, 2], ())


def test_statas_lettered_gaps_are_missing_though_they_have_labels(saved):
    frame = pd.DataFrame({"voted": [1, 2, "r"] * 5, "n": range(15)})
    labels = {"voted": {1: "Yes", 2: "No", "r": "Refused"}}
    content = saved(frame, "dta", variable_value_labels=labels, missing_user_values={"voted": ["r"]})
    assert load_table(content).frame["voted"].value_counts().to_dict() == {"No": 5, "Yes": 5}


@pytest.mark.parametrize(("variable", "fits"), [("BQR_MAX_ROWS", 24), ("BQR_MAX_COLUMNS", 4), ("BQR_MAX_CELLS", 96)])
@pytest.mark.parametrize("kind", ["sav", "xport"])
def test_limits_are_exact_whether_or_not_the_file_states_its_rows(variable, fits, kind, saved, clean, monkeypatch):
    monkeypatch.setenv(variable, str(fits))
    content = saved(clean, kind)
    assert load_table(content).frame.shape == (24, 4)
    monkeypatch.setenv(variable, str(fits - 1))
    with pytest.raises(InputError, match=variable):
        load_table(content)


@pytest.mark.parametrize("labelled", [False, True])
def test_a_small_file_that_swells_is_refused(labelled, saved, monkeypatch):
    frame = pd.DataFrame({"x": [1.0 if labelled else "x" * 100] * 20_000})
    content = saved(frame, "sav", compress=True, variable_value_labels={"x": {1: "x" * 100}} if labelled else None)
    monkeypatch.setenv("BQR_MAX_MB", "1")
    with pytest.raises(InputError, match="unpacks to"):
        load_table(content)


@pytest.mark.parametrize(("kind", "program"), [("sav", "SPSS"), (114, "Stata"), (118, "Stata")])
def test_a_file_that_is_cut_short_is_refused(kind, program, saved, clean):
    content = saved(pd.concat([clean] * 20), kind)
    with pytest.raises(InputError, match=f"{program} file is damaged"):
        load_table(content[: len(content) // 2])


def test_a_sas_data_set_is_known_by_its_first_bytes():
    with pytest.raises(InputError, match="SAS file is damaged"):
        load_table(bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011") + bytes(2000))
