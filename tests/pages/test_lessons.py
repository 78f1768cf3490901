import re

import numpy as np
import pytest

from bqr_core.studies.lessons import SHAPES
from bqr_ui.panels.lessons import text as lesson_text

ORIGINAL = lesson_text.FILE.read_text(encoding="utf-8")
# What theory, or the rule that generated the sample, says of each experiment as it first appears.
EXPECTED = {
    "labels": "number",
    "quantiles": "sure",
    "confidence": "some",
    "noise": "timid",
    "explain": "contract",
    "policy": "under",
}


def click(page, label):
    next(button for button in page.button if button.label == label).click().run()
    assert not page.exception
    assert not page.error
    return page


def take(open_page, lesson, prediction, **link):
    page = open_page("lessons", lesson=lesson, **link)
    page.radio(key=f"guess.{lesson}").set_value(prediction).run()
    return click(click(page, "Lock in my prediction"), "Show the answer")


def text(page):
    return "\n".join(element.value for element in page.main.markdown)


def numbers(page, pattern):
    return [float(found.replace(",", "")) for found in re.search(pattern, text(page).replace("**", "")).groups()]


def held(page):
    assert len(page.success) + len(page.info) == 1
    return bool(page.success)


@pytest.fixture
def edit(tmp_path, monkeypatch):
    monkeypatch.setattr(lesson_text, "FILE", tmp_path / "lessons.toml")

    def edit(old, new, encoding="utf-8"):
        assert old in ORIGINAL
        lesson_text.FILE.write_text(ORIGINAL.replace(old, new, 1), encoding=encoding)

    return edit


@pytest.mark.parametrize("lesson", SHAPES)
def test_a_prediction_comes_first_and_is_judged(open_page, charts, lesson):
    page = open_page("lessons", lesson=lesson)
    assert list(charts(page)) == ["classes"]
    assert [(button.label, button.disabled) for button in page.button] == [("Lock in my prediction", True)]

    page.radio(key=f"guess.{lesson}").set_value(EXPECTED[lesson]).run()
    click(page, "Lock in my prediction")
    assert "classes" not in charts(page)
    assert not page.radio and not page.success and "**Why.**" not in text(page)
    assert held(click(page, "Show the answer"))
    assert "{" not in text(page) and "nan" not in text(page)

    wrong = next(outcome for outcome in SHAPES[lesson].outcomes if outcome != EXPECTED[lesson])
    click(page, "Predict again").radio(key=f"guess.{lesson}").set_value(wrong).run()
    assert not held(click(click(page, "Lock in my prediction"), "Show the answer"))
    assert lesson_text.read_lessons()[lesson].options[EXPECTED[lesson]] in page.info[0].value


def test_the_miss_in_the_answer_follows_the_grades(open_page):
    pattern = r"by (\d\.\d+) on average; from 16 grades, by (\d\.\d+)\. In your chart it misses by (\d\.\d+)"
    page = take(open_page, "labels", "number")
    plain, graded, yours = numbers(page, pattern)
    assert yours == plain > 2 * graded
    page.segmented_control(key="grades").set_value("16").run()
    assert numbers(page, pattern) == [plain, graded, graded]


def test_the_penalty_puts_heads_in_order(open_page):
    pattern = r"With your settings, they are out of order on ([\d,]+) of"
    page = take(open_page, "quantiles", "sure")
    (free,) = numbers(page, pattern)
    assert free == sum(numbers(page, r"order on ([\d,]+) of .* and on ([\d,]+) of"))
    page.segmented_control(key="penalty").set_value("1").run()
    assert numbers(page, pattern)[0] < free / 5


def test_the_cut_that_is_said_to_halve_the_error_does(open_page):
    overall, cut = numbers(take(open_page, "confidence", "most"), r"error is ([\d.]+)%, .* δ = ([\d.]+),")
    errors = [
        numbers(take(open_page, "confidence", "most", delta=round(delta, 3)), r"of them wrong \(([\d.]+)%")[0]
        for delta in (cut - 0.005, cut)
    ]
    assert errors[0] + 0.1 > overall / 2 > errors[1] - 0.1


def test_flips_shrink_confidence_as_theory_says_and_the_slider_leaves_the_verdict_alone(open_page):
    page = take(open_page, "noise", "timid", tilt=3)
    clean, twisted, untwisted = numbers(page, r"is (\d+)% on average.* gives (\d+)%.* gives (\d+)%")
    assert np.isclose(twisted - 50, (clean - 50) * (1 - 2 * 0.25), atol=3)
    assert abs(untwisted - clean) < abs(twisted - clean)
    page.slider(key="noise").set_value(0).run()
    assert held(page)
    assert numbers(page, r"is (\d+)% on average.* gives (\d+)%.* gives (\d+)%") == [clean, twisted, untwisted]
    assert "Your chart: With 25%" not in text(page)


def test_the_explained_subscriber_follows_the_slider(open_page):
    page = take(open_page, "explain", "age")
    assert "is over 99%" in text(page) or numbers(page, r"chance of .* is (\d+)%")[0] > 90
    page.slider(key="explained").set_value(200).run()
    assert "is under 1%" in text(page)


def test_tightening_the_cap_as_the_task_says_leaves_the_verdict_alone(open_page):
    page = take(open_page, "policy", "under")
    wrong, decided = numbers(page, r"([\d,]+) of ([\d,]+) automatic answers")
    assert 0 < wrong / decided < 0.095
    page.slider(key="max_error").set_value(0.005).run()
    assert held(page)
    assert any(caption.value.startswith("Cannot certify at most 0.5%") for caption in page.caption)
    assert numbers(page, r"cap of 10%, ([\d,]+) of ([\d,]+)") == [wrong, decided]
    assert "max_error" not in click(page, "Predict again").query_params


def test_next_lesson_changes_the_link(open_page):
    page = click(take(open_page, "confidence", "few"), "Next lesson")
    assert page.query_params["lesson"] in ("noise", ["noise"])
    assert page.radio(key="guess.noise").value is None


def test_a_teachers_words_show_at_once(open_page, edit):
    edit("What do yes and no hide?", "Was verbergen Ja und Nein?", encoding="utf-8-sig")
    assert open_page("lessons").title[0].value == "Was verbergen Ja und Nein?"


def test_a_teacher_may_delete_lessons(open_page, edit):
    edit(ORIGINAL[: ORIGINAL.index("[policy]")], "")
    assert open_page("lessons").title[0].value == "What can be promised?"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('name = "Labels"', 'name = "Labels', "line 9"),
        ('name = "Labels"', 'nmae = "Labels"', 'unknown key, "nmae"'),
        ('name = "Labels"', "", 'lacks the key "name"'),
        ('name = "Labels"', "name = 3", "is not text"),
        ("[labels]", "[lables]", 'unknown lesson, "lables"'),
        ('both = "Both"', "", 'lacks the option "both"'),
        ('both = "Both"', 'both = "Neither"', "read the same"),
        ("{miss}", "{mis}", 'unknown fact, "mis"'),
        ("{miss}", "{miss", "brace with no partner"),
        ("Where nearly every", "{miss} Where", "which only"),
        ("Where nearly every", r"$\tau$", "double each backslash"),
        ('name = "Labels"', "name = “Labels”", "curly"),
        (ORIGINAL[ORIGINAL.index("[labels]") : ORIGINAL.index("[labels.options]")], "", "only the options"),
        (ORIGINAL, "labels = 1", "lacks the key"),
        (ORIGINAL, "", "holds no lesson"),
    ],
    ids=lambda value: value[:20],
)
def test_a_typo_is_named_with_its_fix(open_page, edit, old, new, said):
    edit(old, new)
    (error,) = open_page("lessons").error
    assert "lessons.toml" in error.value
    assert said in error.value


def test_an_unreadable_file_is_named(open_page, edit):
    assert "cannot be opened" in open_page("lessons").error[0].value
    edit("Labels", "Labels", encoding="utf-16")
    assert "UTF-8" in open_page("lessons").error[0].value
