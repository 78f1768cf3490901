import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from bqr_core.stats.trust import trust_deciles, trust_score


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_trust_is_a_ratio_of_nearest_distances(form):
    rng = np.random.default_rng(0)
    known, rows = rng.normal(size=(80, 4)), rng.normal(size=(30, 4))
    labels, predicted = rng.random(80) < 0.4, rng.random(30) < 0.5
    expected = [
        distances[labels != own].min() / distances[labels == own].min()
        for distances, own in zip(cdist(rows, known), predicted, strict=True)
    ]
    np.testing.assert_allclose(trust_score(form(known), labels, form(rows), predicted), expected)


def test_copies_of_known_rows():
    first, second = np.random.default_rng(1).normal(size=(2, 40)).astype(np.float32)
    known, labels = np.array([first, second, second]), np.array([True, True, False])
    scores = trust_score(known, labels, np.array([first, first, second]), np.array([True, False, True]))
    assert scores.tolist() == [np.inf, 0, 1]


def test_a_duplicate_does_not_swamp_its_decile():
    trust = np.append(np.arange(29.0), np.inf)[::-1]
    deciles = trust_deciles(trust, confidence=np.minimum(trust, 29) / 100, wrong=trust < 4)
    assert deciles.median_trust.tolist() == list(range(1, 30, 3))
    np.testing.assert_allclose(deciles.mean_confidence, np.arange(1, 30, 3) / 100)
    assert deciles.wrong.tolist() == [3, 1] + [0] * 8


def test_fewer_rows_than_deciles():
    assert trust_deciles(np.ones(3), np.ones(3), np.zeros(3, dtype=bool)).rows.tolist() == [1, 1, 1]
