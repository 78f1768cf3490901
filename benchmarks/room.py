"""A room of visitors on the real server, on loopback. Each has a seed of their own, so the cache does no work.

python -m benchmarks.room [--visitors 30] [--rounds 10] [--rows 1000000] [--only-wide | --release CHECKOUT]
"""

import argparse
import asyncio
import itertools
import statistics
import sys
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from math import inf
from pathlib import Path

import psutil

from benchmarks import wide
from benchmarks.markdown import print_heading, print_row
from benchmarks.serving import Server, serve, serve_checkout
from benchmarks.socket_visitor import SocketVisitor, Visit, arrive
from bqr_core.jobs.scheduler import MEGABYTE

PHASE_SECONDS = 300  # a phase that takes longer ends the benchmark
NOISE = "noise"  # the slider's link parameter


@dataclass(frozen=True)
class Round:
    trainings: list[Visit]
    slides: list[Visit]
    megabytes: float


async def train(visitor: SocketVisitor, seed: int) -> Visit:
    await visitor.open("train", data="d1", seed=seed)
    return await visitor.until()


async def open_noise(visitor: SocketVisitor, seed: int) -> None:
    await visitor.open("noise", data="d1", seed=seed)
    await visitor.until()


async def move_noise(visitor: SocketVisitor) -> Visit:
    await visitor.slide(NOISE, 35)
    return await visitor.until()


async def one_round(server: Server, seeds: Sequence[int]) -> Round:
    """Newcomers all train at once, all open the noise page, and then all move its slider at once."""
    async with AsyncExitStack() as stack, asyncio.timeout(3 * PHASE_SECONDS):
        visitors = [await stack.enter_async_context(arrive(server.url)) for _ in seeds]
        trainings = await asyncio.gather(*map(train, visitors, seeds))
        await asyncio.gather(*map(open_noise, visitors, seeds))
        slides = await asyncio.gather(*map(move_noise, visitors))
        return Round(trainings, slides, psutil.Process(server.process.pid).memory_info().rss / MEGABYTE)


async def beside_a_giant(server: Server, seeds: Sequence[int], rows: int) -> tuple[Visit, list[Visit], float]:
    """The others start once the large fit is under way. Returns that fit, theirs, and the peak of memory."""
    process, peak = psutil.Process(server.process.pid), 0
    async with AsyncExitStack() as stack, asyncio.timeout(2 * PHASE_SECONDS):
        giant, *others = [await stack.enter_async_context(arrive(server.url)) for _ in seeds]
        await giant.open("train", data="business", rows=rows, seed=seeds[0])

        async def join_in() -> list[Visit]:
            await giant.until(lambda visit: visit.steps)
            return await asyncio.gather(*map(train, others, seeds[1:]))

        theirs = asyncio.create_task(join_in())
        while not (giant.visit.finished and theirs.done()):
            peak = max(peak, process.memory_info().rss)
            await asyncio.sleep(0.2)
        return giant.visit, theirs.result(), peak / MEGABYTE


def frame_rate(visit: Visit) -> float:
    """From the request to the last snapshot, so the wait for the first one counts."""
    return len(visit.steps) / visit.deliveries[-1] if visit.steps else 0


def training_rows(visits: Sequence[Visit], who: str) -> Iterator[tuple[str, str, str]]:
    frames = [frame_rate(visit) for visit in visits]
    waits = [max(b - a for a, b in itertools.pairwise([0.0, *visit.deliveries])) for visit in visits if visit.steps]
    yield f"{who}: new frames a second", spread(frames, "slowest", min(frames)), "1.5 or more"
    updates = [len(visit.deliveries) / visit.deliveries[-1] if visit.steps else 0 for visit in visits]
    yield f"{who}: messages with new frames, a second", spread(updates, "slowest", min(updates)), ""
    yield f"{who}: longest wait for one, s", spread(waits, "worst", max(waits)), ""


def spread(values: Sequence[float], name: str, extreme: float) -> str:
    return f"median {statistics.median(values):.1f}, {name} {extreme:.1f}"


async def measure(visitors: int, rounds: int, rows: int) -> list[tuple[str, str, str]]:
    def seeds(number: int) -> range:
        return range(1 + number * visitors, 1 + (number + 1) * visitors)

    with serve() as server:
        done = []
        for number in range(rounds):
            done.append(await one_round(server, seeds(number)))
            print(f"round {number + 1} of {rounds}: {done[-1].megabytes:.0f} MB", file=sys.stderr)
        giant, others, peak = await beside_a_giant(server, seeds(rounds), rows)
        tracebacks = server.log.read_text().count("Traceback")

    trainings = [visit for one in done for visit in one.trainings]
    slides = [visit for one in done for visit in one.slides]
    answers = [min(visit.charts.values(), default=inf) for visit in slides]
    wholes = [visit.finished or inf for visit in slides]
    errors = sum(len(visit.errors) for visit in [*trainings, *slides, giant, *others]) + tracebacks
    return [
        *training_rows(trainings, f"{visitors} training at once"),
        ("all move the noise slider: first answer, s", spread(answers, "worst", max(answers)), "within 10"),
        ("all move the noise slider: whole page, s", spread(wholes, "worst", max(wholes)), ""),
        ("memory after each round, MB", ", ".join(f"{one.megabytes:.0f}" for one in done), "under 2048, not growing"),
        *training_rows(others, f"the others, while one fits {rows:,} rows"),
        ("that fit", f"{giant.finished:.0f} s, with the server at {peak:.0f} MB at most", ""),
        ("errors on pages or in the log", str(errors), "0"),
    ]


async def beside_the_release(release: Path, visitors: int, rounds: int) -> None:
    """Two servers take the rounds in turn, after one each to warm up. Figures are medians over the rounds."""
    done: tuple[list[Round], list[Round]] = [], []
    with serve() as ours, serve_checkout(release) as theirs:
        for number in range(rounds + 1):
            for server, own in zip((ours, theirs), done, strict=True):
                own.append(await one_round(server, range(1 + number * visitors, 1 + (number + 1) * visitors)))
    frames = [statistics.median(min(map(frame_rate, one.trainings)) for one in own[1:]) for own in done]
    pages = [statistics.median(max(visit.finished or inf for visit in one.slides) for one in own[1:]) for own in done]
    print_heading(f"the slowest of {visitors}", "this", "the release", "times better (goal 1.5)")
    print_row("new frames a second", *frames, frames[0] / frames[1])
    print_row("the whole noise page, s", *pages, pages[1] / pages[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30, choices=range(2, 101), metavar="2..100")
    parser.add_argument("--rounds", type=int, default=10, choices=range(1, 31), metavar="1..30")
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the one large fit")
    parser.add_argument("--only-wide", action="store_true", help="measure only beside the wide table")
    parser.add_argument("--release", type=Path, help="measure only beside this checkout of the first release")
    args = parser.parse_args()
    if args.release:
        asyncio.run(beside_the_release(args.release, args.visitors, args.rounds))
        return
    asyncio.run(wide.compare())
    if args.only_wide:
        return
    try:
        table = asyncio.run(measure(args.visitors, args.rounds, args.rows))
    except TimeoutError:
        sys.exit("The server did not answer in time, so the benchmark has stopped.")
    print_heading("the room", "measured", "goal")
    for row in table:
        print_row(*row)


if __name__ == "__main__":
    main()
