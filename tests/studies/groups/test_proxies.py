import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.roles import Roles
from bqr_core.studies.groups.proxies import find_proxies, protected_looking

ROWS = 4000
MEMBER = np.random.default_rng(0).random(ROWS) < 0.3


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def dataset(protect=("origin",), rows=ROWS, **inputs):
    frame = pd.DataFrame(inputs).assign(origin=np.where(MEMBER, "abroad", "home"), y=np.arange(ROWS) % 2)
    return build_dataset(Source.of("people", frame[:rows]), Choice(target="y", roles=Roles(protect=protect)))


def test_a_stand_in_is_named_with_its_true_auc(rng):
    [found] = find_proxies(dataset(height=rng.normal(size=ROWS) + 1.5 * MEMBER, noise=rng.normal(size=ROWS)))
    [height] = found.stand_ins
    assert height.column == "height"
    assert height.auc.value == pytest.approx(norm.cdf(1.5 / np.sqrt(2)), abs=0.025)


def test_a_postcode_stands_in_though_its_numbers_are_in_no_order(rng):
    postcode = 10_000 + 2 * rng.integers(60, size=ROWS) + (MEMBER ^ (rng.random(ROWS) < 0.05))
    assert [one.column for one in find_proxies(dataset(area=postcode))[0].stand_ins] == ["area"]


def test_many_levels_that_could_be_learnt_by_heart_are_no_stand_in(rng):
    [found] = find_proxies(dataset(shop=[f"s{shop}" for shop in rng.integers(900, size=ROWS)]))
    assert found.stand_ins == ()
    assert found.together.auc.value == pytest.approx(0.5, abs=0.04)


def test_weak_inputs_can_stand_in_together(rng):
    [found] = find_proxies(dataset(**{f"x{place}": rng.normal(size=ROWS) + 0.5 * MEMBER for place in range(9)}))
    assert found.stand_ins == ()
    assert found.together.auc.value == pytest.approx(norm.cdf(1.5 / np.sqrt(2)), abs=0.04)


def test_too_few_rows_do_not_reassure(rng):
    assert "too few" in find_proxies(dataset(rows=80, x=rng.normal(size=ROWS)))[0].account


def test_inputs_that_look_protected_are_told_from_those_that_do_not(rng):
    looking = ["Sex", "applicantAge", "age_group", "marital-status", "DateOfBirth", "Ethnicity"]
    inputs = {name: rng.normal(size=ROWS) for name in (*looking, "account_age", "mileage", "trace", "Sussex", "race")}
    found = protected_looking(dataset(("race",), **inputs, q7=rng.choice(["Male", "Female"], ROWS)))
    assert found == (*looking, "q7")
