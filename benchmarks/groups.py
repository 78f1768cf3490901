"""How often are a gap and a weak spot found where there is none, and where one is planted?

python -m benchmarks.groups [--samples 1000] [--fits 100]
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.markdown import print_heading, print_row
from benchmarks.threads import use_one_thread
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.records import Recipe
from bqr_core.studies.groups.breakdown import clear_gaps, tally
from bqr_core.studies.groups.weak_spots import weak_spots
from bqr_core.studies.training import train
from bqr_core.work import drain

GROUP_SIZES = {
    "2 equal groups": (750, 750),
    "6 groups of 5 to 750": (750, 570, 100, 60, 15, 5),
    "20 groups": (75,) * 20,
}
ROWS, FLIPPED, FLIPPED_IN_SEGMENT = 4000, 0.15, 0.4


def shows_a_gap(sizes: tuple[int, ...], lead: float, weighted: bool, seed: int) -> bool:
    """The first group's scores are raised by ``lead`` standard deviations of their noise."""
    rng, codes = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    labels = rng.random(len(codes)) < 0.35
    decisions = np.digitize(labels + rng.normal(size=len(codes)) + lead * (codes == 0), (0.4, 1.4))
    weights = rng.lognormal(size=len(codes)) * np.where(labels, 1, 5) if weighted else None
    return bool(clear_gaps(tally(codes, [str(code) for code in range(len(sizes))], labels, decisions, weights)))


def shows_a_weak_spot(planted: bool, seed: int) -> bool:
    """One column gives the label, and then some are flipped. A planted segment counts if most of its rows are named."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(ROWS, 6))).add_prefix("x")
    table = table.assign(depot=rng.choice(list("abcd"), ROWS), passed=rng.choice(["yes", "no"], ROWS))
    segment = ((table["depot"] == "a") & (table["x0"] > 0)).to_numpy()
    flipped = rng.random(ROWS) < np.where(segment & planted, FLIPPED_IN_SEGMENT, FLIPPED)
    source = Source.of("simulated", table.assign(y=np.where((table["passed"] == "yes") ^ flipped, "yes", "no")))
    run = drain(train(build_dataset(source, Choice(target="y")), Recipe(seed=seed), watch=False))
    spots, segment = weak_spots(run).spots, segment[run.held_out.positions]
    return any(not planted or spot.rows[segment].mean() > 0.5 for spot in spots)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1000, help="of simulated decisions, for the gaps")
    parser.add_argument("--fits", type=int, default=100, help="of the default model, for the weak spots")
    args = parser.parse_args()
    use_one_thread()
    print_heading("Found in this share of runs", "with none", "with one planted")
    for (name, sizes), weighted in product(GROUP_SIZES.items(), (False, True)):
        found = ([shows_a_gap(sizes, lead, weighted, seed) for seed in range(args.samples)] for lead in (0.0, 0.4))
        print_row(f"A gap, {name}{', with long-tailed weights' * weighted}", *map(np.mean, found))
    shares = (np.mean([shows_a_weak_spot(planted, seed) for seed in range(args.fits)]) for planted in (False, True))
    print_row("A weak spot", *shares)


if __name__ == "__main__":
    main()
