"""PILBoost beside AdaBoost, gradient boosting and XGBoost: accuracy under label noise, and fit time.

python -m benchmarks.pilboost --data DIR [--splits 8] [--only accuracy|speed]
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, train_test_split
from xgboost import XGBClassifier

from benchmarks.markdown import print_heading, print_row
from benchmarks.tables import paper_tables
from benchmarks.threads import use_one_thread
from bqr_core import PILBoostClassifier, make_dataset
from bqr_core.data.twists import flip_labels
from bqr_core.studies.noise.boosting_race import DEPTH, scikit_learn_peers

NOISE, ROUNDS = 0.3, 300
Draw = Callable[[int], tuple[Any, Any]]


def xgboost(**settings: Any) -> XGBClassifier:
    return XGBClassifier(n_estimators=ROUNDS, max_depth=DEPTH, n_jobs=1, **settings)


def accuracies(draw: Draw, seed: int, peers: bool) -> list[float]:
    X, y = draw(seed)
    X_train, X_test, y_train, y_test = train_test_split(X, y == 1, test_size=0.3, random_state=seed, stratify=y)
    tuned = GridSearchCV(xgboost(), {"learning_rate": [0.003, 0.01, 0.03, 0.1]}, scoring="neg_brier_score")
    models = [PILBoostClassifier(random_state=seed), *([*scikit_learn_peers(seed, ROUNDS), xgboost(), tuned] * peers)]
    noisy = flip_labels(y_train, NOISE, seed=seed)
    return [np.mean(model.fit(X_train, noisy).predict(X_test) == y_test) for model in models]


def print_accuracy(data: Path | None, splits: int) -> None:
    draws: dict[str, Draw] = {
        "xd6, 973 rows (goal 0.91)": lambda seed: make_dataset("xd6", n_rows=973, random_state=seed)
    }
    if data:
        _, frame, labels = next(task for task in paper_tables(data, tuning=True) if task[0] == "pima")
        draws["Pima (goal 0.70)"] = lambda seed: (frame, labels)
    draws["D4, 973 rows"] = lambda seed: make_dataset("d4", n_rows=973, random_state=seed)
    print(f"\n30% clean test rows, {NOISE:.0%} of training labels flipped, {ROUNDS} rounds; mean ± standard error.")
    print_heading(
        f"accuracy, {splits} splits", "PILBoost", "AdaBoost", "gradient boosting", "XGBoost, default rate",
        "XGBoost, tuned rate", f"PILBoost, {5 * splits} splits",
    )  # fmt: skip
    for name, draw in draws.items():
        runs = [accuracies(draw, seed, peers=seed < splits) for seed in range(5 * splits)]
        columns = [*np.transpose(runs[:splits]), np.array([run[0] for run in runs])]
        print_row(name, *(f"{column.mean():.3f} ± {column.std(ddof=1) / len(column) ** 0.5:.3f}" for column in columns))


def cpu_seconds(model: Any, X: Any, y: Any) -> float:
    def once() -> float:
        start = time.process_time()
        model.fit(X, y)
        return time.process_time() - start

    return min(once() for _ in range(3))


def print_speed() -> None:
    print(f"\n{ROUNDS} rounds of depth {DEPTH}, one thread, the least CPU time of three fits.")
    print_heading(
        "rows × columns", "XGBoost, s", "PILBoost ÷ XGBoost (aim: 5)", "the same, with its search for step and rounds"
    )
    random = np.random.default_rng(0)
    for rows, columns in ((700, 9), (5000, 20), (50_000, 20)):
        X = random.normal(size=(rows, columns))
        y = flip_labels(X[:, 0] + X[:, 1] * X[:, 2] > 0, NOISE, seed=0)
        peer = cpu_seconds(xgboost(), X, y)
        ours = [PILBoostClassifier(n_estimators=ROUNDS, learning_rate=step, random_state=0) for step in (8, "auto")]
        print_row(f"{rows:,} × {columns}", peer, *(f"{cpu_seconds(model, X, y) / peer:.1f}" for model in ours))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the public tables; without them Pima is left out")
    parser.add_argument("--splits", type=int, default=8, choices=range(2, 41), metavar="2..40")
    parser.add_argument("--only", choices=["accuracy", "speed"])
    args = parser.parse_args()
    use_one_thread()
    if args.only != "speed":
        print_accuracy(args.data, args.splits)
    if args.only != "accuracy":
        print_speed()


if __name__ == "__main__":
    main()
