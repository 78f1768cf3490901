"""Which cases can be decided without a person, and what can be promised about them?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.decide.tradeoff import policy_zones, tradeoff_curve
from bqr_core.report.snippets import endings
from bqr_core.scoring.sentences import leak_warning
from bqr_core.studies.decide.sentences import describe
from bqr_core.studies.decide.tradeoff import tradeoff, zones
from bqr_core.words import percent
from bqr_ui.panels.decide import breakdown, take_away

ui.start_page("Which cases need a person?", terms=("policy", "certified", "missed", "false_alarm", "held_out"))
run = ui.current_run()

if saved := ui.models.answering_saved_model():
    about = f"This page is about the model trained on {run.dataset.name}. The saved {saved.name} keeps its own policy."
    st.info(ui.sentence(about), icon=":material/info:")
ui.policy.show_goal(run)
decision, leaks = ui.policy.current_decision(run), ui.runs.evaluation_of(run).leaks
words = describe(run, decision)

with st.container():  # one element, so that the charts below keep their place as warnings come and go
    ui.verdict(words.verdict)
    st.markdown(ui.sentence(words.promise))
    if decision.looser_caps:
        caps = " and ".join(map(percent, decision.looser_caps.values()))
        st.button(f"Use the cap that can be certified: {caps}", on_click=ui.link.write, kwargs=decision.looser_caps)
    for warning in (*words.warnings, *leak_warning(leaks)):
        st.warning(ui.sentence(warning), icon=":material/warning:")
    if words.details:
        st.markdown("\n".join(f"- {ui.sentence(line)}" for line in words.details))

left, right = st.columns(2)
with left:
    ui.chart(policy_zones(zones(decision)), "zones")
with right:
    ui.chart(tradeoff_curve(tradeoff(decision)), "tradeoff")

st.subheader("What this rests on", anchor=False)
st.markdown("\n".join(f"- {ui.sentence(line)}" for line in words.assumptions))

if decision.outcomes.decided.count:
    breakdown.show(run, decision)
take_away.show(run, decision.policy, leaks)
ui.offer_python(ui.snippets.trained, lambda: endings.policy_outcomes(decision))
