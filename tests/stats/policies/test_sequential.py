import numpy as np
import pytest
from scipy.special import betainc, betaln

from bqr_core.stats.policies import sequential
from bqr_core.stats.policies.sequential import FIRST_SHARE, watch


def mixture(wrong, rows, cap):
    return np.exp(watch(np.arange(rows) < wrong, cap).log_evidence[-1]) / FIRST_SHARE


def closed_form(k, n, cap):
    def log_beta(p, q):
        return np.log(betainc(p, q, 1 - cap)) + betaln(p, q)

    a, b = 3 / (1 - cap), 3 / cap
    return np.exp(log_beta(b + n - k, a + k) - log_beta(b, a) - k * np.log(cap) - (n - k) * np.log1p(-cap))


@pytest.mark.parametrize(("wrong", "rows", "expected"), [(10, 100, 0.5253), (20, 100, 28.66), (150, 1000, 48_823)])
def test_one_batch_gives_the_beta_mixture(wrong, rows, expected):
    assert mixture(wrong, rows, 0.1) == pytest.approx(expected, rel=2e-4)


@pytest.mark.parametrize(("wrong", "rows", "cap"), [(12, 1000, 0.005), (3, 200, 0.02), (70, 100, 0.5), (0, 50, 0.3)])
def test_other_caps_match_the_closed_form(wrong, rows, cap):
    assert mixture(wrong, rows, cap) == pytest.approx(closed_form(wrong, rows, cap), rel=1e-3)


@pytest.mark.parametrize(("wrong", "rows"), [(0, 20), (0, 60), (2, 100), (5, 100), (60, 1000), (85, 1000), (0, 0)])
def test_holding_is_the_mirror_image(wrong, rows):
    expected = "holding" if closed_form(rows - wrong, rows, 0.9) >= 20 else "too_early"
    assert watch(np.arange(rows) < wrong, 0.1).status == expected


def test_the_order_of_the_rows_is_not_trusted():
    random = np.random.default_rng(0)
    wrong, months = random.random(2000) < 0.05, random.integers(12, size=2000)
    worst_first = np.argsort(~wrong)
    assert watch(wrong[worst_first], 0.1).status == "holding"
    assert watch(wrong[worst_first], 0.1, months[worst_first]).log_evidence == pytest.approx(
        watch(wrong, 0.1, months).log_evidence
    )


def test_a_later_reading_keeps_the_earlier_evidence():
    wrong, months = np.random.default_rng(0).random(1200) < 0.1, np.arange(1200) // 100
    assert watch(wrong[:500], 0.1, months[:500]).log_evidence == pytest.approx(
        watch(wrong, 0.1, months).log_evidence[:5]
    )


def test_false_alarms_are_rare_at_the_cap_itself():
    random, months = np.random.default_rng(0), np.arange(1200) // 50
    alarms = [watch(random.random(1200) < 0.1, 0.1, months).status == "broken" for _ in range(300)]
    assert np.mean(alarms) <= 0.05


def test_weights_decide_whether_a_cap_holds():
    random = np.random.default_rng(0)
    weights = np.where(random.random(3000) < 0.2, 10.0, 1.0)
    light_wrong, heavy_wrong = (random.random(3000) < np.where(weights > 1, *by) for by in ((0.01, 0.18), (0.25, 0.02)))
    assert [watch(light_wrong, 0.1, weights=given).status for given in (None, weights)] == ["broken", "holding"]
    assert [watch(heavy_wrong, 0.1, weights=given).status for given in (None, weights)] == ["holding", "broken"]


def test_a_heavy_case_that_is_still_to_come_is_allowed_for():
    wrong, weights = np.arange(100) < 30, np.ones(100)
    assert watch(wrong, 0.1, weights=weights).status == "broken"
    assert watch(wrong, 0.1, weights=weights, heaviest=(500, 1)).status == "too_early"


def test_twice_the_cap_is_caught_within_a_hundred_cases():
    random = np.random.default_rng(0)
    alarms = [watch(random.random(250) < 0.2, 0.1, np.arange(250) + 1).alarm or np.inf for _ in range(200)]
    assert np.median(alarms) <= 100


def test_a_turn_after_a_long_good_year_is_caught_and_dated():
    random, days = np.random.default_rng(0), np.arange(7000) // 20
    runs = [random.random(7000) < np.where(days < 300, 0.05, 0.2) for _ in range(20)]
    watches = [watch(wrong, 0.1, days) for wrong in runs]
    assert {watch(wrong, 0.1).status for wrong in runs} == {"holding"}  # without dates, the good year hides it
    assert min(each.alarm for each in watches) >= 300
    assert np.median([each.alarm for each in watches]) <= 320
    assert np.median([abs(each.since - 300) for each in watches]) <= 3


def test_holding_is_withheld_while_the_latest_cases_look_bad():
    wrong = np.append(np.arange(5000) % 25 == 0, np.arange(60) % 3 == 0)
    assert watch(wrong, 0.1, np.arange(5060) // 20).status == "too_early"


def test_very_many_batches_are_merged(monkeypatch):
    monkeypatch.setattr(sequential, "MOST_BATCHES", 4)
    assert watch(np.zeros(10), 0.1, np.arange(10)).times.tolist() == [3, 7, 9]
