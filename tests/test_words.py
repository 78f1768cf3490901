import pytest

from bqr_core.stats.intervals import Rate
from bqr_core.words import LONGEST_NAME, chance, listed, out_of, percent, quoted, telling_apart


def test_a_rate_is_written_with_its_counts():
    assert out_of(Rate(1500, 6000), "rows") == "1,500 of 6,000 rows (25.0%)"
    assert out_of(Rate(1, 8000), spell=percent) == "1 of 8,000 (0.0125%)"
    assert out_of(Rate(0, 0)) == "0 of 0"


@pytest.mark.parametrize(("probability", "words"), [(0.004, "under 1%"), (0.5, "50%"), (0.996, "over 99%")])
def test_a_chance_never_rounds_to_certainty(probability, words):
    assert chance(probability) == words


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (0.005, "0.5%"), (0.07, "7%"), (0.9996, "99.96%"), (1, "100%"), (1e-9, "0.0000001%")],
)
def test_percentages_keep_the_digits_that_matter(share, text):
    assert percent(share) == text


def test_lists_stay_short_and_on_one_line():
    assert listed(["a\nb", "\x1b[2Jc", "d", "e"], most=2) == '"a b", "[2Jc" and 2 more'


def test_a_long_name_keeps_both_ends():
    for repeats in (3, 300):
        short = quoted("Would you " + "really and truly like " * repeats + "to be asked by telephone?")
        assert short == '"Would you really and truly like…to be asked by telephone?"'
    assert len(quoted("x" * 1000)) == LONGEST_NAME + 2


@pytest.mark.parametrize(
    ("shares", "form"),
    [((0.911, 0.9108), ".2%"), ((0.911, 0.5, 0.910996), ".4%"), ((0.911, 0.909), ".1%"), ((0.3, 0.1 + 0.2), ".1%")],
)
def test_shares_that_differ_are_written_differently(shares, form):
    assert telling_apart(*shares) == form
