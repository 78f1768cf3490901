"""The report's section on other models."""

from bqr_core.figures.compare.models import reliability, retention_against_error
from bqr_core.report import markup
from bqr_core.studies.compare import sentences
from bqr_core.studies.compare.comparison import Comparison


def section(result: Comparison, in_use: str) -> list[str]:
    caution = sentences.caution(result, in_use)
    return [
        markup.heading("Against other models"),
        *map(markup.paragraph, (sentences.verdict(result), *sentences.findings(result))),
        markup.paragraph(f"{sentences.recommendation(result)} This report is about {result.entries[in_use].words}."),
        *([markup.paragraph(caution, "warning")] if caution else []),
        *map(markup.table, (sentences.figures_table(result), *sentences.differences_tables(result))),
        markup.charts(retention_against_error(result), reliability(result)),
        markup.bullets(sentences.small_print(result)),
    ]
