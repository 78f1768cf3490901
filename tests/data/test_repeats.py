import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.repeats import find_repeats
from bqr_core.data.split import split_rows
from bqr_core.records import Recipe
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.data.audit import audit
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.decide.sentences import describe
from bqr_core.studies.training import train
from bqr_core.work import drain
from tests.cli.arguments import dataset_from

RNG = np.random.default_rng(0)


def numbers(rows, columns, digits=3, prefix="n"):
    return pd.DataFrame(RNG.normal(size=(rows, columns)).round(digits)).add_prefix(prefix)


def levels(rows, columns, count):
    return pd.DataFrame(RNG.choice(list("abcdefghij"[:count]), (rows, columns))).add_prefix("c")


def tossed(table, share=0.5):
    return table.assign(y=RNG.random(len(table)) < share)


def orders(customers, each, varying=1):
    rows = customers.loc[customers.index.repeat(each)].reset_index(drop=True)
    return rows.join(numbers(len(rows), varying, prefix="amount"))


def following(table):
    """Labels that the first column decides, so that equal rows have equal labels."""
    first = pd.factorize(table.iloc[:, 0], sort=True)[0]
    return table.assign(y=first > first.mean())


def with_copied_positives(table):
    return pd.concat([table, table[table["y"]]], ignore_index=True)


def dataset_of(table, **choice):
    return build_dataset(Source.of("table", table), Choice(target="y", **choice))


def repeats_in(table):
    dataset = dataset_of(table)
    return find_repeats(dataset, split_rows(dataset, seed=0))


WORDS = [f"word{number}" for number in range(300)]
SENTENCES = pd.DataFrame({"text": [" ".join(RNG.choice(WORDS, 9)) for _ in range(600)]})
ONE_FACTOR = pd.DataFrame(RNG.normal(size=(4000, 1)) + RNG.normal(size=(4000, 16)) / 2 > 0).add_prefix("vote")
COPIED = {
    "orders": orders(tossed(numbers(200, 8)), 10),
    "a few large customers": orders(tossed(numbers(40, 8)), 50),
    "pairs with several amounts": orders(tossed(numbers(1000, 6)), 2, varying=4),
    "customers of mixed columns": orders(tossed(numbers(300, 2).join(levels(300, 6, 4))), 6),
    "customers of many categories": orders(tossed(levels(300, 24, 6)), 5),
    "exact copies": orders(tossed(numbers(500, 3)), 2, varying=0),
    "exact copies of two columns": orders(tossed(numbers(300, 2)), 5, varying=0),
    "copied texts": orders(tossed(SENTENCES), 2, varying=0),
    "a rare class, doubled": with_copied_positives(tossed(numbers(3000, 5), 0.03)),
}
BY_CHANCE = {
    "numbers": following(numbers(2000, 6)),
    "one rounded number": following(numbers(3000, 1, digits=2)),
    "rounded numbers": following(numbers(5000, 3, digits=1)),
    "a few categories": following(levels(3000, 4, 4)),
    "many flags": following(levels(3000, 14, 2)),
    "flags that follow each other": following(ONE_FACTOR),
    "categories and an amount": following(levels(3000, 8, 3).join(numbers(3000, 1))),
    "customers whose orders have outcomes of their own": tossed(orders(numbers(200, 8), 10)),
}


@pytest.mark.parametrize("name", COPIED)
def test_copied_cases_flatter(name):
    assert repeats_in(COPIED[name]).flatter()


@pytest.mark.parametrize("name", BY_CHANCE)
def test_rows_that_repeat_by_chance_do_not(name):
    assert not repeats_in(BY_CHANCE[name]).flatter()


def test_the_repeats_are_the_rows_whose_customer_is_in_training():
    dataset = dataset_of(COPIED["pairs with several amounts"])
    split = split_rows(dataset, seed=0)
    repeats = find_repeats(dataset, split)
    assert np.array_equal(repeats.mask, np.isin(split.held_out // 2, split.train // 2))
    assert sorted(repeats.shared) == [f"n{number}" for number in range(6)]


def test_a_few_copies_flatter_a_policy_that_decides_little_else():
    table = tossed(numbers(4000, 4))
    repeats = repeats_in(pd.concat([table, table[:70]], ignore_index=True))
    assert not repeats.flatter()
    assert repeats.flatter(repeats.mask | (np.arange(len(repeats.mask)) < 30))


def test_repeats_void_the_guarantee_and_the_suggested_split_shows_the_truth():
    table, goal, recipe = COPIED["orders"], Goal(max_error=0.1), Recipe(max_epochs=30)
    run = drain(train(dataset_of(table), recipe, watch=False))
    decision, checks = decide(run, goal), audit(run.dataset, run.split)
    assert decision.outcomes.decided.value > 0.5
    assert (decision.policy.standing, decision.flattered) == ("estimate", True)
    assert describe(run, decision).warnings[0] in checks.warnings

    together = drain(train(dataset_of(table, split_by=checks.suggestion.column), recipe, watch=False))
    assert decide(together, goal).policy.standing == "uncertified"
    assert 0.35 < together.held_out.wrong.mean() < 0.65


@pytest.mark.parametrize(
    ("file", "target", "flatter"),
    [
        ("reports/neardups.csv", "y", True),
        ("messy/occupancy_rownames.txt", "Occupancy", True),
        ("messy/telco_churn.csv", "Churn", False),
        ("messy/bank-additional.csv", "y", False),
        ("suite/arrests.csv", "label", False),
    ],
)
def test_public_tables(data_dir, file, target, flatter):
    dataset = dataset_from(["fit", str(data_dir / file), "--target", target])
    assert find_repeats(dataset, split_rows(dataset, seed=0)).flatter() == flatter
