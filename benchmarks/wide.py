"""The room benchmark's wide table: how much does it slow another visitor's D1 fit, on each page?"""

import asyncio
import itertools
import statistics
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import psutil

from benchmarks.markdown import print_heading, print_row
from benchmarks.serving import Server, serve
from benchmarks.socket_visitor import arrive
from bqr_core.jobs.scheduler import MEGABYTE

ROWS, COLUMNS, LEVELS = 1000, 200, 100
VIEWS = (
    "data", "train", "compare", "bands", "confidence?trust=1", "explain", "what_if", "what_if?what_if=changes",
    "what_if?what_if=map", "what_if?what_if=all_rows", "decide", "noise", "noise?grid=1", "noise?lab=labels",
    "noise?lab=losses", "noise?lab=boosting", "learning_rates",
)  # fmt: skip
FITS_ALONE, MOST_SECONDS = 9, 30  # a view that takes longer is left


def write_table(path: Path) -> None:
    rng = np.random.default_rng(0)
    codes = rng.integers(LEVELS, size=(ROWS, COLUMNS))
    table = pd.DataFrame(codes).add_prefix("c").map("v{}".format)
    table.assign(y=np.where(codes[:, 0] + rng.normal(0, 10, ROWS) > LEVELS / 2, "yes", "no")).to_csv(path, index=False)


async def d1_seconds(server: Server, seed: int) -> float:
    async with arrive(server.url) as visitor:
        await visitor.open("train", data="d1", seed=seed)
        visit = await visitor.until()
        if visit.errors or not visit.finished:
            raise RuntimeError(f"The D1 fit failed: {visit.errors}")
        return visit.finished


async def beside(server: Server, view: str, seeds: Iterator[int]) -> tuple[list[float], str]:
    """D1 fits, one after another, for as long as the wide view is at work; and how that view ended."""
    page, _, link = view.partition("?")
    async with arrive(server.url) as wide:
        await wide.open(page, data="wide", **dict(parse_qsl(link)))
        fits, deadline = [await d1_seconds(server, next(seeds))], time.monotonic() + MOST_SECONDS
        while not wide.visit.finished and time.monotonic() < deadline:
            fits.append(await d1_seconds(server, next(seeds)))
        if not wide.visit.finished:
            await wide.stop()
            return fits, "stopped"
        return fits, " ".join([f"{wide.visit.finished:.0f} s", *wide.visit.errors])


async def compare() -> None:
    seeds = itertools.count(1)
    with TemporaryDirectory() as folder:
        write_table(Path(folder) / "wide.csv")
        with serve(env={"BQR_SAMPLES_DIR": folder}) as server:
            process, peak = psutil.Process(server.process.pid), 0

            async def watch_memory() -> None:
                nonlocal peak
                with suppress(asyncio.CancelledError):
                    while True:
                        peak = max(peak, process.memory_info().rss)
                        await asyncio.sleep(0.02)

            watching = asyncio.create_task(watch_memory())
            alone = statistics.median([await d1_seconds(server, next(seeds)) for _ in range(FITS_ALONE)])
            print(f"{ROWS:,} rows of {COLUMNS} categories with {LEVELS} levels. Alone, a D1 fit takes {alone:.2f} s.")
            print_heading("wide view", "it took", "D1 fits", "median, times alone", "worst", "peak MB")
            for view in VIEWS:
                peak = 0
                fits, ending = await beside(server, view, seeds)
                ratios = (f"{seconds / alone:.1f}" for seconds in (statistics.median(fits), max(fits)))
                print_row(view, ending, len(fits), *ratios, f"{peak / MEGABYTE:.0f}")
            watching.cancel()
