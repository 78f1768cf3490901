import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from bqr_core.models.boosting.trees import Bins, grow


@pytest.mark.parametrize(("rows", "depth"), [(400, 1), (400, 3), (5000, 4)])
def test_each_member_grows_scikit_learns_tree(rows, depth):
    random = np.random.default_rng(0)
    codes = random.integers(12, size=(7, rows)).astype(np.uint8)
    labels = random.random(rows) < 0.2 + 0.05 * codes[6] * (codes[2] > 3)
    weights, bins = random.random((3, rows)), Bins(codes, np.ones(7, dtype=bool))
    trees, values = grow(bins, labels, weights, depth)
    for member in range(3):
        peer = DecisionTreeRegressor(max_depth=depth).fit(codes.T, 2.0 * labels - 1, sample_weight=weights[member])
        np.testing.assert_allclose(values[member], peer.predict(codes.T), atol=1e-6)
    np.testing.assert_array_equal(trees.predict(bins), values)


def test_one_split_picks_out_a_middle_category():
    codes = np.arange(50, dtype=np.uint8)[None] % 5
    _, values = grow(Bins(codes, np.array([False])), codes[0] == 2, np.ones((1, 50)), 1)
    np.testing.assert_allclose(values[0], np.where(codes[0] == 2, 1, -1))


def test_a_leaf_with_no_rows_answers_as_its_parent():
    seen = Bins(np.zeros((1, 4), dtype=np.uint8), np.array([True]))
    trees, _ = grow(seen, np.array([True, True, True, False]), np.ones((1, 4)), 2)
    np.testing.assert_allclose(trees.predict(Bins(np.array([[0, 9]], dtype=np.uint8), seen.ordered)), [[0.5, 0.5]])
