"""What does a model, under its policy, say of these rows? The scored file and the what-if page both ask here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import Texts
from bqr_core.data.matching import Doubt
from bqr_core.models.model import Model
from bqr_core.records import Floats, Ints
from bqr_core.scoring.familiarity import Unfamiliar, unfamiliar
from bqr_core.scoring.reasons import N_REASONS, reasons
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policy import REVIEW, Policy
from bqr_core.words import quoted

OUTPUT_COLUMNS = (
    "bqr_probability", "bqr_prediction", "bqr_confidence", "bqr_decision",
    *(f"bqr_reason_{rank + 1}" for rank in range(N_REASONS)), "bqr_warning", "bqr_less_likely",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Answers:
    """``decisions`` are NO, REVIEW or YES."""

    prediction: Scores
    unfamiliar: Unfamiliar
    decisions: Ints


@dataclass(frozen=True, eq=False)
class ReasonedAnswers(Answers):
    """``classes`` are the answers by name, and ``effects`` (rows, columns) what each column adds to the score.

    ``less_likely`` names the likelier class where the policy answers with the other, and is "" elsewhere.
    """

    classes: Texts
    effects: Floats
    reasons: Texts
    less_likely: Texts

    def as_columns(self) -> pd.DataFrame:
        handling = np.where(self.decisions == REVIEW, "review", "auto")
        probability, confidence = self.prediction.probability, self.prediction.confidence
        columns = (probability, self.classes, confidence, handling, *self.reasons.T, self.unfamiliar.warnings)
        return pd.DataFrame(dict(zip(OUTPUT_COLUMNS, (*columns, self.less_likely), strict=True)))


def policy_of(model: Model) -> Policy:
    return model.policy or Policy()


def decide_rows(model: Model, frame: pd.DataFrame, doubts: Sequence[Doubt] = ()) -> Answers:
    prediction, strange = model.predict(frame), unfamiliar(model, frame, doubts)
    return Answers(prediction, strange, policy_of(model).decide(prediction.probability, strange.mask))


def answer_rows(
    model: Model, typed: pd.DataFrame, doubts: Sequence[Doubt] = (), *, with_reasons: bool = True
) -> ReasonedAnswers:
    """Decisions, and their reasons or blanks. No row's result depends on the others."""
    decided = decide_rows(model, typed, doubts)
    probability = decided.prediction.probability
    positive = policy_of(model).answers(probability).astype(int)
    classes = np.array(model.class_names, dtype=object)[positive]
    likelier = np.array([f"{quoted(name)} is likelier" for name in reversed(model.class_names)], dtype=object)
    less_likely = np.where(np.where(positive, probability < 0.5, probability > 0.5), likelier[positive], "")
    effects = model.scorer.effects(typed) if with_reasons else np.empty((len(typed), 0))
    why = reasons(model, typed, effects)
    return ReasonedAnswers(
        decided.prediction, decided.unfamiliar, decided.decisions, classes, effects, why, less_likely
    )
