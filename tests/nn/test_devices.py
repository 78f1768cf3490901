import numpy as np
import pytest
import torch

from bqr_core import BQRClassifier, InputError, explain, make_dataset
from bqr_core.cli import main
from bqr_core.nn import devices
from bqr_core.work import Progress, drain
from tests.gpu.pretended import PretendedGpu, pretend


@pytest.mark.parametrize(("machine", "chosen"), [({"cuda": 1}, "cuda"), ({"macos": 15}, "cpu"), ({}, "cpu")])
def test_auto_takes_cuda_or_the_cpu(monkeypatch, machine, chosen):
    pretend(monkeypatch, **machine)
    device = devices.choose_device("auto")
    assert (device.name, device.fell_back, device.card_unused) == (chosen, False, False)


@pytest.mark.parametrize(("macos", "chosen"), [(14, "cpu"), (15, "mps"), (26, "mps")])
def test_an_apple_gpu_needs_macos_15(monkeypatch, macos, chosen):
    pretend(monkeypatch, macos=macos)
    device = devices.choose_device("mps")
    assert (device.name, device.fell_back, "macOS 15" in device.description) == (chosen, macos < 15, macos < 15)


@pytest.mark.parametrize(("build", "advice"), [(None, "Install a CUDA build"), ("13.0", "a driver for CUDA 13.0")])
def test_a_card_that_torch_cannot_use_gets_what_to_install(monkeypatch, capsys, build, advice):
    pretend(monkeypatch, card=True)
    monkeypatch.setattr("torch.version.cuda", build)
    assert main(["fit", "--sample", "d1", "--rows", "200", "--epochs", "1", "--json"]) == 0
    assert advice in capsys.readouterr().out


def test_an_absent_device_falls_back_and_an_unknown_one_is_refused(monkeypatch):
    pretend(monkeypatch, cuda=1)
    assert "cuda:1 was asked for" in devices.choose_device("cuda:1").description
    with pytest.raises(InputError, match="device must be"):
        devices.choose_device("abacus")


def test_running_out_of_memory_starts_again_on_the_cpu(monkeypatch, caplog):
    def work(device):
        yield Progress(0.5)
        if device.type == "cuda":
            raise torch.OutOfMemoryError("CUDA out of memory")
        return device.type

    pretend(monkeypatch, cuda=1)
    result, device = drain(devices.on_device("auto", work))
    assert (result, device.fell_back) == ("cpu", True)
    assert "ran out of memory" in device.description
    assert "OutOfMemoryError('CUDA out of memory')" in caplog.text


@pytest.mark.parametrize("corrupts", ["bmm", "baddbmm", "lerp_"])
def test_numbers_that_are_not_finite_are_computed_again_on_the_cpu(monkeypatch, corrupts):
    X, y = make_dataset("d1", n_rows=200, random_state=0)
    expected = BQRClassifier(max_epochs=2, random_state=0, device="cpu").fit(X, y).predict_proba(X)
    pretend(monkeypatch, cuda=1)
    with PretendedGpu("cuda", corrupts), pytest.warns(RuntimeWarning, match="gave numbers that are not finite"):
        found = BQRClassifier(max_epochs=2, random_state=0).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(found, expected)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine on which CUDA fails")
def test_the_estimator_survives_a_gpu_that_fails(monkeypatch):
    X, y = make_dataset("d1", n_rows=200, random_state=0)
    expected = BQRClassifier(max_epochs=2, random_state=0, device="cpu").fit(X, y).predict_proba(X)
    pretend(monkeypatch, cuda=1)
    with pytest.warns(RuntimeWarning, match="Running on the CPU: the GPU") as notices:
        model = BQRClassifier(max_epochs=2, random_state=0).fit(X, y)
        np.testing.assert_array_equal(model.predict_proba(X), expected)
        explain(model, X[:3])
    assert sum("Running on the CPU" in str(notice.message) for notice in notices) == 3
