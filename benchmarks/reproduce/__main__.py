"""Rebuild the BQR paper's Tables 1 to 7 and Figures 1 to 4, beside its printed values.

    python -m benchmarks.reproduce --data DIR [--quick] [--out DIR] [--dask ADDRESS]

Writes tables.md, summary.md and figures.html. After an interruption, the same command goes on where it stopped.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.reproduce.experiments import EXPERIMENTS, QUICK, Effort
from benchmarks.reproduce.figures import FIGURE_PROBLEMS, figures_page
from benchmarks.reproduce.problems import NOT_USED, MissingFileError, Problem, data_set_of, load_problem
from benchmarks.reproduce.readings import Readings
from benchmarks.reproduce.sweep import Task, sweep
from benchmarks.reproduce.tables import TABLES, render
from bqr_core.data.output import write_atomically
from bqr_core.errors import InputError

PARTS = (*(f"table{table.number}" for table in TABLES), "figures")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.reproduce", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds paper/catalog.json")
    parser.add_argument("--quick", action="store_true", help="two small data sets a table: a check, not a result")
    parser.add_argument("--out", type=Path, help="default: results/reproduction, or results/reproduction-quick")
    parser.add_argument("--dask", metavar="ADDRESS", help='a Dask scheduler, or "local" to start two workers here')
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--seeds", type=int, choices=range(1, 101), metavar="N", help=f"default: {Effort.seeds}")
    args = parser.parse_args(arguments)
    effort = QUICK if args.quick else Effort()
    out = args.out or Path("results", "reproduction-quick" if args.quick else "reproduction")
    try:
        missing = reproduce(args.data, out, replace(effort, seeds=args.seeds or effort.seeds), args.only, args.dask)
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        return 130
    print(f"Written to {out}{', without the missing files named above' if missing else ''}.", file=sys.stderr)
    return 2 if missing else 0


def reproduce(data: Path, out: Path, effort: Effort, parts: Sequence[str], dask: str | None) -> list[str]:
    """Do all that the data allow, and return the files that were missing."""
    tables = [table for table in TABLES if f"table{table.number}" in parts]
    wanted = [
        (table.experiment, name)
        for table in tables
        for name in [name for name in table.problems if data_set_of(name) not in NOT_USED][: effort.problems_a_table]
    ]
    problems, missing = _load(data, [name for _, name in wanted] + list(FIGURE_PROBLEMS) * ("figures" in parts), effort)
    for path in missing:
        print(f"Missing: {path}", file=sys.stderr)

    ready = [(experiment, name) for experiment, name in dict.fromkeys(wanted) if name in problems]
    tasks = [Task(recipe, experiment, problems[name], effort) for recipe in EXPERIMENTS for experiment, name in ready]
    results: dict[str, dict[str, Readings]] = defaultdict(lambda: defaultdict(dict))
    for (_, experiment, name), readings in sweep(tasks, out / "kept", dask).items():
        results[experiment][name] |= readings
    for file_name, summary in (("tables.md", False), ("summary.md", True)) if tables else ():
        sections = [render(table, results[table.experiment], summary=summary) for table in tables]
        text = "\n\n".join([_preface(effort, missing, summary=summary), *sections]) + "\n"
        write_atomically(out / file_name, text.encode())
        if summary:
            print(text)
    if "figures" in parts:
        print("Drawing the figures", file=sys.stderr, flush=True)
        write_atomically(out / "figures.html", figures_page(problems).encode())
    return missing


def _load(data: Path, names: Sequence[str], effort: Effort) -> tuple[dict[str, Problem], list[str]]:
    problems, missing = {}, set()
    for name in dict.fromkeys(names):
        try:
            problems[name] = load_problem(data, name).thinned(effort.most_rows)
        except MissingFileError as error:
            missing.add(str(error))
    return problems, sorted(missing)


def _preface(effort: Effort, missing: Sequence[str], *, summary: bool) -> str:
    lines = [
        f"# The BQR paper's tables{', averaged over the data sets that were run' if summary else ''}\n",
        f"- Over {effort.seeds} seeds: the mean ± its standard deviation, or the median (lowest to highest).",
        f"- A rate that has not reached its target gave up after {effort.longest_race:,} epochs.",
        *(f"- Not run on {name}: {why}." for name, why in NOT_USED.items()),
        *(f"- **Missing file:** `{path}`" for path in missing),
    ]
    if effort.most_rows:
        lines.insert(1, f"- **A quick run**, on at most {effort.most_rows} rows of a few data sets. It is no result.")
    return "\n".join(lines)


if __name__ == "__main__":
    sys.exit(main())
