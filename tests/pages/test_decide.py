import numpy as np
import pytest

from bqr_core.data.samples import load_sample
from bqr_core.records import Recipe
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.decide.sentences import describe
from bqr_core.studies.training import train
from bqr_core.work import drain

LINK = {"data": "business", "rows": 1500, "epochs": 15}


@pytest.fixture(scope="module")
def run():
    return drain(train(load_sample("business", 1500), Recipe(max_epochs=15)))


def shown(page):
    return " ".join(element.value for element in (*page.markdown, *page.warning)).replace("` ", "").replace(" `", "")


@pytest.mark.parametrize(
    ("link", "goal"),
    [
        ({"goal": "error", "max_error": 0.15}, Goal(max_error=0.15)),
        ({"goal": "error", "max_error": 0.005}, Goal(max_error=0.005)),
        ({"goal": "missed"}, Goal(max_missed=0.1)),
        ({"goal": "false_alarms", "max_false_alarms": 0.05}, Goal(max_false_alarms=0.05)),
        ({"goal": "both", "max_missed": 0.2}, Goal(max_missed=0.2, max_false_alarms=0.1)),
        ({"goal": "costs", "miss_cost": 50}, Goal(miss_cost=50, false_alarm_cost=5, review_cost=1, capacity=1)),
        ({"goal": "capacity", "capacity": 0.3}, Goal(capacity=0.3)),
        ({"goal": "error", "max_error": "nan"}, Goal(max_error=0.1)),
    ],
)
def test_a_link_shows_the_studys_answer(open_page, charts, run, link, goal):
    page, words = open_page("decide", **LINK, **link), describe(run, decide(run, goal))
    assert [line for line in (words.verdict, *words.notes) if line not in shown(page)] == []
    assert {"zones", "tradeoff"} <= set(charts(page))
    bar = [part["customdata"][0][0] for part in charts(page)["answers"]["data"]]
    assert bar == np.bincount(decide(run, goal).decisions, minlength=3).tolist()


def test_the_controls_change_the_policy_the_link_and_the_breakdown(open_page, charts, run):
    page = open_page("decide", **LINK)
    page.selectbox("goal").set_value("capacity").run()
    page.slider("capacity").set_value(0.4).run()
    assert describe(run, decide(run, Goal(capacity=0.4))).verdict in shown(page)
    assert "0.4" in page.query_params["capacity"]

    [picker] = (box for box in page.selectbox if box.label == "Break down by")
    picker.set_value(run.dataset.target).run()
    assert set(charts(page)["breakdown"]["layout"]["yaxis"]["ticktext"]) == set(run.dataset.class_names)


def test_one_click_goes_from_cannot_certify_to_a_guarantee(open_page):
    page = open_page("decide", **LINK, max_error=0.005)
    [offer] = (button for button in page.button if "can be certified" in button.label)
    assert "Guaranteed" in shown(offer.click().run())


def test_a_plain_address_carries_on_with_the_whole_of_a_policy_on_amounts_and_groups(open_page):
    table = {"data": "business", "rows": 400, "amount": "Age", "protect": "Plan", "use": "logistic"}
    policy = {"goal": "missed_amount", "max_missed_amount": "0.3", "in_each_group": "1"}
    policy |= {"miss_share": "0.9", "false_alarm_share": "0.2"}
    page = open_page("decide", **table | policy)
    page.query_params.clear()
    page.session_state["link.recent"] = {}
    page.run()
    assert {name: np.ravel(page.query_params.get(name))[0] for name in policy} == policy
