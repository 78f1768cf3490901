"""The address as a visitor moves about: Back works as on any site, and no setting strays from where it was made."""

import re

import pytest
from playwright.sync_api import expect

from bqr_ui.panels.lessons.text import read_lessons

QUICK = "rows=400&members=1&epochs=3"
LESSONS = read_lessons()


def tap_lesson(app, slug):
    app.page.get_by_role("radio", name=LESSONS[slug].name).click()
    expect(app.page.get_by_role("heading", level=1)).to_have_text(LESSONS[slug].title)


def lock_in(app, slug):
    app.settle().page.get_by_text(next(iter(LESSONS[slug].options.values()))).click()
    app.page.get_by_role("button", name="Lock in my prediction").click()
    return app.settle()


def sliders(app):
    return [float(slider.input_value()) for slider in app.page.get_by_role("slider").all()]


def test_back_straight_after_a_tap_is_not_undone(app):
    first, second = list(LESSONS)[:2]
    tap_lesson(app.open("lessons"), second)
    app.page.go_back()
    assert app.settle().page.get_by_role("heading", level=1).inner_text() == LESSONS[first].title
    assert app.link == {}
    app.page.go_forward()
    assert app.settle().link == {"lesson": second}
    assert LESSONS[second].title in app.text


@pytest.mark.parametrize("path", ["data", f"train?{QUICK}&seed=nonsense&colour=red&utm_source=mail"])
def test_one_back_leaves_a_first_visit(app, path):
    assert app.open(path).link["data"] == "d1"
    app.page.go_back()
    assert app.page.url == "about:blank"


def test_each_click_in_the_menu_is_one_step_back(app):
    app.open(f"lessons?{QUICK}").go("Data").go("Confidence")
    for path in ("/data", "/lessons"):
        app.page.go_back()
        assert path in app.settle().page.url


def test_a_lesson_and_its_page_each_keep_their_own_settings(app):
    tap_lesson(app.open(f"noise?{QUICK}&noise=10&tilt=2").go("Lessons"), "noise")
    assert sliders(lock_in(app, "noise")) == [25, 1]
    app.page.get_by_role("slider").last.press("ArrowRight")
    app.page.wait_for_url("**tilt=1.1**")
    app.page.reload()
    assert sliders(app.settle().go("Noise")) == [10, 2]
    assert app.go("Lessons").link["tilt"] == "1.1"


def test_a_races_target_stays_with_its_table(app):
    def race_on(name):
        app.go("Data").choose(app.page.get_by_role("combobox").first, name, exact=False)
        app.page.wait_for_url(re.compile(f"data={name.lower()}"))
        return sliders(app.settle().go("Learning rates"))

    assert sliders(app.open(f"learning_rates?data=d1&{QUICK}&race_epochs=10&race_accuracy=0.997")) == [0.997]
    assert race_on("D4") != [0.997]
    assert race_on("D1") == [0.997]


def test_a_plain_visit_to_the_lessons_does_not_part_a_policy_from_its_table(app):
    settings = app.open(f"data?data=d2&{QUICK}&max_error=0.2").link
    assert app.open("lessons").go("Data").link == settings
