"""The three columns that move each row's score most, in plain words."""

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import Texts, cell_texts
from bqr_core.models.model import Model
from bqr_core.records import Floats
from bqr_core.words import quoted

N_REASONS = 3
NEGLIGIBLE = 1e-4  # on the latent scale; float32 rounding stays below it


def reasons(model: Model, typed: pd.DataFrame, effects: Floats) -> Texts:
    """(rows, 3) sentences from each column's effect (rows, columns), strongest first; "" once columns run out."""
    no, yes = map(quoted, model.class_names)
    endings = np.array([f", which points to {no}", ", which makes no difference", f", which points to {yes}"], object)
    strongest = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :N_REASONS]
    sentences = np.full((len(typed), N_REASONS), "", dtype=object)
    for position in np.unique(strongest):
        code, (rows, ranks) = model.encoder.codes[position], np.nonzero(strongest == position)
        values, effect = typed[code.column.name].iloc[rows], effects[rows, position]
        direction = 1 + (effect > NEGLIGIBLE) - (effect < -NEGLIGIBLE)
        # Each distinct value is put in words once.
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        distinct = pd.Series(distinct)
        openings = f"{code.column.name} is " + cell_texts(distinct) + code.rank(distinct)
        sentences[rows, ranks] = (openings[:, None] + endings)[codes, direction]
    return sentences
