"""Which cases can be decided without a person, and what can be promised about them?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.decide.tradeoff import policy_zones, tradeoff_curve
from bqr_core.figures.groups import answers_bar
from bqr_core.report.snippets import endings
from bqr_core.scoring.sentences import leak_warning
from bqr_core.studies.decide.sentences import describe
from bqr_core.studies.decide.tradeoff import tradeoff, zones
from bqr_core.studies.groups.proxies import find_proxies
from bqr_core.studies.groups.weak_spots import weak_spots
from bqr_core.words import percent
from bqr_ui.panels.decide import groups, take_away

ui.start_page("Which cases need a person?", terms=("policy", "certified", "missed", "false_alarm", "held_out"))
run = ui.current_run()

if saved := ui.models.answering_saved_model():
    about = f"This page is about the model trained on {run.dataset.name}. The saved {saved.name} keeps its own policy."
    st.info(ui.sentence(about), icon=":material/info:")

# Each is one element, so that the others keep their place as warnings come and go.
answer, bar, goal, warnings = st.container(), st.container(), st.container(), st.container()
with goal:
    ui.policy.show_goal(run)
with answer:
    decision, leaks = ui.policy.current_decision(run), ui.runs.evaluation_of(run).leaks
    words = describe(run, decision)
    ui.verdict(words.verdict)
    st.markdown(ui.sentence(words.promise))
    if decision.looser_caps:
        caps = " and ".join(map(percent, decision.looser_caps.values()))
        st.button(f"Use the cap that can be certified: {caps}", on_click=ui.link.write, kwargs=decision.looser_caps)
with bar:
    ui.chart(answers_bar(decision.outcomes.answers, decision.class_names), "answers")
with warnings:
    for warning in (*words.warnings, *leak_warning(leaks)):
        st.warning(ui.sentence(warning), icon=":material/warning:")
    groups.show_verdicts(run, decision)
    # Waited for here, since a fold would hide their progress.
    proxies = ui.await_result("Looking for stand-ins", find_proxies, run.dataset)
    spots = ui.await_result("Looking for weak spots", weak_spots, run)

with st.expander("The rule, and what others would do"):
    st.markdown(ui.bullets(words.details))
    left, right = st.columns(2)
    with left:
        ui.chart(policy_zones(zones(decision)), "zones")
    with right:
        ui.chart(tradeoff_curve(tradeoff(decision)), "tradeoff")
with st.expander("Does it treat every group alike?"):
    audited = groups.show_breakdown(run, decision, proxies)
with st.expander("Where does it fail?"):
    groups.show_weak_spots(run, decision, spots)
with st.expander("What this rests on"):
    st.markdown(ui.bullets(words.assumptions))

take_away.show(run, decision.policy, leaks, audited)
ui.offer_python(ui.snippets.trained, lambda: endings.policy_outcomes(decision, run.dataset.choice.roles.amount))
