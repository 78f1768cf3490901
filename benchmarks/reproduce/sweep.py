"""Running the experiments through joblib, here or on a Dask cluster, and keeping each result as it arrives."""

import hashlib
import json
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import joblib
import torch

import bqr_core
from benchmarks.reproduce.experiments import Effort, measure
from benchmarks.reproduce.problems import Problem
from benchmarks.reproduce.readings import Readings
from bqr_core.data.output import write_atomically
from bqr_core.errors import InputError

LOCAL_WORKERS = 2
CONNECT_SECONDS = 10

Key = tuple[str, str, str]  # recipe, experiment, problem


@dataclass(frozen=True, eq=False)
class Task:
    """One experiment on one problem. It carries its rows, so a worker needs this code but no data folder."""

    recipe: str
    experiment: str
    problem: Problem
    effort: Effort

    @property
    def key(self) -> Key:
        return self.recipe, self.experiment, self.problem.name

    @property
    def file_name(self) -> str:
        """Changes with the rows, the effort and the code, so that a stale result is never taken up again."""
        problem = self.problem
        rows = problem.frame.to_csv(), problem.labels, problem.latent
        digest = joblib.hash((rows, repr(self.effort), _code(self.recipe)))
        return re.sub(r"[^\w.]+", "-", f"{' '.join(self.key)} {digest[:12]}.json")


def sweep(tasks: Sequence[Task], kept: Path, dask: str | None = None) -> dict[Key, Readings]:
    """Every task's result. Those already in the folder ``kept`` are read back, and the others are added to it."""
    kept.mkdir(parents=True, exist_ok=True)
    paths = {task.key: kept / task.file_name for task in tasks}
    results = {key: found for key, path in paths.items() if (found := _read_back(path))}
    if results:
        print(f"Resuming: {len(results)} of {len(tasks)} results are already in {kept}.", file=sys.stderr)
    if waiting := [task for task in tasks if task.key not in results]:
        with _backend(dask):
            run = joblib.Parallel(return_as="generator_unordered", batch_size=1)
            for key, readings, seconds in run(joblib.delayed(_run)(task) for task in waiting):
                write_atomically(paths[key], json.dumps(readings).encode())
                results[key] = readings
                done = f"[{len(results)}/{len(tasks)}] {', '.join(key)}: {seconds:.1f} CPU s"
                print(done, file=sys.stderr, flush=True)
    return results


def _run(task: Task) -> tuple[Key, Readings, float]:
    torch.set_num_threads(1)  # sums then round alike on every worker
    start = time.process_time()
    return task.key, measure(task.recipe, task.experiment, task.problem, task.effort), time.process_time() - start


def _read_back(path: Path) -> Readings | None:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None


@cache
def _code(recipe: str) -> str:
    layers = ("nn", "stats") if recipe == "paper" else ("data", "models", "nn", "stats")
    core, here = Path(bqr_core.__file__).parent, Path(__file__).parent
    files = [core / "records.py", core / "data" / "twists.py"]
    files += [here / name for name in ("experiments.py", "networks.py", "problems.py", "readings.py", "printed.toml")]
    files += [path for layer in layers for path in sorted((core / layer).rglob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files) + torch.__version__.encode()).hexdigest()


@contextmanager
def _backend(dask: str | None) -> Iterator[None]:
    if dask is None:
        yield
        return
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise InputError("--dask needs Dask: pip install 'dask[distributed]'.") from None

    with ExitStack() as stack:
        cluster = dask
        if dask == "local":
            options = {
                "host": "127.0.0.1",
                "dashboard_address": "127.0.0.1:0",
                "scheduler_kwargs": {"dashboard": False},
            }
            cluster = stack.enter_context(LocalCluster(n_workers=LOCAL_WORKERS, threads_per_worker=1, **options))
        try:
            client = stack.enter_context(Client(cluster, timeout=CONNECT_SECONDS))
            client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
        except (OSError, ValueError):
            raise InputError(f"No Dask workers answer at {dask}. Start some, or pass --dask local.") from None
        print(f"Running on {len(client.nthreads())} Dask workers.", file=sys.stderr)
        with joblib.parallel_config(backend="dask", client=client):
            yield
