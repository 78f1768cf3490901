"""A scorer that is no network, and has no quantiles, goes through the pages and studies that need none."""

from dataclasses import dataclass, replace
from functools import cache
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError, certify
from bqr_core.data.encoding import Encoder
from bqr_core.data.reading import ReadOptions
from bqr_core.report.html import render_report
from bqr_core.scoring.scored_file import score_in_memory
from bqr_core.stats.heads import NO_HEADS
from bqr_core.stats.intervals import Rate
from bqr_core.stats.links import sigmoid
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policies.policy import NO, YES, Goal
from bqr_core.studies.bands.latent import latent_bands
from bqr_core.studies.confidence.retention import confidence
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.training import Run
from bqr_core.studies.what_if.edits import what_if
from bqr_core.work import drain
from tests.pages.conftest import open_page  # noqa: F401
from tests.parcels import POLICY, as_csv, parcel, parcel_run, parcels


@dataclass(frozen=True)
class ByLoad:
    """Heavier than 50 means damaged."""

    encoder: Encoder
    name = "by load"

    def predict(self, frame):
        return Scores(self.effects(frame).sum(axis=1))

    def effects(self, frame):
        load = self.encoder.typed(frame)["load"].fillna(50).to_numpy()
        return np.outer((load - 50) / 10, np.array(self.encoder.names) == "load")


@cache
def run_by_load():
    base = parcel_run()
    scorer = ByLoad(base.scorer.encoder)
    sides = (rows.scored(scorer.predict(rows.features)) for rows in (base.training, base.held_out))
    return Run(base.dataset, base.recipe, base.split, scorer, *sides)


@pytest.fixture
def run():
    return run_by_load()


def outcomes(rows):
    load = rows.column("load").to_numpy()
    return rows.labels, load > 50, np.abs(sigmoid((load - 50) / 10) - 0.5).round(9)  # 40 and 60 are equally sure


def test_confidence(run):
    labels, answers, delta = outcomes(run.held_out)
    result = confidence(run.held_out, min_confidence=0.3)
    assert result.chosen.wrong == Rate.of((labels != answers)[delta >= 0.3])
    assert result.crossed is None


def test_decide_and_its_report(run):
    decision = decide(run, Goal(max_error=0.15))
    certificate = certify(*outcomes(run.held_out), max_error=0.15, pilot=outcomes(run.training))
    assert certificate.n_kept > 50
    assert decision.outcomes.error == Rate(certificate.n_errors, certificate.n_kept)
    assert "Guaranteed" in render_report(run, decision)


def test_what_if(run):
    result = what_if(run.model_under(POLICY), parcel(load=30.0), {"load": 80.0})
    assert result.answers.prediction.probability == pytest.approx(sigmoid(np.array([-2, 3])))
    assert result.answers.decisions.tolist() == [NO, YES]


def test_scoring(run):
    new = parcels(30, seed=1)
    _, content = drain(score_in_memory(run.model_under(POLICY), as_csv(new), ReadOptions()))
    scored = pd.read_csv(BytesIO(content))
    np.testing.assert_allclose(scored["bqr_probability"], sigmoid((new["load"] - 50) / 10), atol=1e-6)
    assert scored["bqr_reason_1"].str.startswith("load is").all()


def test_what_needs_quantiles_says_so(run):
    with pytest.raises(InputError, match="needs quantiles"):
        latent_bands(run, column="load")


def train_by_load(dataset, recipe):
    return replace(run_by_load(), recipe=recipe)


@pytest.fixture
def in_the_app(monkeypatch):
    monkeypatch.setattr("bqr_ui.runs.train", train_by_load)
    return {"data": "d2", "rows": 211}


VIEWS = ["answer", "changes", "sweep", "map", "all_rows", "score"]


@pytest.mark.parametrize(
    ("path", "link"), [("confidence", {}), ("decide", {}), *(("what_if", {"what_if": view}) for view in VIEWS)]
)
def test_the_pages(open_page, in_the_app, path, link):  # noqa: F811
    page = open_page(path, **in_the_app, **link, max_error=0.15)
    assert not page.error
    assert any(each.value.startswith("#####") for each in page.markdown)


@pytest.mark.parametrize("path", ["bands", "explain"])
def test_a_page_that_needs_quantiles_says_so(open_page, in_the_app, path):  # noqa: F811
    assert [error.value for error in open_page(path, **in_the_app).error] == [NO_HEADS]
