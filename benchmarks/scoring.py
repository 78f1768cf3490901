"""Scoring a file: time beside plain CSV reading and writing, peak memory, and the reasons: how close they are to full
SHAP, and how their cost grows with the columns.

python -m benchmarks.scoring --data DIR [--rows 100000 1000000] [--columns 125 500 2000]
python -m benchmarks.scoring --data DIR --release CHECKOUT      bqr predict on 200,000 rows, beside an older checkout
python -m benchmarks.scoring --data DIR --dask 10000000         the Dask example on two workers
"""

import argparse
import io
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from dask.distributed import Client

from benchmarks.markdown import print_heading, print_row
from benchmarks.memory import peak_megabytes
from benchmarks.threads import use_one_thread
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.reading import ReadOptions
from bqr_core.models.attribution import attribute
from bqr_core.models.classifier import BQRClassifier, model_of
from bqr_core.models.model import Model
from bqr_core.records import Recipe
from bqr_core.scoring.answers import answer_rows
from bqr_core.scoring.reasons import N_REASONS
from bqr_core.scoring.scored_file import score_file
from bqr_core.studies.training import Run, train
from bqr_core.work import drain
from examples.score_on_dask import score_folder

TABLES = {
    "bank-additional.csv": Choice(target="y", positives=("yes",), drop=("duration",)),
    "telco_churn.csv": Choice(target="Churn", positives=("Yes",)),
}
EXPLAINED_ROWS, WIDE_ROWS = 300, 200
SHOPPERS, ROWS_A_FILE = "paper/online_shoppers.csv", 500_000  # 17 columns, and Revenue
HERE = Path(__file__).parents[1]


def agreement(run: Run) -> list[str]:
    rows = run.held_out[:EXPLAINED_ROWS].features
    quick, full = answer_rows(run.model, rows).effects, drain(attribute(run.network, rows)).values
    named, true = (np.argsort(-np.abs(values), axis=1)[:, :N_REASONS] for values in (quick, full))
    among = (named[:, :, None] == true[:, None]).any(axis=2)
    same_way = np.take_along_axis(quick * full, named, axis=1) > 0
    same_first = named[:, 0] == true[:, 0]
    return [f"{flags.mean():.1%}" for flags in (same_first, among, same_way)]


def timing(model: Model, content: bytes, rows: int) -> list[str]:
    header, *lines = content.splitlines()
    content = b"\n".join([header, *(lines[row % len(lines)] for row in range(rows))])
    start = time.process_time()
    drain(score_file(model, content, ReadOptions(), len))
    ours, peak = time.process_time() - start, peak_megabytes() / 1024
    start = time.process_time()
    pd.read_csv(io.BytesIO(content)).to_csv(io.BytesIO(), index=False)
    return [f"{ours:.1f}", f"{ours / (time.process_time() - start):.1f}", f"{peak:.2f}"]


def wide_timing(columns: int) -> list[str]:
    """How well the model is trained changes no cost, so it gets one epoch."""
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(WIDE_ROWS, columns)).round(3)).add_prefix("x")
    model = model_of(BQRClassifier(max_epochs=1, device="cpu", random_state=0).fit(rows, rows["x0"] > 0))
    content, seconds = rows.to_csv(index=False).encode(), []
    for with_reasons in (False, True):
        start = time.process_time()
        drain(score_file(model, content, ReadOptions(), len, with_reasons=with_reasons))
        seconds.append(time.process_time() - start)
    start = time.process_time()
    model.scorer.effects(rows)
    reasons = time.process_time() - start
    return [*(f"{each:.2f}" for each in seconds), f"{1000 * reasons / columns:.2f}"]


def command_seconds(checkout: Path, *arguments: object) -> float:
    """The CPU time of one whole run of that checkout's command."""
    before, settings = os.times(), os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "bqr_core.cli", *map(str, arguments)]
    subprocess.run(command, cwd=checkout, env=settings, check=True, stdout=subprocess.DEVNULL)
    return os.times().children_user + os.times().children_system - before.children_user - before.children_system


def shoppers(data: Path, rows: int, seed: int = 0) -> pd.DataFrame:
    """Each column is drawn on its own, so that hardly a row repeats."""
    rng, table = np.random.default_rng(seed), pd.read_csv(data / SHOPPERS).drop(columns="Revenue")
    return pd.DataFrame({name: cells.array.take(rng.integers(len(cells), size=rows)) for name, cells in table.items()})


def beside_release(data: Path, release: Path, folder: Path) -> None:
    """Both score with the release's model. A file of two rows gives the cost of starting."""
    model, out = folder / "model.bqr", folder / "scored.csv"
    command_seconds(release, "fit", data / SHOPPERS, "--target", "Revenue", "--out", model)
    print_heading("Rows", "the release's CPU seconds", "ours", "times faster", "rows with the same reasons")
    for rows in (2, 200_000):
        shoppers(data, rows).to_csv(folder / "new.csv", index=False)
        seconds, said = [], []
        for checkout in (release, HERE):
            seconds.append(command_seconds(checkout, "predict", model, folder / "new.csv", "--out", out))
            said.append(pd.read_csv(out).filter(like="bqr_reason").fillna(""))
        same = (said[0] == said[1]).all(axis=1).mean()
        print_row(f"{rows:,}", *(f"{each:.1f}" for each in (*seconds, seconds[0] / seconds[1])), f"{same:.3%}")


def on_dask(data: Path, rows: int, folder: Path) -> None:
    command_seconds(HERE, "fit", data / SHOPPERS, "--target", "Revenue", "--out", folder / "model.bqr")
    # The workers start first, as a child process inherits its parent's peak memory.
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        for start in range(0, rows, ROWS_A_FILE):
            shoppers(data, min(ROWS_A_FILE, rows - start), start).to_parquet(folder / f"{start:012d}.parquet")
        began = time.perf_counter()
        scored, _ = score_folder(client, folder / "model.bqr", folder, folder / "scored")
        seconds, peaks = time.perf_counter() - began, client.run(peak_megabytes).values()
    print_heading("Rows on two workers", "seconds", "each worker's peak GB")
    print_row(f"{scored:,}", f"{seconds:.0f}", "; ".join(f"{peak / 1024:.2f}" for peak in peaks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--columns", type=int, nargs="+", default=[125, 500, 2000])
    parser.add_argument("--release", type=Path, metavar="CHECKOUT")
    parser.add_argument("--dask", type=int, metavar="ROWS")
    args = parser.parse_args()
    use_one_thread()
    if args.release or args.dask:
        with TemporaryDirectory() as folder:
            if args.release:
                beside_release(args.data.resolve(), args.release.resolve(), Path(folder))
            if args.dask:
                on_dask(args.data.resolve(), args.dask, Path(folder))
        return

    print_heading("Reasons against default SHAP", "same first", "among its three", "same direction")
    for name, choice in TABLES.items():
        content = (args.data / "messy" / name).read_bytes()
        run = drain(train(build_dataset(Source.read(name, content, ReadOptions()), choice), Recipe(device="cpu")))
        print_row(name, *agreement(run))
    print_heading(f"Rows of {name}", "CPU seconds", "over pandas reading and writing it", "peak GB so far")
    for rows in args.rows:
        print_row(f"{rows:,}", *timing(run.model, content, rows))
    print_heading(f"Columns of {WIDE_ROWS} rows", "CPU seconds without reasons", "with them", "reasons' ms a column")
    for columns in args.columns:
        print_row(f"{columns:,}", *wide_timing(columns))


if __name__ == "__main__":
    main()
