"""How near do the default model's p and bands come to the truth, on curves where it is known?

python -m benchmarks.curves [--seeds 3] [--only curves|cuts]
"""

import argparse
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd

from benchmarks.markdown import print_heading, print_row
from benchmarks.threads import use_one_thread
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.rows import Selection
from bqr_core.data.split import Split
from bqr_core.data.synthetic import CURVES, Curve, exponential, normal, uniform
from bqr_core.models.fitting import fit_network
from bqr_core.records import Recipe
from bqr_core.stats.bands.coverage import quantile_distance
from bqr_core.studies.bands.check import check_stretched
from bqr_core.studies.bands.cut_points import fit_cut_points
from bqr_core.studies.bands.truth import Target
from bqr_core.studies.training import Run
from bqr_core.work import drain

TRAINING_ROWS, FRESH_ROWS = 4000, 20_000
CUT_COUNTS = (1, 3, 7, 15, 31)
OTHER_CURVES = {
    "line": Curve("2x + normal noise (sd 1)", lambda x: 2 * x, normal(1)),
    "cubic": Curve("6x³ − 3x + normal noise (sd 0.5)", lambda x: 6 * x**3 - 3 * x, normal(0.5)),
    "cosine": Curve("2 cos 5x + normal noise (sd 0.8)", lambda x: 2 * np.cos(5 * x), normal(0.8)),
    "bell": Curve("3 exp(−8x²) + normal noise (sd 0.6)", lambda x: 3 * np.exp(-8 * x**2), normal(0.6)),
    "step": Curve("tanh 4x + normal noise (sd 0.6)", lambda x: np.tanh(4 * x), normal(0.6)),
}
# The same shapes and sd, under noise far from the logistic law that pooled bands assume.
HARD_NOISE = {
    "bell": Curve("3 exp(−8x²) + uniform noise (±1)", OTHER_CURVES["bell"].shape, uniform(1)),
    "step": Curve("tanh 4x + exponential noise (mean 0.6)", OTHER_CURVES["step"].shape, exponential(0.6)),
}


@dataclass(frozen=True)
class Scores:
    probability_error: float
    pooled_coverage_error: float
    pooled_distance: float
    heads_coverage_error: float
    heads_distance: float


def fit_curve(curve: Curve, seed: int) -> Run:
    """The default model, trained on 4,000 rows of a curve, with 20,000 fresh rows held out."""
    draw, recipe = curve.sample(TRAINING_ROWS + FRESH_ROWS, seed), Recipe(seed=seed)
    source = Source.of("curve", pd.DataFrame({"x": draw.x, "z": draw.z}))
    dataset = replace(build_dataset(source, Choice(target="z", threshold=curve.threshold)), curve=curve)
    train, fresh = np.split(np.arange(len(dataset)), [TRAINING_ROWS])
    training, held_out = Selection(dataset, train), Selection(dataset, fresh)
    fit = drain(fit_network(training.features, dataset.columns, training.labels, recipe))
    sides = training.scored(fit.out_of_fold), held_out.scored(fit.network.predict(held_out.features))
    return Run(dataset, recipe, Split(train, fresh, "random"), fit.network, *sides)


def score_curve(curve: Curve, run: Run) -> Scores:
    fresh, prediction = run.dataset.table.iloc[run.split.held_out], run.held_out.heads
    latent, true_quantiles = fresh.z.to_numpy(), curve.quantiles(fresh.x, prediction.levels)
    figures = [float(np.abs(prediction.probability - curve.probability(fresh.x)).mean())]
    for pooled in (True, False):
        check = check_stretched(run, pooled=pooled)
        assert check
        figures += [check.coverage.error, quantile_distance(check.units.quantiles(prediction), true_quantiles, latent)]
    return Scores(*figures)


def cut_point_error(run: Run, count: int) -> float:
    return drain(fit_cut_points(run, Target(run.dataset.table.z.to_numpy()), count)).check.coverage.error


def print_curves(seeds: range) -> None:
    print_heading("curve", "error of p", "coverage error", "distance", "heads: coverage error", "heads: distance")
    for family, curves in (("D1–D6", CURVES), ("other shapes", OTHER_CURVES), ("hard noise", HARD_NOISE)):
        means = []
        for name, curve in curves.items():
            means.append(np.mean([astuple(score_curve(curve, fit_curve(curve, seed))) for seed in seeds], axis=0))
            print_row(name.upper() if name in CURVES else curve.formula, *means[-1])
        print_row(f"**mean of {family}**", *np.mean(means, axis=0))
    print_row("goal, at most", "0.015", "0.03", "0.16", "", "")


def print_cut_points(seeds: range) -> None:
    print_heading("coverage error, by cut-points", *CUT_COUNTS, "worst seed at 31")
    for name in ("d1", "d4", "d6"):
        runs = [fit_curve(CURVES[name], seed) for seed in seeds]
        errors = np.array([[cut_point_error(run, count) for count in CUT_COUNTS] for run in runs])
        print_row(name.upper(), *errors.mean(axis=0), errors[:, -1].max())
    print_row("goal, at most", *[""] * (len(CUT_COUNTS) - 1), "0.03", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=["curves", "cuts"])
    parser.add_argument("--data", help="not needed: the curves are generated")
    args = parser.parse_args()
    use_one_thread()
    print(f"Default settings, {TRAINING_ROWS:,} training rows, {FRESH_ROWS:,} fresh rows, mean of {args.seeds} seeds.")
    print("Bands are pooled unless marked. Distance is to the true quantiles, in latent sd.")
    if args.only != "cuts":
        print_curves(range(args.seeds))
    if args.only != "curves":
        print_cut_points(range(args.seeds))


if __name__ == "__main__":
    main()
