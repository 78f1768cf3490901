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
from bqr_core.scoring.reasons import N_REASONS, reasons, telling_words
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policies.policy import REVIEW, Policy
from bqr_core.words import quoted
from bqr_core.work import Work, blocking, drain, stage

OUTPUT_COLUMNS = (
    "bqr_probability", "bqr_prediction", "bqr_confidence", "bqr_decision",
    *(f"bqr_reason_{rank + 1}" for rank in range(N_REASONS)), "bqr_warning", "bqr_less_likely",
)  # fmt: skip
EXPECTED_LOSS = "bqr_expected_loss"
CELLS_PER_BATCH, LEAST_BATCH = 100_000, 500
MOST_WITH_TEXT = 5000  # rows, each of which is tried without some of its words


@dataclass(frozen=True, eq=False)
class Answers:
    """``decisions`` are NO, REVIEW or YES. ``amounts`` are the rows', if the model has an amount at stake."""

    prediction: Scores
    unfamiliar: Unfamiliar
    decisions: Ints
    amounts: Floats | None


@dataclass(frozen=True, eq=False)
class ReasonedAnswers(Answers):
    """``classes`` are the answers by name, and ``effects`` (rows, columns) what each column adds to the score.

    ``less_likely`` names the likelier class where the policy answers with the other, and is "" elsewhere.
    """

    classes: Texts
    effects: Floats
    reasons: Texts
    less_likely: Texts
    expected_loss: Floats | None

    def as_columns(self) -> pd.DataFrame:
        handling = np.where(self.decisions == REVIEW, "review", "auto")
        probability, confidence = self.prediction.probability, self.prediction.confidence
        columns = (probability, self.classes, confidence, handling, *self.reasons.T, self.unfamiliar.warnings)
        table = pd.DataFrame(dict(zip(OUTPUT_COLUMNS, (*columns, self.less_likely), strict=True)))
        return table if self.expected_loss is None else table.assign(**{EXPECTED_LOSS: self.expected_loss})


def output_columns(model: Model) -> tuple[str, ...]:
    return (*OUTPUT_COLUMNS, EXPECTED_LOSS) if model.amount else OUTPUT_COLUMNS


def policy_of(model: Model) -> Policy:
    return model.policy or Policy()


def decide_rows(model: Model, frame: pd.DataFrame, doubts: Sequence[Doubt] = ()) -> Answers:
    prediction, strange, amounts = model.predict(frame), unfamiliar(model, frame, doubts), model.amounts(frame)
    return Answers(prediction, strange, policy_of(model).decide(prediction.probability, strange.mask, amounts), amounts)


def answer_rows(
    model: Model, typed: pd.DataFrame, doubts: Sequence[Doubt] = (), *, with_reasons: bool = True
) -> ReasonedAnswers:
    """Decisions, and their reasons or blanks. No row's result depends on the others."""
    return drain(answering(model, typed, doubts, with_reasons=with_reasons))


def answering(
    model: Model, typed: pd.DataFrame, doubts: Sequence[Doubt] = (), *, with_reasons: bool = True, device: str = "cpu"
) -> Work[ReasonedAnswers]:
    """The same in turns, since pretrained encoders are slow. They run on ``device``."""
    share = 0.15 if with_reasons and any(column.kind == "text" for column in model.encoder.columns) else 1.0
    _held = yield from stage(model.encoder.prepare(typed, device), 0.0, share)
    effects = (yield from blocking(model.scorer.effects, typed)) if with_reasons else np.empty((len(typed), 0))
    words = yield from stage(telling_words(model, typed, effects, device), share, 1.0)
    return (yield from blocking(_reasoned, model, typed, doubts, effects, words))


def _reasoned(
    model: Model, typed: pd.DataFrame, doubts: Sequence[Doubt], effects: Floats, words: dict[int, Texts]
) -> ReasonedAnswers:
    decided = decide_rows(model, typed, doubts)
    policy, probability, amounts = policy_of(model), decided.prediction.probability, decided.amounts
    positive = policy.answers(probability, amounts).astype(int)
    classes = np.array(model.class_names, dtype=object)[positive]
    likelier = np.array([f"{quoted(name)} is likelier" for name in reversed(model.class_names)], dtype=object)
    less_likely = np.where(np.where(positive, probability < 0.5, probability > 0.5), likelier[positive], "")
    why = reasons(model, typed, effects, words)
    loss = None if amounts is None else policy.goal.expected_loss(probability, amounts)
    return ReasonedAnswers(
        decided.prediction, decided.unfamiliar, decided.decisions, amounts, classes, effects, why, less_likely, loss
    )


def batches(model: Model, table: pd.DataFrame) -> list[slice]:
    """Its rows in runs that take little time and memory."""
    size = max(LEAST_BATCH, CELLS_PER_BATCH // max(table.shape[1], 1))
    if any(code.pretrained or code.entry == "text" for code in model.encoder.codes):
        size = min(size, MOST_WITH_TEXT)
    return [slice(start, start + size) for start in range(0, max(len(table), 1), size)]


def answer_batch(
    model: Model, typed: pd.DataFrame, doubts: Sequence[Doubt], batch: slice, *, with_reasons: bool
) -> Work[ReasonedAnswers]:
    doubts, device = [doubt.among(batch) for doubt in doubts], model.analysis.recipe.device
    return answering(model, typed.iloc[batch], doubts, with_reasons=with_reasons, device=device)
