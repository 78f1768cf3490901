"""The policy that the link describes, and the controls that set it. Every page that decides asks for it here."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from bqr_core.data.dataset import Dataset
from bqr_core.stats.policies.policy import CAPPED_CLASS, Goal, Policy
from bqr_core.studies.decide.decision import DEFAULT_CAP, Decision, decide, default_goal
from bqr_core.studies.decide.evidence import gather_evidence
from bqr_core.studies.training import Run
from bqr_core.words import listed, quoted
from bqr_ui import controls, link
from bqr_ui.text import sentence
from bqr_ui.waiting import await_result, cached


@dataclass(frozen=True)
class Setting:
    """One number of a goal. Its name is both the link parameter and the field of ``Goal``."""

    name: str
    label: str
    low: float
    high: float
    default: float
    step: float

    def read(self) -> float:
        return link.number(self.name, self.low, self.high, self.default)

    def show(self) -> float:
        arguments = (self.label, self.name, self.low, self.high, self.default, self.step)
        if self.high > 1:
            return controls.number(*arguments, format="%g")
        return controls.slider(*arguments, format="percent")


def _cap(name: str, label: str) -> Setting:
    return Setting(name, label, 0.005, 0.5, DEFAULT_CAP, 0.005)


def _cost(name: str, label: str, default: float) -> Setting:
    return Setting(name, label, 0.0, 1e9, default, 1.0)


def _capacity(default: float) -> Setting:
    return Setting("capacity", "Review at most", 0.0, 1.0, default, 0.01)


_MISSED, _ALARMS = _cap("max_missed", "Missed positives, at most"), _cap("max_false_alarms", "False alarms, at most")
_COSTS = (
    _cost("miss_cost", "Cost of a miss", 10.0),
    _cost("false_alarm_cost", "Of a false alarm", 5.0),
    _cost("review_cost", "Of a review", 1.0),
)
_SHARES = (
    Setting("miss_share", "A miss also costs, of the amount", 0.0, 1.0, 0.5, 0.01),
    Setting("false_alarm_share", "A false alarm, of the amount", 0.0, 1.0, 0.05, 0.01),
)
_NO_AMOUNT = "To count in money, or cap the missed amount, mark the amount at stake on the Data page."
Goals = dict[str, tuple[str, tuple[Setting, ...]]]
GOALS: Goals = {
    "error": ("Cap the error", (_cap("max_error", "Wrong among automatic answers, at most"),)),
    "missed": ("Cap the missed positives", (_MISSED,)),
    "false_alarms": ("Cap the false alarms", (_ALARMS,)),
    "both": ("Cap misses and false alarms", (_MISSED, _ALARMS)),
    "costs": ("Lowest cost", (*_COSTS, _capacity(1.0))),
    "capacity": ("Fit the review capacity", (_capacity(0.2),)),
}
AMOUNT_GOALS: Goals = GOALS | {
    "costs": ("Lowest cost", (*_COSTS, *_SHARES, _capacity(1.0))),
    "missed_amount": ("Cap the missed amount", (_cap("max_missed_amount", "Positives' amount missed, at most"),)),
}
PARAMETERS = {"goal", "in_each_group", *(one.name for _, settings in AMOUNT_GOALS.values() for one in settings)}


def current_goal(dataset: Dataset) -> Goal:
    goals = goals_for(dataset)
    _, settings = goals[link.slug("goal", goals, _default_slug(dataset))]
    numbers: dict[str, Any] = {setting.name: setting.read() for setting in settings}
    by_group = _offers_groups(dataset, settings) and link.slug("in_each_group", ("0", "1"), "0") == "1"
    return Goal(**numbers, in_each_group=by_group)


def current_decision(run: Run) -> Decision:
    return decision_for(run, current_goal(run.dataset))


def decision_for(run: Run, goal: Goal) -> Decision:
    evidence = await_result("Checking the held-out rows", gather_evidence, run)
    return cached(decide, run, goal, evidence)


def current_policy(run: Run) -> Policy:
    return current_decision(run).policy


def show_goal(run: Run) -> None:
    """The choice of goal and its numbers, on one line where there is room."""
    (left, right), goals, roles = st.columns([1, 2.6], gap="medium"), goals_for(run.dataset), run.dataset.choice.roles
    hint = sentence(f"The amount is {quoted(roles.amount)}.") if roles.amount else _NO_AMOUNT
    with left:
        labels = {slug: label for slug, (label, _) in goals.items()}
        _, settings = goals[controls.choice("Goal", "goal", labels, _default_slug(run.dataset), "select", help=hint)]
        if _offers_groups(run.dataset, settings):
            controls.toggle("In each group too", "in_each_group", help=sentence(f"Those of {listed(roles.protect)}."))
    for line in (settings[:3], settings[3:]) if len(settings) > 4 else (settings,):
        for column, setting in zip(right.columns(len(line)), line, strict=True):
            with column:
                setting.show()


def goals_for(dataset: Dataset) -> Goals:
    roles = dataset.choice.roles
    return AMOUNT_GOALS if roles.amount and roles.amount not in roles.protect else GOALS


def _offers_groups(dataset: Dataset, settings: tuple[Setting, ...]) -> bool:
    return bool(dataset.choice.roles.protect) and settings[0].name in CAPPED_CLASS


def _default_slug(dataset: Dataset) -> str:
    return "missed" if default_goal(dataset).max_missed else "error"
