"""What to tell someone whose cap could not be certified."""

import math

from bqr_core.studies.decide.caps import Shortfall
from bqr_core.words import counted, percent, quoted

_CAPS = {"max_missed": "misses", "max_missed_amount": "the missed amount", "max_false_alarms": "false alarms"}


def remedy(short: Shortfall, labelled_rows: int, names: tuple[str, str]) -> str:
    """How many more rows it would take, and what can be certified now."""
    if not short.rows:
        return "No held-out row can test this cap: all are unfamiliar, or of the other class. Try another split."
    where = f" in {quoted(short.group)}" if short.group else ""
    if short.label is None and short.rough:
        least = f"Even with no mistakes it takes about {short.rows + (short.more_rows or 0):,} held-out rows{where}"
        need = (
            f"{least}, and there are {short.rows:,}."
            if short.more_rows
            else f"On {counted(short.rows, 'held-out row')}{where}, the surest answers are not clearly under that cap."
        )
    elif short.more_rows is None:
        need = (
            "Even the surest answers do not beat that cap, so more rows alone are unlikely to help."
            if short.label is None
            else f"The training {quoted(names[short.label])} cases have no amount to set the cap by."
        )
    else:
        in_file = counted(_roughly(labelled_rows * short.more_rows / short.rows), "more row")
        need = (
            f"It would take about {counted(_roughly(short.more_rows), 'more held-out row')} ({in_file} in the "
            "file), if the best error rate seen so far holds, and more if that was luck."
            if short.label is None
            else f"It takes {'about ' * short.rough}{short.rows + short.more_rows:,} held-out "
            f"{quoted(names[short.label])} cases{where} and there {'is' if short.rows == 1 else 'are'} "
            f"{short.rows:,}: that is about {in_file} in the file."
        )
    if short.label is None:
        if short.looser_cap is None:
            return f"{need} Nor can a looser cap be offered: none that the training rows suggest passes the test."
        decides = f" and decides {percent(short.retention)} of cases" if short.retention else ""
        return f"{need} The training rows suggest a cap of {percent(short.looser_cap)}, which passes the test{decides}."
    cap = f"cap on {_CAPS[short.cap]}"
    if short.looser_cap is None:
        return f"{need} No {cap} up to 50% can be {'offered' if short.rough else 'certified'} now."
    if short.rough:
        return f"{need} A {cap} of {percent(short.looser_cap)} passes the test now."
    return f"{need} The lowest {cap} that can be certified now is {percent(short.looser_cap)}."


def _roughly(count: float) -> int:
    """Rounded up to two digits: an estimate should not look exact."""
    step = 10 ** max(len(str(math.ceil(count))) - 2, 0)
    return math.ceil(count / step) * step
