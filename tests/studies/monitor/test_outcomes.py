import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.monitoring import saved
from bqr_core.data.dataset import Choice
from bqr_core.data.reading import ReadOptions
from bqr_core.errors import InputError
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.monitor.cases import Layout, read_cases, table_to_train_on
from bqr_core.studies.monitor.outcomes import truth_within

NAN = np.nan


def model():
    return saved(Goal(max_error=0.1), False)[0]


def joined(keys, outcomes, risks=None):
    cases = pd.DataFrame({"id": keys, "risk": risks or range(len(keys)), "size": 100})
    return read_cases(model(), cases.to_csv(index=False).encode(), outcomes.encode(), Layout(join_on="ID"))


@pytest.mark.parametrize(
    ("names", "positives", "cells", "expected"),
    [
        (("0", "1"), ("1",), ["1.0", " no", "TRUE", "", "n/a"], [1, 0, 1, NAN, NAN]),
        (("yes", "no"), ("no",), ["N", "y"], [1, 0]),
        (("paid", "lost"), ("lost",), ["Lost", "paid", "pending"], [1, 0, NAN]),
        (("paid", "late or lost"), (), ["late", "lost", "paid"], [1, 1, 0]),
        (("not lost", "lost"), ("lost",), ["lost", "paid", "sold"], [1, 0, 0]),
        (("not spam", "spam"), ("spam",), ["spam", "not spam", "unread"], [1, 0, NAN]),
        (("paid", "not paid"), (), ["paid", "sold"], [0, 1]),
        (("at most 2.5", "above 2.5"), (), ["2.5", "2.6", "", "-1"], [0, 1, NAN, 0]),
        (("0", "1"), ("1",), ["0", "0"], [0, 0]),
    ],
)
def test_outcomes_are_read_as_in_training(names, positives, cells, expected):
    analysis = replace(model().analysis, choice=Choice(target="Paid Back", positives=positives))
    asking = replace(model(), class_names=names, analysis=analysis)
    truth = truth_within(asking, pd.DataFrame({"paid_back": cells}), None, ReadOptions())
    np.testing.assert_array_equal(truth.values, expected)
    assert bool(truth.warnings) == any(cell in ("pending", "unread") for cell in cells)


def test_outcomes_in_other_words_are_refused():
    with pytest.raises(InputError, match=r'"good" and "bad", but the model knows "0" and "1"'):
        truth_within(model(), pd.DataFrame({"lost": ["good", "bad"]}), None, ReadOptions())


def test_a_join_reports_every_key_that_does_not_pair_off():
    outcomes = "id;result\n1;1\n2.0;0\n2;0\n3;1\n3;0\n5;1\n6;0\n9;1\n"
    cases = joined(["001", "002", "003", "004", "005", "005", "006", "006"], outcomes, [0, 1, 2, 3, 1, 1, 1, 2])
    np.testing.assert_array_equal(cases.truth.values[cases.fresh], [1, 0, NAN, NAN, 1, NAN, NAN])
    assert cases.truth.keys == {
        "unmatched_cases": 1, "unmatched_outcomes": 1, "repeated_outcomes": 1, "conflicting_outcomes": 1,
        "repeated_cases": 1, "shared_keys": 1,
    }  # fmt: skip
    assert len(cases.truth.warnings) == 6
    table = pd.read_csv(io.BytesIO(table_to_train_on(cases)))
    assert list(table) == ["id", "risk", "size", "lost"]
    np.testing.assert_array_equal(table["lost"], cases.truth.values[cases.fresh])


def test_blank_keys_match_nothing():
    np.testing.assert_array_equal(joined(["a", "", "b"], "id,lost\nA,1\n,1\nb,0\n").truth.values, [1, NAN, 0])


@pytest.mark.parametrize(
    ("outcomes", "cause"),
    [
        ("id,lost\nx,1\ny,0\n", 'No "id" is in both files'),
        ("name,lost\na,1\nb,0\n", 'file of outcomes: There is no column called "ID"'),
        ("id,first,second\na,1,1\nb,0,0\n", "Say which of its columns"),
    ],
)
def test_a_join_that_cannot_be_made_names_the_cause(outcomes, cause):
    with pytest.raises(InputError, match=cause):
        joined(["a", "b"], outcomes)
