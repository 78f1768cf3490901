import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError
from bqr_core.data.columns import convert, judge
from bqr_core.data.labels import make_labels


def labels_of(cells, positives=(), threshold=None):
    frame = pd.DataFrame({"outcome": cells})
    (column,) = judge(frame)
    return make_labels(convert(frame["outcome"], column), column, positives, threshold)


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("No", "Yes"),
        ("0", "1"),
        ("-1", "1"),
        ("1", "2"),
        ("FALSE", "TRUE"),
        ("not fire", "fire"),
        ("non-smoker", "smoker"),
        *(
            ("NonCardiac", "Cardiac"),
            ("nonsmoker", "Smoker"),
            ("NotPaidBack", "paid_back"),
            ("Nichtraucher", "Raucher"),
        ),
        *(("Não", "Sim"), ("N", "S"), ("Hayır", "Evet"), ("nie", "tak"), ("Нет", "Да"), ("ΟΧΙ", "ΝΑΙ"), ("否", "是")),
        *(("FAUX", "VRAI"), ("لا", "نعم"), ("Nee", "Ja"), ("未流失", "流失")),
    ],
)
def test_the_usual_positive_class_is_chosen_even_when_it_is_commoner(negative, positive):
    labels = labels_of([positive] * 7 + [negative] * 4)
    assert labels.class_names == (negative, positive)
    assert labels.values.tolist() == [True] * 7 + [False] * 4


def test_a_word_that_only_starts_like_a_negation_is_none():
    assert labels_of(["normal"] * 4 + ["faulty"] * 7).class_names == ("faulty", "normal")


def test_with_no_convention_the_rarer_class_is_positive_and_the_user_is_told():
    labels = labels_of(["good"] * 7 + ["bad"] * 4)
    assert labels.class_names == ("good", "bad")
    assert '"bad" counts as positive' in labels.notes[0]


@pytest.mark.parametrize("typed", ["yes", " YES ", "'Yes'", "Y", "true"])
def test_the_positive_value_is_cleaned_as_labels_are(typed):
    assert labels_of(["Yes", " yes", "YES", "no", "No", "no", "no"], [typed]).values.sum() == 3


@pytest.mark.parametrize("typed", ["2", "2.0", " 2 ", "2,0"])
def test_a_numeric_positive_value_matches_by_value(typed):
    assert labels_of([2, 2, 2, 4, 4, 4, 4], [typed]).values.sum() == 3


def test_booleans_answer_to_true_and_to_one():
    for typed in ("True", "1"):
        assert labels_of([True] * 3 + [False] * 4, [typed]).values.sum() == 3


def test_mixed_words_for_yes_and_no_are_two_classes():
    cells = ["yes", "yes", "Y", "1", "TRUE", "no", "no", "N", "0"]
    for positives in ([], ["yes"]):
        labels = labels_of(cells, positives)
        assert labels.values.tolist() == [True] * 5 + [False] * 4
        assert labels.class_names == ("no", "yes")


def test_several_values_can_be_positive():
    labels = labels_of(["low", "mid", "high"] * 4, ["high", "MID"])
    assert labels.values.tolist() == [False, True, True] * 4
    assert labels.class_names == ("low", "high or mid")


def test_class_names_differ_even_when_a_value_is_called_other():
    labels = labels_of(["other", "a", "b", "c", "d"] * 4, ["other"])
    assert labels.class_names == ("not other", "other")


def test_a_threshold_is_strict_and_gives_the_latent():
    labels = labels_of([1.0, 2, 3, np.nan, 3, 4.5, 5, 6], threshold=3)
    assert labels.labelled.sum() == 7
    assert labels.values.tolist() == [False] * 4 + [True] * 3
    assert labels.latent.tolist() == [-2, -1, 0, 0, 1.5, 2, 3]
    assert labels.class_names == ("at most 3", "above 3")


def test_a_target_that_looks_like_a_row_number_can_still_be_cut():
    assert labels_of(np.arange(1, 201), threshold=150).values.sum() == 50


@pytest.mark.parametrize(
    ("cells", "settings", "words"),
    [
        (["a"] * 9, {}, "only one class"),
        (["x", None] * 9, {}, "if a blank means no"),
        ([None] * 9, {}, "empty in every row"),
        ([0] * 9 + [1], {}, "has only 1 row"),
        (["a", "b", "c"] * 4, {}, "3 values.*which count as positive"),
        ([0.5, 1.5, 2.5] * 4, {}, "or give a threshold"),
        (["a", "b"] * 4, {"positives": ["c"]}, 'No row of "outcome" is "c".*"a" and "b"'),
        (["a", "b"] * 4, {"positives": ["a", "b"]}, "Every value"),
        (["a", "b"] * 4, {"threshold": 1}, "needs numbers"),
        ([0.5, 1.5, 2.5] * 4, {"threshold": 2.5}, "runs from 0.5 to 2.5"),
        (["2024-01-31", "2024-02-15"] * 4, {}, "holds dates"),
    ],
)
def test_a_refusal_names_its_cause(cells, settings, words):
    with pytest.raises(InputError, match=words):
        labels_of(cells, **settings)
