"""A row that a scored file sends to review for a cell that may be misread is in review on What if too."""

from dataclasses import replace

import pandas as pd
import pytest

from bqr_core.data.reading import ReadOptions
from bqr_core.scoring.scored_file import score_in_memory
from bqr_core.stats.policies.policy import REVIEW
from bqr_core.studies.what_if.cases import cases_of_file, held_out_file
from bqr_core.studies.what_if.decision_map import decision_map
from bqr_core.studies.what_if.edits import what_if
from bqr_core.studies.what_if.shift import crowd_of, shift
from bqr_core.studies.what_if.smallest_changes import observed_values, smallest_changes
from bqr_core.work import drain
from tests.parcels import as_csv, parcel, parcel_model, parcels, run_on


@pytest.fixture(scope="module")
def model():
    return replace(parcel_model(), policy=None)


@pytest.fixture(scope="module")
def cases(model):
    content = as_csv(parcels(3, seed=1).assign(chill=["", "abc", "-4"]))
    return cases_of_file(drain(score_in_memory(model, content, ReadOptions()))[0])


def in_review(model, row, **edits):
    return (what_if(model, row, edits).answers.decisions == REVIEW).tolist()


def test_the_case_stays_in_review_until_that_cell_is_edited(model, cases):
    row = cases.at(1).row
    assert in_review(model, cases.at(0).row) == [False, False]
    assert in_review(model, row, load=20.0) == [True, True]
    assert in_review(model, row, chill=-4.0) == [True, False]
    assert what_if(model, row, {}).answers.unfamiliar.warnings[1] == 'chill is "abc", which cannot be read as a number'


def test_the_other_views_agree(model, cases):
    row, crowd = what_if(model, cases.at(1).row, {}).row, crowd_of(model, cases)
    assert (decision_map(model, row, "load", "crate").decisions == REVIEW).all()
    suggestions = drain(smallest_changes(model, row, observed_values(model))).suggestions
    assert {"chill" in suggestion.edits for suggestion in suggestions} == {True}
    assert shift(model, crowd, "chill", "add", 1).after[REVIEW] == 1
    assert shift(model, crowd, "chill", "set", -4.0).after[REVIEW] == 0


@pytest.mark.parametrize("edit", [{"chill": "abc"}, {"load": -1.0}])
def test_an_unreadable_or_newly_negative_edit_goes_to_review(model, edit):
    assert in_review(model, parcel(), **edit) == [False, True]


def test_the_held_out_rows_score_as_they_were_judged_though_their_times_had_offsets():
    times = pd.date_range("2024-01-01", periods=200, freq="5h", tz="Asia/Tokyo")
    run = run_on(as_csv(parcels(200).assign(sent=times)))
    scored, _ = drain(score_in_memory(run.model, held_out_file(run), ReadOptions()))
    assert scored.probability == pytest.approx(run.held_out.scores.probability, abs=1e-6)
    assert not scored.rows.doubts
