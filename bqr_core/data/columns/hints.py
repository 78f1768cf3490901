"""What a column's name hints at. A hint only ever chooses between readings that the cells allow."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|#")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_KEYS = _words("id uuid guid uid identifier key pk rowid rownum rownames userid customerid unnamed")
_NUMBERINGS = _words("no nr num number # index idx row ref serial code account phone ssn sku mrn invoice ticket")
_MEASURES = _words(
    "age amount balance cost count day days distance duration height hour hours income length minutes month months "
    "of period price quantity rate revenue salary sales score size step time timestamp total value week weeks weight "
    "year years"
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


class NameHints:
    def __init__(self, name: str) -> None:
        words = [word.lower() for word in _WORD.findall(name)] or [""]
        first, last, every = words[0], words[-1], set(words)
        measure = bool(every & (_MEASURES | _STATISTICS))
        scale = last == "index" and len(words) > 1 and words[-2] not in ("row", "record", "sample", "line")  # UV index
        self.measure = measure or (len(words) > 1 and first in ("n", "no", "nr", "num", "number"))
        self.key = last in _KEYS or (first == "id" and not measure) or words == ["row", "name"]
        self.numbering = last in _NUMBERINGS and not (measure or scale)  # Invoice No
        self.keyish = any(map(_KEY_SYLLABLE.fullmatch, words))  # CLIENTNUM, but "casino" too
        self.code = last in _CODES and not self.measure  # marital_status
        self.postcode = bool(every & _POSTCODES) and (last in _POSTCODES or last == "code") and not measure
        self.names_things = self.key or self.numbering or self.code or self.postcode
        self.place = bool(every & _PLACES)
        dated = bool(every & _DATES) or (len(words) > 1 and last in ("at", "on"))
        self.date = dated and not every & (_MEASURES - {"of", "period", "time", "timestamp"})
        self.clock = last == "time"  # lap_time
        # "Shipped" and "last_seen" are dates, if their numbers are those of recent days. "units_shipped" is not.
        event = last in _EVENTS and (len(words) == 1 or first in ("first", "last") or last in ("time", "ts", "since"))
        self.event = event or first == "date" or bool(_ENDS_IN_DATE.fullmatch(last))
