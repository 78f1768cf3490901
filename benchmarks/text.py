"""Text columns against TF-IDF with logistic regression: held-out AUC and accuracy, and who goes to review.

python -m benchmarks.text --data DIR [--text words all-MiniLM-L6-v2 ...] [--splits N]
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from benchmarks.markdown import print_heading, print_row
from benchmarks.threads import use_one_thread
from bqr_core.data.dataset import Choice, Dataset, Source, build_dataset
from bqr_core.pretrained import download, find
from bqr_core.records import Recipe
from bqr_core.scoring.familiarity import unfamiliar
from bqr_core.studies.training import Run, train
from bqr_core.work import drain

PEERS = {"default": ({}, 1.0), "with pairs": ({"ngram_range": (1, 2), "sublinear_tf": True}, 10.0)}
FIGURES = ("AUC", "right", "unfamiliar", "gibberish unfamiliar", "CPU s")


def datasets(data: Path) -> Iterator[tuple[str, Dataset]]:
    """The reviews, and each queue of the complaints against the rest. The text is the only input."""
    folder = data / "text_and_images"
    reviews, complaints = pd.read_csv(folder / "review_sentences.csv"), pd.read_csv(folder / "complaints.csv")
    tasks = {"reviews": (reviews["sentence"], reviews["positive"] == 1)}
    tasks |= {queue: (complaints["text"], complaints["queue"] == queue) for queue in complaints["queue"].unique()}
    for name, (texts, labels) in tasks.items():
        yield name, build_dataset(Source.of(name, pd.DataFrame({"text": texts, "y": labels})), Choice(target="y"))


def gibberish(count: int) -> list[str]:
    """From two to nine words of random letters each."""
    rng, letters = np.random.default_rng(0), list("abcdefghijklmnopqrstuvwxyz")
    texts = ([rng.choice(letters, rng.integers(3, 9)) for _ in range(rng.integers(2, 10))] for _ in range(count))
    return [" ".join(map("".join, words)) for words in texts]


def judged(run: Run, probability: np.ndarray) -> list[float]:
    return [roc_auc_score(run.held_out.labels, probability), np.mean((probability > 0.5) == run.held_out.labels)]


def figures(dataset: Dataset, text: str, seed: int) -> dict[str, list[float]]:
    """Those of BQR and of each peer, on one split."""
    start = time.process_time()
    run = drain(train(dataset, Recipe(seed=seed, device="cpu", text=text), watch=False))
    seconds, tried = time.process_time() - start, (run.held_out.features, pd.DataFrame({"text": gibberish(200)}))
    strange = [unfamiliar(run.model, rows).mask.mean() for rows in tried]
    found = {f"BQR, {text}": [*judged(run, run.held_out.scores.probability), *strange, seconds]}
    for name, (options, inverse_penalty) in PEERS.items() if text == "words" else ():
        peer = make_pipeline(TfidfVectorizer(**options), LogisticRegression(C=inverse_penalty, max_iter=1000))
        start = time.process_time()
        probability = peer.fit(run.training.features["text"], run.training.labels).predict_proba(tried[0]["text"])[:, 1]
        found[f"TF-IDF and logistic, {name}"] = [*judged(run, probability), np.nan, np.nan, time.process_time() - start]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--text", nargs="+", default=["words"], help="words, or encoders, which are downloaded")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    use_one_thread()
    for name in set(args.text) - {"words"}:
        drain(download(find("text", name)))

    rows = [
        (task, model, *values)
        for task, dataset in datasets(args.data)
        for text in args.text
        for seed in range(args.first_seed, args.first_seed + args.splits)
        for model, values in figures(dataset, text, seed).items()
    ]
    table = pd.DataFrame(rows, columns=["task", "model", *FIGURES])
    by_task = table.pivot_table("AUC", "task", "model", sort=False)
    print_heading("AUC", *by_task)
    for row in by_task.itertuples():
        print_row(*row)
    table["task"] = table["task"].where(table["task"] == "reviews", "mean of the queues")
    print_heading("task", "model", *FIGURES)
    for names, *values in table.groupby(["task", "model"], sort=False).mean().itertuples():
        print_row(*names, *values)


if __name__ == "__main__":
    main()
