import pytest

from app import MENU
from bqr_ui import next_step

PAGES = [path for section in MENU.values() for path, _, _ in section]


def walk(page, steps):
    way = [page]
    for _ in range(steps):
        way.append(next_step.after(way[-1], PAGES, upload=True, saved_model=False))
    return way


@pytest.mark.parametrize("page", PAGES)
def test_an_upload_is_led_to_decide_and_on_to_score(page):
    way = walk(page, 4)
    assert way[way.index("decide") + 1] == "score"


def test_a_sample_is_led_through_the_menu_and_no_page_leads_to_itself():
    steps = [next_step.after(page, PAGES, upload=False, saved_model=False) for page in PAGES]
    assert steps[: PAGES.index("score")] == PAGES[1 : PAGES.index("score") + 1]
    assert all(step != page and step in next_step.INVITATIONS for page, step in zip(PAGES, steps, strict=True))
