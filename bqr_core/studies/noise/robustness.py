"""Does BQR stand flipped labels better than cross-entropy? The BQR paper's Table 6, on held-out rows."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch

from bqr_core.data.dataset import Dataset
from bqr_core.data.twists import Twist, flip_labels
from bqr_core.models.variants import deal_folds
from bqr_core.nn.devices import on_device
from bqr_core.nn.network import member_heads
from bqr_core.nn.objectives import CrossEntropy, Objective, Quantiles
from bqr_core.nn.optimisers import AdamW
from bqr_core.nn.trainer import Member, Schedule, as_work, needs_of, train
from bqr_core.records import DECILES, Bools, Encoded, Recipe
from bqr_core.stats.heads import Prediction
from bqr_core.studies.noise.contest import RIVAL_ALPHA, SPLITS, Contest
from bqr_core.studies.noise.twisted import encode_trial, twisted_trial
from bqr_core.work import Progress, Work, stage

RATES = (0.0, 0.1, 0.2, 0.3, 0.4)
MOST_ROWS = 1500
PAPERS_SCHEDULE = Schedule((100, 50), batch_size=128, max_epochs=20, slope=0.01)
PAPERS_OPTIMISER = AdamW(0.01)

# Each method's loss, its α, and whether it stops early.
METHODS: dict[str, tuple[Objective, float, bool]] = {
    "BQR": (Quantiles(DECILES), 1.0, False),
    "Cross-entropy": (CrossEntropy(), 1.0, False),
    "Cross-entropy stopped early": (CrossEntropy(), 1.0, True),
    f"α-BQR with α = {RIVAL_ALPHA:g}": (Quantiles(DECILES), RIVAL_ALPHA, False),
    "BQR stopped early": (Quantiles(DECILES), 1.0, True),
}


def robustness(dataset: Dataset, recipe: Recipe, *, splits: int = SPLITS) -> Work[Contest]:
    """One network a method and noise level, trained as for its Table 4. A partial answer follows each split."""
    accuracy = np.empty((splits, len(RATES), len(METHODS)))
    for split in range(splits):
        seed = recipe.seed + split
        trial = yield from twisted_trial(dataset, replace(recipe, seed=seed), Twist(), most_rows=MOST_ROWS)
        encoded, held_out = yield from encode_trial(dataset, trial, trial.held_out, recipe)
        noisy = [flip_labels(trial.labels, rate, seed=seed) for rate in RATES]
        for index, method in enumerate(METHODS):
            work = on_device(recipe.device, partial(_answers, method, encoded, noisy, held_out, seed))
            start, end = (split + np.array([index, index + 1]) / len(METHODS)) / splits
            answers, _ = yield from stage(work, start, end, f"Split {split + 1} of {splits}, {method}")
            accuracy[split, :, index] = (answers == trial.held_out_labels).mean(axis=1)
        levels = tuple(f"{rate:.0%}" for rate in RATES)
        result = Contest(tuple(METHODS), levels, accuracy[: split + 1], len(encoded), len(held_out))
        yield Progress((split + 1) / splits, partial=result)
    return result


def verdict(result: Contest) -> str:
    """BQR's lead over cross-entropy, where the paper claims one: from 20% of noise up."""
    means = result.mean[np.array(RATES) >= 0.2].mean(axis=0)

    def gap(own: int, rival: int) -> str:
        points = 100 * (means[own] - means[rival])
        return (
            "level with" if abs(points) < 0.05 else f"{abs(points):.1f} points {'ahead of' if points > 0 else 'behind'}"
        )

    return (
        f"With 20% to 40% of labels flipped, BQR is {gap(0, 1)} cross-entropy at equal epochs, and {gap(4, 2)} it "
        f"when both stop early. Best over those levels: {result.methods[means.argmax()]}, at {means.max():.1%}."
    )


def _answers(
    method: str, encoded: Encoded, noisy: list[Bools], held_out: Encoded, seed: int, device: torch.device
) -> Work[Bools]:
    """The held-out answers (noise levels, rows) of one stack. Stopping early sets a fifth of the noisy rows aside."""
    objective, alpha, early = METHODS[method]
    members = []
    for team, labels in enumerate(noisy):
        aside = (deal_folds(labels, 5, seed) == 0) & early
        members.append(Member(np.flatnonzero(~aside), labels, np.flatnonzero(aside), alpha, seed, team=team))
    schedule = replace(PAPERS_SCHEDULE, patience=5 if early else None)
    yield needs_of(encoded, len(members), schedule)
    trained = yield from stage(as_work(train(encoded, members, objective, PAPERS_OPTIMISER, schedule, device)), 0, 1)
    heads = member_heads(trained.weights, held_out, device, schedule.slope)
    if isinstance(objective, CrossEntropy):
        return heads[..., 0] > 0
    return np.array([Prediction.from_heads(own, DECILES).positive for own in heads])
