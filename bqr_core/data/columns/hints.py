"""What a column's name hints at. A hint only ever chooses between readings that the cells allow."""

import re
from dataclasses import dataclass

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|#")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_KEYS = _words("id uuid guid uid identifier key pk rowid rownum rownames userid customerid unnamed")
_NUMBERINGS = _words("no nr num number # index idx row ref serial code account phone ssn sku mrn invoice ticket")
_MEASURES = _words(
    "age amount balance cost count day days distance duration height hour hours income length minutes month months "
    "of period price step week weeks "
    "quantity rate revenue salary sales score size time timestamp total value weight year years"
)
_CODES = _words(
    "branch brand category channel city code color colour country department district ethnicity gender industry "
    "job language marital marriage nationality occupation race region religion sector segment sex state status type"
)
_POSTCODES = _words("zip zipcode postcode postal plz postleitzahl cep npa pincode postnr postnummer psč 郵便番号 邮编")
_PLACES = _words("area continent country geo geography iso market region territory zone")
_DATES = _words("date datetime timestamp dt dob datum fecha birthdate birthday created updated")
_EVENTS = _words(
    "joined signup hired opened closed start started end ended login seen since when due expiry expires registered "
    "enrolled ordered shipped delivered modified born time ts day week month"
)
_STATISTICS = _words("avg average mean median min max sum per miles km tenure")
_KEY_SYLLABLE = re.compile(
    r".*((?<!pa)id|key|no|nr|num|nummer|number|numero|code|ref|acct)"
)  # CLIENTNUM, LoanNr_ChkDgt
_ENDS_IN_DATE = re.compile(r".*(?<!up)(?<!candi)(?<!vali)(?<!man)(?:date|datum)")  # ORDERDATE, Geburtsdatum


@dataclass(frozen=True)
class NameHints:
    key: bool  # customer_id
    numbering: bool  # Invoice No
    keyish: bool  # CLIENTNUM, but "casino" too
    measure: bool  # price
    code: bool  # marital_status
    postcode: bool
    place: bool
    date: bool
    clock: bool  # lap_time
    event: bool  # joined: a date, if its numbers are those of recent days

    @property
    def names_things(self) -> bool:
        return self.key or self.numbering or self.code or self.postcode


def hints_of(name: str) -> NameHints:
    words = [word.lower() for word in _WORD.findall(name)] or [""]
    first, last, every = words[0], words[-1], set(words)
    measure = bool(every & (_MEASURES | _STATISTICS))
    scale = last == "index" and len(words) > 1 and words[-2] not in ("row", "record", "sample", "line")  # heat index
    # "Shipped" and "last_seen" name a day, but "units_shipped" does not.
    event = last in _EVENTS and (len(words) == 1 or first in ("first", "last") or last in ("time", "ts", "since"))
    counts = len(words) > 1 and first in ("n", "no", "nr", "num", "number")
    return NameHints(
        key=last in _KEYS or (first == "id" and not measure) or words == ["row", "name"],
        numbering=last in _NUMBERINGS and not (measure or scale),
        keyish=any(map(_KEY_SYLLABLE.fullmatch, words)),
        measure=measure or counts,
        code=last in _CODES and not (measure or counts),
        postcode=bool(every & _POSTCODES) and (last in _POSTCODES or last == "code") and not measure,
        place=bool(every & _PLACES),
        date=(bool(every & _DATES) or (len(words) > 1 and last in ("at", "on")))
        and not every & (_MEASURES - {"of", "period", "time", "timestamp"}),
        clock=last == "time",
        event=event or first == "date" or bool(_ENDS_IN_DATE.fullmatch(last)),
    )
