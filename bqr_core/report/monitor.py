"""The report of a check: the verdict, its evidence, what changed, and any other model beside it."""

from bqr_core.figures.monitor.promise import by_part, moves, reliability
from bqr_core.report import markup
from bqr_core.scoring.sentences import policy_in_brief
from bqr_core.studies.monitor import sentences
from bqr_core.studies.monitor.against import Duel
from bqr_core.studies.monitor.check import Check


def render_check(result: Check, model_name: str, file_name: str, duel: Duel | None = None) -> str:
    """A whole HTML document that loads nothing from anywhere, and holds no case."""
    calibration, changes = result.changes.calibration, sentences.changes(result)
    return markup.page(
        f"Did {model_name} keep its promise on {file_name}?",
        [
            markup.paragraph(sentences.verdict(result), "verdict"),
            markup.paragraph(sentences.explanation(result)),
            *(markup.paragraph(warning, "warning") for warning in result.warnings),
            markup.charts(*(by_part(series, periods=True) for series in result.periods)),
            markup.charts(*(by_part(series, periods=False) for series in result.groups)),
            markup.bullets(sentences.details(result)),
            *([markup.heading("What changed"), markup.bullets(changes)] if changes else []),
            markup.charts(reliability(calibration)) if calibration else "",
            *(_against(duel) if duel else []),
            markup.heading("What this rests on"),
            markup.bullets((policy_in_brief(result.model), *result.notes, sentences.METHOD * bool(result.watched))),
        ],
    )


def _against(duel: Duel) -> list[str]:
    return [
        markup.heading(f"Against {duel.names[1]}"),
        markup.paragraph(duel.verdict),
        markup.table(duel.table()) if duel.differences else "",
        markup.charts(moves(duel)) if duel.rows else "",
        markup.bullets(duel.notes),
    ]
