"""The paper's Figures 1 to 4 on one offline page, drawn by the app's own studies from our default model."""

from collections.abc import Iterator

from benchmarks.reproduce.problems import Problem
from bqr_core.data.dataset import Choice, Dataset, Source, build_dataset
from bqr_core.data.samples import load_sample
from bqr_core.figures.bands.latent import bands_chart
from bqr_core.figures.confidence.retention import precision_recall_curves, roc_curves
from bqr_core.figures.explain import beeswarm
from bqr_core.records import Recipe
from bqr_core.report import markup
from bqr_core.studies.bands.latent import latent_bands
from bqr_core.studies.confidence.retention import separation
from bqr_core.studies.explain import explain_run
from bqr_core.studies.training import Run, train
from bqr_core.work import drain

FIGURE_PROBLEMS = ("d1", "abalone > 9", "heart")
TITLE = "The BQR paper's Figures 1 to 4"


def figures_page(problems: dict[str, Problem]) -> str:
    """A figure whose data set is not among ``problems`` is named as left out."""
    blocks = [markup.paragraph("Our default model, with a quarter of the rows held out.")]
    for name, draw in zip(FIGURE_PROBLEMS, (_figure_1, _figure_2, _figures_3_and_4), strict=True):
        blocks += draw(problems[name]) if name in problems else [markup.heading(f"Left out: {name} is missing")]
    return markup.page(TITLE, blocks)


def _figure_1(problem: Problem) -> Iterator[str]:
    run = _trained(load_sample(problem.name, len(problem.labels)))
    yield markup.heading("Figure 1: the latent of D1, recovered from yes/no labels")
    for pooled, name in ((False, "The heads, as in the paper"), (True, "The pooled bands")):
        bands = latent_bands(run, column="x", pooled=pooled)
        yield markup.paragraph(f"{name}. {bands.verdict}")
        yield markup.charts(bands_chart(bands))


def _figure_2(problem: Problem) -> Iterator[str]:
    run = _trained(_dataset(problem, no="9 rings or fewer", yes="over 9 rings"))
    yield markup.heading("Figure 2: ROC and precision-recall by δ, on Abalone's held-out rows")
    for cumulative, name in ((False, "The rows in each bin, as in the paper."), (True, "The rows at or above each δ.")):
        groups, names = separation(run.held_out, min_confidence=0.4, cumulative=cumulative), run.dataset.class_names
        yield markup.paragraph(name)
        yield markup.charts(roc_curves(groups, names), precision_recall_curves(groups, names))


def _figures_3_and_4(problem: Problem) -> Iterator[str]:
    run = _trained(_dataset(problem, no="heart disease", yes="healthy"))
    bands, explanation = latent_bands(run, column="max_heart_rate", pooled=False), drain(explain_run(run))
    yield markup.heading("Figure 3: a typical patient's latent against the maximum heart rate")
    yield markup.paragraph(f"In this copy of the data the positive class is the healthy one. {bands.sweep.verdict}")
    yield markup.charts(bands_chart(bands))
    yield markup.heading("Figure 4: SHAP values of the smoothed mean, for the same patients")
    yield markup.paragraph(explanation.verdict)
    yield markup.charts(beeswarm(explanation))


def _dataset(problem: Problem, *, no: str, yes: str) -> Dataset:
    frame = problem.frame.assign(label=[yes if label else no for label in problem.labels])
    return build_dataset(Source.of(problem.name, frame), Choice(target="label", positives=(yes,)))


def _trained(dataset: Dataset) -> Run:
    return drain(train(dataset, Recipe(device="cpu"), watch=False))
