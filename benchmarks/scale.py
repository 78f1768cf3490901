"""Fitting and scoring 100,000 and 1,000,000 rows of 20 mixed columns: CPU time and peak memory, each in a new process.

python -m benchmarks.scale
"""

import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context

import numpy as np
import pandas as pd

from benchmarks.markdown import print_heading, print_row
from benchmarks.memory import peak_megabytes
from benchmarks.threads import use_one_thread
from bqr_core import BQRClassifier
from bqr_core.records import Bools, Floats
from bqr_core.stats.links import log_loss, logit, sigmoid


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float
    excess_log_loss: float


def mixed_table(rows: int, seed: int) -> tuple[pd.DataFrame, Bools, Floats]:
    """Twelve numbers (one with gaps), seven categories of 3 to 200 levels and a date; labels; their true log-odds."""
    rng = np.random.default_rng(seed)
    columns = {f"number_{index}": rng.normal(size=rows) for index in range(12)}
    log_odds = columns["number_0"] * columns["number_1"] + np.sin(2 * columns["number_2"]) + columns["number_3"]
    columns["number_4"][rng.random(rows) < 0.1] = np.nan
    for n_levels in (3, 4, 6, 10, 20, 50, 200):
        codes = rng.integers(n_levels, size=rows)
        columns[f"category_{n_levels}"] = pd.array([f"level {n}" for n in range(n_levels)], dtype="str")[codes]
        log_odds += np.cos(codes) / 2
    frame = pd.DataFrame(columns, copy=False)
    frame["day"] = np.datetime64("2020-01-01") + rng.integers(1500, size=rows)
    return frame, rng.random(rows) < sigmoid(log_odds), log_odds


def measure(rows: int) -> Cost:
    use_one_thread()
    frame, labels, _ = mixed_table(rows, seed=0)
    start = time.process_time()
    model = BQRClassifier(device="cpu", random_state=0).fit(frame, labels)
    model.predict_proba(frame)
    seconds = time.process_time() - start
    peak = peak_megabytes()
    frame, labels, truth = mixed_table(50_000, seed=1)
    excess = log_loss(logit(model.predict_proba(frame)[:, 1]), labels) - log_loss(truth, labels)
    return Cost(seconds, peak / 1024, float(excess.mean()))


def compare() -> tuple[Cost, Cost]:
    print_heading("rows", "CPU s", "peak GB, table and imports included", "log-loss above the truth's, fresh rows")
    costs = []
    for rows in (100_000, 1_000_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            costs.append(cost := pool.submit(measure, rows).result())
        print_row(f"{rows:,}", f"{cost.seconds:.1f}", f"{cost.gigabytes:.2f}", cost.excess_log_loss)
    return costs[0], costs[1]


if __name__ == "__main__":
    compare()
