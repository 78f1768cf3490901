"""Dates as people write them, with the order of day and month left open until the whole column has been seen."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bqr_core.data.columns.column import DATE_ORDERS
from bqr_core.data.columns.numbers import OVERRULING_SHARE, clock_seconds, extract, normalised, respelt, to_floats
from bqr_core.data.columns.spellings import TEXT, Texts, among, flags, is_blank, matches
from bqr_core.records import Bools, Floats, Ints

Moments = NDArray[np.datetime64]
DTYPE = "datetime64[us]"
CENTURY_PIVOT = 40  # 39 is 2039, and 40 is 1940

_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_FIELD = r"\d{1,4}|[a-zà-ü]{3,10}"
_BETWEEN = r"(?:st|nd|rd|th)?(?: de |[-/.,年月 ]{1,2})"
_PARTS = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    rf"(?P<a>{_FIELD}){_BETWEEN}(?P<b>{_FIELD})(?:{_BETWEEN}(?P<c>\d{{1,4}}))?[.日]?"
    r"(?:(?:t|,? +| at |[:_])(?P<hour>\d{1,2}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r" ?(?P<half>(?:[ap]\.? ?m\.?)?) ?(?:z|utc|[a-z]{1,4}t|msk|mes?z)? ?"
    r"(?:(?P<side>[-+])(?P<zone_hour>\d\d?):?(?P<zone_minute>(?:\d\d)?))?)?$"
)

_RESPELLINGS = (
    (r"^(\d\d)([a-z]{3})(\d\d)", r"\1-\2-\3"),  # 31jan2024, from SAS and Stata
    (r"^(?:[a-z]{3} )?([a-z]{3}) +(\d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$", r"\1 \2 \4 \3"),  # C's ctime
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)[t ](\d\d):?(\d\d):?(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (r"^(\S{8,11})[ -](\d\d?)\.(\d\d)\.(\d\d)\b", r"\1 \2:\3:\4"),  # 14.30.00, from Oracle and Db2
    (r"(:\d\d.*[-+]\d{4}) (?:[a-z]{3,4}|\(.*\))$", r"\1"),  # the zone's name after its offset
    (r" - (\d\d?:)", r" \1"),
    (r"^(\d\d?:[\d:]+(?: ?[ap]m)?),? (\S{6,})$", r"\2 \1"),
)
_RARE = r"^\d\d[a-z]{3}\d|:.* \S{4,}$|^\d{8}[t ]|[ -]\d\d?\.\d\d\.\d\d|[-+]\d{4} [a-z(]| - "


def _moments(year: Floats, month: Floats, day: Floats, seconds: Floats | float = 0.0) -> Moments:
    """NaT wherever the fields name no real day."""
    valid = (year >= 1000) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1) & np.isfinite(seconds)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + np.where(valid, day - 1, 0).astype("timedelta64[D]")
    moments = days.astype(DTYPE) + np.where(valid, np.round(seconds * 1e6), 0).astype("timedelta64[us]")
    return np.where(valid & (days.astype("datetime64[M]") == months), moments, np.datetime64("NaT"))


def from_numbers(numbers: Floats) -> Moments:
    """Dates kept as numbers: Excel's day counts, 20240131, or Unix seconds or milliseconds. Their ranges differ."""
    with np.errstate(invalid="ignore", over="ignore"):
        ranges = [(numbers >= low) & (numbers < high) for low, high in ((1e4, 8e4), (3e8, 4e9), (3e11, 4e12))]
        seconds = np.select(ranges, [np.round((numbers - 25_569) * 86_400), numbers, numbers / 1000], np.nan)
        compact = np.where((numbers >= 18e6) & (numbers < 22e6) & (numbers % 1 == 0), numbers, np.nan)
        packed = _moments(compact // 10_000, compact // 100 % 100, compact % 100)
    one = np.ones(len(numbers))
    return np.where(np.isnan(seconds), packed, _moments(1970 * one, one, one, seconds))


@dataclass(frozen=True, eq=False)
class ParsedDates:
    """Each spelling's moment under each order of the fields (NaT where it has none)."""

    by_order: dict[str, Moments]
    short_year: Bools
    zoned: Bools

    def fits(self, order: str) -> Bools:
        return ~np.isnat(self.by_order[order])

    def differ(self, order: str, other: str) -> Bools:
        return self.fits(order) & self.fits(other) & (self.by_order[order] != self.by_order[other])

    def best_orders(self, counts: Ints) -> list[str]:
        """The orders that read the most cells. Year first, with a short year, is rare enough to need a clear lead."""
        read = {order: counts[self.fits(order)].sum() for order in DATE_ORDERS}
        usual = max(read["dmy"], read["mdy"])
        return ["ymd"] if read["ymd"] > usual * 1.1 else [order for order in ("mdy", "dmy") if read[order] == usual]

    def order_for(self, expected: str, counts: Ints) -> str:
        """``expected``, unless the cells plainly use another order."""
        best = self.best_orders(counts)[0]
        lead = counts[self.fits(best)].sum() - counts[self.fits(expected)].sum()
        return best if lead > OVERRULING_SHARE * counts[self.differ(best, expected)].sum() else expected


def _iso(texts: Texts) -> Moments | None:
    blank = is_blank(texts)
    try:
        texts.slice(0, 50).filter(~blank[:50]).cast(pa.timestamp("us"))  # a failing cast is slow
        dated = pc.if_else(blank, pa.scalar(None, TEXT), texts).cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None
    moments = dated.to_numpy(zero_copy_only=False)
    return np.where(moments >= np.datetime64("1000"), moments, np.datetime64("NaT"))


def _number(texts: Texts) -> Floats:
    return to_floats(texts, flags(pc.ascii_is_decimal(texts)))


def _month(texts: Texts) -> Floats:
    found = pc.index_in(texts, pa.array(list(_MONTHS), TEXT)).fill_null(-1).to_numpy()
    return np.array([*_MONTHS.values(), np.nan])[found]


def _seconds(part: dict[str, Texts]) -> Floats:
    """Seconds from midnight, in UTC where an offset is given."""
    hour, seconds = clock_seconds(part)
    offset = np.nan_to_num(_number(part["zone_hour"])) * 3600 + np.nan_to_num(_number(part["zone_minute"])) * 60
    return np.where(hour > 24, np.nan, seconds - np.where(among(part["side"], ["-"]), -offset, offset))


def parse_dates(texts: Texts) -> ParsedDates:
    """Bare numbers are not read here: see ``from_numbers``."""
    if (moments := _iso(texts)) is not None:
        return ParsedDates(dict.fromkeys(DATE_ORDERS, moments), np.zeros(len(texts), bool), np.zeros(len(texts), bool))
    texts = pc.utf8_lower(normalised(texts))
    part = extract(respelt(texts, _RESPELLINGS, only=_RARE), _PARTS)
    (a, b, c), seconds = (_number(part[name]) for name in "abc"), _seconds(part)
    wide_a, wide_b, wide_c = (pc.utf8_length(part[name]).to_numpy() for name in "abc")
    name_a, name_b = _month(part["a"]), _month(part["b"])
    named_a, named_b, year_first = ~np.isnan(name_a), ~np.isnan(name_b), (wide_a == 4) & ~np.isnan(a)
    a_month, b_month = np.where(named_a, name_a, a), np.where(named_b, name_b, b)

    def year(number: Floats, width: Ints) -> Floats:
        century = np.where(number < CENTURY_PIVOT, 2000, 1900)
        return np.select([width == 4, width == 2], [number, number + century], np.nan)

    dmy = _moments(year(c, wide_c), b_month, a, seconds)
    mdy = _moments(year(c, wide_c), a_month, b, seconds)
    ymd = _moments(year(a, wide_a), b_month, np.where(wide_c <= 2, c, np.nan), seconds)
    # 2024-03, 03/2024, March 2024 and Mar-24 stand for the month's first day; 3.2024 is a number.
    monthly = (wide_c == 0) & (named_a | named_b | matches(texts, r"(19|20)\d\d[-/]\d\d|\d\d?[-/](19|20)\d\d"))
    month_year = np.select([year_first, (wide_b == 4) | matches(texts, r"[a-z]{3}-\d\d")], [a, year(b, wide_b)], np.nan)
    month_start = _moments(month_year, np.where(year_first, b_month, a_month), np.ones(len(texts)))
    settled = [monthly, year_first, named_a, named_b & (wide_c == 4)]
    by_order = {
        "dmy": np.select(settled, [month_start, ymd, mdy, dmy], dmy),
        "mdy": np.select([*settled, named_b], [month_start, ymd, mdy, dmy, dmy], mdy),
        "ymd": np.select([*settled, wide_c == 4], [month_start, ymd, mdy, dmy, np.datetime64("NaT")], ymd),
    }
    return ParsedDates(by_order, ((wide_c == 2) | (monthly & (wide_b == 2))) & ~year_first, ~is_blank(part["side"]))
