import base64

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.columns import judge
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.samples import load_sample
from bqr_core.figures.train.playback import UNITS, bands_figure, snapshot
from bqr_core.records import Recipe
from bqr_core.studies.train.playback import first_shape, set_stage
from bqr_core.studies.training import train
from bqr_core.work import drain

QUICK = Recipe(max_epochs=2, n_members=2)
NUMBERS = np.arange(200)


def test_a_snapshot_holds_the_frames_quantiles_and_the_stage_the_true_turning_points():
    run = drain(train(load_sample("d1", 400), QUICK))
    curves = [np.frombuffer(base64.b64decode(curve), "<i2") / UNITS for curve in snapshot(run.moments[-1])["curves"]]
    assert np.transpose(curves) == pytest.approx(run.moments[-1].prediction.pooled, abs=0.0051)
    stage = set_stage(run.dataset, run.moments[0])
    assert stage.turning_points == pytest.approx(np.arange(-2, 3) * np.pi / 8, abs=1e-3)
    no, yes = stage.row_values
    assert np.sin(8 * yes).mean() > 0.5 > -0.5 > np.sin(8 * no).mean()


@pytest.mark.parametrize(
    "values",
    [
        pd.Categorical(np.where(NUMBERS % 2, "<b>odd</b>", "%{x}")),
        pd.Timestamp("2024-01-01") + pd.to_timedelta(NUMBERS % 50, "D"),
        np.where(NUMBERS % 7, NUMBERS % 11, np.nan),
        [f"a long remark about thing{n} that was {'good' if n % 2 else 'bad'} on the whole" for n in NUMBERS],
    ],
    ids=["categories", "dates", "gaps", "text"],
)
def test_every_kind_of_column_can_be_played_and_its_words_stay_text(values):
    frame = pd.DataFrame({"<b>name</b>": values, "label": NUMBERS % 2})
    run = drain(train(build_dataset(Source("table", frame, judge(frame)), Choice(target="label")), QUICK))
    figure, curves = bands_figure(set_stage(run.dataset, run.moments[0])), snapshot(run.moments[-1])["curves"]
    assert [len(trace.x) for trace in figure.data[:9]] == [len(base64.b64decode(curve)) // 2 for curve in curves]
    shown = " ".join(map(str, [figure.layout.xaxis.title.text, *figure.data[0].x]))
    assert "<b>" not in shown
    assert "%{" not in shown


def test_a_hurried_opening_ends_on_a_curve_that_already_has_the_waves_shape():
    moments = drain(train(load_sample("d1", 1500), Recipe())).moments
    shaped = moments[first_shape(moments)]
    assert 0 < first_shape(moments) < len(moments) - 1
    assert (shaped.prediction.positive == (np.sin(8 * shaped.values) > 0)).mean() > 0.85
