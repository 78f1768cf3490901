"""BQR and its rivals against default CatBoost on the suite: 3-fold log-loss and CPU time, one thread each.

python -m benchmarks.rivals --data DIR [--seed N] [--peer-results FILE]
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from benchmarks.accuracy import catboost_for, cross_validate
from benchmarks.markdown import print_heading, print_row
from benchmarks.tables import suite_tables
from benchmarks.threads import use_one_thread
from bqr_core.models.estimator_input import judged_columns
from bqr_core.models.fitting import fit_encoded, fit_encoder
from bqr_core.models.rivals.inputs import Folds
from bqr_core.models.rivals.logistic import fit_logistic
from bqr_core.models.rivals.mix import Mix, best_weights
from bqr_core.models.rivals.tree_fitting import fit_trees
from bqr_core.models.scorer import Scorer
from bqr_core.records import MODELS, Bools, Recipe
from bqr_core.stats.links import log_loss
from bqr_core.work import drain

N_FOLDS = 3


def fit_all(frame: pd.DataFrame, labels: Bools, seed: int) -> tuple[list[Scorer], float]:
    """Each of ``MODELS``, and the CPU seconds that the mix took from the raw rows on."""
    start = time.process_time()
    (encoder, encoded), folds = drain(fit_encoder(frame, judged_columns(frame))), Folds.deal(labels, None, seed)
    fit = drain(fit_encoded(encoder, encoded, labels, Recipe(seed=seed, device="cpu")))
    trees, out_of_fold = drain(fit_trees(encoder, encoded, folds))
    mix = Mix(fit.network, trees, best_weights(fit.out_of_fold.log_odds, out_of_fold, labels, None))
    seconds = time.process_time() - start
    return [fit.network, drain(fit_logistic(encoder, encoded, folds))[0], trees, mix], seconds


def our_results(frame: pd.DataFrame, labels: Bools, seed: int) -> list[float]:
    """Each model's mean log-loss, and then the mix's mean seconds."""
    results = []
    for train, test in StratifiedKFold(N_FOLDS, shuffle=True, random_state=seed).split(frame, labels):
        models, seconds = fit_all(frame.iloc[train], labels[train], seed)
        losses = (log_loss(model.predict(frame.iloc[test]).log_odds, labels[test]).mean() for model in models)
        results.append([*losses, seconds])
    return np.mean(results, axis=0).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0, help="of the folds and of our models")
    parser.add_argument("--peer-results", type=Path, help="keep CatBoost's figures here; one file a seed and machine")
    args = parser.parse_args()
    use_one_thread()
    peer = json.loads(args.peer_results.read_text()) if args.peer_results and args.peer_results.exists() else {}

    fit_all(pd.DataFrame({"x": np.linspace(0, 1, 40)}), np.arange(40) % 2 > 0, 0)  # imports are not part of a fit
    print_heading("log-loss ÷ CatBoost's", *MODELS, "CPU s a fit of the mix", "CatBoost's")
    ratios, times = [], []
    for name, frame, labels in suite_tables(args.data):
        if name not in peer:
            peer[name] = cross_validate(*catboost_for(frame), labels, args.seed, N_FOLDS)
        *losses, seconds = our_results(frame, labels, args.seed)
        ratios.append(np.divide(losses, peer[name][0]))
        times.append((seconds, peer[name][1]))
        print_row(name, *ratios[-1], *(f"{each:.2f}" for each in times[-1]))
    if args.peer_results:
        args.peer_results.write_text(json.dumps(peer))
    print_row("geometric mean", *np.exp(np.log(ratios).mean(axis=0)), "", "")
    print_row("worst", *np.max(ratios, axis=0), "", "")
    ours, theirs = np.transpose(times)
    print(f"\nThe mix is {theirs.sum() / ours.sum():.1f} times faster in all; median {np.median(theirs / ours):.1f}.")


if __name__ == "__main__":
    main()
