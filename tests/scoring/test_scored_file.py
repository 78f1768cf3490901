import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError
from bqr_core.data.reading import ReadOptions
from bqr_core.models.classifier import classifier_of
from bqr_core.scoring import answers
from bqr_core.scoring.scored_file import score_in_memory
from bqr_core.stats.policies.policy import Policy
from bqr_core.work import drain
from tests.parcels import as_csv, parcel_model, parcels, run_on

ADDED = [
    "bqr_probability", "bqr_prediction", "bqr_confidence", "bqr_decision",
    "bqr_reason_1", "bqr_reason_2", "bqr_reason_3", "bqr_warning", "bqr_less_likely",
]  # fmt: skip
NEW = parcels(40, seed=1)


def score(content, model=None, on_progress=None, **options):
    result, output = drain(score_in_memory(model or parcel_model(), content, ReadOptions(**options)), on_progress)
    return result, pd.read_csv(io.BytesIO(output), dtype=str, keep_default_na=False), output


def workbook(**sheets):
    with pd.ExcelWriter(content := io.BytesIO(), engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return content.getvalue()


def test_every_row_and_column_comes_back_as_given_and_then_the_answers():
    given = NEW[NEW.columns[::-1]].assign(extra=[" N/A ", "007", "1,50", "a\nb"] * 10, chill="-2.50")
    _, scored, _ = score(as_csv(given))
    assert list(scored.columns) == [*given.columns, *ADDED]
    assert scored[given.columns].to_numpy().tolist() == list(csv.reader(io.StringIO(as_csv(given).decode())))[1:]
    assert (scored[ADDED[4:7]] != "").all(axis=None)


def test_the_numbers_are_the_librarys_and_the_decisions_the_policys():
    result, scored, _ = score(as_csv(NEW))
    library = classifier_of(parcel_model())
    p = library.predict_proba(NEW)[:, 1]
    np.testing.assert_allclose(scored["bqr_probability"].astype(float), p, atol=1e-12)
    np.testing.assert_allclose(scored["bqr_confidence"].astype(float), library.predict_confidence(NEW), atol=1e-12)
    assert scored["bqr_prediction"].tolist() == np.where(p > 0.5, "yes", "no").tolist()
    assert scored["bqr_decision"].tolist() == np.where(abs(p - 0.5) > 0.25, "auto", "review").tolist()
    assert result.counts.tolist() == [(p < 0.25).sum(), (abs(p - 0.5) <= 0.25).sum(), (p > 0.75).sum()]
    assert result.counts.all()
    assert not result.warnings


def test_an_automatic_answer_is_the_policys_even_below_one_half():
    result, scored, _ = score(as_csv(NEW), replace(parcel_model(), policy=Policy(0.1, 0.1)))
    p = scored["bqr_probability"].astype(float)
    assert p.between(0.1, 0.5).any()
    assert scored["bqr_prediction"].tolist() == np.where(p > 0.1, "yes", "no").tolist()
    assert scored["bqr_less_likely"].tolist() == np.where(p.between(0.1, 0.5), '"no" is likelier', "").tolist()
    (warning,) = result.warnings
    assert f'answers "yes" in {p.between(0.1, 0.5).sum()} rows where "no" is likelier' in warning


def test_an_unfamiliar_row_goes_to_review_even_with_no_policy():
    given = NEW.head(3).assign(crate=["wood", "wicker", "foam"], load=[85, 85, 9000])
    result, scored, _ = score(as_csv(given), replace(parcel_model(), policy=None))
    assert scored["bqr_decision"].tolist() == ["auto", "review", "review"]
    assert [warning.partition(" ")[0] for warning in scored["bqr_warning"]] == ["", "crate", "load"]
    assert '"crate" has a level not seen in training ("wicker") in 1 row. That row goes to review.' in result.warnings
    assert "2 for review (2 as unfamiliar)" in result.verdict


@pytest.mark.parametrize(("word", "start", "cut"), [("a", b"parcel_id", "a..."), ("é", b"\xef\xbb\xbf", "é…")])
def test_a_shortened_text_never_leaves_a_file_that_excel_would_garble(word, start, cut):
    _, scored, output = score(as_csv(NEW.assign(crate=word * 80)))
    assert output.startswith(start)
    assert output.isascii() == word.isascii()
    assert cut in scored["bqr_warning"][0]


def test_batches_report_progress_and_change_no_answer(monkeypatch):
    _, whole, _ = score(as_csv(NEW))
    monkeypatch.setattr(answers, "CELLS_PER_BATCH", 1)
    monkeypatch.setattr(answers, "LEAST_BATCH", 13)
    steps = []
    _, batched, _ = score(as_csv(NEW), on_progress=steps.append)
    done = [step.done for step in steps]
    assert done == sorted(done)
    assert {0, 13 / 40, 26 / 40, 39 / 40} <= set(done)
    numbers = ["bqr_probability", "bqr_confidence"]
    pd.testing.assert_frame_equal(batched.drop(columns=numbers), whole.drop(columns=numbers))
    np.testing.assert_allclose(batched[numbers].astype(float), whole[numbers].astype(float), atol=1e-12)


def test_no_cell_header_class_or_reason_can_run_as_a_formula():
    table = parcels(120)[["load", "chill", "damaged"]].rename(columns={"load": "=HYPERLINK(1)"})
    model = replace(run_on(as_csv(table)).model, class_names=("-no", "@yes"))
    *_, output = score(as_csv(table.assign(**{"+extra": "=1+1", "chill": -2.5})), model)
    header, *rows = csv.reader(io.StringIO(output.decode()))
    assert {cell for row in (header, *rows) for cell in row if cell.startswith(tuple("=+-@"))} == {"-2.5"}
    assert {rows[0][header.index(f"bqr_reason_{rank}")].split()[0] for rank in (1, 2)} == {"'=HYPERLINK(1)", "chill"}
    assert rows[0][header.index("bqr_reason_3")] == ""


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match='needs: "load" and "sent"'):
        score(as_csv(NEW.drop(columns=["load", "sent", "damaged", "parcel_id"])))


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: as_csv(rows, sep=";", decimal=","),
        lambda rows: b"Parcels this week\n\n" + as_csv(rows, sep="\t"),
        lambda rows: as_csv(rows.rename(columns=str.upper).assign(CRATE=rows["crate"].str.upper())),
        lambda rows: rows.to_parquet(),
        lambda rows: rows.to_json(orient="records", lines=True, date_format="iso").encode(),
        lambda rows: workbook(about=parcels(99)[["note", "damaged"]], rows=rows),
    ],
    ids=["semicolons", "title", "capitals", "parquet", "json lines", "second sheet"],
)
@pytest.mark.parametrize("count", [1, 40])
def test_a_file_saved_another_way_gives_the_same_answers(save, count):
    result, *_ = score(save(NEW.head(count)))
    np.testing.assert_allclose(result.probability, parcel_model().predict(NEW.head(count)).probability, atol=1e-12)


def test_the_training_files_marks_settle_what_a_few_new_rows_cannot():
    table = parcels(150).drop(columns="note").assign(load=lambda rows: rows["load"] * 100.1)
    content = as_csv(table, sep=";", decimal=",", date_format="%d/%m/%Y", na_rep="-999")
    model = run_on(content, ReadOptions(missing=("-999",))).model

    def read(content, **options):
        return score(content, model, **options)[0].rows.typed.iloc[0]

    new = b"load;crate;chill;sent\n1.250;wood;-999;03/04/2024\n"
    assert read(new).fillna("gap").tolist() == [1250, "wood", "gap", pd.Timestamp("2024-04-03")]
    assert read(new, decimal=".", date_order="mdy").iloc[[0, 3]].tolist() == [1.25, pd.Timestamp("2024-03-04")]
    assert read(b"load,crate,chill,sent\n1250.5,wood,-1.125,2024-04-03\n").iloc[[0, 2]].tolist() == [1250.5, -1.125]


def test_a_model_of_a_file_without_a_header_scores_a_single_row():
    model = run_on(
        as_csv(parcels(120)[["crate", "crate", "damaged"]], header=False), ReadOptions(header_row=0), "column_3"
    )
    _, scored, _ = score(b"wood,foam\n", model.model)
    assert scored[["column_1", "column_2"]].to_numpy().tolist() == [["wood", "foam"]]


def test_an_unreadable_cell_goes_to_review_even_where_training_had_gaps(monkeypatch):
    monkeypatch.setattr(answers, "CELLS_PER_BATCH", 1)
    monkeypatch.setattr(answers, "LEAST_BATCH", 2)
    content = as_csv(NEW.head(4).assign(chill=["", "n/a", "-4", "abc"]))
    result, scored, _ = score(content, replace(parcel_model(), policy=None))
    assert scored["bqr_decision"].tolist() == ["auto", "auto", "auto", "review"]
    assert scored["bqr_warning"].tolist() == ["", "", "", 'chill is "abc", which cannot be read as a number']
    assert result.unfamiliar == 1
    assert '1 cell such as "abc"' in result.warnings[0]
    assert not score(content, missing=("abc",))[0].unfamiliar


def test_a_word_that_training_often_had_among_its_numbers_is_a_gap():
    table = parcels(150).astype({"chill": object})
    table.loc[:9, "chill"], table.loc[10, "chill"] = "refused", "oops"
    _, scored, _ = score(as_csv(NEW.head(2).assign(chill=["Refused", "oops"])), run_on(as_csv(table)).model)
    assert scored["bqr_decision"].tolist() == ["auto", "review"]


def test_a_huge_cell_is_whole_in_the_file_and_short_everywhere_else():
    huge = "x" * 1_000_000
    result, scored, _ = score(
        as_csv(NEW.head(3).assign(note=[huge, "a", "b"], crate=["wood", huge, "foam"], extra=huge))
    )
    assert scored["note"][0] == scored["crate"][1] == scored["extra"][2] == huge
    shown = [*result.preview.astype(str).to_numpy().ravel(), *scored[ADDED].to_numpy().ravel(), *result.warnings]
    assert max(map(len, shown)) <= 500


def test_a_scored_file_can_be_scored_again():
    _, first, output = score(as_csv(NEW.assign(city="Łódź")))
    _, second, _ = score(output)
    assert output.startswith(b"\xef\xbb\xbf")
    assert list(second.columns[-2 * len(ADDED) :]) == [f"{name}_old" for name in ADDED] + ADDED
    pd.testing.assert_frame_equal(second[first.columns], first)


def test_another_models_expected_loss_is_marked_as_old_too():
    _, scored, _ = score(as_csv(NEW.assign(bqr_expected_loss=5)))
    assert [name for name in scored if "expected_loss" in name] == ["bqr_expected_loss_old"]


@pytest.mark.parametrize("name", ["CHILL", "chill"])
def test_a_gap_can_be_declared_in_one_column_under_either_spelling_of_its_name(name):
    given = NEW.head(2).assign(chill=[20, -4], load=20).rename(columns={"chill": "CHILL"})
    typed = score(as_csv(given), missing_in=((name, "20"),))[0].rows.typed
    assert (typed["chill"].isna().tolist(), typed["load"].tolist()) == ([True, False], [20, 20])


def score_with(line, after, rows=NEW):
    lines = as_csv(rows).splitlines()
    return score(b"\n".join([*lines[: after + 1], line, *lines[after + 1 :], b""]))


@pytest.mark.parametrize("after", [0, 7, 400])
@pytest.mark.parametrize(
    ("line", "warning"),
    [(b",,,,,,", "blank"), (b"000999,wood,-4.5", "line up"), (b"000999,50.5,wood,-4,2024-02-02,no,x,y,z", "line up")],
)
def test_a_blank_or_ragged_row_keeps_its_place_and_its_cells_and_goes_to_review(line, warning, after):
    rows = parcels(400, seed=1)
    result, scored, _ = score_with(line, after, rows)
    row = scored.iloc[after]
    assert ",".join(row.drop(ADDED)).rstrip(",") == line.decode().rstrip(",")
    assert row["bqr_decision"] == "review"
    assert warning in row["bqr_warning"]
    assert scored["parcel_id"].drop(after).tolist() == rows["parcel_id"].tolist()
    assert result.counts[1] == (scored["bqr_decision"] == "review").sum()
    assert result.unfamiliar == (scored["bqr_warning"] != "").sum()


@pytest.mark.parametrize(("line", "after"), [(b"", 7), (b"", 300), (b",,,,,,\nSource: the depot,,,,,,", 400)])
def test_empty_lines_and_footers_are_no_cases(line, after):
    assert len(score_with(line, after, parcels(400, seed=1))[1]) == 400


def test_a_name_with_nothing_beside_it_is_a_case():
    named = NEW.assign(parcel_id=[f"Depot {chr(65 + row % 26)}{'x' * row}" for row in range(40)])
    assert score_with(b"Depot North,,,,,,", 40, named)[1]["parcel_id"].iloc[-1] == "Depot North"


def test_a_few_ragged_rows_do_not_hide_the_columns_of_a_short_file():
    _, scored, _ = score_with(b"1,wood\n2,50.5,wood,-4,2024-02-02,no,x,y,z\n3,wood,4", 4, NEW[:4])
    assert scored["parcel_id"].tolist() == [*NEW["parcel_id"][:4], "1", "2", "3"]


def test_a_sparse_column_beside_the_table_comes_back():
    _, scored, _ = score(as_csv(NEW.assign(**{"": "", "remark": ["call first", *[""] * 39]})))
    assert scored["remark"].tolist() == ["call first", *[""] * 39]
