import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta, binom

from bqr_core import InputError, certify
from bqr_core.stats.policies.certification import (
    certify_curve,
    class_cutoff,
    more_rows_needed,
    promising_cap,
    rows_to_certify,
)
from bqr_core.stats.retention import retain

RANKS = (np.arange(4000) + 0.5) / 4000  # a population, from its surest row to its least sure


def outcomes(wrong, confidence=None):
    wrong = np.asarray(wrong, dtype=bool)
    return np.zeros(len(wrong), bool), wrong, np.linspace(0.5, 0.01, len(wrong)) if confidence is None else confidence


@pytest.mark.parametrize(("cap", "rows"), [(0.1, 22), (0.05, 45), (0.01, 230)])
@pytest.mark.parametrize("with_pilot", [False, True])
def test_the_fewest_faultless_rows_that_certify(cap, rows, with_pilot):
    pilot = outcomes(np.zeros(500)) if with_pilot else None
    enough, short = (certify(*outcomes(np.zeros(n)), max_error=cap, pilot=pilot) for n in (rows, rows - 1))
    assert (enough.threshold, enough.retention, enough.n_errors) == (0.0, 1.0, 0)
    assert (short.threshold, short.retention) == (None, 0.0)


@pytest.mark.parametrize("cap", [0.005, 0.1, 0.5, 0.9])
def test_each_rung_is_the_first_count_that_passes(cap):
    errors = np.array([0, 1, 2, 7, 100, 5000])
    rungs = rows_to_certify(errors, cap)
    assert (binom.cdf(errors, rungs, cap) <= 0.1).all()
    assert (binom.cdf(errors, rungs - 1, cap) > 0.1).all()


def error_rates(cumulative):
    """Each row's chance of error, given the error among all rows up to it."""
    return np.diff(cumulative * np.arange(1, len(RANKS) + 1), prepend=0).clip(0, 1)


HARD_CASES = {
    "just over the cap everywhere": np.full(len(RANKS), 0.1001),
    "faultless, then just over the cap": np.where(RANKS < 0.45, 0, np.where(RANKS < 0.5005, 1, 0.1)),
    "the surest rows are the worst": 0.2 - 0.199 * RANKS,
    "over and under the cap by turns": error_rates(0.1 + 0.0012 * np.sin(75 * RANKS) / RANKS.clip(0.1)),
}


@pytest.mark.parametrize("case", HARD_CASES)
@pytest.mark.parametrize("distinct", [4000, 60, 5])
def test_the_guarantee_holds_where_it_is_tightest_and_with_ties(case, distinct):
    rng, rates, samples = np.random.default_rng(1), HARD_CASES[case], 700
    confidence = np.ceil(distinct * (1 - RANKS)) / distinct
    jitter = 1e-9 * (distinct == len(RANKS))

    def draw(rows):
        picked = rng.integers(len(RANKS), size=rows)
        return outcomes(rng.random(rows) < rates[picked], confidence[picked] + jitter * rng.random(rows))

    failures = 0
    for sample in range(samples):
        threshold = certify(*draw(250), max_error=0.1, pilot=draw(250) if sample % 2 else None).threshold
        failures += threshold is not None and rates[confidence + jitter >= threshold].mean() > 0.1
    assert failures <= binom.ppf(0.995, samples, 0.1)


def test_a_smaller_failure_probability_is_kept_too():
    rng = np.random.default_rng(2)
    passes = [
        certify(*outcomes(rng.random(400) < 0.1001), max_error=0.1, failure_probability=0.01).threshold is not None
        for _ in range(1500)
    ]
    assert sum(passes) <= binom.ppf(0.995, 1500, 0.01)


@pytest.mark.parametrize("wrong_at_the_top", [0, 40])
def test_a_good_model_is_certified_though_its_confidence_says_nothing(wrong_at_the_top):
    wrong = np.random.default_rng(3).random(3000) < 0.06
    wrong[:wrong_at_the_top] = True
    assert certify(*outcomes(wrong), max_error=0.1).retention == 1


def test_a_small_sure_part_of_many_rows_is_found_without_a_pilot():
    wrong = np.random.default_rng(4).random(20_000) < np.where(np.arange(20_000) < 1000, 0.01, 0.45)
    assert 0.05 <= certify(*outcomes(wrong), max_error=0.1).retention < 0.07


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 600), st.floats(0.01, 0.9), st.integers(0, 4), st.booleans(), st.integers(0, 99))
def test_a_certificate_passes_the_textbook_test_in_any_row_order(rows, cap, digits, with_pilot, seed):
    rng = np.random.default_rng(seed)
    confidence = rng.uniform(0, 0.5, rows).round(digits)
    wrong, order = rng.random(rows) < (0.5 - confidence) ** 2, rng.permutation(rows)
    pilot = outcomes(rng.random(7) < 0.3) if with_pilot else None
    result = certify(*outcomes(wrong, confidence), max_error=cap, pilot=pilot)
    assert result == certify(*outcomes(wrong[order], confidence[order]), max_error=cap, pilot=pilot)
    if result.threshold is not None:
        kept = confidence >= result.threshold
        assert (result.n_kept, result.n_errors) == (kept.sum(), wrong[kept].sum())
        assert binom.cdf(result.n_errors, result.n_kept, cap) <= 0.1


def test_labels_may_be_text_and_scores_negative():
    labels = pd.Series(["stay", "leave"] * 30, index=range(100, 160))
    result = certify(labels, labels.tolist(), np.linspace(-3, -1, 60), max_error=0.1)
    assert (result.threshold, result.n_kept) == (-3, 60)


@pytest.mark.parametrize(
    "mistake",
    [
        {"max_error": 10},
        {"max_error": 0},
        {"max_error": float("nan")},
        {"max_error": "0.1"},
        {"failure_probability": 1},
        {"pilot": ([0], [0])},
        {"pilot": ([0], [0], [0.1, 0.2])},
    ],
)
def test_bad_arguments_are_input_errors(mistake):
    with pytest.raises(InputError):
        certify(*outcomes(np.zeros(30)), **{"max_error": 0.1} | mistake)


@pytest.mark.parametrize(("rows", "cap"), [(22, 0.1), (85, 0.1), (85, 0.05), (1000, 0.02)])
def test_a_class_cutoff_is_the_highest_safe_order_statistic(rows, cap):
    """The share of a class below its k-th lowest score follows Beta(k, n + 1 − k)."""
    k = class_cutoff(np.random.default_rng(0).permutation(rows) + 1.0, cap)
    assert beta.sf(cap, k, rows + 1 - k) <= 0.1 < beta.sf(cap, k + 1, rows - k)


def test_too_few_rows_of_a_class_have_no_cutoff():
    assert class_cutoff(np.ones(21), 0.1) is None
    assert class_cutoff(np.ones(0), 0.1) is None


def curve_of(wrong):
    return retain(*outcomes(wrong)[1:])


def test_faultless_rows_are_short_by_an_exact_count():
    assert more_rows_needed(curve_of(np.zeros(15)), 0.1) == 7


def test_the_offered_cap_follows_the_pilots_error_and_usually_passes():
    pilot, rng = curve_of(np.arange(3000) % 5 == 4), np.random.default_rng(0)
    few, many = promising_cap(250, 0.05, pilot), promising_cap(1000, 0.05, pilot)
    assert 0.2 < many < few < 0.3
    assert promising_cap(1000, 0.4, pilot) == 0.41
    assert promising_cap(3, 0.05, pilot) is None
    passed = [certify_curve(curve_of(rng.random(250) < 0.2), few, pilot).threshold is not None for _ in range(200)]
    assert np.mean(passed) > 0.85


def test_the_extra_rows_asked_for_usually_certify_and_a_third_of_them_usually_do_not():
    seen = np.arange(200) % 14 == 0
    more, rng = more_rows_needed(curve_of(seen), 0.1), np.random.default_rng(5)

    def chance(rows):
        curves = (outcomes(rng.random(rows) < seen.mean(), np.ones(rows)) for _ in range(300))
        return np.mean([certify(*curve, max_error=0.1).threshold is not None for curve in curves])

    assert chance(200 + more) > 0.65
    assert chance(200 + more // 3) < 0.6


def test_no_number_of_rows_helps_a_model_that_is_over_the_cap_everywhere():
    assert more_rows_needed(curve_of(np.arange(300) % 4 == 0), 0.1) is None


def test_a_good_stretch_between_two_poor_ones_is_found_without_a_pilot():
    rank = np.arange(1000)
    wrong = np.where(rank < 75, rank % 7 == 0, np.where(rank < 200, rank % 10 == 0, rank % 2 == 0))
    assert 0.2 <= certify(*outcomes(wrong), max_error=0.2).retention < 0.3
