import shlex

import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError
from bqr_core.analysis import Analysis
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.roles import Roles
from bqr_core.data.rows import Selection
from bqr_core.report.command import repeat_command
from tests.cli.arguments import analysis_from

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.uniform(1, 9, (40, 4)), columns=["x", "score", "sum", "count"]).assign(
    sex=["f", "m"] * 20, change=RNG.normal(size=40), y=[0, 0, 1, 1] * 10
)
ROLES = Roles("score", ("sex",), "sum", "count")


def dataset_with(roles):
    return build_dataset(Source.of("table", TABLE), Choice(target="y", roles=roles))


def test_only_the_amount_stays_an_input():
    dataset = dataset_with(Roles("Score", ("SEX", "sex"), "sum", "count"))
    assert (list(dataset.features), dataset.choice.roles) == (["x", "sum", "change"], ROLES)
    rows = Selection(dataset, np.array([3, 5]))
    np.testing.assert_array_equal([rows.amounts, rows.weights], TABLE.loc[[3, 5], ["sum", "count"]].T)


@pytest.mark.parametrize(
    ("roles", "cause"),
    [
        (Roles(protect=("y",)), "is the target"),
        (Roles(amount="sex"), "must be a number"),
        (Roles(weight="change"), "blank or negative"),
        (Roles(current_score="scor"), 'Did you mean "score"'),
    ],
)
def test_a_column_that_cannot_play_its_part_is_refused(roles, cause):
    with pytest.raises(InputError, match=cause):
        dataset_with(roles)


def test_the_reports_command_repeats_the_roles():
    analysis = Analysis(Choice(file_name="a.csv", target="y", roles=ROLES))
    assert analysis_from(shlex.split(repeat_command(analysis))[1:]) == analysis
