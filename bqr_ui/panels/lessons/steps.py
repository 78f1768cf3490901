"""A lesson's three steps, as one person sees them. Its parts are in a phone's order, and lessons.css moves them."""

from dataclasses import dataclass
from itertools import islice

import plotly.graph_objects as go
import streamlit as st

import bqr_ui as ui
from bqr_ui.panels.lessons import classroom
from bqr_ui.panels.lessons.experiments import Experiment
from bqr_ui.panels.lessons.text import Lesson


@dataclass(frozen=True)
class Sitting:
    room: ui.classes.Classroom
    person: str
    slug: str
    lesson: Lesson
    experiment: Experiment

    @property
    def leads(self) -> bool:
        """True of a teacher, and of a learner alone."""
        return self.person == self.room.teacher

    @property
    def teaches(self) -> bool:
        return self.leads and bool(self.room.code)

    @property
    def poll(self) -> ui.classes.Poll:
        return self.room.poll(self.slug)

    @property
    def prediction(self) -> str | None:
        return self.poll.votes.get(self.person)

    def show(self, following: str | None) -> None:
        trying = self.poll.trying if self.teaches else self.prediction or self.poll.full
        step = "answer" if self.poll.revealed else "try" if trying else "predict"
        if step == "predict":
            with st.container(key="lesson-words"):
                self._ask()
            with st.container(key="lesson-stage"):
                self._draw({"Classes": self.experiment.labels_chart()})
        else:
            self._experiment(step == "answer", following)
        ui.run_script("lesson_step", "shown", lesson=self.slug, step=step)

    def _experiment(self, revealed: bool, following: str | None) -> None:
        with st.container(key="lesson-words"):
            self._recall(revealed)
        controls = st.container(key=f"lesson-try-{self.slug}")  # by the lesson, so that no control outlives it
        task = controls.empty()
        if not revealed:
            task.markdown(self.lesson.task)
        with st.container(key="lesson-stage"):
            scene = self.experiment.run(self.experiment.dataset, controls, revealed)
            self._draw(scene.charts if revealed else dict(islice(scene.charts.items(), 1)))
        with st.container(key="lesson-answer"):
            if revealed:
                self._judge(scene.finding.outcome)
                st.markdown(self.lesson.answer_from(scene.finding))
            elif self.leads:
                st.button("Show the answer", type="primary", on_click=self.room.reveal, args=(self.person, self.slug))
            else:
                st.markdown("*The answer will appear here when your teacher shows it.*")
        if revealed:
            with st.container(key="lesson-why"):
                st.markdown(f"**Why.** {self.lesson.why}")
                if self.leads:
                    self._go_on(following)

    def _ask(self) -> None:
        lesson = self.lesson
        if self.teaches:
            st.markdown(f"**{lesson.question}**")
            classroom.live_tally(self.room, self.slug, lesson.options)
            st.button("Try it", type="primary", on_click=self._try)
            st.markdown(lesson.introduction)
            return
        st.markdown(lesson.introduction)
        key = f"guess.{self.slug}"
        guess = st.radio(f"**{lesson.question}**", list(lesson.options), None, lesson.options.get, key=key)
        st.button("Lock in my prediction", type="primary", disabled=guess is None, on_click=self._vote, args=(key,))

    def _vote(self, key: str) -> None:
        if guess := st.session_state.get(key):
            self.room.vote(self.person, self.slug, guess)

    def _try(self) -> None:
        self.poll.trying = True
        classroom.invite(False)

    def _recall(self, revealed: bool) -> None:
        options = self.lesson.options
        own = f"  \nYou predicted: *{options[self.prediction]}*" if self.prediction else ""
        st.markdown(f"**{self.lesson.question}**{own}")
        if self.teaches:
            classroom.live_tally(self.room, self.slug, options)
        elif self.room.code and revealed:
            classroom.tally(self.room, self.slug, options)
        elif not self.prediction:
            st.caption(
                f"This class has all the {ui.classes.MOST_VOTES} predictions that it takes, but you can still try it."
            )

    def _draw(self, charts: dict[str, go.Figure]) -> None:
        if self.teaches and classroom.inviting():
            classroom.invitation(self.room)
            return
        areas = st.tabs(list(charts)) if len(charts) > 1 else [st.container()]
        for area, (label, figure) in zip(areas, charts.items(), strict=True):
            with area:
                ui.chart(figure, label.lower().replace(" ", "_"))

    def _judge(self, outcome: str) -> None:
        if outcome == self.prediction:
            st.success("**Your prediction held.**", icon=":material/check_circle:")
            return
        opening = "**Your prediction did not hold.** " if self.prediction else ""
        st.info(f"{opening}The numbers say: {self.lesson.options[outcome]}", icon=":material/insights:")

    def _go_on(self, following: str | None) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            if following:
                st.button("Next lesson", type="primary", on_click=ui.link.write, kwargs={"lesson": following})
            else:
                fresh = dict.fromkeys((*ui.data.QUESTION_PARAMETERS, "rows", "data_seed"))
                ui.page_link("decide", "**Set a policy of your own**", data="business", **fresh)
            st.button("Predict again", on_click=self._start_again)

    def _start_again(self) -> None:
        self.room.start_again(self.person, self.slug)
        ui.link.write(**dict.fromkeys(self.experiment.controls))
