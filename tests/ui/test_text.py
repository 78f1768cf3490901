import pytest

from bqr_ui.text import literal, sentence


@pytest.mark.parametrize(
    "name",
    ["Monthly charges", "tenure_months", "Größe (cm)", "1,250", "-3.5", "δ ≥ 0.3", "R & D", "2024-03-01 00:38:05"],
)
def test_ordinary_names_are_left_alone(name):
    assert literal(name) == name


@pytest.mark.parametrize(
    "name",
    [
        *("**bold**", "_slanted_", "![](a.png)", "<b>", "www.example.org", "me@example.org", "$x$", ":smile:"),
        "1:100:2",
        *(":red[x]", "a -> b", "a -- b", "# title", "1. first", "- item", "+ item", "&amp;", "a|b", "~~x~~", "a\\b"),
    ],
)
def test_anything_that_markdown_would_act_on_becomes_code(name):
    assert literal(name) == f"` {name} `"


def test_a_name_cannot_close_its_own_code_span():
    assert literal("a``b\n\n# c") == "``` a``b # c ```"


def test_a_message_stays_prose_but_for_the_words_that_need_care():
    assert sentence('Column "a*b*" has 3.5% gaps (of 1,250).') == 'Column "` a*b* `" has 3.5% gaps (of 1,250).'


def test_a_sign_within_a_sentence_is_not_set_as_code():
    assert sentence("churn = 1 + 2") == "churn = 1 + 2"
    assert sentence("+ 2") == "` + ` 2"
