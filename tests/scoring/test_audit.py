import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bqr_core import InputError
from bqr_core.data.reading import ReadOptions
from bqr_core.scoring.audit import Audit
from bqr_core.scoring.scored_file import score_file
from bqr_core.work import drain
from tests.parcels import as_csv, parcel_model, parcels

NEW = parcels(2000, seed=1)


def score(rows, audit):
    output = io.BytesIO()
    drain(score_file(parcel_model(), as_csv(rows), ReadOptions(), output.write, with_reasons=False, audit=audit))
    return pd.read_csv(io.BytesIO(output.getvalue()))


def test_a_share_of_the_automatic_answers_is_marked_and_nothing_else_changes():
    scored = score(NEW, Audit(0.2, seed=0))
    pd.testing.assert_frame_equal(scored.iloc[:, :-1], score(NEW, None))
    automatic, marked = scored["bqr_decision"] == "auto", scored["bqr_audit"]
    assert not marked[~automatic].any()
    assert stats.binomtest(marked.sum(), automatic.sum(), 0.2).pvalue > 1e-4
    assert score(NEW, Audit(1))["bqr_audit"].equals(automatic)


def test_the_draw_knows_nothing_of_the_rows_and_differs_from_run_to_run():
    first, second = (score(rows, Audit(0.5, seed=0)) for rows in (NEW, NEW[::-1]))
    both = (first["bqr_decision"] == "auto") & (second["bqr_decision"] == "auto")
    assert both.sum() > 100
    assert first["bqr_audit"][both].equals(second["bqr_audit"][both])
    assert not np.array_equal(Audit(0.5).draw(200), Audit(0.5).draw(200))


def test_an_earlier_audit_is_marked_as_old():
    assert list(score(score(NEW[:20], Audit(0.5)), None).filter(like="audit")) == ["bqr_audit_old"]


@pytest.mark.parametrize("share", [0, -0.1, 5, float("nan")])
def test_a_share_that_is_none_is_refused(share):
    with pytest.raises(InputError, match="above 0 and at most 1"):
        Audit(share)
