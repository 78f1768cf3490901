"""Which new column is which of the model's."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from bqr_core.data.columns import level_key

_JOINTS = re.compile(r"(?<![\d\s._-])[\s._]+|[\s._]+(?![\d\s._-])|(?<=[^\W\d])-(?=[^\W\d])")


def match_names(wanted: Sequence[str], given: Iterable[str], others: Iterable[str] = ()) -> dict[str, str]:
    """The given name for each wanted one that has it: the same, or else the only one that is spelt much the same.

    ``others`` are more names from training. A column under one of them is that column, and stands in for none.
    """
    spare = set(given)
    found = {name: name for name in wanted if name in spare}
    spare -= {*found, *others}
    for key in (level_key, _without_joints, _with_symbols_blanked):
        lacking = {name: key(name) for name in wanted if name not in found}
        if not lacking:
            break
        # "Fee ($)" may have become "Fee____", but not "Fee (€)".
        offered = {name: key(name) for name in spare if key is not _with_symbols_blanked or _is_plain(name)}
        needs, offers = Counter(lacking.values()), Counter(offered.values())
        sources = {each: name for name, each in offered.items() if each and needs[each] == offers[each] == 1}
        found |= {name: sources[each] for name, each in lacking.items() if each in sources}
        spare -= set(sources.values())
    return found


def _without_joints(name: str) -> str:
    """Monthly Fee, monthly_fee, Monthly.Fee and MonthlyFee are one name. Q1.1 is Q1_1, but not Q11."""
    return re.sub(r"[\s._]+", "_", _JOINTS.sub("", level_key(name)))


def _with_symbols_blanked(name: str) -> str:
    """As R and databases rewrite a name, with a letter or an underscore before a leading digit."""
    return re.sub(r"^[x_](?=\d)", "", re.sub(r"\W", "_", name.strip().casefold()))


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"[\w.]+", name))
