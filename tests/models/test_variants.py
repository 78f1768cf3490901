import numpy as np

from bqr_core.models import variants
from bqr_core.models.variants import Variant, fit_variants
from bqr_core.records import Encoded, Recipe
from bqr_core.work import Needs

X = np.random.default_rng(0).normal(size=(200, 3))


def fitted():
    """The ensembles, and the memory that was asked for on the way."""
    asked, recipe = [], Recipe(hidden_layer_sizes=(8,), max_epochs=30)
    work = fit_variants(Encoded.plain(X), [Variant(X[:, 0] > X[:, 1] ** 2, alpha) for alpha in (1, 2, 4)], recipe)
    try:
        while True:
            if isinstance(step := next(work), Needs):
                asked.append(step.memory)
    except StopIteration as finished:
        return finished.value, asked


def test_variants_that_take_turns_end_as_in_one_stack_with_less_memory(monkeypatch):
    together, (whole,) = fitted()
    monkeypatch.setattr(variants, "STACK_BYTES", 1)
    apart, each = fitted()
    assert len(each) == 3
    assert max(each) < whole / 2
    for one, other in zip(together, apart, strict=True):
        assert one.kept_step == other.kept_step
        np.testing.assert_allclose(one.out_of_fold, other.out_of_fold, atol=1e-3)
