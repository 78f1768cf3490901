"""Numbers as people write them: 1.234,5 €, ($12.00), 8.9%, 72 kg, 1.5k, 14:30."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bqr_core.data.columns.spellings import TEXT, Texts, among, flags, is_blank, matches
from bqr_core.records import Bools, Floats, Ints

CLOCK = "h:mm"
OVERRULING_SHARE = 0.1  # of cells that fit only the other convention, before a whole column follows them

_CURRENCIES = (
    "USD EUR GBP CHF JPY CNY INR CAD AUD NZD SEK NOK DKK PLN CZK HUF BRL MXN ZAR RUB TRY KRW SGD HKD AED "
    "THB IDR MYR VND NGN KES ILS SAR EGP PKR CLP ARS RON UAH TWD"
)
_CURRENCY = rf"(?:[A-Z]{{1,2}})?\p{{Sc}}|{_CURRENCIES.replace(' ', '|')}|R[sp]\.?|kr\.?|Fr\.|zł|Kč|[円元원]"
_PER = r"/(?:mo|month|yr|year|hr?|hour|day|wk|week|kg|m2|unit)"
UNIT = (
    rf"{_CURRENCY}|%|‰|°[CF]?|g|m|l|L|s|h|t|W|V|(?i:mg|kg|lbs?|oz|[kcmnμ]m|m[23]|ft|mi|ml|ms|sec|mins?|hrs?|yrs?|"
    r"days?|weeks?|months?|years?|km/h|m/s|mph|kph|kwh?|[kmg]b|[kmg]?hz|[kh]?pa|psi|bar|rpm|bpm|mmhg|kcal|cc|hp|pcs|ppm)"
    rf"|(?i:pts|sqft|sqm|(?:[kmnμu]?g|[mμu]?mol|i?u)/(?:[dm]?l|m[23]|kg))|(?:{_CURRENCY})?{_PER}"
)
_SYNONYMS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "inr": "₹", "rs": "₹", "lbs": "lb"}
_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "bn": 1e9}
_MONEY_SCALES = {"m": 1e6, "B": 1e9}
_PLAIN = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_INFINITE = r"[-+]?(?i:inf|infinity|∞|1\.#inf)"
_PARTS = (
    rf"^(?P<open>\(?) ?(?P<sign>[-+]?) ?(?P<prefix>(?:{_CURRENCY})?) ?(?P<inner>[-+(]?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>(?:[eE][-+]?\d+)?)(?P<close>\)?)"
    r"(?P<space> ?)(?P<suffix>(?:[A-Za-z$%/¢-\x{fdfc}][A-Za-z$/.¢-\x{fdfc}]*[23]?)?) ?(?P<tail>[-)]?)$"
)
_RESPELLINGS = (
    (rf"^({_CURRENCY}) *-+$|^-+ *({_CURRENCY})$", r"\1\2 0"),  # Excel's accounting format writes 0 as "$ -"
    (rf"(\d[.,])--?( ?(?:{_CURRENCY}))?$", r"\100\2"),  # 12,- €
    (r"^% ?(-?[\d.,]+)$", r"\1%"),
    (r"(\d) ?sq\.? ?(ft|m)\.?$", r"\1 sq\2"),
    (r"(\d|\p{Sc}) ?(?:per |/ ?)([a-z]+)$", r"\1/\2"),
)
_PLAIN_SIGNS = str.maketrans("−–’٫٬٪", "--'.,%", "\u061c\u200e\u200f") | {
    code: ord("0") + int(chr(code)) for code in range(0x660, 0x1FC00) if chr(code).isdecimal()
}
_TIME = r"-?(?P<hour>\d{1,4}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>(?i:[ap]m)?)$"


def to_floats(texts: Texts, valid: Bools) -> Floats:
    numbers = np.full(len(texts), np.nan)
    numbers[valid] = texts.filter(valid).cast(pa.float64()).to_numpy()
    return numbers


def extract(texts: Texts, pattern: str) -> dict[str, Texts]:
    """The pattern's named groups, with "" where it does not match."""
    found = pc.extract_regex(texts, pattern)
    return {field.name: group.fill_null("") for field, group in zip(found.type, found.flatten(), strict=True)}


def normalised(texts: Texts) -> Texts:
    """Any script's digits, typographic minus signs and no-break spaces as their plain forms, without quotes."""
    if not flags(pc.string_is_ascii(texts)).all():
        texts = pc.utf8_normalize(texts, "NFKC")
        odd = flags(pc.match_substring_regex(texts, r"[^\P{Nd}0-9]|[−–’٫٬٪\p{Cf}]"))
        plain = [text.translate(_PLAIN_SIGNS) for text in texts.filter(odd).to_pylist()]
        texts = pc.replace_with_mask(texts, odd, pa.array(plain, TEXT))
    return pc.utf8_trim(texts, "\"' =")


def respelt(texts: Texts, rules: Iterable[tuple[str, str]], *, only: str) -> Texts:
    """Rare spellings as usual ones. ``only`` finds the texts that a rule may fit, which spares the rest."""
    if not (rare := flags(pc.match_substring_regex(texts, only))).any():
        return texts
    changed = texts.filter(rare)
    for pattern, replacement in rules:
        changed = pc.replace_substring_regex(changed, pattern, replacement)
    return pc.replace_with_mask(texts, rare, changed)


def _read_digits(digits: Texts, exponent: Texts, decimal: str) -> Floats:
    group = "," if decimal == "." else "."
    whole = rf"\d*|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+" + (r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else "")
    valid = matches(digits, rf"(?:{whole})(?:[{decimal}]\d*)?") & ~is_blank(digits)
    for mark in (group, " ", "'"):
        digits = pc.replace_substring(digits, mark, "")
    plain = pc.binary_join_element_wise(pc.replace_substring(digits, decimal, "."), exponent, pa.scalar("", TEXT))
    return to_floats(plain, valid)


def unit_key(unit: str) -> str:
    key = unit.rstrip(".").lower() if len(unit) > 1 else unit
    return _SYNONYMS.get(key, key.removesuffix("s") if len(key) > 3 and "/" not in key else key)


@dataclass(frozen=True, eq=False)
class Numerals:
    """Each spelling's value under either decimal mark (NaN where it has none), and the unit written with it."""

    by_mark: dict[str, Floats]
    units: list[str]  # the first is "", for none
    unit_codes: Ints
    familiar: Bools  # no unit, or one that could be nothing else
    scaled: Bools  # 1.5k
    bracketed: Bools  # (12.00)

    def only_with(self, mark: str) -> Bools:
        return ~np.isnan(self.by_mark[mark]) & np.isnan(self.by_mark[other_mark(mark)])

    @property
    def ambiguous(self) -> Bools:
        point, comma = self.by_mark["."], self.by_mark[","]
        return (point != comma) & ~np.isnan(point) & ~np.isnan(comma)

    @property
    def numeric(self) -> Bools:
        return ~np.isnan(self.by_mark["."]) | ~np.isnan(self.by_mark[","])

    def name_units(self, where: Ints, units: list[str], codes: Ints) -> None:
        code_of = {unit: code for code, unit in enumerate(dict.fromkeys([*self.units, *units]))}
        self.units[:] = code_of
        self.unit_codes[where] = np.array([code_of[unit] for unit in units])[codes]

    def main_unit(self, counts: Ints) -> str:
        """The commonest unit. An unfamiliar word counts only when nearly every number has it."""
        totals = np.bincount(self.unit_codes, weights=counts * self.numeric, minlength=1)
        familiar = np.bincount(self.unit_codes, weights=self.familiar, minlength=1) > 0
        totals[~familiar & (totals < 0.9 * totals.sum())] = 0
        totals[0] = 0
        return self.units[totals.argmax()]

    def mark_for(self, expected: str, counts: Ints) -> str:
        """``expected``, unless the cells plainly use the other mark."""
        against = counts[self.only_with(other_mark(expected))].sum()
        overruled = not self.only_with(expected).any() and against > OVERRULING_SHARE * counts[self.ambiguous].sum()
        return other_mark(expected) if overruled else expected

    def values(self, mark: str, unit: str) -> Floats:
        """A cell that fits only the other mark is read with that one. A cell in another unit is not read."""
        numbers = np.where(np.isnan(self.by_mark[mark]), self.by_mark[other_mark(mark)], self.by_mark[mark])
        fits = np.array([name in ("", unit) for name in self.units])[self.unit_codes] if unit else self.familiar
        return np.where(fits, numbers, np.nan)


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def clock_seconds(part: dict[str, Texts]) -> tuple[Floats, Floats]:
    """The hour as written, and the seconds from midnight, of lower-case groups: hour, minute, second and half."""
    texts = (pc.replace_substring(part[name], ",", ".") for name in ("hour", "minute", "second"))
    hour, minute, second = (np.nan_to_num(to_floats(text, ~is_blank(text))) for text in texts)
    of_day = np.where(is_blank(part["half"]), hour, hour % 12 + 12 * flags(pc.starts_with(part["half"], "p")))
    return hour, (of_day * 60 + minute) * 60 + second


def parse_numerals(texts: Texts) -> Numerals:
    count, plain = len(texts), matches(texts, _PLAIN)
    point = to_floats(texts, plain)
    comma = np.where(flags(pc.match_substring(texts, ".")), np.nan, point)
    none = np.zeros(count, bool)
    numerals = Numerals({".": point, ",": comma}, [""], np.zeros(count, int), ~none, none.copy(), none.copy())
    rest = np.flatnonzero(~plain | matches(texts, r"-?[1-9]\d{0,2}\.\d{3}"))
    if not len(rest):
        return numerals
    texts = respelt(normalised(texts.take(rest)), _RESPELLINGS, only=r"-$|- |-\pS|^%|sq|per |/ ?[a-z]")
    if (dressed := matches(texts, _PARTS)).any():
        _fill_dressed(numerals, rest[dressed], texts.filter(dressed))
    infinite = rest[matches(texts, _INFINITE)]
    point[infinite] = comma[infinite] = np.inf
    if (timed := matches(texts, _TIME)).any():
        _, seconds = clock_seconds(extract(clocks := pc.utf8_lower(texts.filter(timed)), _TIME))
        point[rest[timed]] = comma[rest[timed]] = np.where(matches(clocks, "-.*"), -seconds, seconds) / 3600
        numerals.name_units(rest[timed], [CLOCK], np.zeros(timed.sum(), int))
        numerals.familiar[rest[timed]] = False
    return numerals


def _fill_dressed(numerals: Numerals, where: Ints, texts: Texts) -> None:
    part = extract(texts, _PARTS)

    def times(mark: str, *groups: str) -> Ints:
        return np.sum([flags(pc.starts_with(part[group], mark)) for group in groups], axis=0)

    brackets, minuses = times("(", "open", "inner"), times("-", "sign", "inner", "tail")
    glued, priced = is_blank(part["space"]), ~is_blank(part["prefix"])
    scale = np.ones(len(texts))
    for letter, size in (_SCALES | _MONEY_SCALES).items():
        scale[among(part["suffix"], [letter]) & (glued & (letter in _SCALES) | priced)] = size
    rated = matches(part["suffix"], _PER)  # $12/hr and $12/day are not one unit
    price = pc.binary_join_element_wise(part["prefix"], pc.if_else(rated, part["suffix"], ""), pa.scalar("", TEXT))
    written = pc.if_else(priced, price, pc.if_else(scale == 1, part["suffix"], "")).dictionary_encode()
    codes = written.indices.to_numpy()
    familiar = matches(written.dictionary, f"|{UNIT}")[codes]

    tagged = priced & (scale == 1) & ~rated & ~matches(part["suffix"], f"|{_CURRENCY}")
    code_like = (glued & ~familiar) | tagged  # 7B, 3rd
    sound = ~code_like & (brackets == times(")", "close", "tail")) & (brackets + minuses <= 1)
    factor = np.where(sound, scale * np.where(brackets + minuses, -1, 1), np.nan)
    with np.errstate(over="ignore"):
        for mark, numbers in numerals.by_mark.items():
            numbers[where] = factor * _read_digits(part["digits"], part["exponent"], mark)
    numerals.name_units(where, [unit_key(unit) for unit in written.dictionary.to_pylist()], codes)
    numerals.familiar[where], numerals.scaled[where], numerals.bracketed[where] = familiar, scale != 1, brackets == 1


def plain_numbers(cells: Texts) -> Floats | None:
    """The quick way, for a column that holds nothing but bare numbers and blanks. None for any other."""
    try:
        cells[:50].filter(~is_blank(cells[:50])).cast(pa.float64())  # a failing cast is slow
        if (blank := is_blank(cells)).any():
            cells = pc.if_else(blank, pa.scalar(None, TEXT), cells)
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
