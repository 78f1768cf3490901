from dataclasses import replace

import numpy as np

from bqr_core.figures.what_if.decision_map import decision_regions
from bqr_core.figures.what_if.edits import probability_strip
from bqr_core.figures.what_if.shift import shift_bars
from bqr_core.studies.what_if.cases import cases_of_run
from bqr_core.studies.what_if.decision_map import decision_map
from bqr_core.studies.what_if.edits import what_if
from bqr_core.studies.what_if.shift import crowd_of, shift
from tests.parcels import parcel, parcel_model, parcel_run


def model():
    return replace(parcel_model(), class_names=("<i>no", "%{yes}"))


def literal(figure):
    text = str(figure.to_dict())
    return "&lt;i&gt;no" in text and "<i>" not in text and "%{yes}" not in text


def test_the_strip_shows_the_policys_zones_and_both_probabilities():
    result = what_if(model(), parcel(load=20), {"load": 60.0})
    zones, _, before, now = (figure := probability_strip(result)).data
    assert (list(zones.base), list(zones.x)) == ([0, 0.25, 0.75], [0.25, 0.5, 0.25])
    assert [*before.x, *now.x] == result.answers.prediction.probability.tolist()
    assert literal(figure)


def test_the_map_shows_the_decisions_and_the_case():
    result = decision_map(model(), parcel(load=33, crate="wood"), "load", "crate")
    regions, *_, case = (figure := decision_regions(result)).data
    np.testing.assert_array_equal(regions.z, result.decisions)
    assert (case.x[0], figure.layout.yaxis.ticktext[case.y[0]]) == (33, "wood")
    assert literal(figure)


def test_the_bars_show_the_counts_before_and_after():
    result = shift(model(), crowd_of(model(), cases_of_run(parcel_run())), "load", "add", 9.0)
    figure = shift_bars(result)
    assert [list(bars.y) for bars in figure.data] == [list(result.moves.sum(axis=1)), list(result.moves.sum(axis=0))]
    assert literal(figure)
