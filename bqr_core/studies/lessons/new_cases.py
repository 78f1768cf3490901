"""More cases from the rule that generated a sample, which no choice of the model's has depended on."""

from dataclasses import dataclass

from bqr_core.data.samples import load_sample
from bqr_core.records import Bools
from bqr_core.scoring.familiarity import unfamiliar
from bqr_core.stats.log_odds import Scores
from bqr_core.studies.training import Run


@dataclass(frozen=True, eq=False)
class NewCases:
    labels: Bools
    scores: Scores
    unfamiliar: Bools


def new_cases(run: Run, rows: int) -> NewCases:
    choice = run.dataset.choice
    assert choice.sample
    fresh = load_sample(choice.sample, rows, choice.seed + 1)
    scores = Scores(run.model.predict(fresh.features).log_odds)
    return NewCases(fresh.labels, scores, unfamiliar(run.model, fresh.features).mask)
