import numpy as np
import pytest
import torch

from bqr_core import BQRClassifier, InputError, explain, make_dataset
from bqr_core.nn import devices
from bqr_core.work import Progress, drain


def pretend(monkeypatch, *present):
    monkeypatch.setattr(devices, "available_devices", lambda: [*present, "cpu"])


@pytest.mark.parametrize(("present", "chosen"), [(("cuda", "mps"), "cuda"), (("mps",), "mps"), ((), "cpu")])
def test_auto_takes_the_best_device(monkeypatch, present, chosen):
    pretend(monkeypatch, *present)
    device = devices.choose_device("auto")
    assert (device.name, device.fell_back) == (chosen, False)
    assert ("no GPU" in device.description) == (chosen == "cpu")


def test_an_absent_device_falls_back_and_an_unknown_one_is_refused(monkeypatch):
    pretend(monkeypatch)
    assert "cuda:1 was asked for" in devices.choose_device("cuda:1").description
    with pytest.raises(InputError, match="device must be"):
        devices.choose_device("abacus")


def test_running_out_of_memory_starts_again_on_the_cpu(monkeypatch):
    def work(device):
        yield Progress(0.5)
        if device.type == "cuda":
            raise torch.OutOfMemoryError("CUDA out of memory")
        return device.type

    pretend(monkeypatch, "cuda")
    result, device = drain(devices.on_device("auto", work))
    assert (result, device.fell_back) == ("cpu", True)
    assert "ran out of memory" in device.description


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine on which CUDA fails")
def test_the_estimator_survives_a_gpu_that_fails(monkeypatch):
    X, y = make_dataset("d1", n_rows=200, random_state=0)
    expected = BQRClassifier(max_epochs=2, random_state=0, device="cpu").fit(X, y).predict_proba(X)
    pretend(monkeypatch, "cuda")
    with pytest.warns(RuntimeWarning, match="Running on the CPU: the GPU") as notices:
        model = BQRClassifier(max_epochs=2, random_state=0).fit(X, y)
        np.testing.assert_array_equal(model.predict_proba(X), expected)
        explain(model, X[:3])
    assert sum("Running on the CPU" in str(notice.message) for notice in notices) == 3
