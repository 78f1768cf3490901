"""The networks that are compared: the authors' own, trained by our stacked trainer, and our default.

The paper's text names no network or optimiser. These settings are those of the notebooks that its authors published.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from benchmarks.reproduce.problems import Problem, Trial
from bqr_core import BQRClassifier
from bqr_core.nn.network import Weights, first_weights, member_heads, select
from bqr_core.nn.objectives import Objective, Quantiles
from bqr_core.nn.optimisers import AdamW, Optimiser
from bqr_core.nn.trainer import Member, Schedule, Snapshot, Trained, train
from bqr_core.records import DECILES, Bools, Encoded, Floats
from bqr_core.stats.heads import Prediction
from bqr_core.work import drain

BQR = Quantiles(DECILES)
LEAKY_SLOPE = 0.01
PATIENCE = 5
VALIDATION_SHARE = 0.2


@dataclass(frozen=True)
class PaperRecipe:
    """One LeakyReLU network on z-scored columns, for a fixed number of epochs."""

    hidden_layer_sizes: tuple[int, ...]
    batch_size: int
    epochs: int
    adam_rate: float = 0.01


RECIPES = {
    1: PaperRecipe((64, 32, 16, 8), 512, 100, adam_rate=0.001),
    2: PaperRecipe((100, 50), 128, 15),  # and Table 3
    4: PaperRecipe((100, 50), 128, 20),
    5: PaperRecipe((100, 10), 32, 20),
    6: PaperRecipe((100, 10), 64, 20),
    7: PaperRecipe((100, 50), 128, 5000),  # with plain gradient descent
}


def train_paper(
    recipe: PaperRecipe,
    trials: Sequence[Trial],
    labels: Sequence[Bools],
    objective: Objective = BQR,
    optimiser: Optimiser | None = None,
    stop_early: bool = False,
) -> Generator[Snapshot | None, None, Trained]:
    """One stack with a member for each trial and its labels. Each trial's copy of the table has its own rows."""
    encoded = Encoded.plain(np.concatenate([trial.numbers for trial in trials]))
    sizes, targets = (encoded.width, *recipe.hidden_layer_sizes, objective.n_heads), np.concatenate(labels)
    members = []
    for place, trial in enumerate(trials):
        rng, rows = np.random.default_rng(trial.seed), trial.train + place * len(trial.numbers)
        # The authors start the heads at random, as torch does, and not at the class share as we do.
        start = first_weights(sizes, rng.uniform(-1, 1, sizes[-1]) / np.sqrt(sizes[-2]), rng)
        member = Member(rows, targets, seed=trial.seed, start=start, team=place)
        kept = int(len(rows) * VALIDATION_SHARE)
        members.append(replace(member, rows=rows[kept:], validation_rows=rows[:kept]) if stop_early else member)
    patience = PATIENCE if stop_early else None
    schedule = Schedule(recipe.hidden_layer_sizes, recipe.batch_size, recipe.epochs, patience, slope=LEAKY_SLOPE)
    return train(encoded, members, objective, optimiser or AdamW(recipe.adam_rate), schedule)


def heads_of(weights: Weights, place: int, numbers: Floats) -> Floats:
    """One member's heads (rows, heads)."""
    return member_heads(select(weights, slice(place, place + 1)), Encoded.plain(numbers), slope=LEAKY_SLOPE)[0]


def paper_heads(recipe: PaperRecipe, trials: Sequence[Trial], labels: Sequence[Bools], **options: Any) -> list[Floats]:
    """Each trial's heads for every row, training rows included."""
    weights = drain(train_paper(recipe, trials, labels, **options)).weights  # type: ignore[arg-type]
    return [heads_of(weights, place, trial.numbers) for place, trial in enumerate(trials)]


def default_prediction(problem: Problem, trial: Trial, labels: Bools, **settings: Any) -> Prediction:
    """What ``BQRClassifier`` says of the held-out rows, after training on the same rows as the paper's network."""
    columns = problem.frame
    model = BQRClassifier(device="cpu", random_state=trial.seed, **settings)
    model.fit(columns.iloc[trial.train], labels[trial.train])
    return Prediction.from_heads(model.predict_quantiles(columns.iloc[trial.held_out]), model.levels_)
