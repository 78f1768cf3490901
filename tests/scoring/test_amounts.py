"""A model with an amount at stake, saved and then used: on a file, and on one case."""

import io
import json
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError
from bqr_core.cli import build_parser, main
from bqr_core.cli.analysis_flags import analysis_of
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.reading import ReadOptions
from bqr_core.data.split import split_rows
from bqr_core.figures.what_if.edits import probability_strip
from bqr_core.models.file.description import to_json
from bqr_core.models.file.storage import model_bytes, parse_model, sealed
from bqr_core.report.command import repeat_command
from bqr_core.scoring.scored_file import score_in_memory
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.training import train
from bqr_core.studies.what_if.cases import cases_of_run, held_out_file
from bqr_core.studies.what_if.decision_map import decision_map
from bqr_core.studies.what_if.edits import what_if
from bqr_core.studies.what_if.shift import crowd_of, shift
from bqr_core.studies.what_if.smallest_changes import observed_values, smallest_changes
from bqr_core.work import drain
from tests import loans
from tests.loans import COSTS, trained

GOALS = [replace(COSTS, capacity=0.15), Goal(max_missed_amount=0.15), Goal(max_error=0.15, in_each_group=True)]


def saved(goal=COSTS, as_input=False):
    run = trained(as_input)
    return parse_model(model_bytes(run.model_under(decide(run, goal).policy)))


def scored(model, content):
    result, csv = drain(score_in_memory(model, content, ReadOptions()))
    return result, pd.read_csv(io.BytesIO(csv))


@pytest.mark.parametrize("as_input", [False, True])
@pytest.mark.parametrize("goal", GOALS)
def test_a_saved_model_decides_the_held_out_rows_as_decide_did(goal, as_input):
    run, model = trained(as_input), saved(goal, as_input)
    decision = decide(run, goal)
    unprotected = pd.read_csv(io.BytesIO(held_out_file(run))).drop(columns="region")
    _, table = scored(model, unprotected.to_csv(index=False).encode())
    answers = np.where(table["bqr_decision"] == "review", REVIEW, np.where(table["bqr_prediction"] == "lost", YES, NO))
    np.testing.assert_array_equal(answers, decision.decisions)
    assert (model.policy, to_json(model)["format_version"]) == (decision.policy, 2)

    p, size = table["bqr_probability"], table["size"].where(table["size"] >= 0)
    loss = np.minimum(p * (100 + 0.6 * size), (1 - p) * (20 + 0.1 * size)) if goal.costs_vary else p * size
    assert list(table)[-2:] == ["bqr_less_likely", "bqr_expected_loss"]
    np.testing.assert_allclose(table["bqr_expected_loss"], loss, rtol=1e-6)


def test_decide_reads_a_stray_spelling_as_scoring_does():
    frame, choice = loans.table(400)[["risk", "result"]], Choice(target="result", positives=("lost",))
    frame["insured"] = np.where(np.arange(400) % 3, "N", "Y")
    frame.loc[split_rows(build_dataset(Source.of("loans", frame), choice), seed=0).held_out[0], "insured"] = "0"
    run = drain(train(build_dataset(Source.of("loans", frame), choice), trained().recipe, watch=False))
    decision, (_, table) = decide(run, Goal()), scored(run.model, held_out_file(run))
    assert set(table["bqr_decision"]) == {"auto"} and REVIEW not in decision.decisions
    np.testing.assert_allclose(table["bqr_probability"], decision.evidence.probability)


@pytest.mark.parametrize("as_input", [False, True])
def test_a_blank_negative_or_unreadable_amount_goes_to_review_with_a_warning(as_input):
    result, table = scored(saved(as_input=as_input), b"risk,term,size\n-2,12,\n-2,12,-5\n-2,12,lots\n-2,12,0\n")
    assert list(table["bqr_decision"]) == ["review", "review", "review", "auto"]
    assert table["bqr_warning"][:3].str.startswith("size is").all()
    assert list(table["bqr_expected_loss"].isna()) == [True, True, True, False]
    assert any("blank or negative in 2 rows" in warning for warning in result.warnings)


def test_a_file_without_the_amount_is_refused_by_name():
    with pytest.raises(InputError, match='lacks a column that the model needs: "size"'):
        scored(saved(), b"risk,term\n-2,12\n")


@pytest.mark.parametrize("change", [{"amount": None}, {"format_version": 1}])
def test_a_file_whose_amount_could_be_overlooked_is_refused(change):
    model = saved()
    with pytest.raises(InputError, match="amount"):
        parse_model(sealed(model.scorer.weights, json.dumps(to_json(model) | change)))


def test_what_if_moves_an_amount_that_is_no_input():
    run, model = trained(), saved()
    row = model.typical_row().assign(risk=0.0, size=1.0)
    result = what_if(model, row, {"size": 50_000.0})
    (before, after), (was, now) = result.answers.prediction.probability, result.answers.decisions
    assert (before, was, now) == (after, YES, REVIEW)
    assert result.by_importance[-1] == "size"
    assert result.zone_edges[1] == pytest.approx([0, 60 / 30_100, 1 - 60 / 5020, 1])
    assert [list(bar.base) for bar in probability_strip(result).data[:2]] == result.zone_edges[:, :3].tolist()

    found = drain(smallest_changes(model, result.row, observed_values(model, run), locked=("risk", "term")))
    assert found.suggestions[0].edits["size"] == pytest.approx((60 / (1 - after) - 20) / 0.1, rel=0.05)
    assert len(np.unique(decision_map(model, row, "size", "risk").decisions)) == 3
    crowd = crowd_of(model, cases_of_run(run))
    np.testing.assert_array_equal(crowd.decided.decisions, decide(run, COSTS).decisions)
    moved = shift(model, crowd, "size", "percent", 200)
    assert moved.after[REVIEW] > moved.before[REVIEW]


@pytest.mark.parametrize("goal", GOALS)
def test_the_reports_command_asks_for_the_same_goal(goal):
    words = shlex.split(repeat_command(trained().analysis(goal)))
    assert analysis_of(build_parser().parse_args(words[1:])).goal == goal


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--max-missed-amount 0.1", "--amount"),
        ("--costs 1 1 1 --cost-shares 0.5 0", "--amount"),
        ("--amount size --cost-shares 0.5 0", "--cost-shares are added"),
        ("--amount size --protect size --max-missed-amount 0.1", "is protected"),
        ("--max-missed 0.1 --in-each-group", "--protect"),
        ("--protect region --in-each-group", "--in-each-group needs a cap"),
    ],
)
def test_a_flag_that_lacks_its_partner_is_refused_before_any_reading(flags, cause, capsys):
    assert main(["fit", "absent.csv", "--target", "result", *flags.split()]) != 0
    assert cause in capsys.readouterr().err
