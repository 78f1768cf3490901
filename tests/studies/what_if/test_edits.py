from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError
from bqr_core.data.reading import ReadOptions
from bqr_core.models.classifier import classifier_of
from bqr_core.scoring.scored_file import score_in_memory
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Policy
from bqr_core.studies.what_if.cases import cases_of_file, cases_of_run
from bqr_core.studies.what_if.decision_map import decision_map
from bqr_core.studies.what_if.edits import as_shown, change_text, what_if
from bqr_core.studies.what_if.shift import crowd_of, shift, shift_value
from bqr_core.work import drain
from tests.parcels import as_csv, parcel, parcel_model, parcel_run, parcels


def chance_of(rows):
    return classifier_of(parcel_model()).predict_proba(rows)[:, 1]


def decisions_of(rows):
    return np.digitize(chance_of(rows), [0.25, 0.75])


def test_an_edit_gives_the_librarys_answer_for_the_edited_row():
    row, edits = parcel(load=20), {"load": 85.0, "crate": "WOOD", "chill": None, "sent": "2024-05-06", "note": "ring"}
    result = what_if(parcel_model(), row, edits | {"no such column": 1.0})
    np.testing.assert_allclose(result.answers.prediction.probability, chance_of(pd.concat([row, parcel(**edits)])))
    assert (result.changed, result.answer_names) == (tuple(edits), ("no", "yes"))
    assert result.answers.decisions.tolist() == [NO, YES]
    assert row["load"][0] == 20


def test_an_edit_to_the_same_value_is_no_change():
    result = what_if(parcel_model(), parcel(load=20, crate="wood"), {"load": 20.0, "crate": "wood", "note": None})
    assert not result.changed
    assert result.answers.prediction.probability[0] == result.answers.prediction.probability[1]


@pytest.mark.parametrize(
    ("cell", "shown"), [(1 / 3, 0.3333333), (-2e-9 / 3, -6.666667e-10), (98765432.19, 98765432.19), (np.nan, None)]
)
def test_only_a_computed_number_is_shown_rounded(cell, shown):
    assert as_shown(cell) == shown


def test_a_chance_that_rounds_to_a_half_says_which_side_it_is_on():
    low, high = 20.0, 85.0
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (low, middle) if chance_of(parcel(load=middle))[0] > 0.5 else (middle, high)
    verdict = what_if(parcel_model(), parcel(load=low), {"load": high}).verdict
    assert "goes from just under 50% to just over 50%" in verdict


def test_typing_the_rounded_value_back_leaves_the_real_one():
    result = what_if(parcel_model(), parcel(load=100 / 3), {"load": 33.33333})
    assert (result.changed, result.row["load"][0]) == ((), 100 / 3)


def test_an_unfamiliar_edit_goes_to_review_however_sure():
    result = what_if(parcel_model(), parcel(load=85), {"load": 5000.0})
    assert result.answers.prediction.probability[1] > 0.9
    assert (result.answers.decisions.tolist(), result.answers.unfamiliar.mask.tolist()) == (
        [YES, REVIEW],
        [False, True],
    )


def test_a_time_is_shown_to_the_second_and_a_change_of_seconds_is_spelt_out():
    moment = pd.Timestamp("2024-05-06 07:08:09.75")
    assert as_shown(moment) == "2024-05-06 07:08:09"
    assert "07:08:00" in change_text("sent", moment, moment.floor("min"))


@pytest.mark.parametrize(
    ("effects", "load", "policy", "expected"),
    [
        ([2, -1, 1, 0, 0], 60, Policy(), None),
        ([-1.2, -1.1, 1.05, 1, 1], 60, Policy(), "other columns"),
        ([-1, -1, -1, 0, 0], 60, Policy(), "average row"),
        ([1, 1, 1, 0, 0], 40, Policy(), "average row"),
        ([-1, -1, -1, 0, 0], 40, Policy(0.05, 0.05), "policy"),
    ],
)
def test_reasons_that_lean_against_the_answer_are_accounted_for(effects, load, policy, expected):
    result = what_if(replace(parcel_model(), policy=policy), parcel(load=load, crate="steel"), {})
    result = replace(result, answers=replace(result.answers, effects=np.array([effects] * 2, dtype=float)))
    assert result.outweighed_by(1) == expected
    assert bool(result.despite_reasons(1)) == bool(expected)


def test_each_row_has_a_name_that_finds_it_and_no_other():
    cases = cases_of_run(parcel_run())
    cases = replace(cases, keys=pd.DataFrame({"id": ["2", "2", None, "7", *[None] * 796]}))
    assert [cases.name_of(row) for row in (0, 1, 2, 6)] == ["2", "row 2", "3", "row 7"]
    assert [cases.find(cases.name_of(row)) for row in range(8)] == list(range(8))


def test_cases_are_ranked_among_held_out_rows():
    run = parcel_run()
    cases, held_out = cases_of_run(run), run.split.held_out
    p, labels = chance_of(run.dataset.features), run.dataset.labels
    assert cases.least_sure[0] == held_out[np.abs(p - 0.5)[held_out].argmin()]
    assert cases.surely_wrong[0] == held_out[np.abs(p - labels)[held_out].argmax()]
    assert set(cases.surely_wrong) == {row for row in held_out if (p[row] > 0.5) != labels[row]}
    assert "held out" in cases.at(held_out[0]).about
    assert "a training row" in cases.at(run.split.train[0]).about


def test_a_row_is_found_by_identifier_or_number():
    cases, table = cases_of_run(parcel_run()), parcels()
    assert (cases.find(f" {table['parcel_id'][41]} "), cases.find("42")) == (41, 41)
    assert cases.at(41).row["load"][0] == table["load"][41]
    for wanted in ("0", "nobody", "9" * 5000):
        with pytest.raises(InputError, match='a value of "parcel_id", or a row number from 1 to 800'):
            cases.find(wanted)


def cases_in(frame):
    return cases_of_file(drain(score_in_memory(parcel_model(), as_csv(frame), ReadOptions()))[0])


def test_an_identifier_is_found_as_the_file_spells_it():
    names = ["Acme Inc.", "Ann  Lee", "ＡＢ1", "7.0", "'t Hoen"]
    cases = cases_in(parcels(5).assign(parcel_id=names))
    assert [cases.find(name) for name in [*names, "ann lee"]] == [0, 1, 2, 3, 4, 1]


def test_an_input_under_another_spelling_is_no_identifier():
    cases = cases_in(parcels(5).drop(columns="parcel_id").rename(columns={"load": "LOAD"}))
    assert cases.at(0).about == "Row 1."


def test_each_cell_of_a_map_is_the_models_decision_there():
    result = decision_map(parcel_model(), parcel(load=33, crate="steel"), "load", "crate")
    for crate, decisions in zip(result.y.values, result.decisions, strict=True):
        rows = parcel(crate=crate).loc[[0] * len(result.x.values)].assign(load=result.x.values.to_numpy())
        assert decisions.tolist() == decisions_of(rows).tolist()
    assert [result.decisions[result.centres[kind]] for kind in (NO, REVIEW, YES)] == [NO, REVIEW, YES]
    assert result.y.values[result.y.own_place] == "steel"


def test_a_map_of_one_answer_speaks_only_of_the_values_on_it():
    result = decision_map(parcel_model(), parcel(load=88), "chill", "sent")
    assert (set(result.decisions.ravel()), set(result.centres)) == ({YES}, {YES})
    assert "this map" in result.verdict


@pytest.mark.parametrize(
    ("column", "how", "text", "change"),
    [
        ("load", "add", "-7", lambda rows: rows["load"] - 7),
        ("load", "percent", "10", lambda rows: rows["load"] * 1.1),
        ("crate", "set", "wood", lambda rows: "wood"),
        ("sent", "add", "400", lambda rows: rows["sent"] + pd.Timedelta(days=400)),
    ],
)
def test_a_shift_counts_how_the_held_out_decisions_move(column, how, text, change):
    model, run = parcel_model(), parcel_run()
    value = shift_value(model.encoder[column], how, text)
    result = shift(model, crowd_of(model, cases_of_run(run)), column, how, value)
    rows = run.held_out.features
    before, after = decisions_of(rows), decisions_of(rows.assign(**{column: change}))
    assert result.moves.tolist() == [[np.sum((before == was) & (after == now)) for now in range(3)] for was in range(3)]
    assert result.moved == np.sum(before != after)


def test_a_shift_out_of_range_sends_every_row_to_review():
    model, rows = parcel_model(), len(parcel_run().held_out)
    result = shift(model, crowd_of(model, cases_of_run(parcel_run())), "load", "add", 1000.0)
    assert (result.after.tolist(), result.unfamiliar) == ([0, rows, 0], rows)
