"""Is this a column of dates, and does the day or the month come first?"""

import numpy as np

from bqr_core.data.columns.column import DATE_ORDERS, Column
from bqr_core.data.columns.converting import date_values
from bqr_core.data.columns.dates import CENTURY_PIVOT, ParsedDates, from_numbers, parse_dates
from bqr_core.data.columns.hints import NameHints
from bqr_core.data.columns.spellings import Spellings, Texts, matches, sample_rows
from bqr_core.data.columns.typed_column import ColumnOptions, TypedColumn
from bqr_core.records import Bools, Floats
from bqr_core.words import quoted


def _day(moment: np.datetime64) -> str:
    return f"{moment.astype('datetime64[D]').item():%d %B %Y}".lstrip("0")


def date_like(texts: Texts) -> Bools:
    likely = matches(texts, r"(?s).*(\pN\PN+\pN|\d{4}\W\D{3}|\D{3}\W\d\d).*")  # spares plain words the parser
    dated = np.zeros(len(texts), bool)
    if likely.any():
        parsed = parse_dates(texts.filter(likely))
        dated[likely] = np.any([parsed.fits(order) for order in DATE_ORDERS], axis=0)
    return dated


def are_recent_days(numbers: Floats, hints: NameHints) -> bool:
    """Without a name that promises dates, gapless ``numbers`` must make the case themselves."""
    packed = 19e6 < numbers[0] < 21e6 and not hints.names_things  # 20240131
    if not (hints.event or packed) or len(numbers) < 10:
        return False
    moments = from_numbers(numbers[sample_rows(len(numbers))])
    if np.isnat(moments).any() or len(np.unique(moments)) < 3:
        return False
    if packed:  # one amount in thirty could pass for a date
        return len(np.unique(moments.astype("datetime64[M]"))) > 2
    if hints.clock and numbers.max() < 86_400:  # as likely the seconds of one day
        return False
    return bool(moments.min() >= np.datetime64("1990") and moments.max() < np.datetime64("2040"))


def from_counts(numeric: TypedColumn) -> TypedColumn | None:
    """For numbers under a name that promises dates."""
    name, numbers, present = numeric.column.name, numeric.values, ~np.isnan(numeric.values)
    if np.isnat((moments := from_numbers(numbers))[present]).any():
        return None
    first = int(present.argmax())
    note = f"{name} holds dates kept as numbers: {numbers[first]:.15g} is read as {_day(moments[first])}."
    return TypedColumn(Column(name, "date", missing=numeric.column.missing), moments, [note, *numeric.notes])


def _guess_order(spellings: Spellings, parsed: ParsedDates, options: ColumnOptions) -> str:
    """Monthly data falls on the first of each month, not on the first twelve days of January."""
    for order in ("dmy", "mdy"):
        days = parsed.by_order[order][parsed.differ("dmy", "mdy")].astype("datetime64[D]")
        if len(days) > 2 and (days == days.astype("datetime64[M]")).all():
            return order
    return "dmy" if options.continental or matches(spellings.texts, r"\d+\.\d+\..*").any() else "mdy"


def from_spellings(name: str, spellings: Spellings, gaps: Bools, options: ColumnOptions) -> TypedColumn | None:
    forced = options.kind == "date"
    if not forced and date_like(spellings.sample(~gaps)).mean() < 0.3:
        return None
    parsed = parse_dates(spellings.texts)
    best = parsed.best_orders(spellings.counts)
    if options.date_order:
        order = parsed.order_for(options.date_order, spellings.counts)
    else:
        order = best[0] if len(best) == 1 else _guess_order(spellings, parsed, options)
    column = Column(name, "date", date_order=order, missing=options.missing)
    moments = date_values(spellings, parsed, order, column)
    read = ~np.isnat(moments)
    contrary = ~read & (parsed.fits("dmy") | parsed.fits("mdy")) & ~parsed.fits(order)
    unreadable = ~read & ~gaps & ~parsed.fits(order)
    good, bad = spellings.rows(read | contrary), spellings.rows(unreadable & ~contrary)
    versions = matches(spellings.texts.filter(unreadable), r"\d\.\d+\.\d\d?").any()  # 1.0.15 gives them away
    if not forced and not (good >= 4 * bad or (good >= bad and (unreadable & ~contrary).sum() <= 3 and not versions)):
        return None

    result = TypedColumn(column, moments[spellings.codes])
    result.note_gaps(spellings, ~read & ~unreadable, unreadable)
    if best == [order] and order != "ymd":
        result.proven["date_order"] = order
    _explain_order(result, spellings, parsed, contrary, told=bool(options.date_order))
    if (parsed.short_year & read).any():
        result.notes.append(f"Two-digit years in {name} are read as {1900 + CENTURY_PIVOT} to {1999 + CENTURY_PIVOT}.")
    if (parsed.zoned & read).any():
        result.notes.append(f"Times with an offset in {name} are converted to UTC.")
    if (counts := read & ~parsed.fits(order)).any():
        where = int(counts.argmax())
        result.notes.append(f"In {name}, {quoted(spellings.texts[where].as_py())} is read as {_day(moments[where])}.")
    return result


def _explain_order(result: TypedColumn, spellings: Spellings, parsed: ParsedDates, contrary: Bools, told: bool) -> None:
    name, order = result.column.name, result.column.date_order
    rival = "dmy" if order == "mdy" else "mdy"
    # 21-03-15 is as likely to start with its year as with its day.
    dashed = matches(spellings.texts, r"\d\d-\d\d-\d\d(\D.*)?")
    if order != "ymd" and (dashed & parsed.fits(order)).any() and (parsed.fits("ymd") >= parsed.fits(order)).all():
        rival, result.proven = "ymd", {}
    two_ways = parsed.differ(order, rival)
    if contrary.any() and not told:
        result.proven = {}
        text = f"{name} mixes day-first and month-first dates. It is read {DATE_ORDERS[order]}, which does not fit"
        misfit = quoted(spellings.examples(contrary)[0])
        result.ask(f"{text} {misfit}. Mend the file, or set the date order.", "date_order", order, rival)
    elif two_ways.any():
        where = int(two_ways.argmax())
        reading = f"{quoted(spellings.texts[where].as_py())} is read as {_day(parsed.by_order[order][where])}"
        if told or result.proven or order == "ymd":
            result.notes.append(f"Dates in {name} are {DATE_ORDERS[order]}: {reading}.")
        else:
            result.guessed = "date_order"
            other = _day(parsed.by_order[rival][where])
            text = f"In {name}, {reading}, but could be {other}. Set the date order to settle it."
            result.ask(text, "date_order", order, *(other for other in DATE_ORDERS if other != order))
