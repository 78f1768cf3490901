import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.compare import sentences
from bqr_core.studies.compare.comparison import AUC, COST, DECIDED, LOG_LOSS, MISTAKES, compare
from bqr_core.studies.compare.field import field_of
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.train.evaluation import evaluate
from tests.rivals import field_of_table, loan_field, loans, true_log_odds

CAP, COSTS = Goal(max_error=0.2), Goal(miss_cost=10, false_alarm_cost=5, review_cost=1)


def test_the_figures_are_scikit_learns_and_decides():
    capped, costed, limited = (compare(loan_field(), goal) for goal in (CAP, COSTS, Goal(capacity=0.2)))
    assert list(capped.entries) == ["bqr", "logistic", "trees", "mix", "current"]
    for name, run in loan_field().runs.items():
        labels, chances, figures = run.held_out.labels, run.held_out.scores.probability, capped.entries[name].figures
        assert figures[AUC] == pytest.approx(roc_auc_score(labels, chances))
        assert figures[LOG_LOSS] == pytest.approx(log_loss(labels, chances))
        assert figures[DECIDED] == decide(run, CAP).outcomes.decided.value
        assert costed.entries[name].figures[COST] == pytest.approx(decide(run, COSTS).costs.policy.value)
        wrong = decide(run, Goal(capacity=0.2)).outcomes.error.count
        assert limited.entries[name].figures[MISTAKES] == pytest.approx(wrong / len(labels))


def test_weighted_figures_are_those_of_the_other_pages():
    table = loans(400).assign(stands_for=np.random.default_rng(0).uniform(0.2, 5, 400))
    for entry in compare(field_of_table(table, weight="stands_for", current_score="points"), CAP).entries.values():
        scores = evaluate(entry.run)
        expected = [scores.auc.value, scores.log_loss.value, entry.decision.outcomes.decided.value]
        assert [entry.figures[each] for each in (AUC, LOG_LOSS, DECIDED)] == pytest.approx(expected)


def test_it_says_so_when_bqr_loses():
    result = compare(loan_field(), COSTS)
    winner = result.entries[result.recommended]
    assert result.recommended in ("trees", "mix")
    assert [winner.against["bqr"][each].verdict for each in (AUC, LOG_LOSS)] == ["better"] * 2
    assert winner.against["bqr"][COST].gap.value == pytest.approx(
        winner.figures[COST] - result.entries["bqr"].figures[COST]
    )
    assert f'{winner.words} beat the current score "points"' in sentences.verdict(result)
    assert f"{winner.words} beat BQR" in sentences.findings(result)[0]
    assert (sentences.caution(result, result.recommended), sentences.caution(result, "bqr")) == (None, None)
    assert "did not recommend" in sentences.caution(result, "logistic")


def test_it_says_so_when_the_current_score_wins_and_it_is_never_an_input():
    table = loans(600)
    table = table.assign(points=-true_log_odds(table)).drop(columns="term")
    result = compare(field_of_table(table, current_score="points"), COSTS)
    assert 'the current score "points" beat' in sentences.verdict(result)
    assert not [entry for entry in result.entries.values() if "points" in entry.run.scorer.encoder.names]


def test_rivals_that_differ_from_bqr_only_by_noise_are_no_clear_difference():
    runs, rng = loan_field().runs, np.random.default_rng(0)

    def like_bqr(run):
        sides = {side: getattr(runs["bqr"], side) for side in ("training", "held_out")}
        noisy = {side: rows.scores.log_odds + rng.normal(0, 0.01, len(rows)) for side, rows in sides.items()}
        return replace(run, **{side: rows.scored(Scores(noisy[side])) for side, rows in sides.items()})

    field = field_of(runs["bqr"], like_bqr(runs["logistic"]), like_bqr(runs["trees"]))
    assert field.recommended == "bqr"
    result = compare(replace(field, challenger="trees"), Goal(max_error=0.001))
    assert "no clear difference" in sentences.findings(result)[0]
    assert "Neither could certify" in sentences.findings(result)[0]


def test_held_out_rows_have_no_say_in_the_recommendation():
    runs = loan_field().runs
    perfect = runs["logistic"].held_out.scored(Scores(np.where(runs["bqr"].held_out.labels, 9.0, -9.0)))
    field = field_of(runs["bqr"], replace(runs["logistic"], held_out=perfect), runs["trees"])
    assert field.recommended == loan_field().recommended != "logistic"
    assert "logistic regression (" in sentences.findings(compare(field, CAP))[-1]


def test_a_tiny_table_gives_valid_json_and_words():
    table = loans(12).assign(default=["yes"] * 4 + ["no"] * 8)
    result = compare(field_of_table(table, current_score="points"), COSTS)
    assert json.loads(json.dumps(result.summary(), allow_nan=False))[1]["against_bqr"]["auc"]["interval"] == [None] * 2
    assert "too few rows" in sentences.verdict(result)
