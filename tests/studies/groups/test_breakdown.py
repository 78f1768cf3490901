from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.reading import ReadOptions
from bqr_core.data.roles import Roles
from bqr_core.figures.groups import group_answers, group_mistakes
from bqr_core.records import Recipe
from bqr_core.stats.intervals import Rate
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal, Policy
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.groups import sentences
from bqr_core.studies.groups.breakdown import BASE_RATE, Breakdown, breakdown, clear_gaps, tally
from bqr_core.studies.groups.grouping import group_rows, protected_groups
from bqr_core.studies.training import train
from bqr_core.work import drain
from tests.studies.decide.test_decision import scoring, trained


@pytest.fixture(scope="module")
def run():
    return trained()


def audited(*groups, absent=()):
    """Each group is its counts of NO, REVIEW and YES. Every other row is positive."""
    decisions = np.concatenate([np.repeat([NO, REVIEW, YES], counts) for counts in groups])
    codes = np.repeat(range(len(groups)), [sum(counts) for counts in groups])
    found = tally(codes, "abcd"[: len(groups)], np.arange(len(codes)) % 2 == 0, decisions)
    return Breakdown("kind", found, clear_gaps(found), clear_gaps(found, [BASE_RATE]), (), absent, Goal(), ("n", "y"))


def with_roles(run, **roles):
    dataset = replace(run.dataset, choice=replace(run.dataset.choice, roles=Roles(**roles)))
    return replace(run, dataset=dataset)


def test_a_breakdown_matches_a_group_by_and_finds_the_group_over_the_cap(run):
    decision = decide(run, Goal(max_error=0.25))
    result, rows = breakdown(run, decision, "region"), run.dataset.table.iloc[run.split.held_out]
    wrong = (rows["result"] == "fail") != run.held_out.scores.positive
    expected = wrong.groupby(rows["region"].astype(object).fillna("(missing)")).agg(["sum", "size"])
    assert decision.policy == Policy(goal=Goal(max_error=0.25), standing="guarantee")
    errors = {group.name: group.rates["error"] for group in result.groups}
    assert errors == {name: Rate(*row) for name, row in expected.iterrows()}
    assert 'clearly exceeded in "north"' in " ".join(sentences.details(result))
    assert group_mistakes(result).data[2].x == tuple(rate.value for rate in result.rates("error"))


def test_a_breakdown_holds_every_group_against_both_caps(run):
    rows, labels = run.dataset.table.iloc[run.split.held_out], run.held_out.labels
    north = (rows["region"] == "north").to_numpy()
    alarming = scoring(run, np.where(labels | north, 0.99, 0.01))
    result = breakdown(alarming, decide(alarming, Goal(max_missed=0.1, max_false_alarms=0.5)), "region")
    verdict = " ".join(sentences.details(result))
    alarms = (north & ~labels).sum()
    assert "on missed positives covers all cases together; it is not clearly exceeded" in verdict
    assert (
        f'false alarms covers all cases together; it is clearly exceeded in "north" ({alarms} of {alarms})' in verdict
    )


@pytest.mark.parametrize(("column", "groups"), [("x", 5), ("day", 5), ("shop", 10), ("result", 2)])
def test_any_column_breaks_down_into_a_few_groups_that_hold_every_row(run, column, groups):
    decision = decide(run)
    result = breakdown(run, decision, column)
    assert len(sentences.counts_table(result)) == groups
    totals, seen = pd.DataFrame(result.summary()).sum(numeric_only=True), decision.outcomes
    assert list(totals[["no", "review", "yes"]]) == list(seen.counts.sum(axis=0))
    assert list(totals[["missed", "false_alarms"]]) == [seen.missed.count, seen.false_alarms.count]


@pytest.mark.parametrize(("start", "second"), [(0, "0.214 to 0.357"), (1000, "1000.21 to 1000.36")])
def test_ranges_have_no_more_digits_than_tell_their_ends_apart(start, second):
    assert group_rows(pd.Series(start + np.arange(15) / 14))[1][1] == second


def test_groups_that_are_treated_alike_seldom_show_a_gap():
    rng, alarms = np.random.default_rng(0), 0
    codes = np.repeat(range(5), (600, 300, 100, 25, 6))
    for _ in range(200):
        labels = rng.random(len(codes)) < 0.3
        decisions = np.digitize(labels + rng.normal(size=len(codes)), (0.2, 0.9))
        alarms += bool(clear_gaps(tally(codes, "abcde", labels, decisions)))
    assert alarms <= 10


def test_the_verdict_names_the_largest_gap_and_one_in_the_answer_yes():
    result = audited((200, 600, 200), (600, 320, 80))
    assert [(gap.measure, gap.higher.name) for gap in result.gaps if gap.measure != "missed"][:2] == [
        ("no", "b"),
        ("review", "a"),
    ]
    assert result.gaps[0].size.value == pytest.approx(0.4)
    assert '"y" for 20.0% of "a" and 8.0% of "b", a gap of 12.0 points' in sentences.verdict(result)
    assert sentences.verdict(result).count("a gap of 40.0 points") == 1
    assert [list(bar.x) for bar in group_answers(result).data[:3]] == [[0.2, 0.6], [0.6, 0.32], [0.2, 0.08]]


def test_a_tiny_group_is_marked_and_never_reassures():
    result = audited((300, 100, 100), (300, 100, 100), (4, 1, 3), absent=("z",))
    assert [group["too_few"] for group in result.summary()] == [False, False, True]
    assert "among the larger groups" in sentences.verdict(result)
    assert 'too few held-out rows to tell for "c" and "z"' in sentences.verdict(result)
    assert "too few" in group_answers(result).layout.yaxis.ticktext[2]
    assert sentences.verdict(audited((300, 100, 100), (6, 2, 2))).startswith("Cannot tell")


def test_weights_undo_a_gap_that_only_the_sampling_made():
    codes, yes = np.repeat([0, 0, 1, 1], (800, 200, 200, 200)), np.repeat([False, True] * 2, (800, 200, 200, 200))
    decisions, weights = np.where(yes, YES, NO), np.where((codes == 1) & ~yes, 4.0, 1.0)
    assert clear_gaps(tally(codes, "ab", yes, decisions))[0].size.value == pytest.approx(0.3)
    assert clear_gaps(tally(codes, "ab", yes, decisions, weights)) == ()
    assert tally(codes, "ab", yes, decisions, np.where(np.arange(1400) < 3, 1e4, 1.0))[0].tiny


def test_a_tiny_group_can_still_show_a_gap():
    assert '100.0% of "b" (only 12 rows)' in sentences.verdict(audited((450, 0, 50), (0, 0, 12)))


def test_a_policy_that_decides_nothing_still_shows_its_models_gaps(run):
    north = (run.held_out.column("region") == "north").to_numpy()
    biased = scoring(run, np.where(north, 0.9, 0.1))
    result = breakdown(biased, decide(biased, Goal(max_error=0.005)), "region")
    assert (result.gaps, result.model_gaps[0].size.value) == ((), 1)
    assert all(group["review"] == group["rows"] for group in result.summary())
    assert "If the model answered them all" in sentences.verdict(result)


def test_weights_and_a_split_by_group_come_with_a_caveat_and_unseen_groups_are_named(run):
    assert sentences.caveats(run) == ()
    assert "approximate" in sentences.caveats(with_roles(run, weight="x"))[0]
    by_shop = with_roles(trained(split_by="shop", rows=600), protect=("shop",))
    assert "too narrow" in sentences.caveats(by_shop)[0]
    result = breakdown(by_shop, decide(by_shop, Goal()), "shop")
    assert {*result.absent, *(group.name for group in result.groups)} == set(by_shop.dataset.table["shop"])


def test_a_protected_column_keeps_more_groups_apart():
    values = pd.Series(list("abcdefghijklmno") * 3, dtype="category")
    assert (len(group_rows(values)[1]), len(protected_groups(values)[1])) == (10, 15)


@pytest.mark.parametrize("year", ["", "2013"])
def test_the_gap_in_compas_is_found(data_dir, year):
    header, *lines = (data_dir / "decisions" / "compas.csv").read_text().splitlines()
    content = "\n".join([header, *(line for line in lines if line.startswith(year))]).encode()
    choice = Choice(target="two_year_recid", roles=Roles("decile_score", ("race",)))
    dataset = build_dataset(Source.read("compas.csv", content, ReadOptions()), choice)
    run = drain(train(dataset, Recipe(n_members=3, device="cpu"), watch=False))
    for goal in (Goal(), Goal(max_error=0.3)):
        decision = decide(run, goal)
        result = breakdown(run, decision, "race")
        found = {(gap.measure, gap.higher.name, gap.lower.name): gap.size.value for gap in result.gaps}
        shares = pd.Series(decision.decisions == YES).groupby(run.held_out.column("race").to_numpy()).mean()
        expected = shares["African-American"] - shares["Caucasian"]
        assert found["yes", "African-American", "Caucasian"] == pytest.approx(expected)
        assert f'{shares["African-American"]:.1%} of "African-American"' in sentences.verdict(result)


@pytest.mark.parametrize("column", ["x", "day", "shop"])
def test_the_groups_shown_are_those_that_a_cap_in_each_group_is_tested_on(run, column):
    protected = with_roles(run, protect=(column,))
    decision = decide(protected, Goal(max_error=0.25, in_each_group=True))
    shown = {f"{column} = {one['group']}": one["rows"] for one in breakdown(protected, decision, column).summary()}
    assert shown == {name: rows.sum() for name, rows in decision.evidence.groups.items() if rows.any()}
