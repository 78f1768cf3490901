import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError
from bqr_core.data.columns import Column, judge
from bqr_core.data.encoding import Encoder
from bqr_core.data.matching import Writing, match_rows

DAYS = pd.date_range("2023-01-01", periods=120, freq="3D")
TIMES = pd.date_range("2024-01-01", periods=120, freq="37h")
RATES = np.linspace(2, 30, 120).round(1)


def match(training, new, column=None, **writing):
    """The one column's values, which rows are in doubt, and all that is said."""
    frame = pd.DataFrame({"x": training})
    encoder = Encoder.fit(frame, [column] if column else judge(frame))
    matched = match_rows(encoder.codes, pd.DataFrame({"x": new}), Writing(**writing))
    doubted = np.any([np.zeros(len(new), dtype=bool), *(doubt.rows for doubt in matched.doubts)], axis=0)
    said = " ".join([*matched.notes, *(f"{doubt.cause} {doubt.fix}" for doubt in matched.doubts)])
    return [None if pd.isna(value) else value for value in matched.typed["x"]], doubted.tolist(), said


def stamps(*texts):
    return list(map(pd.Timestamp, texts))


@pytest.mark.parametrize(
    ("levels", "new", "expected"),
    [
        ([True, False], [1, 0], ["True", "False"]),
        ([True, False], ["1.0", "0,0", "yes", "N"], ["True", "False", "True", "False"]),
        ([True, False], ["True", "None"], ["True", None]),
        (["Yes", "No"], [True, False], ["Yes", "No"]),
        (["Y", "N"], ["Yes", "WAHR", "S"], ["Y", "Y", "S"]),
        (["Sí", "No"], ["S", "N"], ["Sí", "No"]),
        (["Yes", "No", "No phone"], ["Y", "false", "1"], ["Yes", "No", "1"]),
        (["Yes", "No"], [1, 2], ["1", "2"]),
        (["Yes", "Y", "No"], ["True", "False"], ["True", "No"]),
        (["M", "F"], ["False", "0"], ["False", "0"]),
        (["N", "S", "E", "W"], ["No", "Y"], ["No", "Y"]),
        (["07", "01", "10"], [7, 1.0, 10, 8], ["07", "01", "10", "8"]),
        (["7", "1", "x"], ["007", "01"], ["7", "1"]),
        (["07", "007", "x"], [7], ["7"]),
        (["1.5", "5%", "x"], ["1,50", "0.05"], ["1.5", "5%"]),
        (["1.1", "2.1", "x"], ["1.1", "1.10"], ["1.1", "1.10"]),
        (["2024-03-25", "x"], ["25/03/2024", "2024-03-25 00:00:00"], ["2024-03-25"] * 2),
        (["Month-to-month", "A+", "<5"], ["month_to_month", "A", "5", "NULL"], ["Month-to-month", "A", "5", None]),
        (["EU", "ASIA"], ["NA"], ["NA"]),
        (["Aydın", "İzmir"], ["AYDIN", "izmir"], ["AYDIN", "izmir"]),
    ],
)
def test_a_level_is_matched_where_only_one_fits(levels, new, expected):
    assert match(levels * 20, new, Column("x", "categorical"))[:2] == (expected, [False] * len(new))


def test_lost_zeros_leave_twin_codes_in_doubt():
    values, doubted, said = match(["07", "7", "01"] * 20, [7, 1], Column("x", "categorical"))
    assert (values, doubted) == (["7", "01"], [True, False])
    assert '"07" or "7"' in said


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        ([f"{rate}%" for rate in RATES], [0.136], [13.6]),
        ([f"{rate}%" for rate in RATES], [13.6], [13.6]),
        ([f"{rate}%" for rate in RATES], ["0,136", "7.5%", "0"], [13.6, 7.5, 0]),
        ([f"{rate / 40:.2f}%" for rate in RATES], [0.5, 0.25], [0.5, 0.25]),
        ([f"{rate / 40:.2f}%" for rate in RATES], [0.005], [0.5]),
        (RATES / 100, ["13.6%", "0.2"], [0.136, 0.2]),
        (RATES, ["13.6%"], [13.6]),
        ([f"{8 + minute // 12}:{minute % 60:02}" for minute in range(120)], [0.5], [12]),
        ([0, 1] * 20, ["True", "no", "1"], [1, 0, 1]),
        (RATES * 100, ["1.250"], [1250]),
        (RATES, ["12,250"], [12.25]),
    ],
)
def test_a_number_is_read_on_the_scale_of_training(training, new, expected):
    values, doubted, _ = match(training, new, alike=False)
    assert values == pytest.approx(expected)
    assert not any(doubted)


@pytest.mark.parametrize(
    ("training", "new", "cause"),
    [
        ([f"{rate:.2f}%" for rate in np.geomspace(0.05, 90, 120)], [0.5], "could mean 50"),
        (np.geomspace(0.5, 9000, 120), ["1,250"], "--decimal"),
        (RATES, np.linspace(0.05, 0.25, 9), "could mean 5"),
        ([f"${rate}" for rate in RATES], ["€12"], "cannot be read as a number in $"),
        (RATES, ["yes"], "cannot be read"),
    ],
)
def test_a_number_that_training_cannot_settle_is_in_doubt(training, new, cause):
    _, doubted, said = match(training, new, alike=False)
    assert all(doubted)
    assert cause in said


@pytest.mark.parametrize(
    ("written", "new", "writing", "expected", "doubted"),
    [
        ("%Y-%m-%d", ["04/02/2023", "03/03/2023"], {}, ["2023-04-02", "2023-03-03"], [True, False]),
        ("%Y-%m-%d", ["04/02/2023"], {"date_order": "dmy"}, ["2023-02-04"], [False]),
        ("%Y-%m-%d", ["04/02/2023"] * 30 + ["25/02/2023"], {}, ["2023-02-04"] * 30 + ["2023-02-25"], [False] * 31),
        ("%d %b %Y", ["04.02.2023"], {}, ["2023-02-04"], [True]),
        ("%Y-%m-%d", ["23/06/14"], {}, ["2023-06-14"], [False]),
        ("%Y-%m-%d", ["23-06-24"], {}, ["2024-06-23"], [True]),
        ("%d/%m/%Y", ["04/02/2023"], {}, ["2023-02-04"], [False]),
        ("%m/%d/%Y", ["04/02/2023"], {}, ["2023-04-02"], [False]),
        ("%d/%m/%Y", ["04/02/2023"], {"alike": False}, ["2023-02-04"], [True]),
        ("%d.%m.%Y", ["04/02/2023"], {}, ["2023-02-04"], [True]),
        ("%d/%m/%Y", ["04/02/2023", "04/25/2023"], {}, ["2023-04-02", "2023-04-25"], [False] * 2),
        ("%m/%d/%Y", ["04/02/2023"] * 30 + ["25/02/2023"], {}, ["2023-04-02"] * 30 + [None], [True] * 31),
    ],
)
def test_the_order_of_day_and_month_is_shown_remembered_or_in_doubt(written, new, writing, expected, doubted):
    values, rows, said = match(DAYS.strftime(written), new, **writing)
    assert (values, rows) == ([text and pd.Timestamp(text) for text in expected], doubted)
    assert "--date-order" in said or not any(doubted)


def test_one_column_shows_the_conventions_of_another():
    frame = pd.DataFrame({"from": DAYS, "to": DAYS, "small": RATES, "wide": np.geomspace(0.5, 9000, 120)})
    new = pd.DataFrame({"from": ["04/02/2023"], "to": ["25/02/2023"], "small": ["2,5"], "wide": ["1,250"]})
    matched = match_rows(Encoder.fit(frame, judge(frame)).codes, new, Writing(alike=False))
    assert matched.typed.iloc[0].tolist() == [*stamps("2023-02-04", "2023-02-25"), 2.5, 1.25]
    assert not matched.doubts


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize(
    ("trained", "zone", "told", "expected", "doubted"),
    [
        (None, "Asia/Tokyo", None, "12:00", True),
        (None, "UTC", None, "12:00", True),
        (None, "UTC", "Europe/Paris", "14:00", False),
        (None, "America/New_York", "-04:00", "12:00", False),
        ("Asia/Tokyo", None, "europe/paris", "10:00", False),
        ("Asia/Tokyo", "Asia/Kolkata", None, "06:30", False),
        (None, None, "Asia/Tokyo", "12:00", False),
    ],
)
def test_offsets_on_one_side_only_are_in_doubt_until_a_zone_is_told(typed, trained, zone, told, expected, doubted):
    training, new = TIMES.tz_localize(trained), pd.DatetimeIndex(["2024-07-01 12:00", None]).tz_localize(zone)
    values, rows, said = match(*(each if typed else each.astype(str) for each in (training, new)), time_zone=told)
    assert (values, rows) == ([pd.Timestamp(f"2024-07-01 {expected}"), None], [doubted, False])
    assert ("--time-zone" in said) == doubted


def test_after_offsets_a_bare_time_is_local_if_written_and_utc_if_typed():
    training = TIMES.tz_localize("Asia/Tokyo")
    assert match(training, ["2024-07-01 12:00"])[:2] == (stamps("2024-07-01 03:00"), [True])
    assert match(training, stamps("2024-07-01 12:00"))[:2] == (stamps("2024-07-01 12:00"), [True])


def test_a_day_stays_its_day_whatever_offset_it_gains():
    assert match(DAYS, ["2023-05-06T00:00:00+09:00"])[:2] == (stamps("2023-05-06"), [False])


def test_the_last_day_of_the_calendar_can_change_zone():
    values, *_ = match(TIMES.tz_localize("UTC"), ["9999-12-31 00:00"], time_zone="America/New_York")
    assert values == stamps("9999-12-31 05:00")


def test_a_model_that_remembers_no_habits_reads_as_it_did_and_asks():
    unknown = Column("x", "date")
    values, doubted, said = match(TIMES, ["04/02/2024 12:00+09:00"], unknown)
    assert (values, doubted) == (stamps("2024-04-02 03:00"), [False])
    assert "--date-order" in said and "--time-zone" in said
    assert match(TIMES, ["2024-04-02 12:00+09:00"], unknown, time_zone="+09:00")[0] == stamps("2024-04-02 12:00")


@pytest.mark.parametrize("zone", ["Mars/Olympus", "+25:00", "dateutil/UTC"])
def test_an_unknown_zone_is_refused(zone):
    with pytest.raises(InputError, match="not a time zone"):
        match(TIMES, TIMES, time_zone=zone)
