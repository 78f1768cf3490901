import pytest

from bqr_core.studies.confidence import trust

LINK = {"data": "d2", "rows": 400, "epochs": 20}
ALWAYS = {"retention", "error", "calibration", "roc", "precision"}


@pytest.mark.parametrize(("delta", "answer"), [(0, "answers all 100 held-out rows"), (0.5, "None of the 100")])
def test_both_ends_of_the_slider(open_page, charts, delta, answer):
    page = open_page("confidence", delta=delta, **LINK)
    assert any(answer in text.value for text in page.markdown)
    assert set(charts(page)) == ALWAYS
    assert charts(page)["retention"]["layout"]["shapes"][0]["x0"] == delta
    assert any("heads crossed on" in caption.value for caption in page.caption)


@pytest.mark.parametrize(("roc", "first"), [("above", "δ ≥ 0"), ("bins", "δ 0–0.1")])
def test_roc_comes_both_ways(open_page, roc, first):
    assert first in open_page("confidence", roc=roc, **LINK).table[-1].value.iloc[0, 0]


def test_the_rivals_are_computed_only_when_opened(open_page, charts, monkeypatch):
    calls, train_rival = [], trust.on_device
    monkeypatch.setattr(trust, "on_device", lambda *arguments: calls.append(arguments) or train_rival(*arguments))
    page = open_page("confidence", seed=41, **LINK)
    assert not calls
    page.toggle("trust").set_value(True).run()
    assert len(calls) == 1
    assert set(charts(page)) == ALWAYS | {"rivals", "trust"}
