"""What one move of a slider costs the whole server, in CPU seconds, on telco_churn.csv.

python -m benchmarks.sliders --data DIR
"""

import argparse
import asyncio
import shutil
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.markdown import print_heading, print_row
from benchmarks.serving import Server, serve
from benchmarks.socket_visitor import arrive

# The page, its slider's link parameter, and where the slider goes.
MOVES = (
    ("confidence", "delta", (0.1, 0.3, 0.15, 0.35, 0.25)),
    ("decide", "max_error", (0.08, 0.12, 0.15, 0.09, 0.13)),
    ("learning_rates", "race_accuracy", (0.7, 0.72, 0.74, 0.76, 0.71)),
    ("noise", "tilt", (2, 4, 1.5, 5, 2.5)),
    ("noise", "noise", (10, 20, 30, 15, 35)),
)


async def measure(server: Server) -> None:
    process = psutil.Process(server.process.pid)
    for page, slider, values in MOVES:
        async with arrive(server.url) as visitor, asyncio.timeout(120):
            await visitor.open(page, data="telco_churn", target="Churn")
            await visitor.until()
            costs = []
            for value in values:
                before = sum(process.cpu_times()[:2])
                await visitor.slide(slider, value)
                if errors := (await visitor.until()).errors:
                    raise SystemExit(f"/{page} failed: {errors[0]}")
                costs.append(sum(process.cpu_times()[:2]) - before)
            print_row(f"/{page}", slider, f"{statistics.median(costs):.2f}", f"{max(costs):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    table = parser.parse_args().data / "messy" / "telco_churn.csv"
    with TemporaryDirectory() as samples:
        shutil.copy(table, samples)
        with serve(env={"BQR_SAMPLES_DIR": samples}) as server:
            print_heading("page", "slider", "median of 5 moves", "slowest")
            asyncio.run(measure(server))


if __name__ == "__main__":
    main()
