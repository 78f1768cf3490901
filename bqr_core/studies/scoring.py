"""What does a model, under its policy, say of these rows? The scored file and the what-if page both ask here."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import Texts
from bqr_core.data.names import counted, listed, quoted
from bqr_core.models.attribution import attribute
from bqr_core.models.familiarity import Unfamiliar, unfamiliar
from bqr_core.models.model import Model
from bqr_core.models.reasons import N_REASONS, reasons
from bqr_core.records import Floats, Ints
from bqr_core.stats.heads import Prediction
from bqr_core.stats.policy import REVIEW, Policy
from bqr_core.studies.policy_words import rule
from bqr_core.studies.wording import percent
from bqr_core.work import drain

OUTPUT_COLUMNS = (
    "bqr_probability", "bqr_prediction", "bqr_confidence", "bqr_decision",
    *(f"bqr_reason_{rank + 1}" for rank in range(N_REASONS)), "bqr_warning",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Decided:
    """``decisions`` are NO, REVIEW or YES."""

    prediction: Prediction
    unfamiliar: Unfamiliar
    decisions: Ints


@dataclass(frozen=True, eq=False)
class Scores(Decided):
    """``answers`` are class names, ``effects`` (rows, columns) what each column adds to the latent score."""

    answers: Texts
    effects: Floats
    reasons: Texts

    def as_columns(self) -> pd.DataFrame:
        handling = np.where(self.decisions == REVIEW, "review", "auto")
        probability, confidence = self.prediction.probability, self.prediction.confidence
        columns = (probability, self.answers, confidence, handling, *self.reasons.T, self.unfamiliar.warnings)
        return pd.DataFrame(dict(zip(OUTPUT_COLUMNS, columns, strict=True)))


def policy_of(model: Model) -> Policy:
    return model.policy or Policy()


def decide_rows(model: Model, frame: pd.DataFrame) -> Decided:
    prediction, strange = model.predict(frame), unfamiliar(model, frame)
    return Decided(prediction, strange, policy_of(model).decide(prediction.probability, strange.mask))


def score_rows(model: Model, typed: pd.DataFrame) -> Scores:
    """Decisions with their reasons. No row's result depends on the others."""
    decided = decide_rows(model, typed)
    positive = policy_of(model).answers(decided.prediction.probability)
    answers = np.array(model.class_names, dtype=object)[positive.astype(int)]
    effects = drain(attribute(model, typed, method="quick")).values
    return Scores(
        decided.prediction, decided.unfamiliar, decided.decisions, answers, effects, reasons(model, typed, effects)
    )


def decision_names(model: Model) -> tuple[str, str, str]:
    """The user's words for NO, REVIEW and YES within a sentence."""
    return quoted(model.class_names[0]), "review", quoted(model.class_names[1])


def model_in_brief(model: Model) -> str:
    no, _, yes = decision_names(model)
    target = f" for {quoted(model.target)}" if model.target else ""
    columns = counted(len(model.encoder.codes), "column")
    return f"The model is open. It tells {yes} from {no}{target}, by {columns}: {listed(model.encoder.names)}."


def policy_in_brief(model: Model) -> str:
    """The policy as someone who has only the model file can know it."""
    policy, yes = policy_of(model), quoted(model.class_names[1])
    if model.policy is None:
        return "The model has no policy: each case gets the likelier answer, and only unfamiliar cases go to review."
    if policy.standing == "uncertified":
        return "The cap asked for could not be certified, so the policy sends every case to review."
    goal = policy.goal
    caps = ((goal.max_error, "error"), (goal.max_missed, f"missed {yes}"), (goal.max_false_alarms, "false alarms"))
    aim = " and ".join(f"at most {percent(cap)} {what}" for cap, what in caps if cap)
    aim = aim or {"costs": "the lowest cost", "capacity": "the review capacity"}.get(goal.kind, "no cap")
    return f"Policy ({policy.standing}, for {aim}): {rule(policy, 0, model.class_names)}"
