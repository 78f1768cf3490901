"""SHAP values for 200 rows against shap's Permutation explainer at its defaults: CPU time and error.

python -m benchmarks.shapley

Both explain one default model against its 32 background rows. The error is the sum of absolute differences over the
sum of absolute values, on the first 10 rows. The truth is exact at 13 columns; at 60 it is shap's own explainer with
fifty times its default budget.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.markdown import print_heading, print_row
from benchmarks.threads import use_one_thread
from bqr_core import BQRClassifier, explain
from bqr_core.models.classifier import model_of
from bqr_core.records import Floats

ROWS, CHECKED_ROWS, MOST_EXACT = 200, 10, 13


@dataclass(frozen=True)
class Comparison:
    speed_up: float
    error: float
    peer_error: float


def fitted(n_columns: int) -> tuple[BQRClassifier, Floats]:
    """A model of made-up data with interactions, and fresh rows."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000 + ROWS, n_columns))
    latent = x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + x[:, 3:] @ (1 / np.arange(1, n_columns - 2))
    y = latent + rng.logistic(size=len(x)) / 2 > 0
    return BQRClassifier(device="cpu", random_state=0).fit(x[ROWS:], y[ROWS:]), x[:ROWS]


def timed(function: Callable[[], Floats]) -> tuple[Floats, float]:
    start = time.process_time()
    return function(), time.process_time() - start


def compare_at(n_columns: int) -> Comparison:
    import shap

    model, rows = fitted(n_columns)
    background = model_of(model).encoder.made_up_rows.to_numpy()
    peer = shap.PermutationExplainer(model.predict_latent_mean, background, seed=0)
    peer(rows[:1], silent=True)  # it compiles on first use
    values, seconds = timed(lambda: explain(model, rows, random_state=0).values)
    peer_values, peer_seconds = timed(lambda: peer(rows, silent=True).values)
    if n_columns <= MOST_EXACT:
        truth = shap.ExactExplainer(model.predict_latent_mean, background)(rows[:CHECKED_ROWS], silent=True).values
    else:
        truth = peer(rows[:CHECKED_ROWS], max_evals=25_000, silent=True).values
    error, peer_error = (
        np.abs(each[:CHECKED_ROWS] - truth).sum() / np.abs(truth).sum() for each in (values, peer_values)
    )
    speed_up = peer_seconds / seconds
    print_row(
        n_columns, f"{seconds:.2f}", f"{peer_seconds:.1f}", f"{speed_up:.0f}", f"{error:.1%}", f"{peer_error:.1%}"
    )
    return Comparison(speed_up, error, peer_error)


def compare() -> dict[int, Comparison]:
    print_heading("columns", "CPU s", "shap's", "times faster", "error", "shap's")
    return {n_columns: compare_at(n_columns) for n_columns in (13, 60)}


if __name__ == "__main__":
    use_one_thread()
    compare()
