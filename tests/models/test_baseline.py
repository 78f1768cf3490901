import struct
import zlib

import numpy as np
import pandas as pd

from bqr_core.data.reading import ReadOptions
from bqr_core.models.baseline import fingerprints, unpacked
from bqr_core.models.file.storage import model_bytes, parse_model
from bqr_core.scoring.new_rows import read_new_rows
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.monitor.handover import model_to_save
from tests import loans


def test_fingerprints_never_change():
    """Saved models hold them. These follow docs/model-file.md, in plain integers."""

    def by_hand(*cells):
        state = 0
        for cell in cells:
            bits = zlib.crc32(cell) if isinstance(cell, bytes) else int.from_bytes(struct.pack("<d", cell), "little")
            state = (state ^ bits) * 0x9E3779B97F4A7C15 % 2**64
            state ^= state >> 32
        return state % 2**32

    rows = pd.DataFrame({"c": [" Shop", None], "a": [1.5, np.nan], "b": pd.to_datetime(["1970-01-02", None])})
    assert fingerprints(rows).tolist() == [by_hand(1.5, 86_400.0, b"shop"), by_hand(np.inf, np.inf, b"")]


def test_rows_on_a_grid_have_distinct_fingerprints():
    grid = pd.DataFrame(np.indices((20, 20, 20)).reshape(3, -1).T.astype(float), columns=["a", "b", "c"])
    assert len(set(fingerprints(grid))) == len(grid)


def test_a_saved_model_knows_its_rows_in_another_spelling():
    run = loans.trained()
    model = model_to_save(run, decide(run, Goal(max_missed=0.2, in_each_group=True)))
    saved = parse_model(model_bytes(model))
    content = loans.table().iloc[:, ::-1].to_csv(index=False, sep=";", decimal=",").encode()
    prints = fingerprints(read_new_rows(saved, content, ReadOptions()).typed[saved.encoder.names])
    assert saved.baseline == model.baseline
    assert np.isin(prints[run.split.train], unpacked(saved.baseline.trained)).all()
    assert np.isin(prints[run.split.held_out], unpacked(saved.baseline.tested)).all()
    assert saved.baseline.groupings[0].promised == ("north", "south")
