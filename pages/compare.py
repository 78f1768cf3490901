"""Is BQR better than other models, and than the score in use today?"""

import streamlit as st

import bqr_ui as ui
from bqr_core.figures.compare.models import differences, reliability, retention_against_error
from bqr_core.report.snippets import rivals
from bqr_core.scoring.sentences import leak_warning
from bqr_core.studies.compare import sentences
from bqr_core.studies.compare.comparison import compare
from bqr_core.studies.compare.field import CURRENT
from bqr_core.words import percent
from bqr_ui.panels.compare import choosing

ui.start_page(
    "Which model is best here?",
    terms=("logistic", "boosted_trees", "mix", "paired", "auc", "log_loss", "held_out", "out_of_fold"),
)
field = ui.runs.current_field()
network = field.runs["bqr"]
answer = st.container()
ui.policy.show_goal(network)
result = ui.await_result("Comparing", compare, field, ui.policy.current_goal(network.dataset))

with answer:
    ui.verdict(sentences.verdict(result))
    for finding in sentences.findings(result):
        st.markdown(ui.sentence(finding))
    for warning in leak_warning(ui.runs.evaluation_of(network).leaks):
        st.warning(ui.sentence(warning), icon=":material/warning:")
    if result.none_certified and (looser := result.entries[result.recommended].decision.looser_caps):
        caps = " and ".join(map(percent, looser.values()))
        st.button(f"Compare at a cap that can be certified: {caps}", on_click=ui.link.write, kwargs=looser)
choosing.show(result)

st.subheader("By how much?", anchor=False)
measures = result.measures[1:] if result.none_certified else result.measures
for column, measure in zip(st.columns(len(measures)), measures, strict=True):
    with column:
        ui.chart(differences(result, measure), measure.name)
st.caption("Bars are 95% intervals. One that crosses the line, with a hollow dot, is no clear difference.")

left, right = st.columns(2)
with left:
    ui.chart(retention_against_error(result), "retention")
with right:
    ui.chart(reliability(result), "reliability")

with st.expander("The differences in numbers, and how they were measured"):
    for table in sentences.differences_tables(result):
        st.table(table.map(ui.sentence), border="horizontal", hide_index=True)
    st.markdown("\n".join(f"- {ui.sentence(line)}" for line in sentences.small_print(result)))
if CURRENT not in result.entries:
    ui.page_link("data", "Have a score already? Mark its column as the current score, and it joins in")

ui.offer_python(lambda: rivals.comparison(ui.current_analysis()))
