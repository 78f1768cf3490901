"""The models to compare, all on one split, and the one that their training rows recommend. No goal is involved yet."""

from dataclasses import dataclass, replace

import numpy as np

from bqr_core.data.rows import Rows
from bqr_core.models.rivals.current_score import fit_current_score
from bqr_core.models.rivals.inputs import Folds
from bqr_core.records import Floats
from bqr_core.stats.links import log_loss
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.paired import mean_difference
from bqr_core.stats.weights import relative
from bqr_core.studies.decide.evidence import Evidence, check_held_out, gather_evidence
from bqr_core.studies.training import Run, mixed, train
from bqr_core.work import Work, blocking, stage

CURRENT = "current"
# The mix is fitted to the out-of-fold rows, so it always gains a little there. And BQR alone gives quantiles.
LEAST_GAIN = 0.01


@dataclass(frozen=True, eq=False)
class Field:
    """Runs by their model's name, BQR first, each with its evidence for a policy.

    ``challenger`` is the rival with the least log-loss out of fold. It is ``recommended`` if it beats BQR there,
    clearly and by ``LEAST_GAIN``. Held-out rows have no say in either, so they can still certify that model's policy.
    """

    runs: dict[str, Run]
    evidence: dict[str, Evidence]
    challenger: str
    recommended: str


def train_field(network: Run) -> Work[Field]:
    """Fit the rivals beside a run of BQR."""
    logistic = yield from stage(train(network.dataset, replace(network.recipe, model="logistic")), 0.0, 0.3)
    trees = yield from stage(train(network.dataset, replace(network.recipe, model="trees")), 0.3, 1.0)
    return (yield from blocking(field_of, network, logistic, trees))


def field_of(network: Run, logistic: Run, trees: Run) -> Field:
    rivals = logistic, trees, mixed(network, trees)
    runs = {run.scorer.name: run for run in (network, *rivals)}
    weights = relative(network.training.weights)
    gaps = {run.scorer.name: mean_difference(losses(run.training), losses(network.training), weights) for run in rivals}
    challenger = min(gaps, key=lambda name: gaps[name].value)
    gap, loss = gaps[challenger], np.average(losses(network.training), weights=weights)
    recommended = challenger if gap.interval[1] < 0 and gap.value <= -LEAST_GAIN * loss else "bqr"
    checks = check_held_out(network)
    evidence = {name: gather_evidence(run, checks) for name, run in runs.items()}
    if column := network.dataset.choice.roles.current_score:
        runs[CURRENT] = current_score_run(network, column)
        evidence[CURRENT] = gather_evidence(runs[CURRENT])
    return Field(runs, evidence, challenger, recommended)


def current_score_run(network: Run, column: str) -> Run:
    training, held_out = network.training, network.held_out
    folds = Folds.deal(training.labels, training.weights, network.recipe.seed)
    scorer, out_of_fold = fit_current_score(training.column(column), folds)
    sides = training.scored(Scores(out_of_fold)), held_out.scored(scorer.predict(held_out.column(column).to_frame()))
    return Run(network.dataset, network.recipe, network.split, scorer, *sides)


def losses(rows: Rows) -> Floats:
    return log_loss(rows.scores.log_odds, rows.labels)
