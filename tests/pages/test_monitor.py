from benchmarks.monitoring import START, saved
from bqr_core.models.file.storage import model_bytes
from bqr_core.stats.policies.policy import Goal


def upload(page, label, name, content):
    next(box for box in page.file_uploader if box.label == label).upload(name, content).run()
    return page


def test_outcomes_are_joined_from_a_second_file_and_a_bad_setting_can_be_taken_back(open_page, charts):
    model, pool = saved(Goal(max_error=0.1), False)
    cases = pool[:300].drop(columns="decision").rename_axis("loan").reset_index().assign(day=START, lost=0)
    page = open_page("monitor", data="business", rows=1000, use="logistic", goal="error", max_error=0.4)
    assert len(charts(page)["period_0"]["data"][0]["x"]) == 12  # a year of the sample's fresh cases

    upload(page, "Cases to check", "cases.csv", cases.drop(columns="lost").to_csv(index=False).encode())
    assert "for a saved model, open it" in page.error[0].value
    upload(page, "Open a saved model", "loans.bqr", model_bytes(model))
    assert [trace["name"] for trace in charts(page)["period_0"]["data"]] == ["Expected by the model", "Cap"]
    upload(page, "Outcomes in a second file", "outcomes.csv", cases[["loan", "lost"]].to_csv(index=False).encode())
    assert any("The promise is broken" in text.value for text in page.markdown)

    assert page.selectbox("monitor.target").set_value("loan").run().error
    assert not page.selectbox("monitor.target").set_value("").run().error
