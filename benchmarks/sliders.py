"""What one move of a slider costs the whole server, in CPU seconds, on telco_churn.csv.

python -m benchmarks.sliders --data DIR [--release CHECKOUT]
"""

import argparse
import asyncio
import shutil
import statistics
from collections.abc import ItemsView, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.markdown import print_heading, print_row
from benchmarks.serving import ROOT, Server, serve_checkout
from benchmarks.socket_visitor import Visit, arrive

# The page, its slider's link parameter, and where the slider goes.
MOVES = (
    ("confidence", "delta", (0.1, 0.3, 0.15, 0.35, 0.25)),
    ("decide", "max_error", (0.08, 0.12, 0.15, 0.09, 0.13)),
    ("learning_rates", "race_accuracy", (0.7, 0.72, 0.74, 0.76, 0.71)),
    ("noise", "tilt", (2, 4, 1.5, 5, 2.5)),
    ("noise", "noise", (10, 20, 30, 15, 35)),
)


async def costs_of(server: Server, page: str, slider: str, values: Sequence[float]) -> tuple[float, float]:
    """The median CPU seconds of a move: until a chart changes, and until the page is done."""
    process, firsts, wholes = psutil.Process(server.process.pid), [], []
    async with arrive(server.url) as visitor, asyncio.timeout(300):
        await visitor.open(page, data="telco_churn", target="Churn")
        await visitor.until()
        for value in values:
            before, old = sum(process.cpu_times()[:2]), visitor.visit.figures.items()
            await visitor.slide(slider, value)
            await visitor.until(partial(_changed, old))
            firsts.append(sum(process.cpu_times()[:2]) - before)
            if errors := (await visitor.until()).errors:
                raise SystemExit(f"/{page} failed: {errors[0]}")
            wholes.append(sum(process.cpu_times()[:2]) - before)
    return statistics.median(firsts), statistics.median(wholes)


def _changed(old: ItemsView[str, str], visit: Visit) -> bool:
    return not visit.figures.items() <= old


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--release", type=Path, help="a checkout of the first release, to measure beside this one")
    args = parser.parse_args()
    with TemporaryDirectory() as samples:
        shutil.copy(args.data / "messy" / "telco_churn.csv", samples)
        print_heading("code", "page", "slider", "to the first new chart", "to the whole page")
        for name, folder in [("this", ROOT), *[("the release", args.release)] * bool(args.release)]:
            with serve_checkout(folder, BQR_SAMPLES_DIR=samples) as server:
                for page, slider, values in MOVES:
                    print_row(name, f"/{page}", slider, *asyncio.run(costs_of(server, page, slider, values)))


if __name__ == "__main__":
    main()
