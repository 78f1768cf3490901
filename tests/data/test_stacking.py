"""Several files must give the table that one clean file of the same rows gives."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bqr_core import InputError, read_table
from bqr_core.analysis import Analysis
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.reading import ReadOptions, load_table
from bqr_core.data.stacking import File, load_stacked, read_files
from bqr_core.report.snippets.rows import labelled_rows
from tests.cli.arguments import dataset_from
from tests.pictures import tile_files, zip_of

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "order_id": [f"A{number:04d}" for number in range(120)],
        "day": pd.date_range("2024-01-05", periods=120),
        "load": np.where(np.arange(120) % 17, RNG.uniform(1, 3000, 120).round(2), np.nan),
        "stops": RNG.integers(1, 9, 120),
        "depot": RNG.choice(["Köln", "Malmö", "Nîmes"], 120),
        "late": RNG.choice(["yes", "no"], 120),
    }
)


def csv(rows, encoding="utf-8", **options):
    return rows.to_csv(index=False, **options).encode(encoding)


def written(rows, method):
    getattr(rows, method)(buffer := io.BytesIO(), index=False)
    return buffer.getvalue()


WAYS = {
    "plain": csv,
    "german": lambda rows: csv(rows, "cp1252", sep=";", decimal=",", date_format="%d.%m.%Y"),
    "american": lambda rows: csv(rows, date_format="%m/%d/%Y", float_format="{:,.2f}".format),
    "british": lambda rows: b"Orders\n\n" + csv(rows, sep="\t", date_format="%d/%m/%Y"),
    "reordered": lambda rows: csv(rows[rows.columns[::-1]].rename(columns=str.upper)),
    "excel": lambda rows: written(rows, "to_excel"),
    "parquet": lambda rows: written(rows, "to_parquet"),
}


def stacked(*contents, **options):
    return load_stacked(
        [File(f"{name}.csv", one) for name, one in zip("abc", contents, strict=False)], ReadOptions(**options)
    )


@settings(derandomize=True, max_examples=15, deadline=None)
@given(
    st.sampled_from(sorted(WAYS.keys() - {"reordered"})), st.lists(st.sampled_from(list(WAYS)), min_size=2, max_size=2)
)
def test_files_saved_in_any_ways_give_the_table_of_one_clean_file(first, others):
    table = stacked(*(WAYS[way](ROWS[40 * part : 40 * part + 40]) for part, way in enumerate((first, *others))))
    clean = load_table(csv(ROWS))
    pd.testing.assert_frame_equal(table.frame, clean.frame)
    assert [column.kind for column in table.columns] == [column.kind for column in clean.columns]
    assert not table.cautions


def test_a_file_that_leaves_its_date_order_open_follows_one_saved_alike_and_is_otherwise_asked_about():
    january, february = ROWS[:27], ROWS[28:33]  # 2 to 6 February could be months
    alike = stacked(csv(january, date_format="%d/%m/%Y"), csv(february, date_format="%d/%m/%Y"))
    assert (list(alike.frame["day"]), alike.questions) == ([*january["day"], *february["day"]], ())
    unlike = csv(january, date_format="%m/%d/%Y"), csv(february, date_format="%d/%m/%Y", sep="\t")
    (question,) = stacked(*unlike).questions
    assert (question.option, question.text[:7]) == ("date_order", '"b.csv"')
    assert list(stacked(*unlike, date_order="dmy").frame["day"]) == [*january["day"], *february["day"]]


def test_a_chosen_encoding_is_not_forced_on_a_file_in_unicode():
    rows = ROWS.assign(depot=np.resize(["Łódź", "Gdańsk"], 120))
    table = stacked(csv(rows[:60], "cp1250"), csv(rows[60:]), encoding="cp1250")
    assert list(table.frame["depot"]) == list(rows["depot"])


def test_a_workbooks_shares_join_a_text_files_percentages_but_two_currencies_are_refused():
    rates = RNG.integers(5, 60, 120)
    signed, shares = ROWS.assign(rate=[f"{rate}%" for rate in rates]), ROWS.assign(rate=rates / 100)
    np.testing.assert_allclose(stacked(csv(shares[:60]), csv(signed[60:])).frame["rate"], rates)
    dollars, euros = (ROWS.assign(fee=[f"{sign}{rate}" for rate in rates]) for sign in "$€")
    with pytest.raises(InputError, match=r'"fee" is in "\$" in "a.csv", but in "€" in "b.csv"'):
        stacked(csv(dollars[:60]), csv(euros[60:]))


def test_columns_that_differ_are_named_but_a_scored_files_answers_are_left_out():
    with pytest.raises(InputError, match=r'only "a.csv" has "stops", and only "b.csv" has "halts"'):
        stacked(csv(ROWS[:60]), csv(ROWS[60:].rename(columns={"stops": "halts"})))
    assert list(stacked(csv(ROWS[:60].assign(bqr_probability=0.5)), csv(ROWS[60:])).frame) == list(ROWS)


def test_overlapping_rows_and_respelt_levels_are_noticed():
    (caution,) = stacked(csv(ROWS[:70]), WAYS["german"](ROWS[60:])).cautions
    assert caution.startswith('10 rows of "b.csv" are also in an earlier file')
    (caution,) = stacked(csv(ROWS[:70]), csv(ROWS[63:].assign(stops=9))).cautions
    assert caution.startswith('7 rows of "b.csv" have the "order_id" of')
    (caution,) = stacked(csv(ROWS[:60]), csv(ROWS[60:].assign(late=ROWS["late"] == "yes"))).cautions
    assert caution.startswith('"late" holds')
    with pytest.raises(InputError, match="the same file"):
        stacked(csv(ROWS), csv(ROWS))


def test_a_file_that_cannot_be_read_is_named_and_limits_hold_for_the_total(monkeypatch):
    with pytest.raises(InputError, match=r'"b.csv": The file is empty'):
        stacked(csv(ROWS), b"")
    monkeypatch.setenv("BQR_MAX_ROWS", "100")
    with pytest.raises(InputError, match="together have more than the limit of 100 rows"):
        stacked(csv(ROWS[:60]), csv(ROWS[60:]))
    monkeypatch.setenv("BQR_MAX_MB", "1")
    with pytest.raises(InputError, match="together have more than the limit of 1 MB"):
        stacked(b"a" * 600_000, b"b" * 600_000)


def test_the_library_stacks_a_list_and_warns_of_an_overlap(tmp_path):
    ROWS[:70].to_csv(tmp_path / "a.csv", index=False)
    ROWS[60:].to_parquet(tmp_path / "b.parquet", index=False)
    with pytest.warns(UserWarning, match="10 rows"):
        assert len(read_table([tmp_path / "a.csv", str(tmp_path / "b.parquet")])) == 130


def test_zips_of_pictures_stack_too():
    files = list(tile_files(24).items())
    table, whole = stacked(zip_of(dict(files[:12])), zip_of(dict(files[12:]))), load_table(zip_of(dict(files)))
    assert (table.columns, len(table.frame), table.cautions) == (whole.columns, 24, ())


def test_a_snippet_reads_all_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS[:60].to_csv("a.csv", index=False)
    ROWS[60:].to_csv("b.csv", index=False, sep=";", decimal=",")
    dataset, names = dataset_from(["fit", "a.csv", "b.csv", "--target", "late"]), {"read_table": read_table}
    exec(labelled_rows(Analysis(dataset.choice), dataset), names)
    pd.testing.assert_frame_equal(names["X"], dataset.features)


def test_corrected_labels_keep_their_record_beside_a_file_that_has_none():
    mended = ROWS[:60].assign(late="yes", bqr_recorded_late=ROWS["late"][:60])
    for files in ([mended, ROWS[60:]], [ROWS[60:], mended]):
        source = Source.stacked([File(str(place), csv(rows)) for place, rows in enumerate(files)], ReadOptions())
        dataset = build_dataset(source, Choice(target="late"))
        assert dataset.labels.sum() == (ROWS["late"] == "yes").sum()
        assert len(dataset.corrected) == (ROWS["late"][:60] == "no").sum()


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for year, rows in (("2023", ROWS[:60]), ("2024", ROWS[60:])):
        Path(year).mkdir()
        Path(year, "orders.csv").write_bytes(csv(rows))
    paths = [Path("2023/orders.csv"), Path("2024/orders.csv")]
    assert [Path(file.name) for file in read_files(paths)] == paths
