"""BQR on sentences: an LSTM at fixed and adaptive rates, timed to a training accuracy as in the paper's Table 7.

    python examples/lstm_sentences.py review_sentences.csv --device cpu

The file needs a column ``sentence`` and a column ``positive`` of 0 and 1.
The paper's size is ``--embedding 100 --hidden 256 --layers 2``.
"""

import argparse
import re
from collections import Counter

import pandas as pd
import torch
from compare_rates import LEVELS, RATES, fit, print_race
from torch import Tensor, nn

PADDING, UNKNOWN, MAX_WORDS = 0, 1, 32


class SentenceReader(nn.Module):
    """Word ids (rows, words) to each LSTM unit's strongest response in the sentence (rows, hidden)."""

    def __init__(self, words: int, embedding: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(words, embedding, padding_idx=PADDING)
        self.lstm = nn.LSTM(embedding, hidden, layers, batch_first=True)

    def forward(self, ids: Tensor) -> Tensor:
        states, _ = self.lstm(self.embed(ids))
        return states.masked_fill((ids == PADDING)[..., None], -1).amax(dim=1)


def word_ids(sentences: list[list[str]], vocabulary: dict[str, int]) -> Tensor:
    rows = [[vocabulary.get(word, UNKNOWN) for word in words[:MAX_WORDS]] or [UNKNOWN] for words in sentences]
    return nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PADDING)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", help="a CSV file of sentences")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--target", type=float, default=0.9, help="the training accuracy to reach")
    for flag, default in {"epochs": 30, "embedding": 32, "hidden": 32, "layers": 1, "seed": 0}.items():
        parser.add_argument(f"--{flag}", type=int, default=default, help=f"default {default}")
    args = parser.parse_args()

    try:
        table = pd.read_csv(args.data, usecols=["sentence", "positive"], dtype={"sentence": str, "positive": float})
    except (OSError, ValueError) as error:
        parser.error(f"cannot read sentences from {args.data}: {error}")
    table = table.dropna().sample(frac=1, random_state=args.seed)
    sentences = [re.findall(r"[\w']+", sentence.lower()) for sentence in table["sentence"]]
    cuts = [int(len(table) * share) for share in (0.7, 0.8)]
    counts = Counter(word for words in sentences[: cuts[0]] for word in words)
    vocabulary = {word: at for at, word in enumerate((w for w, n in counts.items() if n > 1), start=UNKNOWN + 1)}
    ids = word_ids(sentences, vocabulary).to(args.device)
    labels = torch.tensor(table["positive"].to_numpy(), dtype=torch.float32, device=args.device)
    training, validation, test = zip(ids.tensor_split(cuts), labels.tensor_split(cuts), strict=True)

    torch.manual_seed(args.seed)
    reader = SentenceReader(len(vocabulary) + 2, args.embedding, args.hidden, args.layers)
    network = nn.Sequential(reader, nn.Linear(args.hidden, len(LEVELS))).to(args.device)
    print(f"{sum(p.numel() for p in network.parameters()):,} weights, {cuts[0]:,} training sentences", flush=True)
    runs = {name: fit(network, training, validation, rate, args.epochs, args.seed) for name, rate in RATES.items()}
    print(f"Target: {args.target:.3f} accuracy on the training sentences")
    print_race(runs, {name: run.training >= args.target for name, run in runs.items()}, test)


if __name__ == "__main__":
    main()
