"""Short lessons: predict, try it, and see what the numbers say. Alone, or in a class that a teacher leads."""

import streamlit as st

import bqr_ui as ui
from bqr_ui.panels.lessons import classroom
from bqr_ui.panels.lessons.experiments import EXPERIMENTS
from bqr_ui.panels.lessons.steps import Sitting
from bqr_ui.panels.lessons.text import read_lessons

lessons, room = read_lessons(), classroom.current()
slugs = list(lessons)
slug = ui.link.slug("lesson", slugs, slugs[0])
sitting = Sitting(room, ui.visitor_id(), slug, lessons[slug], EXPERIMENTS[slug])
room.turn_to(sitting.person, slug)
presenting = ui.link.slug("present", ("0", "1"), "0") == "1"

ui.start_page(sitting.lesson.title, terms=sitting.experiment.terms)
if sitting.leads:
    names = {one: f"{number} · {lessons[one].name}" for number, one in enumerate(slugs, 1)}
    ui.choice("Lesson", "lesson", names, widget="select" if presenting else "segmented", label_visibility="collapsed")
if sitting.teaches:
    classroom.teachers_bar(room)
elif not sitting.leads:
    classroom.pupils_bar(room)

body = st.container(key="steps")
with st.container(horizontal=True, vertical_alignment="center"):
    if sitting.leads:
        ui.toggle("Presenter mode", "present")
    if not room.code:
        classroom.offer_to_open(slug)
    st.caption(f"This lesson always uses the sample “{sitting.experiment.dataset.name}”, whatever is in use elsewhere.")
with body:
    sitting.show(following=next(iter(slugs[slugs.index(slug) + 1 :]), None))
