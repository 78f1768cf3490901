"""How good is the model on rows that it never saw, and how far can those figures be trusted?"""

from dataclasses import dataclass

import numpy as np

from bqr_core.models.network import Network
from bqr_core.records import Bools, Floats
from bqr_core.stats.intervals import Estimate, Rate, mean_estimate, skewed_mean_estimate
from bqr_core.stats.links import log_loss
from bqr_core.stats.scores import accuracy, auc_estimate, clearly_better
from bqr_core.stats.tilt import corrected
from bqr_core.stats.weights import among, effective_rows, relative
from bqr_core.studies.data.audit import audit
from bqr_core.studies.training import Run
from bqr_core.words import out_of, quoted

# Duplicates are worth a second score once they are this share of the held-out rows.
MANY_DUPLICATES = 0.02


@dataclass(frozen=True)
class Evaluation:
    """Held-out figures with 95% intervals. ``majority`` is the accuracy of always answering ``majority_class``."""

    positives: Rate
    accuracy: Rate
    auc: Estimate
    log_loss: Estimate
    majority: Rate
    majority_class: str
    leaks: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def rows(self) -> int:
        return self.positives.total

    @property
    def verdict(self) -> str:
        low, high = self.accuracy.interval
        rows = "held-out rows by weight" if self.accuracy.weighted else "held-out rows"
        return (
            f"Right on {self.accuracy.value:.1%} of {self.rows:,} {rows} "
            f"(95% interval {low:.1%} to {high:.1%}); "
            f"always answering {quoted(self.majority_class)} gets {self.majority.value:.1%}."
        )


def evaluate(run: Run) -> Evaluation:
    """Score the held-out rows. The warnings cover the data and the split as well as the model."""
    dataset, prediction, labels = run.dataset, run.held_out.scores, run.held_out.labels
    weights = relative(run.held_out.weights)
    commoner = Rate.of(run.training.labels, relative(run.training.weights)).value > 0.5
    losses = log_loss(prediction.log_odds, labels)
    right, majority_right = prediction.positive == labels, labels == commoner
    ranking, checks = auc_estimate(labels, prediction.log_odds, weights), audit(dataset, run.split)
    warnings = (
        *checks.warnings,
        _without_duplicates(right, checks.repeated, weights),
        _no_better_than_majority(right, majority_right, ranking, dataset.class_names[commoner], weights),
        untwisting_note(run),
        None if weights is None else _weighting_note(dataset.choice.roles.weight or "", weights),
    )
    return Evaluation(
        positives=Rate.of(labels),
        accuracy=accuracy(labels, prediction.positive, weights),
        auc=ranking,
        log_loss=mean_estimate(losses, floor=0.0)
        if weights is None
        else skewed_mean_estimate(losses, weights, floor=0.0),
        majority=Rate.of(majority_right, weights),
        majority_class=dataset.class_names[commoner],
        leaks=tuple(leak.column for leak in checks.leaks),
        warnings=tuple(filter(None, warnings)),
    )


def _weighting_note(column: str, weights: Floats) -> str:
    return (
        f"Rows are weighted by {quoted(column)}, so the {len(weights):,} held-out rows tell about as much as "
        f"{effective_rows(weights):,.0f} equal ones. Training, accuracy, AUC, log-loss and the policy use the weights; "
        "the studies of confidence, bands and noise count each row once."
    )


def _without_duplicates(right: Bools, repeated: Bools, weights: Floats | None) -> str | None:
    if repeated.mean() < MANY_DUPLICATES or repeated.all():
        return None
    fresh = Rate.of(right[~repeated], among(weights, ~repeated))
    return f"Without the duplicates, the model is right on {out_of(fresh, 'rows')}."


def _no_better_than_majority(
    right: Bools, majority_right: Bools, ranking: Estimate, majority: str, weights: Floats | None
) -> str | None:
    if clearly_better(right, majority_right, weights):
        return None
    finding = "does no better than the majority class"
    ours, theirs = (np.average(each, weights=weights) for each in (right, majority_right))
    if ours > theirs:
        finding = "leads the majority class by no more than luck could explain"
    advice = (
        f"It does rank the rows (AUC {ranking.value:.2f}), so use it with a policy rather than with a cut at 0.5."
        if ranking.interval[0] > 0.5
        else "Nor is its ranking clearly better than chance: it needs more rows, or more telling columns."
    )
    return (
        f"The model {finding}: it is right on "
        f"{ours:.1%} of held-out rows, and always answering {quoted(majority)} on {theirs:.1%}. "
        f"{advice}"
    )


def untwisting_note(run: Run) -> str | None:
    """For a run with automatic α: what it chose and, if it tilted, the corrected held-out scores beside the raw."""
    if not isinstance(run.scorer, Network) or run.scorer.noise_rate is None:
        return None
    alpha, rate, one_sided = run.scorer.tilt, run.scorer.noise_rate, run.scorer.one_sided
    if not run.scorer.untwists:
        return f"Automatic α stayed at 1: there is no clear sign of flipped labels (at most about {rate:.0%})."
    log_odds, labels = run.held_out.scores.log_odds, run.held_out.labels
    rates = one_sided.flip_rates if one_sided else (rate, rate)

    def both(tilted: Floats) -> str:
        mended = corrected(log_loss(tilted, 0), log_loss(tilted, 1), labels, rates)
        means = np.average([log_loss(tilted, labels), mended], axis=1, weights=relative(run.held_out.weights))
        return "{:.2f} raw and {:.2f} corrected".format(*means)

    if one_sided:
        choice, plain = f"found that {one_sided.description}", one_sided.twisted(log_odds)
    else:
        choice, plain = f"chose {alpha:g}, since up to about {rate:.0%} of the labels look flipped", log_odds / alpha
    return (
        f"Automatic α {choice}. Wrong held-out labels punish sure answers, so read the log-loss corrected for the "
        f"flips: it is {both(log_odds)}, against {both(plain)} at α = 1."
    )
