import json
import shutil
import subprocess
import sys
import threading
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from bqr_core.errors import InputError
from bqr_core.pretrained import digest_of, download, encode, find, is_here, offered, vectors, vectors_of
from bqr_core.work import Call, Needs, Progress, drain
from tests.gpu.pretended import PretendedGpu, pretend
from tests.tiny_encoders import english_encoder, tiny_picture_encoder, tiny_text_encoder

RNG = np.random.default_rng(0)


def fresh_texts(count, words=8):
    return [" ".join("".join(RNG.choice(list("abcdefgh"), 5)) for _ in range(words)) for _ in range(count)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_text_encoder(tmp_path_factory.mktemp("host") / "tiny")


@pytest.fixture
def tiny(folder, monkeypatch):
    monkeypatch.setenv("BQR_TEXT_ENCODERS", str(folder))
    return find("text", "tiny")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))


def steps_of(work):
    steps, reply = [], None
    try:
        while True:
            steps.append(step := work.send(reply))
            reply = step.function() if isinstance(step, Call) else None
    except StopIteration as finished:
        return steps, finished.value


def encodes_any(pretrained, items):
    return any(isinstance(step, Needs) for step in steps_of(encode(pretrained, items))[0])


def test_only_what_the_host_lists_can_be_named(folder, monkeypatch):
    assert find("text", "pretrained") == find("text", "sentence-transformers/all-MiniLM-L6-v2") == offered("text")[0]
    for name in ("someone/else", str(folder), "dinov2-small"):
        with pytest.raises(InputError, match=r"not allowed here.*BQR_TEXT_ENCODERS"):
            find("text", name)
    monkeypatch.setenv("BQR_TEXT_ENCODERS", f"{folder}, someone/else")
    assert [one.name for one in offered("text")] == ["tiny", "else"]
    monkeypatch.setenv("BQR_TEXT_ENCODERS", "none")
    with pytest.raises(InputError, match="No pretrained encoder"):
        find("text", "pretrained")


def test_using_an_absent_encoder_does_not_download_it(empty_cache, tmp_path):
    assert not is_here(offered("text")[0])
    with pytest.raises(InputError, match=r"not been downloaded.*hf download sentence-transformers/all-MiniLM-L6-v2"):
        vectors_of(offered("text")[0], ["hello"])
    assert not list(tmp_path.iterdir())


def test_offline_the_download_says_what_to_do(empty_cache, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=r"could not be fetched.*BQR_TEXT_ENCODERS"):
        drain(download(offered("text")[0]))


def test_a_download_shows_its_size_and_stops_when_closed(empty_cache, monkeypatch):
    ended = threading.Event()

    def endless(name, file, tqdm_class):
        bar = tqdm_class()
        try:
            while not ended.wait(0.01):
                bar.update(1000)
        finally:
            ended.set()

    monkeypatch.setattr("huggingface_hub.hf_hub_download", endless)
    work, reply = download(offered("text")[0]), None
    while not (isinstance(step := work.send(reply), Progress) and step.done > 0):
        reply = step.function() if isinstance(step, Call) else None
    assert "91 MB" in step.text
    work.close()
    assert ended.wait(30)


def test_without_the_extra_the_error_says_how_to_get_it(tiny, monkeypatch):
    monkeypatch.setattr("bqr_core.pretrained.files.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install .*\[pretrained\]"):
        vectors_of(tiny, ["hello"])


def test_the_app_starts_without_the_encoders_libraries():
    code = "import sys, bqr_ui, bqr_core.cli.fitting, bqr_core.pretrained; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert "bqr_core.pretrained" in loaded.stdout.split()
    assert not {"transformers", "tokenizers", "huggingface_hub"} & set(loaded.stdout.split())


def test_other_weights_under_the_same_name_are_refused(tiny, folder, tmp_path):
    digest = digest_of(tiny)
    copy = replace(tiny, source=str(shutil.copytree(folder, tmp_path / "copy" / "tiny")), digest=digest)
    assert np.allclose(vectors_of(copy, ["abc"]), vectors_of(tiny, ["abc"]))
    other = replace(copy, source=str(tiny_text_encoder(tmp_path / "tiny", seed=1)))
    with pytest.raises(InputError, match=f"another version.*{digest[:12]}"):
        vectors_of(other, ["abc"])


def test_pickles_and_code_in_a_folder_are_never_loaded(tiny, folder, tmp_path):
    pickled = shutil.copytree(folder, tmp_path / "pickled")
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    with pytest.raises(InputError, match=r'lacks "model\.safetensors"'):
        vectors_of(replace(tiny, source=str(pickled)), ["abc"])
    coded = shutil.copytree(folder, tmp_path / "coded")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (coded / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (coded / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="cannot be loaded"):
        vectors_of(replace(tiny, source=str(coded)), ["abc"])
    assert not (tmp_path / "ran").exists()


def test_encoding_takes_turns_declares_its_memory_and_happens_once(tiny):
    texts = fresh_texts(200)
    steps, held = steps_of(encode(tiny, texts))
    done = [step.done for step in steps if isinstance(step, Progress)]
    assert len(done) > 5 and done == sorted(done)
    assert max(step.memory for step in steps if isinstance(step, Needs)) > np.array(held).nbytes
    assert not encodes_any(tiny, texts[::-1])
    assert np.array_equal(vectors_of(tiny, texts[::-1]), held[::-1])


def test_vectors_stay_while_they_are_held_and_otherwise_within_a_bound(tiny, monkeypatch):
    monkeypatch.setattr(vectors, "_latest", deque(maxlen=10))
    texts = fresh_texts(30)
    held = drain(encode(tiny, texts))
    assert not encodes_any(tiny, texts)
    del held
    assert not encodes_any(tiny, texts[-10:])
    assert encodes_any(tiny, texts[:1])


def test_a_vector_depends_on_all_of_its_own_text_and_on_no_other(tiny):
    from bqr_core.pretrained.networks import load

    (long,) = fresh_texts(1, words=200)
    texts = ["", "abc", "half \ud800", long, f"{long} zzzzz"]
    together = load(tiny)(texts, torch.device("cpu"))
    alone = np.vstack([load(tiny)([text], torch.device("cpu")) for text in texts])
    assert np.allclose(together, alone, atol=1e-6)
    assert np.abs(together[-1] - together[-2]).max() > 1e-4


def test_pictures_of_any_size_are_encoded(tmp_path, monkeypatch):
    monkeypatch.setenv("BQR_PICTURE_ENCODERS", str(tiny_picture_encoder(tmp_path / "eye")))
    red = [np.full((*size, 3), (200, 0, 0), dtype=np.uint8) for size in ((10, 30), (300, 240))]
    small, large, blue = vectors_of(find("pictures", "pretrained"), [*red, red[0][..., ::-1]])
    assert np.allclose(small, large, atol=1e-6) and not np.allclose(small, blue, atol=1e-3)


def test_a_gpu_gives_the_same_vectors(tiny, monkeypatch):
    from bqr_core.pretrained.networks import load

    texts = fresh_texts(5)
    expected = load(tiny)(texts, torch.device("cpu"))
    pretend(monkeypatch, cuda=1)
    with PretendedGpu("cuda") as gpu:
        steps, held = steps_of(encode(tiny, texts, "cuda"))
    assert gpu.operations and Needs(gpu=True) in steps and {type(step) for step in steps} == {Progress, Call, Needs}
    assert np.allclose(held, expected, atol=1e-6)


def test_the_english_encoder_agrees_with_its_publishers_recipe():
    from transformers import AutoModel, AutoTokenizer

    from bqr_core.pretrained.files import folder_of

    english, texts = english_encoder(), ["The soup was cold.", "My soup wasn't warm at all!", "Trains run on time."]
    tokens = AutoTokenizer.from_pretrained(folder_of(english))
    network = AutoModel.from_pretrained(folder_of(english))
    means = [network(**tokens(text, return_tensors="pt")).last_hidden_state[0].mean(0).detach() for text in texts]
    ours = vectors_of(english, texts)
    assert np.allclose(ours, [mean / mean.norm() for mean in means], atol=1e-5)
    assert ours[0] @ ours[1] > ours[0] @ ours[2] + 0.3
