"""Is δ the best guide to which rows to set aside? Its rivals are the Trust Score and a cross-entropy network."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bqr_core.data.rows import Rows
from bqr_core.models.rivals.inputs import plain_inputs
from bqr_core.models.variants import Variant, fit_variants
from bqr_core.nn.devices import on_device
from bqr_core.nn.network import mean_heads, select
from bqr_core.nn.objectives import CrossEntropy
from bqr_core.records import Bools, Encoded, Floats
from bqr_core.stats.retention import Retention, retain, risk_areas
from bqr_core.stats.thinning import at_random
from bqr_core.stats.trust import TrustDeciles, trust_deciles, trust_score
from bqr_core.studies.training import Run
from bqr_core.work import Progress, Work, blocking, stage

_MOST_SCORED, _MOST_NEIGHBOURS = 5000, 20_000  # the search for neighbours grows with their product
_RESAMPLES = 200


@dataclass(frozen=True, eq=False)
class Ranking:
    """One way to choose which rows to answer. ``gap`` is the 95% interval of its AUGRC less that of δ."""

    name: str
    curve: Retention
    aurc: float
    augrc: float
    gap: tuple[float, float]

    @property
    def label(self) -> str:
        return self.name[0].upper() + self.name[1:]


@dataclass(frozen=True, eq=False)
class Rivals:
    """``rankings`` has δ first. ``neighbours`` counts the training rows that the Trust Score searched."""

    rankings: tuple[Ranking, ...]
    deciles: TrustDeciles
    rows: int
    neighbours: int

    @property
    def verdict(self) -> str:
        findings = [
            f"{'better than' if low > 0 else 'worse than' if high < 0 else 'about as well as'} the {rival.name}"
            for rival in self.rankings[1:]
            for low, high in [rival.gap]
        ]
        return f"On {self.rows:,} held-out rows, δ sets mistakes aside {', and '.join(findings)}."


def compare_rivals(run: Run) -> Work[Rivals]:
    """The Trust Score ranks this model's answers. The network, of the same layers, rows and folds, ranks its own."""
    encoder, recipe = run.scorer.encoder, replace(run.recipe, alpha=1.0)
    rows = run.held_out[at_random(len(run.held_out), _MOST_SCORED)]
    prediction, labels, known_labels = rows.scores, rows.labels, run.training.corrected_labels

    def encode(side: Rows) -> Encoded:
        return encoder.encode(side.features)

    known, unseen = (yield from blocking(encode, run.training)), (yield from blocking(encode, rows))
    fitting = on_device(
        recipe.device,
        lambda device: fit_variants(known, [Variant(known_labels)], recipe, objective=CrossEntropy(), device=device),
    )
    (network,), _ = yield from stage(fitting, 0, 0.8, "training a cross-entropy network")
    weights = select(network.weights, slice(recipe.n_members))
    yield Progress(0.8, "finding nearest neighbours")

    def rank() -> Rivals:
        classes = np.flatnonzero(~known_labels), np.flatnonzero(known_labels)
        near = np.concatenate([own[at_random(len(own), _MOST_NEIGHBOURS // 2)] for own in classes])
        trust = trust_score(_points(known[near]), known_labels[near], _points(unseen), prediction.positive)
        wrong, logits = rows.wrong, mean_heads(weights, unseen)[:, 0]
        own = wrong, prediction.confidence
        rankings = (
            _ranking("confidence δ", own, own),
            _ranking("Trust Score", (wrong, trust), own),
            _ranking("cross-entropy network", ((logits > 0) != labels, np.abs(logits)), own),
        )
        return Rivals(rankings, trust_deciles(trust, prediction.confidence, wrong), len(rows), len(near))

    return (yield from blocking(rank))


def _ranking(name: str, outcomes: tuple[Bools, Floats], own: tuple[Bools, Floats]) -> Ranking:
    """The gap's interval is a paired bootstrap over rows."""
    rows = len(own[0])
    gaps = [
        risk_areas(outcomes[0][again], outcomes[1][again])[1] - risk_areas(own[0][again], own[1][again])[1]
        for again in np.random.default_rng(0).integers(rows, size=(0 if outcomes is own else _RESAMPLES, rows))
    ]
    low, high = np.quantile(gaps or [0.0], [0.025, 0.975])
    return Ranking(name, retain(*outcomes), *risk_areas(*outcomes), (float(low), float(high)))


def _points(encoded: Encoded) -> Any:
    """Standardised numbers and cells, without the ramps, which would count each number many times over."""
    points = plain_inputs(encoded).astype(float)
    return points if points.shape[1] > 500 else points.toarray()
