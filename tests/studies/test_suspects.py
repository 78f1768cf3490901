import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.samples import load_sample
from bqr_core.records import Recipe
from bqr_core.studies.suspects import find_suspects
from bqr_core.work import drain


def test_planted_flips_are_found_at_least_as_well_as_by_a_standard_model():
    dataset = load_sample("breast_cancer")
    found = drain(find_suspects(dataset, Recipe(), planted_share=0.2))
    margins = cross_val_predict(LogisticRegression(), scale(dataset.features), found.labels, method="decision_function")
    peers_list = np.argsort(np.where(found.labels, margins, -margins))[: found.planted.sum()]
    assert found.precision.value >= max(found.planted[peers_list].mean(), 0.8)


def test_the_list_points_at_the_files_own_rows():
    size = np.random.default_rng(0).normal(size=300)
    size[40], size[200] = 2.0, -2.0
    labels = np.where(size > 0, "large", "small").astype(object)
    labels[[40, 200]], labels[:10] = ["small", "large"], None
    source = Source.of("parts", pd.DataFrame({"size": size, "bqr_row": "mine", "kind": labels}))
    table = drain(find_suspects(build_dataset(source, Choice(target="kind", positives=("large",))), Recipe())).table()
    first = table[:2].sort_values("bqr_row")
    assert first[["bqr_row", "size", "kind"]].to_numpy().tolist() == [[41, 2.0, "small"], [201, -2.0, "large"]]
    assert (first["bqr_probability"] > 0.5).tolist() == [True, False]
    assert list(table.columns) == [
        *("bqr_rank", "bqr_row", "bqr_label", "bqr_prediction", "bqr_probability"),
        *("size", "bqr_row (in the file)", "kind"),
    ]
