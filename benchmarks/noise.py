"""How much of the label noise does α undo, does automatic α leave clean tables alone, and are suspects well ranked?

python -m benchmarks.noise --data DIR [--seeds 3] [--only curves|one-sided|trained|tables|suspects]
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.curves import OTHER_CURVES
from benchmarks.markdown import print_heading, print_row
from benchmarks.tables import messy_tables, paper_tables
from benchmarks.threads import use_one_thread
from bqr_core.data.dataset import Choice, Dataset, Source, build_dataset
from bqr_core.data.synthetic import CURVES, Curve
from bqr_core.data.twists import Twist
from bqr_core.records import Bools, Floats, Recipe
from bqr_core.stats.tilt import divergence
from bqr_core.studies.noise.untwisting import TRAINED_ALPHAS, NoisyFit, fit_noisy, train_grid, untwist
from bqr_core.studies.suspects import find_suspects
from bqr_core.work import drain

ROWS = 5333  # 4,000 to train on, once a quarter is held out
NOISE, PLANTED = 0.25, 0.2
ONE_SIDED = Twist("by_class", rate=0.3, no_rate=0.05)
TABLES = ("banknote", "haberman", "heart", "ionosphere", "pima", "titanic", "wbc", "abalone", "telco_churn")


def fit_curve(curve: Curve, rate: float | Twist, seed: int) -> NoisyFit:
    draw = curve.sample(ROWS, seed)
    dataset = replace(as_dataset("curve", pd.DataFrame({"x": draw.x}), draw.labels), curve=curve)
    return drain(fit_noisy(dataset, Recipe(seed=seed), rate if isinstance(rate, Twist) else Twist(rate=rate)))


def as_dataset(name: str, frame: pd.DataFrame, labels: Bools) -> Dataset:
    source = Source.of(name, frame.assign(label=np.where(labels, "yes", "no")))
    return build_dataset(source, Choice(target="label", positives=("yes",)))


def public_tables(data: Path) -> Iterator[Dataset]:
    tasks = chain(paper_tables(data, tuning=True), messy_tables(data))
    return (as_dataset(*task) for task in tasks if task[0] in TABLES)


def repairs(fits: list[NoisyFit]) -> Floats:
    """The means of: the distance at α = 1, at the best tilt and at the automatic one; that α; the estimated rate."""
    results = []
    for fit in fits:
        one = untwist(fit.posteriors, alpha=fit.noise.alpha, one_sided=fit.noise.one_sided)
        auto = one.moved.distance if one.moved else one.at_alpha
        results.append((one.at_one, one.at_best, auto, one.alpha, fit.noise.rate))
    return np.mean(results, axis=0)


def print_curves(seeds: range) -> None:
    print_heading(
        f"KL to the truth, {NOISE:.0%} flipped", "α = 1", "best tilt", "auto", "times lower: best", "times lower: auto",
        "α chosen", "rate found", "no noise: KL that auto adds",
    )  # fmt: skip
    for name, curve in (CURVES | OTHER_CURVES).items():
        one, best, auto, alpha, rate = repairs([fit_curve(curve, NOISE, seed) for seed in seeds])
        clean_one, _, clean_auto, _, _ = repairs([fit_curve(curve, 0, seed) for seed in seeds])
        figures = (f"{value:.1f}" for value in (one / best, one / auto, alpha))
        print_row(name, one, best, auto, *figures, f"{rate:.2f}", clean_auto - clean_one)
    print_row("goal", "", "", "", "7 or more", "6 or more", "", "", "0.01 at most")


def print_one_sided(seeds: range) -> None:
    print_heading(
        f"times lower KL, {ONE_SIDED.description}", "best tilt", "auto", "runs repaired", "rates found: no", "yes"
    )
    for name, curve in (CURVES | OTHER_CURVES).items():
        fits = [fit_curve(curve, ONE_SIDED, seed) for seed in seeds]
        one, best, auto, _, _ = repairs(fits)
        repaired = f"{sum(bool(fit.noise.one_sided) for fit in fits)} of {len(fits)}"
        print_row(
            name,
            f"{one / best:.1f}",
            f"{one / auto:.1f}",
            repaired,
            *np.mean([fit.noise.flip_rates for fit in fits], axis=0),
        )
    print_row("goal", "", "6 on D1 and D6", "", "", "")


def print_trained(seeds: range) -> None:
    print_heading("KL of α-BQR: mean (worst seed)", 1, *(f"{alpha:g}" for alpha in TRAINED_ALPHAS), "times lower: best")
    for name in ("d1", "d6", "d4"):
        fits = [fit_curve(CURVES[name], NOISE, seed) for seed in seeds]
        cold = [replace(fit, variant=replace(fit.variant, start=None)) for fit in fits]
        for start, starts in (("warm", fits), ("random", cold)):
            learnt = [[fit.posteriors.log_odds, *drain(train_grid(fit)).values()] for fit in starts]
            kl = np.array([[divergence(fits[0].posteriors.clean, log_odds) for log_odds in row] for row in learnt])
            cells = (f"{column.mean():.3f} ({column.max():.3f})" for column in kl.T)
            print_row(f"{name}, {start} start", *cells, f"{kl[:, 0].mean() / kl.mean(axis=0).min():.1f}")


def print_tables(data: Path, seeds: range) -> None:
    columns = ("α = 1", "auto", "runs tilted", "rate found")
    print_heading(
        "held-out log-loss", *(f"as recorded: {name}" for name in columns), *(f"flipped: {name}" for name in columns)
    )
    for dataset in public_tables(data):
        cells: list[object] = []
        for flipped in (0, NOISE):
            fits = [drain(fit_noisy(dataset, Recipe(seed=seed), Twist(rate=flipped))) for seed in seeds]
            one, _, auto, _, rate = repairs(fits)
            cells += [one, auto, f"{sum(not fit.noise.doubt for fit in fits)} of {len(fits)}", f"{rate:.2f}"]
        print_row(dataset.name, *cells)


def cleanlab_scores(dataset: Dataset, labels: Bools, seed: int) -> Iterator[Floats]:
    """Label quality from five-fold predictions of logistic regression, a random forest and boosting."""
    from cleanlab.rank import get_label_quality_scores
    from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.preprocessing import scale

    cells = pd.get_dummies(dataset.features, dtype=float)
    X, y = scale(cells.fillna(cells.median())), labels.astype(int)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    forest, boosting = RandomForestClassifier(random_state=seed), HistGradientBoostingClassifier(random_state=seed)
    for model in (LogisticRegression(max_iter=1000), forest, boosting):
        yield get_label_quality_scores(y, cross_val_predict(model, X, y, cv=folds, method="predict_proba"))


def print_suspects(data: Path, seeds: range) -> None:
    print_heading(
        f"precision, with {PLANTED:.0%} flipped and as many listed",
        "ours", "cleanlab: logistic", "cleanlab: forest", "cleanlab: boosting",
    )  # fmt: skip
    means = []
    for dataset in public_tables(data):
        runs = []
        for seed in seeds:
            found = drain(find_suspects(dataset, Recipe(seed=seed), planted_share=PLANTED))
            ours = np.where(found.labels, found.log_odds, -found.log_odds)
            scores = (ours, *cleanlab_scores(dataset, found.labels, seed))
            runs.append([found.planted[np.argsort(score)[: found.planted.sum()]].mean() for score in scores])
        means.append(np.mean(runs, axis=0))
        print_row(dataset.name, *means[-1])
    print_row("**mean**", *np.mean(means, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the public tables; without them only the curves run")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=["curves", "one-sided", "trained", "tables", "suspects"])
    args = parser.parse_args()
    use_one_thread()
    seeds = range(args.seeds)
    print(f"Default settings, mean of {args.seeds} seeds. Curves have 4,000 training rows.")
    for name, on_curves in (("curves", print_curves), ("one-sided", print_one_sided), ("trained", print_trained)):
        if args.only in (None, name):
            on_curves(seeds)
    for name, on_tables in (("tables", print_tables), ("suspects", print_suspects)):
        if args.only in (None, name) and args.data:
            on_tables(args.data, seeds)


if __name__ == "__main__":
    main()
