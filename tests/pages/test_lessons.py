"""Teachers reword the lessons, so these tests look at what was computed, and bring their own text to spoil."""

from types import SimpleNamespace

import numpy as np
import pytest

import bqr_ui as ui
from bqr_core.figures.bands.latent import estimate_chart
from bqr_core.stats.links import sigmoid
from bqr_core.studies.lessons import findings
from bqr_core.studies.lessons.findings import SHAPES
from bqr_ui.navigation import SHARED_WITH_LESSONS
from bqr_ui.panels.lessons import text as lesson_text
from bqr_ui.panels.lessons.experiments import EXPERIMENTS

LESSON = """[labels]
name = "Labels"
title = "A title"
introduction = "An introduction"
question = "A question"
task = "A task"
answer = "It misses by {miss}"
why = "A reason"
"""
OPTIONS = """[labels.options]
answers = "Answers"
number = "Number"
both = "Both"
neither = "Neither"
"""
# What theory, or the rule that generated the sample, says of each experiment as it first appears.
EXPECTED = {
    "labels": "number",
    "quantiles": "sure",
    "calibration": "one",
    "little_data": "spread",
    "confidence": "some",
    "noise": "timid",
    "explain": "contract",
    "policy": "under",
    "shift": "noticed",
}


def click(page, label):
    next(button for button in page.button if button.label == label).click().run()
    assert not page.exception
    assert not page.error
    return page


def predict(open_page, lesson, prediction, **link):
    page = open_page("lessons", lesson=lesson, **link)
    page.radio(key=f"guess.{lesson}").set_value(prediction).run()
    return click(page, "Lock in my prediction")


def take(open_page, lesson, prediction, **link):
    return click(predict(open_page, lesson, prediction, **link), "Show the answer")


def text(page):
    return "\n".join(element.value for element in page.main.markdown)


@pytest.fixture
def watch(monkeypatch):
    """Keeps the results that a lesson was last judged on, and its finding."""

    def watch(name):
        seen, judge = SimpleNamespace(), getattr(findings, name)

        def watched(asked, *others, **results):
            vars(seen).update(results, asked=asked, finding=judge(asked, *others, **results))
            return seen.finding

        monkeypatch.setattr(findings, name, watched)
        return seen

    return watch


def answers_with(page, lesson, finding):
    return lesson_text.read_lessons()[lesson].answer_from(finding).strip() in text(page)


def held(page):
    assert len(page.success) + len(page.info) == 1
    return bool(page.success)


@pytest.fixture
def edit(tmp_path, monkeypatch):
    monkeypatch.setattr(lesson_text, "FILE", tmp_path / "lessons.toml")

    def edit(old, new, encoding="utf-8"):
        assert old in LESSON + OPTIONS
        lesson_text.FILE.write_text((LESSON + OPTIONS).replace(old, new, 1), encoding=encoding)

    return edit


@pytest.mark.parametrize("lesson", SHAPES)
def test_a_prediction_comes_first_and_is_judged(open_page, charts, lesson):
    page = open_page("lessons", lesson=lesson)
    assert list(charts(page)) == ["classes"]
    assert (page.button[0].label, page.button[0].disabled) == ("Lock in my prediction", True)

    page.radio(key=f"guess.{lesson}").set_value(EXPECTED[lesson]).run()
    click(page, "Lock in my prediction")
    assert len(charts(page)) == 1 and "classes" not in charts(page)
    assert not page.radio and not page.success and "**Why.**" not in text(page)
    assert held(click(page, "Show the answer"))
    assert "{" not in text(page) and "nan" not in text(page)

    wrong = next(outcome for outcome in SHAPES[lesson].outcomes if outcome != EXPECTED[lesson])
    click(page, "Predict again").radio(key=f"guess.{lesson}").set_value(wrong).run()
    assert not held(click(click(page, "Lock in my prediction"), "Show the answer"))
    assert lesson_text.read_lessons()[lesson].options[EXPECTED[lesson]] in page.info[0].value


@pytest.mark.parametrize(
    ("lesson", "giveaway"),
    [("quantiles", "Out of order"), ("little_data", "Truth"), ("noise", "Best: "), ("explain", "Mean importance")],
)
def test_what_gives_an_answer_away_waits_for_it(open_page, charts, lesson, giveaway):
    page = predict(open_page, lesson, EXPECTED[lesson])
    assert giveaway not in str(charts(page))
    assert giveaway in str(charts(click(page, "Show the answer")))


@pytest.mark.parametrize(
    ("lesson", "link", "reach"),
    [("calibration", {}, 0.5), ("confidence", {}, 0), ("confidence", {"delta": 0.07}, 0.07), ("shift", {}, 12)],
)
def test_a_chart_goes_no_further_than_its_slider(open_page, monkeypatch, lesson, link, reach):
    drawn = []
    monkeypatch.setattr(ui, "chart", lambda figure, name: drawn.append(figure))
    predict(open_page, lesson, EXPECTED[lesson], **link)
    assert max(max(trace.x) for trace in drawn[-1].data if trace.name != "As stated") == pytest.approx(reach)


@pytest.mark.parametrize(
    ("lesson", "link"),
    [
        ("calibration", {"stated": 10}),
        ("little_data", {"seen": 3000}),
        ("confidence", {"delta": 0.5}),
        ("noise", {"tilt": 12}),
        ("policy", {"max_error": 0.5}),
        ("shift", {"month": 1, "lured": 10}),
        ("shift", {"month": 24, "lured": 0}),
    ],
    ids=str,
)
def test_a_control_at_its_end_leaves_the_verdict_alone(open_page, charts, lesson, link):
    page = take(open_page, lesson, EXPECTED[lesson], **link)
    assert held(page) and not page.warning
    assert "nan" not in text(page) and "nan%" not in str(charts(page))


def test_the_answer_lets_the_months_pass_unless_the_learner_has_chosen_one(open_page, charts):
    assert "After month 24, Monitor says: broken" in str(charts(take(open_page, "shift", "holds")))
    assert "After month 5," in str(charts(take(open_page, "shift", "holds", month=5)))


def test_the_miss_in_the_answer_follows_the_grades(open_page, watch):
    seen = watch("what_grades_add")
    page = take(open_page, "labels", "number")
    plain, graded = (np.abs(one.quantiles - one.true_quantiles)[:, 4].mean() for one in (seen.plain, seen.finest))
    assert plain > 2 * graded
    assert seen.finding.facts["your_miss"] == seen.finding.facts["miss"] == f"{plain:.2f}"
    page.segmented_control(key="grades").set_value("16").run()
    assert seen.finding.facts["your_miss"] == seen.finding.facts["graded_miss"] == f"{graded:.2f}"
    assert answers_with(page, "labels", seen.finding)
    estimate = next(trace for trace in estimate_chart(seen.shown).data if trace.name == "Estimate")
    assert np.array_equal(estimate.y, seen.finest.quantiles[:, 4])


def test_the_penalty_puts_heads_in_order(open_page, watch):
    seen = watch("where_heads_cross")
    page = take(open_page, "quantiles", "sure")
    free = seen.asked.where_sure.count + seen.asked.where_unsure.count
    assert seen.shown.everywhere.count == free
    page.segmented_control(key="penalty").set_value("1").run()
    assert seen.shown.everywhere.count < free / 5
    assert answers_with(page, "quantiles", seen.finding)


def test_the_cut_that_is_said_to_halve_the_error_does(open_page, watch):
    seen = watch("price_of_halving")
    page = take(open_page, "confidence", "most")
    curve, half = seen.asked.curve, seen.asked.everything.wrong.value / 2
    first = np.argmax(curve.error <= half)
    assert f"δ = {curve.cutoffs[first]:g}," in seen.finding.facts["halving"]
    assert answers_with(page, "confidence", seen.finding)
    for cut, halved in ((curve.cutoffs[first - 1], False), (curve.cutoffs[first], True)):
        take(open_page, "confidence", "most", delta=cut)
        assert (seen.asked.chosen.wrong.value <= half) == halved


def test_flips_shrink_confidence_as_theory_says_and_the_slider_leaves_the_verdict_alone(open_page, watch):
    seen = watch("what_flips_do")
    page = take(open_page, "noise", "timid", tilt=3)
    asked, facts = seen.asked, seen.finding.facts
    untwisted = sigmoid(asked.best_alpha * asked.posteriors.log_odds)
    clean, twisted, untwisted = (np.abs(p - 0.5).mean() for p in (asked.clean, asked.twisted, untwisted))
    assert twisted == pytest.approx(clean * (1 - 2 * 0.25), abs=0.03)
    assert abs(untwisted - clean) < abs(twisted - clean)
    assert (facts["clean"], facts["twisted"]) == (f"{0.5 + clean:.0%}", f"{0.5 + twisted:.0%}")
    page.slider(key="noise").set_value(0).run()
    assert held(page) and answers_with(page, "noise", seen.finding)
    assert seen.shown.posteriors.twist.harmless
    assert seen.finding.facts == facts | {"yours": seen.shown.verdict}


def test_the_explained_subscriber_follows_the_slider(open_page, watch):
    seen = watch("strongest_suspect")
    page = take(open_page, "explain", "age")
    assert seen.shown.score > 2
    page.slider(key="explained").set_value(200).run()
    assert seen.shown.score < -2
    assert answers_with(page, "explain", seen.finding)


def test_tightening_the_cap_as_the_task_says_leaves_the_verdict_alone(open_page, watch):
    seen = watch("error_against_cap")
    page = take(open_page, "policy", "under")
    error, words = seen.asked.outcomes.error, seen.shown
    assert 0 < error.value < 0.095
    page.slider(key="max_error").set_value(0.005).run()
    assert held(page) and answers_with(page, "policy", seen.finding)
    assert (seen.your_cap, seen.asked.outcomes.error) == (0.005, error)
    assert seen.shown.verdict != words.verdict
    assert "max_error" not in click(page, "Predict again").query_params


def test_every_control_that_a_page_also_has_is_kept_apart():
    lessons_alone = {"grades", "training", "penalty", "stated", "seen", "month", "lured"}
    assert {name for one in EXPERIMENTS.values() for name in one.controls} - lessons_alone == set(SHARED_WITH_LESSONS)


def test_next_lesson_changes_the_link(open_page):
    first, second, *_ = lesson_text.read_lessons()
    page = click(take(open_page, first, EXPECTED[first]), "Next lesson")
    assert page.query_params["lesson"] in (second, [second])
    assert page.radio(key=f"guess.{second}").value is None


def test_a_teachers_words_show_at_once(open_page, edit):
    edit("A title", "Was verbergen Ja und Nein?", encoding="utf-8-sig")
    assert open_page("lessons").title[0].value == "Was verbergen Ja und Nein?"


def test_a_teacher_may_delete_lessons(open_page, edit):
    edit("Labels", "The only one")
    assert open_page("lessons").segmented_control(key="lesson").options == ["1 · The only one"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('name = "Labels"', 'name = "Labels', "line 2"),
        ('name = "Labels"', 'nmae = "Labels"', 'unknown key, "nmae"'),
        ('name = "Labels"', "", 'lacks the key "name"'),
        ('name = "Labels"', "name = 3", "is not text"),
        ("[labels]", "[lables]", 'unknown lesson, "lables"'),
        ('both = "Both"', "", 'lacks the option "both"'),
        ('both = "Both"', 'both = "Neither"', "read the same"),
        ("{miss}", "{mis}", 'unknown fact, "mis"'),
        ("{miss}", "{miss", "brace with no partner"),
        ("A reason", "{miss}", "which only"),
        ("A reason", r"$\tau$", "double each backslash"),
        ('name = "Labels"', "name = “Labels”", "curly"),
        (LESSON, "", "only the options"),
        (LESSON + OPTIONS, "labels = 1", "lacks the key"),
        (LESSON + OPTIONS, "", "holds no lesson"),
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
