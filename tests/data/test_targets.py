import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source
from bqr_core.data.targets import carried_over, flat_last_column, guess_target, needs_positives, with_defaults

ROWS = np.arange(60)
FLAG, AMOUNT, GRADE = ROWS % 2, np.sin(ROWS), np.array(["low", "mid", "high"])[ROWS % 3]


def source_of(**columns):
    return Source.of("table", pd.DataFrame(columns))


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"label": GRADE, "member": FLAG}, "label"),
        ({"Machine failure": FLAG, "overheated": FLAG}, "Machine failure"),
        ({"member": FLAG, "late": FLAG, "load": AMOUNT}, "late"),
        ({"size": GRADE, "price": AMOUNT, "year": 2024}, "price"),
        ({"Churn": "No", "member": FLAG}, "Churn"),
        ({"member": FLAG, "late": "no"}, "late"),
    ],
)
def test_the_target_that_a_person_would_guess(columns, target):
    assert guess_target(source_of(**columns)) == target


def test_a_threshold_leaves_rows_above_it_even_where_most_are_at_the_top():
    source = source_of(x=AMOUNT, score=np.minimum(ROWS, 20.0))
    assert with_defaults(source, Choice(target="score")).threshold == 19


def test_only_several_classes_need_the_user():
    source = source_of(amount=AMOUNT, flag=FLAG, grade=GRADE)
    assert [needs_positives(source, Choice(target=name)) for name in source.frame] == [False, False, True]


def test_columns_that_are_gone_are_forgotten():
    old = Choice(target="gone", positives=("x",), drop=("amount", "flag", "lost"), split_by="lost")
    assert carried_over(source_of(amount=AMOUNT, flag=FLAG), old) == Choice(target="flag", drop=("amount",))


def test_a_flat_last_column_is_pointed_out_unless_it_is_the_guess():
    sources = ({"status": "Active"}, {"status": np.nan}, {"late": "no"}, {"status": GRADE})
    assert [flat_last_column(source_of(member=FLAG, **last)) for last in sources] == ["status", "status", None, None]
