"""Time and memory to read a CSV file, beside pandas.read_csv, which neither repairs nor judges anything.

    python -m benchmarks.reading [--rows 100000 1000000] [--repeats 3]

Each reading runs in a fresh process. Time is the least CPU time of the repeats, imports and a warm-up aside.
Memory is the rise in the process's peak resident size.
"""

import argparse
import multiprocessing
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.markdown import print_heading, print_row
from benchmarks.memory import peak_megabytes
from bqr_core.data.reading import read_table


def numbers(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(random.normal(size=(rows, 12)).round(4)).add_prefix("x").assign(y=random.integers(2, size=rows))


def customers(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "customer": np.char.add("C-", random.permutation(rows).astype(str)),
            "joined": (np.datetime64("2015-01-01") + random.integers(3000, size=rows)).astype(str),
            "age": random.integers(18, 90, rows),
            "visits": random.poisson(4, rows),
            "spend": random.lognormal(6, 1, rows).round(2),
            "score": np.where(random.random(rows) < 0.05, np.nan, random.random(rows).round(4)),
            "plan": random.choice(["basic", "plus", "family pack"], rows),
            "region": random.choice(["north", "south", "east", "west"], rows),
            "paid by": random.choice(["card", "bank transfer", "cheque"], rows),
            "left": random.choice(["yes", "no"], rows),
        }
    )


def write_messy(rows: int, path: Path) -> None:
    """Windows text with a title, a footer, semicolons, decimal commas, euros and day-first dates."""
    frame = customers(rows)
    frame["spend"] = frame["spend"].astype(str).str.replace(".", ",") + " €"
    frame["joined"] = frame["joined"].str.replace(r"(\d+)-(\d+)-(\d+)", r"\3.\2.\1", regex=True)
    body = frame.to_csv(index=False, sep=";", decimal=",")
    path.write_text(f"Customers\n\n{body}\nSource: generated\n", encoding="cp1252", newline="\r\n")


FILES: dict[str, Callable[[int, Path], None]] = {
    "numbers": lambda rows, path: numbers(rows).to_csv(path, index=False),
    "mixed": lambda rows, path: customers(rows).to_csv(path, index=False),
    "mixed, messy": write_messy,
}
READERS: dict[str, Callable[[Path], pd.DataFrame]] = {"bqr": read_table, "pandas": pd.read_csv}


def write(kind: str, rows: int, path: Path) -> None:
    FILES[kind](rows, path)


def measure(reader: str, path: Path, warm_up: Path, rows: int, repeats: int) -> tuple[float, float]:
    warnings.filterwarnings("ignore", "The file is not Unicode")
    READERS[reader](warm_up)
    before, times, peaks = peak_megabytes(), [], []
    for _ in range(repeats):
        start = time.process_time()
        assert len(READERS[reader](path)) == rows
        times.append(time.process_time() - start)
        peaks.append(peak_megabytes())
    return min(times), peaks[0] - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", help="not used: the files are generated")
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    print_heading("File", "Rows", "MB", "read_table, s", "pandas, s", "Ratio", "read_table, MB", "pandas, MB")
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        path, warm_up = Path(folder, "table.csv"), Path(folder, "small.csv")
        write("mixed", 1000, warm_up)
        for rows in args.rows:
            for kind in FILES:
                pool.apply(write, (kind, rows, path))
                seconds, memory = pool.apply(measure, ("bqr", path, warm_up, rows, args.repeats))
                if "messy" not in kind:  # pandas cannot read that one, so it keeps its figures for the clean copy
                    peer_seconds, peer_memory = pool.apply(measure, ("pandas", path, warm_up, rows, args.repeats))
                times = f"{seconds:.2f}", f"{peer_seconds:.2f}", f"{seconds / peer_seconds:.1f}"
                size = round(path.stat().st_size / 2**20)
                print_row(kind, f"{rows:,}", size, *times, round(memory), round(peer_memory))
    print("\nFor the messy file, pandas reads the clean copy.")


if __name__ == "__main__":
    main()
