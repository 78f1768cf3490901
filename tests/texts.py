"""Generated notes with a few telling words, and texts that no model trained on English should answer."""

from functools import cache

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.records import Recipe
from bqr_core.studies.training import train
from bqr_core.work import drain

PRAISE, BLAME = ("superb", "lovely", "friendly"), ("awful", "rude", "broken")
FILLER = (
    "the a we it was and then our visit table order monday evening room with after before kitchen street menu "
    "window cousin train coffee garden corner parcel driver morning office ticket"
)

FOREIGN = (
    "La comida estaba fría y el servicio fue muy lento.",
    "Me encantó la película, la recomiendo a todos.",
    "No funciona bien.",
    "Perdieron mi maleta y nadie me ayuda.",
    "Das Essen war kalt und die Bedienung unfreundlich.",
    "Der Akku ist nach einer Woche kaputt.",
    "Sehr gutes Telefon!",
    "Le film était vraiment excellent, à voir absolument.",
    "Mon vol a trois heures de retard.",
    "Très mauvais produit.",
    "Il cibo era ottimo e il personale gentile.",
    "Non lo comprerei mai più.",
    "O atendimento foi péssimo, nunca mais volto.",
    "Het eten was lekker maar veel te duur.",
    "Ik ben mijn koffer kwijt.",
    "Jedzenie było zimne i niesmaczne.",
    "Maten var god och personalen trevlig.",
    "Yemekler çok lezzetliydi.",
    "Makanannya enak sekali dan murah.",
    "Chakula kilikuwa kizuri sana.",
    "Телефон сломался через неделю.",
    "Η ταινία ήταν υπέροχη.",
    "الطعام كان باردا جدا",
    "खाना बहुत अच्छा था",
    "อาหารอร่อยมาก",
    "这部电影太好看了",
    "料理がとても美味しかったです",
    "배송이 너무 느려요",
)


def notes(rows=600, seed=0, length=10):
    """One telling word ends each note, and is right 19 times in 20. ``shop`` tells nothing."""
    rng = np.random.default_rng(seed)
    praised, words = rng.random(rows) < 0.5, FILLER.split()
    texts = [" ".join([*rng.choice(words, length), rng.choice(PRAISE if one else BLAME)]) for one in praised]
    mood = np.where(praised ^ (rng.random(rows) < 0.05), "glad", "cross")
    return pd.DataFrame({"shop": rng.choice(["north", "south"], rows), "note": texts, "mood": mood})


def run_of(table, **settings):
    dataset = build_dataset(Source.of("notes.csv", table), Choice(target="mood", positives=("glad",)))
    return drain(train(dataset, Recipe(device="cpu", **settings), watch=False))


@cache
def note_run(model="bqr"):
    return run_of(notes(), model=model)


def rows_of(*texts):
    return pd.DataFrame({"shop": "north", "note": pd.Series(texts, dtype="str")})
