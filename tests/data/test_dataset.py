from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError
from bqr_core.data.dataset import Choice, Source, build_dataset


@pytest.fixture
def source():
    rng = np.random.default_rng(0)
    late = np.where(np.arange(60) % 3, "no", "yes").astype(object)
    late[[1, 4, 59]] = None
    frame = pd.DataFrame(
        {
            "order_id": [f"{number:05d}" for number in range(60)],
            "load": rng.normal(size=60),
            "depot": rng.choice(list("ABCDE"), 60),
            "year": 2024,
            "late": late,
        }
    )
    return Source.of("orders.csv", frame)


def test_unlabelled_rows_are_left_out_and_counted(source):
    dataset = build_dataset(source, Choice(target="late"))
    assert (len(dataset), dataset.labels.sum()) == (57, 20)
    assert set(range(60)) - set(dataset.source_rows) == {1, 4, 59}
    assert dataset.features["load"].tolist() == source.frame["load"].iloc[dataset.source_rows].tolist()
    assert any(note.startswith("3 unlabelled rows") for note in dataset.notes)


def test_the_model_gets_neither_target_identifier_constant_nor_dropped_column(source):
    dataset = build_dataset(source, Choice(target="late", drop=("depot",)))
    assert list(dataset.features) == [column.name for column in dataset.columns] == ["load"]
    assert list(dataset.left_out) == ["order_id", "depot", "year"]
    assert dataset.table["order_id"].iloc[0] == "00000"


def test_the_group_of_a_split_is_not_an_input(source):
    assert list(build_dataset(source, Choice(target="late", split_by="depot")).features) == ["load"]


def test_the_fingerprint_follows_everything_that_a_visitor_would_see(source):
    choice = Choice(target="late")
    edited = source.frame.copy()
    edited.loc[0, "order_id"] = "other"
    variants = [
        (source, choice),
        (replace(source, name="private.csv"), choice),
        (replace(source, frame=edited), choice),
        (source, replace(choice, positives=("no",))),
        (source, replace(choice, drop=("depot",))),
    ]
    fingerprints = [build_dataset(*variant).fingerprint for variant in variants]
    assert len(set(fingerprints)) == len(variants)
    assert build_dataset(source, replace(choice, positives=("YES",))).fingerprint == fingerprints[0]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"drop": ("late",)}, "is the target"),
        ({"split_by": "late"}, "is the target"),
        ({"drop": ("lod",)}, 'Did you mean "load"'),
        ({"drop": ("load", "depot")}, "No column is left"),
    ],
)
def test_an_impossible_choice_is_refused(source, settings, words):
    with pytest.raises(InputError, match=words):
        build_dataset(source, Choice(target="late", **settings))


def test_tables_that_differ_only_in_an_unlabelled_row_have_different_fingerprints(source):
    other = replace(source, frame=source.frame.assign(load=source.frame.load.where(source.frame.late.notna(), 9.0)))
    first, second = (build_dataset(each, Choice(target="late")) for each in (source, other))
    assert first.features.equals(second.features)
    assert first.fingerprint != second.fingerprint
