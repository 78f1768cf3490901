import numpy as np
import pytest

from bqr_core.stats.thinning import at_random, evenly


@pytest.mark.parametrize("thin", [evenly, at_random])
def test_thinning_repeats_keeps_order_and_spans_the_rows(thin):
    places = thin(1_000_000, 2000)
    assert len(places) == 2000
    assert (np.diff(places) > 0).all()
    assert (places == thin(1_000_000, 2000)).all()
    assert places.mean() == pytest.approx(500_000, rel=0.05)


@pytest.mark.parametrize("thin", [evenly, at_random])
@pytest.mark.parametrize("rows", [0, 1, 5])
def test_few_rows_are_all_kept(thin, rows):
    assert thin(rows, 5).tolist() == list(range(rows))


def test_even_steps_keep_both_ends():
    assert evenly(11, 3).tolist() == [0, 5, 10]
