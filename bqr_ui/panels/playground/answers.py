"""The sliders of each kind of drawing, and what a model makes of it under them."""

from collections.abc import Callable
from typing import Any, TypeVar

from streamlit.delta_generator import DeltaGenerator

import bqr_ui as ui
from bqr_core.data.drawings.drawing import NOISE_SIZES, NOISES, Drawing
from bqr_core.errors import InputError
from bqr_core.figures.playground.picture import curve_picture, zones_picture
from bqr_core.studies.playground.recovery import recover
from bqr_core.studies.playground.zones import fit_points, zones
from bqr_core.work import Work
from bqr_ui.panels.noise.controls import MOST_NOISE, alpha_slider, percent_slider
from bqr_ui.panels.playground.board import Answer, current_spot

Fit = TypeVar("Fit")

SMALL_PRINT = {
    "points": "Five small networks learn after each stroke. Each point is judged by the one that did not see it, "
    "against its label before any flip. δ does not notice where there is no data, so that is dotted. The other pages "
    "train the full model, so their figures differ.",
    "curve": "Rows scatter around your curve, and the model sees only whether each is above zero. Labels have no "
    "units, so the bands borrow one number from the truth: its overall size. Where all labels agree, their height is "
    "a guess.",
}


def of_points(drawing: Drawing, status: DeltaGenerator) -> Answer:
    delta = ui.slider("Review below confidence δ", "delta", 0.0, 0.5, 0.2, 0.01, help=ui.term("confidence"))
    noise = percent_slider("Flip labels at random", "noise", MOST_NOISE, 0, help=ui.term("twist"))
    alpha = alpha_slider(default=1.0)
    fit = _learn(status, fit_points, drawing, noise)
    if isinstance(fit, Answer):
        return fit
    result = zones(fit, min_confidence=delta, alpha=alpha)
    return Answer(result.verdict, zones_picture(result, result.at(*current_spot())))


def of_curve(drawing: Drawing, status: DeltaGenerator) -> Answer:
    ui.slider("Size of the noise", "noise_size", *NOISE_SIZES, 0.01, help="Its standard deviation.")
    ui.choice("Shape of the noise", "noise_shape", {name: name.capitalize() for name in NOISES}, widget="radio")
    result = _learn(status, recover, drawing)
    if isinstance(result, Answer):
        return result
    return Answer(result.verdict, curve_picture(result, result.at(current_spot()[0])))


def _learn(status: DeltaGenerator, study: Callable[..., Work[Fit]], drawing: Drawing, *settings: Any) -> Fit | Answer:
    """The fit, or what to say for want of one. Under the one label, a new stroke's job replaces the last one's."""
    try:
        drawing.check()
    except InputError as lack:
        return Answer(str(lack))
    with status:
        job = ui.follow("Learning", study, drawing, *settings)
    if not job.ended:
        return Answer("Learning from your drawing…", learning=True)
    return job.result or Answer("Learning is stopped. Start it again, or draw on.")
