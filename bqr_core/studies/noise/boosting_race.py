"""Does PILBoost beat other boosters, and α-BQR, under each twist?"""

from dataclasses import replace
from typing import Any

import numpy as np

from bqr_core.data.dataset import Dataset
from bqr_core.data.twists import TWIST_NAMES, Twist
from bqr_core.models.boosting.binning import Binner
from bqr_core.models.boosting.rounds import boost_validated
from bqr_core.models.rivals.inputs import plain_inputs
from bqr_core.models.variants import Variant
from bqr_core.records import Bools, Encoded, Recipe
from bqr_core.studies.noise.contest import RIVAL_ALPHA, SPLITS, Contest
from bqr_core.studies.noise.twisted import Trial, encode_trial, fit_stack, heads_of, log_odds_of, twisted_trial
from bqr_core.work import Progress, Work, blocking, stage

METHODS = ("PILBoost", "AdaBoost", "Gradient boosting", "α-BQR")
MOST_ROWS, ROUNDS, DEPTH = 1000, 100, 3


def boosting_race(dataset: Dataset, recipe: Recipe, twist: Twist, *, splits: int = SPLITS) -> Work[Contest]:
    """Every kind of twist at this one's rates, after a run with none. A partial answer follows each split."""
    twists = {"No twist": Twist()} | {name: replace(twist, kind=kind) for kind, name in TWIST_NAMES.items()}
    accuracy = np.empty((splits, len(twists), len(METHODS)))
    for split in range(splits):
        seeded = replace(recipe, seed=recipe.seed + split)
        for index, (name, each) in enumerate(twists.items()):
            if index and each.harmless:
                accuracy[split, index] = accuracy[split, 0]
                continue
            trial = yield from twisted_trial(dataset, seeded, each, most_rows=MOST_ROWS)
            start, end = (split + np.array([index, index + 1]) / len(twists)) / splits
            text = f"Split {split + 1} of {splits}, {name.lower()}"
            answers = yield from stage(_answers(dataset, trial, seeded), start, end, text)
            accuracy[split, index] = (answers == trial.held_out_labels).mean(axis=1)
        result = Contest(METHODS, tuple(twists), accuracy[: split + 1], len(trial.labels), len(trial.held_out))
        yield Progress((split + 1) / splits, partial=result)
    return result


def verdict(result: Contest, twist: Twist) -> str:
    return result.verdict(result.conditions.index(TWIST_NAMES[twist.kind]), twist.description)


def scikit_learn_peers(seed: int, rounds: int = ROUNDS) -> list[Any]:
    """AdaBoost and gradient boosting at their default rates, on trees as deep as PILBoost's."""
    from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier
    from sklearn.tree import DecisionTreeClassifier

    return [
        AdaBoostClassifier(DecisionTreeClassifier(max_depth=DEPTH), n_estimators=rounds, random_state=seed),
        GradientBoostingClassifier(max_depth=DEPTH, n_estimators=rounds, random_state=seed),
    ]


def _answers(dataset: Dataset, trial: Trial, recipe: Recipe) -> Work[Bools]:
    """(methods, held-out rows). Each booster is a call of its own, so that other visitors' calls come between."""
    encoded, held_out = yield from encode_trial(dataset, trial, trial.held_out, recipe)
    answers = [(yield from blocking(_pilboost_answers, dataset, trial, recipe))]
    for peer in (yield from blocking(scikit_learn_peers, recipe.seed)):
        yield Progress(len(answers) / len(METHODS))
        answers.append((yield from blocking(_peer_answers, peer, encoded, trial.labels, held_out)))
    (ensemble,) = yield from stage(fit_stack(encoded, [Variant(trial.labels, RIVAL_ALPHA)], recipe), 0.75, 1)
    return np.array([*answers, log_odds_of(heads_of(ensemble.weights, held_out, recipe), recipe) > 0])


def _pilboost_answers(dataset: Dataset, trial: Trial, recipe: Recipe) -> Bools:
    binner, random = Binner.fit(trial.features, dataset.columns, **recipe.reading), np.random.default_rng(recipe.seed)
    bins = binner.bins(trial.features)
    boosted = boost_validated(bins, trial.labels, random, alpha=RIVAL_ALPHA, rounds=ROUNDS, depth=DEPTH)
    return boosted.margin(binner.bins(trial.held_out)) > 0


def _peer_answers(peer: Any, encoded: Encoded, labels: Bools, held_out: Encoded) -> Bools:
    try:
        return peer.fit(_for_trees(encoded), labels).predict(_for_trees(held_out))
    except ValueError:  # they refuse a single class, no columns, or a first tree that is no better than chance
        return np.full(len(held_out), labels.mean() > 0.5)


def _for_trees(encoded: Encoded) -> Any:
    """Numbers and cells. The network's ramps would tell a tree nothing new."""
    inputs = plain_inputs(encoded)
    return inputs if encoded.n_sparse else inputs.toarray()
