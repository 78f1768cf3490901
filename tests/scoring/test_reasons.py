import numpy as np

from bqr_core.models.attribution import attribute
from bqr_core.scoring.answers import answer_rows
from bqr_core.scoring.reasons import reasons
from bqr_core.work import drain
from tests.parcels import parcel, parcel_model, parcel_run


def test_reasons_are_the_largest_effects_with_their_direction():
    effects = np.array([[0.5, -2.0, 0.0, 0.0, 0.0]])
    assert reasons(parcel_model(), parcel(load=88.5, crate="foam", chill=np.nan), effects).tolist() == [
        [
            'crate is "foam", which points to "no"',
            'load is 88.5 (high), which points to "yes"',
            "chill is missing, which makes no difference",
        ]
    ]


def test_reasons_find_the_rule_that_made_the_labels():
    heavy, light = (
        answer_rows(parcel_model(), row).reasons[0] for row in (parcel(load=85, crate="wood"), parcel(load=12))
    )
    assert set(heavy[:2]) == {'load is 85 (high), which points to "yes"', 'crate is "wood", which points to "yes"'}
    assert light[0] == 'load is 12 (low), which points to "no"'


def test_the_first_reason_is_nearly_always_that_of_exact_shap_values():
    model, rows = parcel_model(), parcel_run().dataset.features.iloc[:100]
    exact = drain(attribute(model.scorer, rows, method="exact"))
    leading = np.array(exact.columns)[np.abs(exact.values).argmax(axis=1)]
    named = [reason.split()[0] for reason in answer_rows(model, rows).reasons[:, 0]]
    assert np.mean(leading == named) >= 0.85
