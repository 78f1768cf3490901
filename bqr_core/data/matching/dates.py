"""New dates: the order of day and month, and times with an offset against times without."""

import re
import zoneinfo

import numpy as np
import pandas as pd

from bqr_core.data.codes import CYCLES, NumberCode, as_numbers
from bqr_core.data.columns import convert
from bqr_core.data.columns.column import DATE_ORDERS, ZONE_PATTERN
from bqr_core.data.columns.converting import date_values
from bqr_core.data.columns.dates import Moments, ParsedDates, parse_dates
from bqr_core.data.columns.habits import date_mark, utc_offsets, zone_name
from bqr_core.data.columns.numbers import OVERRULING_SHARE
from bqr_core.data.columns.spellings import Spellings, as_text, matches
from bqr_core.data.matching.match import Match, Writing
from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats
from bqr_core.words import quoted

_SET_THE_ORDER = "Set the date order (--date-order) to settle it."


def match_dates(code: NumberCode, cells: pd.Series, writing: Writing) -> Match:
    if cells.dtype.kind == "M":
        match = Match(code.column.name, cells, convert(cells, code.column))
    else:
        match = _match_texts(code, cells, writing)
    _settle_zone(match, code, writing.time_zone)
    return match


def proven_orders(cells: pd.Series) -> set[str]:
    """Day first or month first, if some of these cells can only be read so."""
    if cells.dtype.kind == "M":
        return set()
    parsed = parse_dates(Spellings.of(as_text(cells)).texts)
    pairs = (("dmy", "mdy"), ("mdy", "dmy"))
    return {order for order, rival in pairs if (parsed.fits(order) & ~parsed.fits(rival) & ~parsed.fits("ymd")).any()}


def checked_zone(name: str) -> str:
    """A place's time zone, or a fixed one such as UTC+09:00."""
    if fixed := re.fullmatch(r"(?i)(?:UTC|GMT)? ?([-+])(\d\d?):?(\d\d)?", name.strip()):
        name = f"UTC{fixed[1]}{fixed[2]:0>2}:{fixed[3] or '00'}"
    places = {place.lower(): place for place in zoneinfo.available_timezones()}
    if zone := name if re.fullmatch(ZONE_PATTERN, name) else places.get(name.strip().lower()):
        return zone
    raise InputError(f"{quoted(name)} is not a time zone. Give one such as Europe/Paris, UTC-05:00 or UTC.")


def _match_texts(code: NumberCode, cells: pd.Series, writing: Writing) -> Match:
    column, spellings = code.column, Spellings.of(as_text(cells))
    parsed, mark = parse_dates(spellings.texts), date_mark(spellings.texts)
    # Where a model file is silent, any order but the default must have come from its training cells.
    as_trained = column.date_order != "mdy" if column.date_mark is None else writing.alike and column.date_mark == mark
    if writing.date_order or as_trained:
        order = parsed.order_for(writing.date_order or column.date_order, spellings.counts)
        rivals = ["dmy" if order == "mdy" else "mdy"]
    else:
        order, *rivals = _possible_orders(code, spellings, parsed, mark)
    moments = date_values(spellings, parsed, order, column)[spellings.codes]
    match = Match(column.name, cells, pd.Series(moments, index=cells.index, name=cells.name))

    for rival in rivals:
        rows = parsed.differ(order, rival)[spellings.codes]
        only_so = spellings.rows(parsed.fits(order) & ~parsed.fits(rival))
        contrary = spellings.rows(parsed.fits(rival) & ~parsed.fits(order))
        if not rows.any() or order == writing.date_order or contrary < OVERRULING_SHARE * only_so:
            continue
        first = spellings.codes[rows.argmax()]
        taken, other = (_day(parsed.by_order[each][first]) for each in (order, rival))
        reading = f"{match.example(rows)} is read as {taken}"
        if as_trained and order == column.date_order and not contrary:
            match.note(f"{reading}, {DATE_ORDERS[order]} as in training. If not so, set the date order (--date-order).")
        else:
            marked = rows & (column.date_mark is not None or contrary > 0)
            cause = f"the date order is a guess: {reading}, but could be {other}."
            match.doubt(marked, "where the order of day and month is a guess", cause, _SET_THE_ORDER)
        break
    return match


def _possible_orders(code: NumberCode, spellings: Spellings, parsed: ParsedDates, mark: str) -> list[str]:
    """The likeliest first. Where a short year could stand at either end, the training period may tell."""
    best = parsed.best_orders(spellings.counts)
    guess = "dmy" if mark == "." or code.column.date_order == "dmy" else "mdy"
    order = best[0] if len(best) == 1 else guess
    orders = [order, "dmy" if order != "dmy" else "mdy"]
    if order == "ymd" or not (rows := parsed.differ(order, "ymd")).any():
        return orders
    year_last, year_first = (_near_training(code, parsed.by_order[each][rows]).all() for each in (order, "ymd"))
    if year_first and not year_last and (parsed.fits("ymd") >= parsed.fits(order)).all():
        return ["ymd"]
    dashed = matches(spellings.texts, r"\d\d-\d\d-\d\d(\D.*)?").any()
    return [*orders, "ymd"] if dashed and year_first == year_last else orders


def _near_training(code: NumberCode, moments: Moments) -> Bools:
    seconds = as_numbers(pd.Series(moments))
    return (seconds > code.low - CYCLES["year"]) & (seconds < code.high + 2 * CYCLES["year"])


def _day(moment: np.datetime64) -> str:
    return f"{pd.Timestamp(moment):%d %B %Y}".lstrip("0")


def _settle_zone(match: Match, code: NumberCode, told: str | None) -> None:
    """A model knows times with offsets in UTC, and others as the clock showed them. It cannot know which clock."""
    trained, days_only = code.column.zone, code.entry == "date"
    offsets, moments = utc_offsets(match.cells), match.values.to_numpy()
    zoned, naive = ~np.isnat(moments) & ~np.isnan(offsets), ~np.isnat(moments) & np.isnan(offsets)
    if trained is None and days_only:
        trained = ""
    elif trained is None and told:
        trained = "" if zoned.any() else told
    if not (rows := naive if trained else zoned).any():
        return
    zone = trained or zone_name(offsets[rows][0])
    fix = f"Set the time zone of the times that have no offset (--time-zone {zone}, if that is right) to settle it."
    example = match.example(rows)
    if trained is None:
        cause = f"times with an offset, such as {example}, are converted to UTC. That is wrong if training's had none."
        if offsets[rows].any():
            match.doubt(np.zeros_like(rows), "", cause, fix)
        return
    if trained:
        # Typed times without a zone are mostly UTC, as the reader's own are. Written ones are mostly local.
        taken = told or ("UTC" if match.cells.dtype.kind == "M" else trained)
        shift = -_offsets_in(taken, moments, on_the_clock=True)
        cause = f"times such as {example} have no offset, but training's had. They are taken to be in {taken}."
    else:
        shift = _offsets_in(told, moments, on_the_clock=False) if told else offsets
        reading = f"converted to {told}" if told else "read as written, without it"
        cause = f"times such as {example} have an offset, but training's had none. They are {reading}."
    match.values = match.values + np.round(np.where(rows, shift, 0) * 60).astype("timedelta64[s]")
    if told or days_only:
        match.note(cause)
    else:
        match.doubt(rows, "whose time zone is in doubt", cause, fix)


def _offsets_in(zone: str, moments: Moments, *, on_the_clock: bool) -> Floats:
    """The zone's offset at each moment. An hour that the clocks repeat is taken as the first."""
    times = pd.Series(moments).clip(pd.Timestamp("1900"), pd.Timestamp("2200"))  # 9999-12-31 would overflow
    if on_the_clock:
        return utc_offsets(times.dt.tz_localize(zone, np.ones(len(times), dtype=bool), nonexistent="shift_forward"))
    return utc_offsets(times.dt.tz_localize("UTC").dt.tz_convert(zone))
