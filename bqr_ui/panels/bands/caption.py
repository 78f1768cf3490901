"""What the bands page's picture assumes, in words."""

from bqr_core.studies.bands.latent import Bands
from bqr_core.studies.sweep import NEARLY_CERTAIN

_READINGS = {
    "pooled": "Pooled bands come from the probability alone, and assume one logistic noise law for every row.",
    "heads": "These are the network's own heads, sorted, as in the paper. Each implies its own amount of noise, so the "
    "outer ones flare as training converges.",
    "cuts": "A new model learns only between which two cut-points each training row's target lies. Nothing is rescaled "
    "to the held-out rows.",
}


def caption(bands: Bands, reading: str) -> str:
    known, binary = bands.coverage is not None, bands.cuts is None
    sentences = {
        _READINGS[reading]: True,
        "The other columns stay at a typical row; the held-out rows drawn differ in those too.": bands.others_held,
        "Yes/no labels fix neither the zero nor the units of the latent, so the bands are shifted and stretched to the "
        "held-out rows' mean and spread.": known and binary,
        "The true latent is unknown here, so its height has no units and only the crossings of zero can be checked. "
        "Ticks along the top and bottom are held-out rows.": not known,
        f"Where the model is over {NEARLY_CERTAIN:.0%} sure, nearly all labels agree and say little: the height there "
        "is a guess.": binary and bands.sweep.silent.any(),
        "Rows that share a value of the target are spread evenly around it.": bands.tied,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
