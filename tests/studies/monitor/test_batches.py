"""A file a month must give what one file of the same cases gives."""

import io

import numpy as np
import pandas as pd
import pytest

from benchmarks.monitoring import START, Setting, later_cases, saved
from bqr_core.data.stacking import File
from bqr_core.errors import InputError
from bqr_core.stats.policies.policy import REVIEW
from bqr_core.studies.monitor.cases import Layout, read_cases, table_to_train_on
from bqr_core.studies.monitor.check import check
from bqr_core.studies.monitor.summary import check_summary


def model():
    return saved(Setting().goal, False)[0]


def cases(rates, rows=600):
    table = later_cases(Setting(), np.repeat(rates, rows), np.random.default_rng(0)).reset_index(drop=True)
    return table.assign(id=[f"L{number}" for number in table.index], day=START + table.index.to_numpy() // 20)


def csv(table, **options):
    return table.to_csv(index=False, **options).encode()


def read(**files):
    return read_cases(model(), [File(*file) for file in files.items()], None, Layout())


def figures(result):
    return {key: value for key, value in check_summary(result).items() if key != "notes"}


def test_files_saved_in_different_ways_give_the_figures_of_one():
    table = cases([0.05, 0.05, 0.3])
    table[1200:].to_excel(workbook := io.BytesIO(), index=False)
    continental = csv(table[600:1200].rename(columns=str.upper), sep=";", decimal=",", date_format="%d.%m.%Y")
    several, one = read(a=csv(table[:600]), b=continental, c=workbook.getvalue()), read(all=csv(table))
    assert figures(check(several)) == figures(check(one))
    to_train_on = pd.read_csv(io.BytesIO(table_to_train_on(several)))
    pd.testing.assert_frame_equal(
        to_train_on.drop(columns="day"), table.drop(columns="day"), check_dtype=False, check_like=True
    )


def test_without_dates_the_files_are_the_periods():
    table = cases([0.03, 0.03, 0.03, 0.25]).drop(columns="day")
    result = check(read(**{f"month {n + 1}": csv(table[600 * n : 600 * (n + 1)]) for n in range(4)}))
    assert (result.status, result.worst.breach.since) == ("broken", "month 4")
    assert result.periods[0].names == ("month 1", "month 2", "month 3", "month 4")
    assert check(read(all=csv(table))).status != "broken"


def test_the_newest_file_may_lack_outcomes_and_a_later_one_may_bring_them():
    table = cases([0.05, 0.05])
    first, pending = csv(table[:600]), csv(table[600:].drop(columns="lost"))
    assert check(read(a=first, b=pending)).labelled == 600
    result = check(read(a=first, b=pending, c=csv(table[600:])))
    assert (result.rows, result.fresh, result.labelled) == (1800, 1200, 1200)


def test_a_doubtful_cell_sends_its_own_row_to_review():
    table = cases([0.05, 0.05], 50).astype({"risk": object})
    table.loc[70, "risk"] = "abc"
    assert np.flatnonzero(read(a=csv(table[:50]), b=csv(table[50:])).decisions == REVIEW).tolist() == [70]


def test_a_file_at_fault_is_named():
    table = cases([0.05])
    with pytest.raises(InputError, match=r'"b": The file lacks a column .*"risk"'):
        read(a=csv(table), b=csv(table.drop(columns="risk")))
    with pytest.raises(InputError, match="the same file"):
        read(a=csv(table), b=csv(table))


@pytest.mark.parametrize("dated", [True, False])
def test_a_large_audit_in_a_good_month_does_not_hide_a_bad_one(dated):
    table = cases([0.02, 0.26], 6000)
    audited = np.random.default_rng(1).random(len(table)) < np.repeat([0.8, 0.05], 6000)
    partly = table.assign(bqr_audit=audited, lost=table["lost"].where(audited))
    months = [csv(rows.drop(columns="day")) for rows in (partly[:6000], partly[6000:])]
    result = check(read(all=csv(partly)) if dated else read(a=months[0], b=months[1]))
    assert result.error.value == pytest.approx(0.14, abs=0.03)  # unweighted, it would be 0.03
    assert result.status != "holding"
