from dataclasses import replace

import numpy as np
import pytest

from bqr_core.scoring.answers import decide_rows
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Policy
from bqr_core.studies.what_if.smallest_changes import observed_values, smallest_changes
from bqr_core.work import drain
from tests.parcels import parcel, parcel_model, parcel_run

ALL_BUT_LOAD = ("crate", "chill", "sent")


def search(locked=(), model=None, **values):
    model = model or parcel_model()
    return drain(smallest_changes(model, parcel(**values), observed_values(model, parcel_run()), locked))


def decision(**values):
    return decide_rows(parcel_model(), parcel(**values)).decisions[0]


def test_a_case_in_review_is_shown_a_way_to_each_answer():
    case = {"load": 50, "crate": "steel"}
    assert decision(**case) == REVIEW
    suggestions, training = search(**case).suggestions, parcel_run().dataset.features.iloc[parcel_run().split.train]
    assert {each.decision for each in suggestions} == {NO, YES}
    for each in suggestions:
        assert decision(**case | each.edits) == each.decision
        assert all(parcel(**each.edits)[name][0] in set(training[name]) for name in each.edits)


def test_the_move_along_one_column_is_the_shortest_there_is():
    (best,) = search(ALL_BUT_LOAD, load=20, crate="steel").suggestions
    loads = observed_values(parcel_model(), parcel_run())["load"].to_numpy()
    p = parcel_model().predict(parcel(crate="steel").loc[[0] * len(loads)].assign(load=loads)).probability
    assert best.edits == {"load": loads[p > 0.75].min()}
    assert best.edits["load"] == pytest.approx(50 + 8 * np.log(3), abs=1)  # where the rule behind the labels gives 75%


def test_two_columns_change_when_neither_is_enough_and_neither_moves_too_far():
    case = {"load": 15, "crate": "foam"}
    highest = [parcel_model().predict(parcel(load=90, crate=crate)).probability[0] for crate in ("foam", "wood")]
    model = replace(parcel_model(), policy=Policy(0.25, np.mean(highest)))
    (best,) = search(("chill", "sent"), model, **case).suggestions
    assert (best.edits.keys(), best.decision) == ({"load", "crate"}, YES)
    loads = observed_values(model, parcel_run())["load"]
    nearer = parcel(crate=best.edits["crate"], load=loads[loads < best.edits["load"]].max())
    assert decide_rows(model, nearer).decisions[0] == REVIEW


def test_locked_columns_stay_and_an_impossible_flip_is_said_to_be_so():
    result = search(("load", "crate"), load=12, crate="foam")
    assert not result.suggestions
    assert "No change" in result.verdict
    assert search(load=12, crate="foam").suggestions


def test_review_is_offered_when_no_flip_is_in_reach():
    result = search(model=replace(parcel_model(), policy=Policy(0.25, 1)), load=20)
    assert {each.decision for each in result.suggestions} == {REVIEW}
    assert result.verdict.endswith("These send it to review.")


def test_every_unfamiliar_cell_has_to_change():
    case = {"load": 900, "crate": "wicker"}
    suggestions = search(**case).suggestions
    assert suggestions
    for each in suggestions:
        assert each.edits.keys() >= case.keys()
        assert decision(**each.edits) == each.decision != REVIEW
    assert '"crate" stays unfamiliar' in search(("crate",), **case).verdict


def test_an_uncertified_policy_cannot_be_escaped():
    result = search(model=replace(parcel_model(), policy=Policy(0, 1, standing="uncertified")))
    assert (result.suggestions, "every case" in result.verdict) == ((), True)
