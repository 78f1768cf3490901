import pytest

from bqr_core import InputError
from bqr_core.data.names import find_column

NAMES = ["customerID", "tenure", "default payment next month", "Churn"]


def test_spaces_and_case_matter_only_where_they_tell_columns_apart():
    assert find_column(" CHURN ", NAMES) == "Churn"
    assert find_column("Age ", ["age", "Age"]) == "Age"
    with pytest.raises(InputError, match='Did you mean "age" or "Age"'):
        find_column("AGE", ["age", "Age"])


@pytest.mark.parametrize(("typed", "meant"), [("chrun", "Churn"), ("tenrue", "tenure"), ("default", NAMES[2])])
def test_a_mistyped_column_gets_the_nearest_name(typed, meant):
    with pytest.raises(InputError, match=f'Did you mean "{meant}"'):
        find_column(typed, NAMES)


def test_with_nothing_near_the_columns_are_listed():
    with pytest.raises(InputError, match='The columns are "customerID", "tenure"'):
        find_column("zzz", NAMES)
