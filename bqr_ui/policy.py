"""The policy that the link describes, and the controls that set it. Every page that decides asks for it here."""

from dataclasses import dataclass

import streamlit as st

from bqr_core.data.dataset import Dataset
from bqr_core.stats.policy import Goal, Policy
from bqr_core.studies.decide.decision import DEFAULT_CAP, Decision, decide, default_goal
from bqr_core.studies.decide.evidence import gather_evidence
from bqr_core.studies.training import Run
from bqr_ui import controls, link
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
GOALS = {
    "error": ("Cap the error", (_cap("max_error", "Wrong among automatic answers, at most"),)),
    "missed": ("Cap the missed positives", (_MISSED,)),
    "false_alarms": ("Cap the false alarms", (_ALARMS,)),
    "both": ("Cap misses and false alarms", (_MISSED, _ALARMS)),
    "costs": ("Lowest cost", (*_COSTS, _capacity(1.0))),
    "capacity": ("Fit the review capacity", (_capacity(0.2),)),
}


def current_goal(dataset: Dataset) -> Goal:
    _, settings = GOALS[link.slug("goal", GOALS, _default_slug(dataset))]
    return Goal(**{setting.name: setting.read() for setting in settings})


def current_decision(run: Run) -> Decision:
    return decision_for(run, current_goal(run.dataset))


def decision_for(run: Run, goal: Goal) -> Decision:
    evidence = await_result("Checking the held-out rows", gather_evidence, run)
    return cached(decide, run, goal, evidence)


def current_policy(run: Run) -> Policy:
    return current_decision(run).policy


def show_goal(run: Run) -> None:
    """The choice of goal and its numbers, on one line where there is room."""
    left, right = st.columns([1, 2.6], gap="medium")
    with left:
        labels = {slug: label for slug, (label, _) in GOALS.items()}
        _, settings = GOALS[controls.choice("Goal", "goal", labels, _default_slug(run.dataset), "select")]
    for column, setting in zip(right.columns(len(settings)), settings, strict=True):
        with column:
            setting.show()


def _default_slug(dataset: Dataset) -> str:
    return "missed" if default_goal(dataset).max_missed else "error"
