import json

import numpy as np
import pytest

import bqr_ui as ui
from bqr_core.data.samples import load_sample
from bqr_core.records import Recipe
from bqr_core.studies.train.evaluation import evaluate
from bqr_core.studies.training import train
from bqr_core.work import drain

SMALL = {"data": "d2", "rows": 400, "epochs": 3}


def words(page):
    return " ".join(element.value for element in [*page.markdown, *page.caption])


def played(page):
    mounted = (json.loads(element.proto.json) for element in page.get("bidi_component"))
    return next(data for data in mounted if "figures" in data)


def traces(page):
    return [trace["name"] for figure in played(page)["figures"] for trace in json.loads(figure)["data"]]


def test_the_page_reports_the_run_that_the_link_describes(open_page):
    page = open_page("train", **SMALL, levels=3, layers=32, members=2, rate=0.03, crossing=2, alpha=2, seed=7)
    recipe = Recipe((0.25, 0.5, 0.75), (32,), 2, 3, 0.03, 2.0, 2.0, seed=7)
    run = drain(train(load_sample("d2", 400), recipe))
    right = np.mean(run.held_out.scores.positive == run.held_out.labels)
    assert page.metric[0].value == f"{right:.1%}"
    assert ui.sentence(evaluate(run).verdict) in words(page)
    losses = np.array([frame["losses"][1] for frame in played(page)["frames"]], dtype=float)
    np.testing.assert_allclose(losses, [frame.validation_loss for frame in run.moments], atol=1e-5, rtol=0)
    assert run.device.description in words(page)
    assert [warning.value for warning in page.warning] == list(map(ui.sentence, evaluate(run).warnings))


def test_the_loss_curve_never_repeats_an_earlier_measurement(open_page):
    losses = [frame["losses"][1] for frame in played(open_page("train", rows=4000, epochs=5))["frames"]]
    measured = [loss for loss in losses if loss is not None]
    assert 10 < len(set(measured)) == len(measured) < len(losses)


def test_a_pinned_run_is_overlaid_and_its_settings_compared(open_page):
    page = open_page("train", **SMALL)
    next(button for button in page.button if button.label == "Pin this run").click().run()
    page.number_input(key="seed").set_value(5).run()
    assert {"Pinned", "Pinned median"} <= set(traces(page))
    assert page.table[0].value.iloc[0].tolist() == ["Seed", "0", "5"]
    assert "other rows" in words(page)
    next(button for button in page.button if button.label == "Unpin").click().run()
    assert "Pinned" not in traces(page)


def test_back_to_the_defaults_clears_the_settings_but_not_the_data(open_page):
    page = open_page("train", **SMALL, seed=4)
    next(button for button in page.button if "defaults" in button.label).click().run()
    assert set(page.query_params) == {"data", "rows"}
    assert page.number_input(key="seed").value == 0


@pytest.mark.parametrize(
    "nonsense",
    [
        {"members": 10**6, "layers": "9999-9999", "levels": "", "crossing": "nan", "seed": -1},
        {"rate": "1e9", "alpha": "![](x.png)", "device": "cuda:9", "members": "2.5", "seed": "9" * 5000},
    ],
)
def test_nonsense_in_a_link_gives_the_default_run_and_a_notice(open_page, nonsense):
    page = open_page("train", **SMALL, **nonsense)
    usual = open_page("train", **SMALL)
    (notice,) = {one.value for one in page.warning} - {one.value for one in usual.warning}
    assert all(f"{name}=" in notice for name in nonsense)
    assert played(page)["frames"] == played(usual)["frames"]
    assert set(page.query_params) == set(SMALL)


def test_a_missing_gpu_is_explained(open_page, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert "Running on the CPU: cuda was asked for" in words(open_page("train", **SMALL, device="cuda"))


def test_a_comparison_says_how_the_data_differs(open_page):
    page = open_page("train", data="business", rows=400, epochs=2)
    next(button for button in page.button if button.label == "Pin this run").click().run()
    page.query_params.update(rows="600", drop="Contract")
    assert page.run().table[0].value.iloc[:2].to_numpy().tolist() == [
        ["Rows", "400", "600"],
        ["Columns left out", "none", '"Contract"'],
    ]


def test_the_picker_trains_on_another_sample_with_its_own_question(open_page):
    page = open_page("train", data="business", rows=300, epochs=2, drop="Age")
    page.selectbox(key="train.table").select("d3").run()
    assert not page.warning and "drop" not in page.query_params
    assert evaluate(drain(train(load_sample("d3", 300), Recipe(max_epochs=2)))).verdict[:20] in words(page)
    assert "D3" in page.sidebar.caption[-1].value
