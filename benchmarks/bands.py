"""Does the 80% band hold 80% of held-out rows? Each table takes the app's own split and default settings.

python -m benchmarks.bands --data DIR [--seeds 5] [--cuts 1 7 31]
"""

import argparse
import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.markdown import print_heading, print_row
from benchmarks.threads import use_one_thread
from bqr_core.data.dataset import Choice, Dataset, Source, build_dataset
from bqr_core.data.reading import ReadOptions
from bqr_core.data.samples import load_sample
from bqr_core.data.synthetic import CURVES
from bqr_core.records import Floats, Recipe
from bqr_core.stats.bands.coverage import coverage, in_latent_units, pinball_loss
from bqr_core.studies.bands.check import check_calibrated, check_stretched
from bqr_core.studies.bands.cut_points import fit_cut_points
from bqr_core.studies.bands.truth import numeric_target
from bqr_core.studies.training import train
from bqr_core.work import drain

CURVE_ROWS = (200, 1000, 5000)
FIRST_POOLED = "pooled, stretched to the held-out rows (first release)"
Tables = dict[str, Callable[[int], Dataset]]  # each takes a seed


def curves(rows: int) -> Tables:
    return {name.upper(): partial(load_sample, name, rows) for name in CURVES}


def numeric_tables(data: Path) -> Tables:
    """The papers' tables whose target is a number, each at its first threshold."""

    def read(entry: dict, _seed: int) -> Dataset:
        source = Source.read(entry["file"], (data / "paper" / entry["file"]).read_bytes(), ReadOptions())
        return build_dataset(source, Choice(target=entry["target"], threshold=entry["thresholds"][0]))

    catalog = json.loads((data / "paper" / "catalog.json").read_text())
    return {Path(entry["file"]).stem: partial(read, entry) for entry in catalog if "thresholds" in entry}


def score_bands(dataset: Dataset, seed: int, cuts: Sequence[int]) -> dict[str, dict[str, float]]:
    """Coverage is of the truth with its ties spread out, as in the app; the pinball loss is of the recorded values."""
    run, target = drain(train(dataset, Recipe(seed=seed), watch=False)), numeric_target(dataset)
    stretched, heads = check_stretched(run, pooled=True), run.held_out.heads
    assert target and stretched
    truth, recorded = stretched.truth.held_out, target.values[run.split.held_out]
    bands: dict[str, Floats] = {
        FIRST_POOLED: in_latent_units(heads, truth, pooled=True),
        "pooled": stretched.units.quantiles(heads),
        "calibrated": check_calibrated(run, target).units.quantiles(heads.log_odds),
    }
    for count in cuts:
        fit = drain(fit_cut_points(run, target, count))
        bands[f"cut-points: {count}, uncorrected (first release)"] = fit.scale.restore(fit.held_out.quantiles)
        bands[f"cut-points: {count}"] = fit.check.units.quantiles(fit.held_out.quantiles)

    def figures(quantiles: Floats) -> dict[str, float]:
        covered, loss = coverage(quantiles, truth, heads.levels), pinball_loss(quantiles, recorded, heads.levels)
        return {"holds": covered.inside.value, "error": covered.error, "pinball": loss}

    return {kind: figures(quantiles) for kind, quantiles in bands.items()}


def measure(tables: Tables, seeds: range, cuts: Sequence[int] = ()) -> pd.DataFrame:
    """A row for each kind of band, table and seed."""
    return pd.DataFrame(
        {"kind": kind, "table": name, **figures}
        for name, load in tables.items()
        for seed in seeds
        for kind, figures in score_bands(load(seed), seed, cuts).items()
    )


def print_family(name: str, scores: pd.DataFrame) -> None:
    print_heading(name, "holds", "worst table", "worst run", "coverage error", "pinball loss, in sd")
    for kind, runs in scores.groupby("kind", sort=False):
        by_table = runs.groupby("table").holds.mean()
        holds = f"{runs.holds.mean():.1%}", f"{by_table.min():.1%} ({by_table.idxmin()})", f"{runs.holds.min():.1%}"
        print_row(kind, *holds, runs.error.mean(), runs.pinball.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds paper/")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--cuts", type=int, nargs="*", default=[1, 7, 31], help="numbers of cut-points to try")
    args = parser.parse_args()
    use_one_thread()
    print(f"Held-out rows inside the 80% band, over {args.seeds} seeds. A table's figure is the mean of its seeds.")
    families = {f"D1–D6, {rows:,} rows": curves(rows) for rows in CURVE_ROWS}
    for name, tables in (families | {"numeric targets": numeric_tables(args.data)}).items():
        print_family(name, measure(tables, range(args.seeds), args.cuts))


if __name__ == "__main__":
    main()
