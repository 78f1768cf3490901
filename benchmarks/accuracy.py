"""The default model against default CatBoost: cross-validated log-loss and CPU time, one thread each.

python -m benchmarks.accuracy --data DIR [--tables tuning|others|messy|suite] [--seed N]
"""

import argparse
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold

from benchmarks.markdown import print_heading, print_row
from benchmarks.tables import Task, messy_tables, paper_tables, suite_tables
from benchmarks.threads import use_one_thread
from bqr_core import BQRClassifier
from bqr_core.records import Bools


@dataclass(frozen=True)
class Comparison:
    """Each table's mean log-loss and CPU seconds of a fit: ours, then CatBoost's."""

    table: pd.DataFrame

    @property
    def log_loss_ratio(self) -> float:
        return float(self.table.loss.mean() / self.table.peer_loss.mean())

    @property
    def speed_up(self) -> float:
        return float(self.table.peer_seconds.mean() / self.table.seconds.mean())

    def summary(self, names: Sequence[str]) -> tuple[str, str, str]:
        """Over these tables: the geometric mean of the log-loss ratios, the worst of them, and the median speed-up."""
        some = self.table.loc[list(names)]
        ratios, speed_ups = some.loss / some.peer_loss, some.peer_seconds / some.seconds
        worst = f"{ratios.max():.3f} ({ratios.idxmax()})"
        return f"{np.exp(np.log(ratios).mean()):.3f}", worst, f"{speed_ups.median():.1f}"


def for_catboost(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Dates and categories coded as numbers become numbers. Words stay categories, which costs CatBoost more time."""
    columns, words = {}, []
    for name, values in frame.items():
        numbers = pd.to_numeric(values if values.dtype.kind in "iufM" else values.astype(object), errors="coerce")
        columns[name] = numbers.astype(float)
        if numbers.isna().sum() > values.isna().sum():
            columns[name] = values.astype(str).fillna("")
            words.append(str(name))
    return pd.DataFrame(columns), words


def catboost_for(frame: pd.DataFrame) -> tuple[Any, pd.DataFrame]:
    """Default CatBoost on one thread, and the table as it takes it."""
    from catboost import CatBoostClassifier

    plain, words = for_catboost(frame)
    return CatBoostClassifier(thread_count=1, cat_features=words, verbose=False, allow_writing_files=False), plain


def cross_validate(model: Any, frame: pd.DataFrame, labels: Bools, seed: int, n_folds: int = 5) -> tuple[float, float]:
    """The mean log-loss, and the mean CPU seconds of a fit."""
    losses, seconds = [], []
    for train, test in StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(frame, labels):
        rows, start = frame.iloc[train], time.process_time()
        model.fit(rows, labels[train])
        seconds.append(time.process_time() - start)
        losses.append(log_loss(labels[test], model.predict_proba(frame.iloc[test])[:, 1]))
    return float(np.mean(losses)), float(np.mean(seconds))


def compare(tasks: Iterable[Task], seed: int = 0, n_folds: int = 5) -> Comparison:
    BQRClassifier(max_epochs=1, device="cpu").fit(np.eye(8), np.arange(8) % 2)  # imports are not part of a fit
    print_heading("table", "rows", "log-loss", "CatBoost's", "ratio", "CPU s a fit", "CatBoost's")
    rows = {}
    for name, frame, labels in tasks:
        loss, seconds = cross_validate(BQRClassifier(device="cpu", random_state=seed), frame, labels, seed, n_folds)
        peer_loss, peer_seconds = cross_validate(*catboost_for(frame), labels, seed, n_folds)
        rows[name] = loss, peer_loss, seconds, peer_seconds
        print_row(name, len(frame), loss, peer_loss, f"{loss / peer_loss:.3f}", f"{seconds:.2f}", f"{peer_seconds:.2f}")
    loss, peer_loss, seconds, peer_seconds = np.mean(list(rows.values()), axis=0)
    print_row("mean", "", loss, peer_loss, f"{loss / peer_loss:.3f}", f"{seconds:.3f}", f"{peer_seconds:.2f}")
    return Comparison(pd.DataFrame(rows, index=["loss", "peer_loss", "seconds", "peer_seconds"]).T)


def compare_on_suite(data: Path, seed: int = 0) -> tuple[str, str, str]:
    """In alphabetical order, the defaults were tuned on every second table. Keep the others out of any tuning.

    Returns the summary of those others.
    """
    result = compare(suite_tables(data), seed, n_folds=3)
    names = sorted(result.table.index)
    print_heading("tables", "log-loss ratio, geometric mean", "worst", "times faster, median")
    for title, some in (("unseen", names[::2]), ("tuned on", names[1::2]), ("all", names)):
        print_row(title, *result.summary(some))
    return result.summary(names[::2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--tables", choices=("tuning", "others", "messy", "suite"), default="tuning")
    parser.add_argument("--seed", type=int, default=0, help="of the folds and of our model")
    args = parser.parse_args()
    use_one_thread()
    if args.tables == "suite":
        compare_on_suite(args.data, args.seed)
    elif args.tables == "messy":
        compare(messy_tables(args.data), args.seed)
    else:
        compare(paper_tables(args.data, tuning=args.tables == "tuning"), args.seed)


if __name__ == "__main__":
    main()
