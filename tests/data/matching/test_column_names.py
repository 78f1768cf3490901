import pytest

from bqr_core.data.matching import match_names


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *(
            ("Monthly Fee", name)
            for name in ("monthly_fee", "Monthly.Fee", "MonthlyFee", "monthly-fee", " MONTHLY  FEE")
        ),
        ("Q1.1", "q1_1"),
        ("Address 2", "address2"),
        ("İl Adı", "IL_ADI"),
    ],
)
def test_spaces_dots_underscores_and_case_do_not_count(one, other):
    assert match_names([one], ["extra", other]) == {one: other}
    assert match_names([other], ["extra", one]) == {other: one}


@pytest.mark.parametrize(
    ("name", "rewritten"), [("Fee ($)", "Fee...."), ("Fee ($)", "fee____"), ("1st try", "X1st.try")]
)
def test_names_as_r_and_databases_rewrite_them(name, rewritten):
    assert match_names([name], [rewritten]) == {name: rewritten}


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        (["Q1.1"], ["Q11"]),
        (["Fee ($)"], ["Fee (€)", "Fee"]),
        (["a b"], ["a_b", "a.b"]),
        (["a b", "a.b"], ["a_b"]),
    ],
)
def test_nothing_is_matched_that_differs_or_could_be_another(wanted, given):
    assert match_names(wanted, given) == {}


def test_a_column_that_training_had_stands_in_for_no_other():
    assert match_names(["a b"], ["a_b"], others=["a_b"]) == {}
