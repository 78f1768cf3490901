"""Every view that can use a GPU says so when that fails."""

import pytest
import torch

from tests.gpu.pretended import pretend

QUICK = {"data": "d4", "rows": 200, "members": 1, "epochs": 1, "layers": 8, "seed": 496}
VIEWS = [
    ("train", {}),
    ("decide", {}),
    ("noise", {}),
    ("noise", {"lab": "labels"}),
    ("bands", {"bands": "cuts"}),
    ("confidence", {"trust": 1}),
    ("explain", {}),
    ("learning_rates", {"race_epochs": 10}),
]


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine on which CUDA fails")
@pytest.mark.parametrize(("path", "link"), VIEWS)
def test_a_failing_gpu_is_named_also_when_the_result_is_cached(open_page, monkeypatch, path, link):
    settings = QUICK | {"data_seed": VIEWS.index((path, link))}
    if path not in ("train", "decide"):  # the model itself trains without trouble, and the GPU fails later
        open_page("train", **settings)
    pretend(monkeypatch, cuda=1)
    for _ in range(2):
        notices = [warning.value for warning in open_page(path, **settings, **link).warning]
        assert sum("Running on the CPU: the GPU (cuda) failed" in notice for notice in notices) == 1
