"""A generated table with every kind of column, and a model of it, for the tests of scoring and what-if."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.reading import ReadOptions
from bqr_core.nn.devices import CPU
from bqr_core.nn.inputs import Inputs
from bqr_core.nn.network import EMBEDDING_SIZE
from bqr_core.records import Recipe
from bqr_core.stats.links import logit
from bqr_core.stats.policies.policy import Goal, Policy
from bqr_core.studies.training import train
from bqr_core.work import drain

POLICY = Policy(0.25, 0.75, Goal(max_error=0.1), "guarantee")
QUICK = Recipe(hidden_layer_sizes=(1,), n_members=2, max_epochs=1, device="cpu")


def true_score(load, crate):
    """Heavy parcels in wooden crates get damaged. Nothing else matters."""
    return (load - 50) / 8 + np.select([crate == "wood", crate == "foam"], [2, -2])


def parcels(rows=800, seed=0):
    rng = np.random.default_rng(seed)
    load, crate = rng.uniform(10, 90, rows).round(1), rng.choice(["foam", "steel", "wood"], rows)
    words = ["left", "at", "the", "door", "ring", "twice", "back", "gate", "call", "before", "noon", "please"]
    return pd.DataFrame(
        {
            "parcel_id": [f"{number:06d}" for number in rng.permutation(rows)],
            "load": load,
            "crate": crate,
            "chill": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(-5, 3, rows).round(2)),
            "sent": np.datetime64("2024-01-01") + rng.integers(0, 300, rows).astype("timedelta64[D]"),
            "damaged": np.where(true_score(load, crate) + rng.logistic(size=rows) > 0, "yes", "no"),
        }
    ).assign(note=[" ".join(rng.choice(words, 9)) if row % 50 != 49 else None for row in range(rows)])


def as_csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def run_on(content, options=ReadOptions(), target="damaged", recipe=QUICK):  # noqa: B008
    dataset = build_dataset(Source.read("parcels.csv", content, options), Choice(target=target, positives=("yes",)))
    return drain(train(dataset, recipe, watch=False))


@cache
def parcel_run():
    """A run whose weights are set to follow the true score, so that no test here depends on how training is tuned."""
    run = run_on(as_csv(parcels()))
    features, levels = run.dataset.features, np.array(QUICK.levels)
    inputs = Inputs(run.model.encoder.encode(features), CPU)[:].numpy().astype(float)
    inputs += np.random.default_rng(0).normal(0, 0.01, inputs.shape)  # leaves every column a trace of an effect
    *slopes, offset = np.linalg.lstsq(
        np.c_[inputs, np.ones(len(inputs))], true_score(features["load"], features["crate"])
    )[0]
    lift = 50  # keeps the hidden unit positive, where its activation is linear
    one = {"weight_0": [slopes], "bias_0": [[offset + lift]], "weight_1": np.ones((len(levels), 1))}
    one["bias_1"] = logit(levels)[:, None] - lift
    one["embedding"] = np.random.default_rng(0).normal(0, 1e-3, (run.model.encoder.n_sparse, EMBEDDING_SIZE))
    one["projection"] = np.ones((1, EMBEDDING_SIZE))
    weights = {name: np.array([each, each], dtype=np.float32) for name, each in one.items()}
    network = replace(run.network, weights=weights)
    return replace(run, scorer=network, held_out=run.held_out.scored(network.predict(run.held_out.features)))


@cache
def parcel_model():
    return parcel_run().model_under(POLICY)


def parcel(**changes):
    """The typical parcel as one typed row, with these values in place of its own."""
    model = parcel_model()
    return model.encoder.typed(model.typical_row().assign(**changes))
