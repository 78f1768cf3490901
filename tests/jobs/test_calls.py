from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.samples import load_sample
from bqr_core.jobs.calls import KeyedCall
from bqr_core.records import Recipe
from bqr_core.work import Call, Progress, drain


@dataclass(frozen=True, eq=False)
class Numbers:
    values: np.ndarray


@dataclass
class Changeable:
    count: int


def study(subject, knob=1):
    return Numbers(np.arange(knob))


def stepwise(subject, knob=1):
    yield Progress(0.5)
    return knob


def prepared(subject, knob=1):
    return stepwise(subject, knob + 1)


def key(*args, **kwargs):
    return KeyedCall(study, *args, **kwargs).key


def test_the_same_call_has_one_key_however_it_is_spelt():
    assert key(Recipe()) == key(Recipe(), 1) == key(knob=1, subject=Recipe())
    assert key(load_sample("d1", 200)) == key(load_sample("d1", 200))
    assert key(float("nan")) == key(float("nan"))


def test_the_study_and_every_argument_tell_calls_apart():
    row = pd.DataFrame({"a": [1.0], "b": ["x"]})
    subjects = [None, "1", 1, (1,), {1: 1}, {1}, Recipe(), Recipe(seed=1), row, row.assign(a=1 + 1e-15)]
    subjects += [row.rename(columns={"a": "c"}), load_sample("d1", 200), load_sample("d1", 200, seed=1)]
    keys = [KeyedCall(one, subject, knob).key for one in (study, stepwise) for subject in subjects for knob in (1, 2)]
    assert len(set(keys)) == len(keys)


def test_a_result_stands_for_the_call_that_made_it():
    quick, slow, other = KeyedCall(study, "a").compute(), drain(KeyedCall(study, "a").work()), KeyedCall(study, "b")
    assert key(quick) == key(slow) != key(other.compute())
    with pytest.raises(TypeError, match="ndarray"):
        key(replace(quick))


@pytest.mark.parametrize(
    "value", [np.arange(3), pd.DataFrame({"a": [1, 2]}), pd.Series([1]), lambda: 0, object(), Changeable(1), [b"x"]]
)
def test_what_cannot_be_told_apart_is_refused(value):
    with pytest.raises(TypeError):
        key(value)


def test_a_study_that_could_hide_an_argument_is_refused():
    def inner():
        return study

    for hiding in (inner, lambda: 0, Changeable(1).__eq__):
        with pytest.raises(TypeError):
            KeyedCall(hiding)


def test_only_a_generator_runs_on_the_shared_worker():
    assert isinstance(next(KeyedCall(stepwise, "a").work()), Progress)
    assert isinstance(next(KeyedCall(study, "a").work()), Call)
    assert drain(KeyedCall(prepared, "a", 4).work()) == 5
