"""A generated table with every kind of column, and a model of it, for the tests of scoring and what-if."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.reading import ReadOptions
from bqr_core.records import Recipe
from bqr_core.stats.policy import Goal, Policy
from bqr_core.studies.training import train
from bqr_core.work import drain

POLICY = Policy(0.25, 0.75, Goal(max_error=0.1), "guarantee")
QUICK = Recipe(hidden_layer_sizes=(16,), n_members=2, max_epochs=30, device="cpu")


def parcels(rows=800, seed=0):
    """Heavy parcels in wooden crates get damaged. Nothing else matters."""
    rng = np.random.default_rng(seed)
    load, crate = rng.uniform(10, 90, rows).round(1), rng.choice(["foam", "steel", "wood"], rows)
    score = (load - 50) / 8 + np.select([crate == "wood", crate == "foam"], [2, -2])
    words = ["left", "at", "the", "door", "ring", "twice", "back", "gate", "call", "before", "noon", "please"]
    return pd.DataFrame(
        {
            "parcel_id": [f"{number:06d}" for number in rng.permutation(rows)],
            "load": load,
            "crate": crate,
            "chill": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(-5, 3, rows).round(2)),
            "sent": np.datetime64("2024-01-01") + rng.integers(0, 300, rows).astype("timedelta64[D]"),
            "damaged": np.where(score + rng.logistic(size=rows) > 0, "yes", "no"),
        }
    ).assign(note=[" ".join(rng.choice(words, 9)) for _ in range(rows)])


def as_csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def run_on(content, options=ReadOptions(), target="damaged", recipe=QUICK):  # noqa: B008
    dataset = build_dataset(Source.read("parcels.csv", content, options), Choice(target=target, positives=("yes",)))
    return drain(train(dataset, recipe, watch=False))


@cache
def parcel_run():
    return run_on(as_csv(parcels()))


@cache
def parcel_model():
    return replace(parcel_run().model, policy=POLICY)


def parcel(**changes):
    """The typical parcel as one typed row, with these values in place of its own."""
    model = parcel_model()
    return model.encoder.typed(model.typical_row().assign(**changes))
