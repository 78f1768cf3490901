"""What a stroke costs, and a room of visitors who all paint at once, each on a drawing of their own.

python -m benchmarks.playground [--visitors 30] [--rounds 10]
"""

import argparse
import asyncio
import statistics
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace

import numpy as np
import psutil

from benchmarks.markdown import print_heading, print_row
from benchmarks.room import PHASE_SECONDS, spread
from benchmarks.serving import serve
from benchmarks.socket_visitor import SocketVisitor, Visit, arrive
from benchmarks.threads import use_one_thread
from bqr_core.data.drawings.drawing import Drawing
from bqr_core.data.drawings.starts import starts
from bqr_core.data.samples import load_sample
from bqr_core.figures.playground.picture import zones_picture
from bqr_core.jobs.scheduler import MEGABYTE
from bqr_core.records import Recipe
from bqr_core.studies.playground.zones import fit_points, zones
from bqr_core.studies.training import train
from bqr_core.work import drain

POINTS, REPEATS = 500, 9
BETWEEN_STROKES = 0.3  # seconds


def drawing_of(*seed: int) -> Drawing:
    """Moons that nobody else has, so that the cache does no work."""
    moons = starts(2 * POINTS)["Moons"]
    chosen = np.random.default_rng(seed).choice(len(moons.points), POINTS, replace=False)
    return replace(moons, points=tuple(moons.points[index] for index in chosen))


def cpu_seconds() -> tuple[float, float]:
    """From a link's code to its picture, and a default fit of D1 with no snapshots. They take turns."""
    code, d1 = drawing_of(0).code, load_sample("d1")

    def stroke() -> None:
        result = zones(drain(fit_points(Drawing.read(code))), min_confidence=0.2)
        zones_picture(result, result.at(0, 0))

    def timed(work: Callable[[], object]) -> float:
        started = time.process_time()
        work()
        return time.process_time() - started

    pairs = [
        (timed(stroke), timed(lambda: drain(train(d1, Recipe(device="cpu"), watch=False)))) for _ in range(REPEATS)
    ]
    ours, default = map(statistics.median, zip(*pairs, strict=True))
    return ours, default


async def two_strokes(visitor: SocketVisitor, number: int, turn: int) -> tuple[float, Visit]:
    """The second comes hard on the first. Returns the wait from the first to the picture of both."""
    first, second = (drawing_of(number, turn, stroke).code for stroke in (1, 2))
    started = time.monotonic()
    await visitor.paint(first)
    await asyncio.sleep(BETWEEN_STROKES)
    await visitor.paint(second)
    while second not in (visit := await visitor.until(lambda visit: second in visit.pictures)).pictures:
        await asyncio.sleep(0.02)  # the run that has finished was the first stroke's
    return visit.started + visit.pictures[second] - started, visit


async def room(count: int, rounds: int) -> list[tuple[str, str, str]]:
    with serve() as server:
        async with AsyncExitStack() as stack, asyncio.timeout(PHASE_SECONDS):
            visitors = [await stack.enter_async_context(arrive(server.url)) for _ in range(count)]
            for visitor in visitors:
                await visitor.open("playground")
                await visitor.until()
            process, waits, errors, megabytes = psutil.Process(server.process.pid), [], 0, []
            before = sum(process.cpu_times()[:2])
            for turn in range(rounds):
                strokes = (two_strokes(visitor, number, turn) for number, visitor in enumerate(visitors))
                for wait, visit in await asyncio.gather(*strokes):
                    waits.append(wait)
                    errors += len(visit.errors)
                megabytes.append(process.memory_info().rss / MEGABYTE)
            busy = (sum(process.cpu_times()[:2]) - before) / rounds
        errors += server.log.read_text().count("Traceback")
    return [
        (f"{count} make two strokes at once: both answered, s", spread(waits, "worst", max(waits)), "within 5"),
        ("the server's CPU time for a round, s", f"{busy:.1f}", ""),
        ("memory after each round, MB", ", ".join(f"{one:.0f}" for one in megabytes), "under 2048"),
        ("errors on pages or in the log", str(errors), "0"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.playground", description=__doc__)
    parser.add_argument("--visitors", type=int, default=30, choices=range(1, 101), metavar="1..100")
    parser.add_argument("--rounds", type=int, default=10, choices=range(1, 31), metavar="1..30")
    args = parser.parse_args()
    use_one_thread()
    ours, default = cpu_seconds()
    print_heading("the playground", "measured", "goal")
    cost = f"{ours / default:.2f} ({ours:.3f} s against {default:.3f} s)"
    print_row(f"CPU time of a stroke on {POINTS} points, divided by a D1 fit's", cost, "0.5 or less")
    for row in asyncio.run(room(args.visitors, args.rounds)):
        print_row(*row)


if __name__ == "__main__":
    main()
