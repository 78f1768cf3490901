import numpy as np
import pytest

from bqr_core.nn.stopping import EarlyStopping


@pytest.mark.parametrize(("gains", "growth", "waited"), [(4, 0.2, 3), (20, 0.2, 7), (20, 0.0, 3)])
def test_patience_grows_with_the_rounds_that_gained(gains, growth, waited):
    stopping, step = EarlyStopping([0], 3, growth), 0
    while not stopping.finished:
        step += 1
        stopping.record(step, {"weight_0": np.full((1, 1, 1), step)}, np.array([1 / min(step, gains)]))
    assert (step, stopping.weights["weight_0"].item()) == (gains + waited, gains)
