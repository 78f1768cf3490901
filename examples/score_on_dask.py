"""Score a folder of Parquet files on Dask, however many rows it holds.

python examples/score_on_dask.py MODEL FOLDER OUT [--workers 2 | --scheduler tcp://host:8786] [--no-reasons]

It needs ``dask[distributed]``. A scheduler's workers need this package, and must see the three paths.

How text is read (the order of day and month, a decimal mark, the spelling of a level) is settled from all the rows of
a call to ``score_rows``. So every call also gets one sample of the whole folder, and must answer it as it was answered
alone. The warnings come from that sample too, as one file may look like drift when the folder does not.
"""

import argparse
import shutil
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from dask.distributed import Client

from bqr_core import InputError, load_model, score_rows

ROWS_AT_ONCE, SAMPLE_ROWS = 100_000, 5000


@dataclass(frozen=True)
class Part:
    """A row group of one file, and where it starts among the folder's rows."""

    file: Path
    group: int
    start: int
    rows: int

    def batches(self) -> Iterator[pa.Table]:
        with pq.ParquetFile(self.file) as file:
            for batch in file.iter_batches(ROWS_AT_ONCE, [self.group], use_threads=False):
                yield pa.table(batch).replace_schema_metadata()


def parts_of(folder: Path) -> list[Part]:
    parts, start = [], 0
    for file in sorted(folder.glob("*.parquet")):
        about = pq.read_metadata(file)
        for group in range(about.num_row_groups):
            if rows := about.row_group(group).num_rows:
                parts.append(Part(file, group, start, rows))
                start += rows
    if not parts:
        raise InputError(f"{folder} has no .parquet file with rows. Name the folder that holds the files themselves.")
    return parts


def rows_at(part: Part, positions: np.ndarray) -> pa.Table:
    found, start = [], part.start
    for batch in part.batches():
        found.append(batch.take(positions[(positions >= start) & (positions < start + len(batch))] - start))
        start += len(batch)
    return pa.concat_tables(found)


def score_part(part: Part, out: Path, model: Path, sample: pa.Table, expected: pd.DataFrame, reasons: bool) -> int:
    """Writes the part's rows with their answers, and counts those for review."""
    fitted, for_review = load_model(model), 0
    for number, batch in enumerate(part.batches()):
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            scored = score_rows(fitted, stacked([sample, batch]), reasons=reasons)
        again, own = scored[: len(sample)], scored[len(sample) :]
        same = np.allclose(again["bqr_probability"], expected["bqr_probability"], rtol=0, atol=1e-9)
        if not (same and again["bqr_warning"].equals(expected["bqr_warning"])):
            raise InputError(
                f"{part.file.name} writes dates, numbers or categories in another way than the rest of the folder. "
                "Store dates as dates and numbers as numbers, or score that file apart."
            )
        answers = pa.Table.from_pandas(own, preserve_index=False)
        given = [f"{name}_old" if name.startswith("bqr_") else name for name in batch.column_names]
        table = pa.table([*batch.columns, *answers.columns], [*given, *answers.column_names])
        pq.write_table(table, out / f"rows-{part.start + number * ROWS_AT_ONCE:012d}.parquet")
        for_review += int((own["bqr_decision"] == "review").sum())
    return for_review


def stacked(tables: list[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables, promote_options="permissive")


def score_folder(client: Client, model: Path, folder: Path, out: Path, *, reasons: bool = True) -> tuple[int, int]:
    """The rows scored, and those for review. ``out`` appears only when whole; its files, by name, keep the order."""
    model, folder, out = model.resolve(), folder.resolve(), out.resolve()
    if out.exists():
        raise InputError(f"{out} exists already. Name a new folder.")
    fitted, parts = load_model(model), parts_of(folder)
    total = sum(part.rows for part in parts)
    positions = np.sort(np.random.default_rng(0).choice(total, min(total, SAMPLE_ROWS), replace=False))
    sample = stacked(client.gather(client.map(rows_at, parts, positions=positions, pure=False)))
    with warnings.catch_warnings(record=True, action="always") as raised:
        expected = score_rows(fitted, sample, reasons=False)[["bqr_probability", "bqr_warning"]]
    for warning in raised:
        print(f"In a sample of {len(sample):,} rows: {warning.message}", file=sys.stderr)

    (draft := out.with_name(f"{out.name}.part")).mkdir()
    try:
        shared = client.scatter([sample, expected], broadcast=True, hash=False)
        tasks = [client.submit(score_part, part, draft, model, *shared, reasons) for part in parts]
        for_review = sum(client.gather(tasks))
        draft.rename(out)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return total, for_review


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path, help="a model file")
    parser.add_argument("folder", type=Path, help="a folder of .parquet files with the same columns")
    parser.add_argument("out", type=Path, help="a new folder for the scored files")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, default=2, help="processes on this machine")
    where.add_argument("--scheduler", help="the address of a running scheduler")
    parser.add_argument("--no-reasons", action="store_true", help="leave the reasons blank, which is quicker")
    args = parser.parse_args()
    local = {"n_workers": args.workers, "threads_per_worker": 1, "dashboard_address": None}
    try:
        with Client(args.scheduler) if args.scheduler else Client(**local) as client:
            rows, for_review = score_folder(client, args.model, args.folder, args.out, reasons=not args.no_reasons)
    except (InputError, OSError, pa.ArrowException) as error:
        parser.exit(2, f"{error}\n")
    print(f"Scored {rows:,} rows, {for_review:,} of them for review. Wrote {args.out}.")


if __name__ == "__main__":
    main()
