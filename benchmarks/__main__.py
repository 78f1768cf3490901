"""The headline figures, every ratio from this one run with one thread on both sides.

python -m benchmarks --data DIR [--check]
"""

import argparse
from pathlib import Path

import torch

from benchmarks import accuracy, cold_start, scale, shapley, step
from benchmarks.markdown import print_heading, print_row
from benchmarks.tables import messy_tables, paper_tables
from benchmarks.threads import use_one_thread
from bqr_core.nn.devices import CPU, choose_device


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds paper/, suite/ and messy/")
    parser.add_argument("--check", action="store_true", help="also the tables outside the tuning set (slow)")
    args = parser.parse_args()
    if not (args.data / "paper" / "catalog.json").is_file():
        parser.error(f"{args.data / 'paper' / 'catalog.json'} is missing. Run: make bench DATA=<the tables' folder>")
    use_one_thread()

    small, large = scale.compare()  # first, as a child process inherits its parent's peak memory
    fits = accuracy.compare(paper_tables(args.data, tuning=True))
    rows = [
        ("Log-loss on the 12 tables, divided by CatBoost's", f"{fits.log_loss_ratio:.3f}"),
        ("CPU time of those fits: times faster", f"{fits.speed_up:.1f}"),
    ]
    if args.check:
        mean, worst, _ = accuracy.compare_on_suite(args.data)
        rows.append(("Log-loss on unseen tables, divided by CatBoost's; the worst", f"{mean}; {worst}"))
        for name, tasks in (("other paper", paper_tables(args.data, tuning=False)), ("messy", messy_tables(args.data))):
            ratio = accuracy.compare(tasks).log_loss_ratio
            rows.append((f"Log-loss on the {name} tables, divided by CatBoost's", f"{ratio:.3f}"))
    rows.append(("A step at batch 64; 256: times faster than autograd", step_speed_ups(CPU)))
    for columns, result in shapley.compare().items():
        figure = f"{result.speed_up:.0f} (error {result.error:.1%} against {result.peer_error:.1%})"
        rows.append((f"SHAP at {columns} columns: times faster than shap", figure))
    gpu = choose_device("auto").torch
    rows.append(("A step on a GPU: times faster than autograd", "not measured" if gpu == CPU else step_speed_ups(gpu)))
    rows.append(("Cold start, divided by a bare page's", f"{cold_start.compare():.2f}"))
    rows.append(("1,000,000 rows: peak GB", f"{large.gigabytes:.2f}"))
    rows.append(("1,000,000 rows: time divided by 100,000 rows'", f"{large.seconds / small.seconds:.1f}"))

    print_heading("", "measured")
    for row in rows:
        print_row(*row)


def step_speed_ups(device: torch.device) -> str:
    return "; ".join(f"{times.plain / times.stacked:.1f}" for times in step.compare(device).values())


if __name__ == "__main__":
    main()
