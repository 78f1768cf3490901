"""What does a model, under its policy, say of these rows? The scored file and the what-if page both ask here."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import Texts
from bqr_core.models.model import Model
from bqr_core.records import Floats, Ints
from bqr_core.scoring.familiarity import Unfamiliar, unfamiliar
from bqr_core.scoring.reasons import N_REASONS, reasons
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policy import REVIEW, Policy

OUTPUT_COLUMNS = (
    "bqr_probability", "bqr_prediction", "bqr_confidence", "bqr_decision",
    *(f"bqr_reason_{rank + 1}" for rank in range(N_REASONS)), "bqr_warning",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Answers:
    """``decisions`` are NO, REVIEW or YES."""

    prediction: Scores
    unfamiliar: Unfamiliar
    decisions: Ints


@dataclass(frozen=True, eq=False)
class ReasonedAnswers(Answers):
    """``classes`` are the answers by name, and ``effects`` (rows, columns) what each column adds to the score."""

    classes: Texts
    effects: Floats
    reasons: Texts

    def as_columns(self) -> pd.DataFrame:
        handling = np.where(self.decisions == REVIEW, "review", "auto")
        probability, confidence = self.prediction.probability, self.prediction.confidence
        columns = (probability, self.classes, confidence, handling, *self.reasons.T, self.unfamiliar.warnings)
        return pd.DataFrame(dict(zip(OUTPUT_COLUMNS, columns, strict=True)))


def policy_of(model: Model) -> Policy:
    return model.policy or Policy()


def decide_rows(model: Model, frame: pd.DataFrame) -> Answers:
    prediction, strange = model.predict(frame), unfamiliar(model, frame)
    return Answers(prediction, strange, policy_of(model).decide(prediction.probability, strange.mask))


def answer_rows(model: Model, typed: pd.DataFrame) -> ReasonedAnswers:
    """Decisions with their reasons. No row's result depends on the others."""
    decided = decide_rows(model, typed)
    positive = policy_of(model).answers(decided.prediction.probability)
    classes = np.array(model.class_names, dtype=object)[positive.astype(int)]
    effects = model.scorer.effects(typed)
    return ReasonedAnswers(
        decided.prediction, decided.unfamiliar, decided.decisions, classes, effects, reasons(model, typed, effects)
    )
