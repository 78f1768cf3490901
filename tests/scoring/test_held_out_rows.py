"""Decide counts a held-out row as scoring would treat it."""

import numpy as np

from bqr_core.data.reading import ReadOptions
from bqr_core.scoring.scored_file import score_in_memory
from bqr_core.stats.policies.policy import REVIEW
from bqr_core.studies.decide.evidence import gather_evidence
from bqr_core.studies.what_if.cases import cases_of_run, held_out_file
from bqr_core.studies.what_if.shift import crowd_of
from bqr_core.work import drain
from tests.parcels import as_csv, parcels, run_on


def test_an_unreadable_cell_goes_to_review_though_its_column_has_gaps():
    table = parcels(400).drop(columns="note").astype("str")
    table.loc[::20, "chill"] = [f"abc{number}" for number in range(20)]
    table.loc[1::20, "sent"] = [f"soon{number}" for number in range(20)]
    table.loc[2::20, "chill"], table.loc[3::20, "sent"], table.loc[5:9, "damaged"] = "refused", "", ""
    run = run_on(as_csv(table))
    rows = run.dataset.source_rows[run.held_out.positions]
    faulty = rows % 20 < 2
    assert set(rows % 20) >= {0, 1, 2, 3}

    np.testing.assert_array_equal(gather_evidence(run).unfamiliar, faulty)
    np.testing.assert_array_equal(crowd_of(run.model, cases_of_run(run)).decided.unfamiliar.mask, faulty)
    for content in (as_csv(table.iloc[rows]), held_out_file(run)):
        scored, _ = drain(score_in_memory(run.model, content, ReadOptions()))
        np.testing.assert_array_equal(scored.decisions == REVIEW, faulty)
