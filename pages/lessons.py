"""Six short lessons: predict, try it, and see what the numbers say."""

import streamlit as st

import bqr_ui as ui
from bqr_ui.panels.lessons.experiments import EXPERIMENTS
from bqr_ui.panels.lessons.text import read_lessons

lessons = read_lessons()
slugs = list(lessons)
slug = ui.link.slug("lesson", slugs, slugs[0])
lesson, experiment = lessons[slug], EXPERIMENTS[slug]
predictions: dict[str, str] = st.session_state.setdefault("lessons.predictions", {})
revealed: set[str] = st.session_state.setdefault("lessons.revealed", set())


def start_again() -> None:
    predictions.pop(slug, None)
    revealed.discard(slug)
    ui.link.write(**dict.fromkeys(experiment.controls))


def ask() -> None:
    st.markdown(lesson.introduction)
    prediction = st.radio(f"**{lesson.question}**", list(lesson.options), None, lesson.options.get, key=f"guess.{slug}")
    st.button(
        "Lock in my prediction",
        type="primary",
        disabled=prediction is None,
        on_click=predictions.__setitem__,
        args=(slug, prediction),
    )


def answer(outcome: str, text: str) -> None:
    if outcome == predictions[slug]:
        st.success("**Your prediction held.**", icon=":material/check_circle:")
    else:
        st.info(
            f"**Your prediction did not hold.** The numbers say: {lesson.options[outcome]}",
            icon=":material/swap_horiz:",
        )
    st.markdown(text)


ui.start_page(lesson.title, terms=experiment.terms)
names = {one: f"{number} · {lessons[one].name}" for number, one in enumerate(slugs, 1)}
ui.choice("Lesson", "lesson", names, label_visibility="collapsed")
words, picture = st.columns([2, 3], gap="medium")

if slug not in predictions:
    with words:
        ask()
    with picture:
        experiment.show_labels()
else:
    words.markdown(f"**{lesson.question}**  \nYou predicted: *{lesson.options[predictions[slug]]}*")
    if slug not in revealed:
        words.markdown(lesson.task)
    controls = words.container(key=f"lesson-controls-{slug}")
    with picture:
        finding = experiment.run(experiment.dataset, controls)
    with words:
        if slug in revealed:
            answer(finding.outcome, lesson.answer_from(finding))
        else:
            st.button("Show the answer", type="primary", on_click=revealed.add, args=(slug,))
    if slug in revealed:
        picture.markdown(f"**Why.** {lesson.why}")
        with words.container(horizontal=True, vertical_alignment="center"):
            if slug != slugs[-1]:
                following = {"lesson": slugs[slugs.index(slug) + 1]}
                st.button("Next lesson", type="primary", on_click=ui.link.write, kwargs=following)
            else:
                fresh = dict.fromkeys((*ui.data.QUESTION_PARAMETERS, "rows", "data_seed"))
                ui.page_link("decide", "**Set a policy of your own**", data="business", **fresh)
            st.button("Predict again", on_click=start_again)

picture.caption(f"This lesson always uses the sample “{experiment.dataset.name}”, whatever data is in use elsewhere.")
