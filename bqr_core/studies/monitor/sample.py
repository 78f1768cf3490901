"""Which outcomes may be counted, and for how many cases does each stand?

Outcomes that come only for some answers, as for the loans that were granted, would bias every figure.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from bqr_core.records import Bools, Floats
from bqr_core.scoring.sentences import decision_names
from bqr_core.stats.gaps import chances_of_lead
from bqr_core.stats.intervals import Rate
from bqr_core.stats.policies.policy import REVIEW, YES
from bqr_core.studies.monitor.cases import Cases
from bqr_core.words import counted, out_of, percent

BY_CHANCE, WORTH_WEIGHING = 0.001, 1.05  # one kind of answer has outcomes clearly, and so many times, more often
NEARLY_ALL = 0.99


@dataclass(frozen=True, eq=False)
class Sample:
    """Of the ``rows`` in question, the ``used`` ones each stand for so many. None stands for the ``blind`` ones.

    ``weights`` are ``stands_for`` times the rows' own.
    """

    rows: Bools
    used: Bools
    blind: Bools
    stands_for: Floats
    weights: Floats
    warnings: tuple[str, ...]
    notes: tuple[str, ...]


def sample_of(cases: Cases, rows: Bools) -> Sample:
    """With an audit, other automatic answers' outcomes count only once nearly all are in: complaints come first."""
    known, automatic = rows & cases.known, rows & cases.automatic
    due, auditing = rows, False
    if cases.audited is not None and (cases.audited & known).any() and Rate.of(known[automatic]).value < NEARLY_ALL:
        due, auditing = rows & (cases.audited | ~automatic), True
    used, reviewed = known & due, rows & ~automatic
    # If another model scored the file, an automatic answer may be one that this model would review.
    says_yes = np.where(cases.decisions == REVIEW, cases.scores.positive, cases.decisions == YES)
    no, yes = automatic & ~says_yes, automatic & says_yes
    by_answer = _uneven(used, no & due, yes & due)
    uneven = by_answer or _uneven(used, automatic & due, reviewed)
    stands_for, blind = np.ones(len(cases)), np.zeros(len(cases), dtype=bool)
    shares = _audit_shares(cases, automatic) if auditing else None
    relative = np.ones(len(cases)) if shares is None else 1 / shares
    for part in (no, yes, reviewed) if by_answer else (automatic, reviewed) if uneven or auditing else ():
        if (used & part).any():
            stands_for[part] = relative[part] * part.sum() / relative[used & part].sum()
        else:
            blind |= part
    notes, warnings = [], []
    if auditing:
        drawn = out_of(Rate.of(used[automatic]), "automatic answers", percent)
        notes.append(f"The audit gives outcomes for {drawn}, and these are weighted to stand for all.")
    if shares is not None:
        low, high = (percent(share) for share in (shares[automatic].min(), shares[automatic].max()))
        notes.append(f"The audited share moves between {low} and {high} over time, and the weights follow it.")
    if others := int((known & ~due).sum()):
        notes.append(f"Left out, as not drawn for the audit: {counted(others, 'outcome')}.")
    if uneven:
        warnings.append(_uneven_warning(cases, used, [part & due for part in (no, reviewed, yes)], bool(blind.any())))
    elif used.any() and (missing := int((due & ~used).sum())):
        warnings.append(
            f"No outcome is known for {counted(missing, 'case')} of {int(due.sum()):,}. If one outcome is reported "
            "sooner or more often than the other, the figures lean its way."
        )
    return Sample(rows, used, blind, stands_for, stands_for * cases.weights, tuple(warnings), tuple(notes))


def _audit_shares(cases: Cases, automatic: Bools) -> Floats | None:
    """Each row's chance of being checked, if the audit was clearly larger in some files or periods than in others."""
    if cases.audited is None or cases.clock is None:
        return None
    drawn = automatic & cases.audited
    periods = (cases.files or cases.clock.periods(int(drawn.sum()))).codes
    counts, totals = np.bincount(periods, drawn), np.bincount(periods, automatic)
    table = np.stack([counts, totals - counts])[:, counts > 0]
    if table.shape[1] < 2 or not table[1].any() or scipy.stats.chi2_contingency(table).pvalue >= BY_CHANCE:
        return None
    shares = np.where(counts > 0, counts / totals.clip(min=1), counts.sum() / totals.sum())
    return np.where(automatic, shares[periods], 1.0)


def _uneven(used: Bools, first: Bools, second: Bools) -> bool:
    if not (first.any() and second.any()):
        return False
    low, high = sorted((Rate.of(used[part]) for part in (first, second)), key=lambda rate: rate.value)
    return high.value > WORTH_WEIGHING * low.value and bool(chances_of_lead([(high, low)])[0] < BY_CHANCE)


def _uneven_warning(cases: Cases, used: Bools, parts: list[Bools], blind: bool) -> str:
    no, _, yes = decision_names(cases.model)
    names = (f"answered {no}", "sent to review", f"answered {yes}")
    shares = [out_of(Rate.of(used[part]), name) for name, part in zip(names, parts, strict=True) if part.any()]
    remedy = (
        "Where there is none, the best is assumed. A cap that counts those cases can be broken, but never holding."
        if blind
        else "Each is weighted to stand for its answer, which is fair only if they were picked at random."
    )
    audit = " A random audit (bqr predict --audit) avoids this." * (cases.audited is None)
    return f"Outcomes exist only for some answers: {'; '.join(shares)}. {remedy}{audit}"
