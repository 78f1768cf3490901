"""The report's parts on groups and on weak spots."""

from bqr_core.figures.groups import group_answers, group_mistakes, weak_spot_errors
from bqr_core.report import markup
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.groups import sentences
from bqr_core.studies.groups.audit import GroupAudit
from bqr_core.studies.groups.breakdown import Breakdown
from bqr_core.studies.groups.weak_spots import METHOD
from bqr_core.words import quoted


def by_group(audit: GroupAudit) -> list[str]:
    blocks = [block for result in audit.breakdowns for block in _breakdown(audit, result)]
    return [*blocks, markup.bullets((*audit.in_use, *audit.caveats, sentences.METHOD))] if blocks else []


def weak_spots(audit: GroupAudit, decision: Decision) -> list[str]:
    found = audit.weak_spots
    return [
        markup.heading("Where does it fail?"),
        markup.paragraph(found.verdict),
        *([markup.numbered(found.lines(decision)), markup.charts(weak_spot_errors(found))] if found.spots else []),
        markup.bullets((METHOD, *audit.caveats)),
    ]


def _breakdown(audit: GroupAudit, result: Breakdown) -> list[str]:
    gaps = sentences.gaps_table(result)
    return [
        markup.heading(f"The policy by {quoted(result.column)}"),
        markup.paragraph(sentences.verdict(result)),
        markup.bullets(audit.details(result)),
        markup.charts(group_answers(result), group_mistakes(result)) if result.decides else "",
        markup.table(sentences.counts_table(result)),
        markup.table(gaps) if len(gaps) else "",
    ]
