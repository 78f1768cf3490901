"""Both examples, run as scripts on tiny generated data that any working network can learn."""

import ast
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bqr_core

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run_example(monkeypatch, capsys):
    """Run a script, and give back its table as {rate: cells}."""

    def run(script, *arguments):
        monkeypatch.syspath_prepend(EXAMPLES)
        monkeypatch.setattr("sys.argv", [script, *map(str, arguments), "--device", "cpu"])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("| ")]
        header, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
        return {row[0]: dict(zip(header, row, strict=True)) for row in rows}

    return run


def write_images(path, rows):
    rng, parts = np.random.default_rng(0), {}
    for part, count in {"train": rows, "val": 16, "test": 16}.items():
        labels = np.arange(count)[:, None] % 2
        parts[f"{part}_labels"] = labels
        parts[f"{part}_images"] = (rng.integers(0, 100, (count, 8, 8)) + 150 * labels[..., None]).astype(np.uint8)
    np.savez(path, **parts)
    return path


def test_lstm_learns_a_telling_word_sooner_at_the_adaptive_rate(run_example, tmp_path):
    labels = np.arange(200) % 2
    sentences = [f"the {noun} was {'good' if y else 'bad'}" for noun, y in zip("abcde" * 40, labels, strict=True)]
    pd.DataFrame({"sentence": ["?!", *sentences], "positive": [0, *labels]}).to_csv(tmp_path / "s.csv")
    table = run_example("lstm_sentences.py", tmp_path / "s.csv", "--epochs", 12, "--hidden", 8)
    assert list(table) == ["0.01", "0.1", "1.0", "adaptive"]
    assert float(table["adaptive"]["test accuracy"]) > 0.95
    assert table["adaptive"]["epochs to target"].isdigit()
    assert table["0.01"]["epochs to target"] == "over 12"


def test_resnet_tells_bright_from_dark(run_example, tmp_path):
    table = run_example("resnet_images.py", write_images(tmp_path / "i.npz", 129), "--epochs", 6, "--width", 2)
    assert float(table["adaptive"]["test accuracy"]) > 0.9


@pytest.mark.parametrize("shape", [["--depth", 50], ["--densenet"]])
def test_deeper_networks_train_and_get_a_rate(run_example, tmp_path, shape):
    table = run_example("resnet_images.py", write_images(tmp_path / "i.npz", 8), "--epochs", 2, "--width", 2, *shape)
    assert float(table["adaptive"]["last rate"]) not in (0, 0.1)


@pytest.mark.parametrize("script", ["lstm_sentences.py", "resnet_images.py"])
def test_missing_file_is_named(run_example, capsys, script):
    with pytest.raises(SystemExit):
        run_example(script, "absent.file")
    assert "cannot read" in capsys.readouterr().err


def test_examples_use_public_names_only():
    nodes = [node for file in EXAMPLES.glob("*.py") for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("bqr_")]
    assert {node.module for node in imports} == {"bqr_core"}
    assert {alias.name for node in imports for alias in node.names} <= set(bqr_core.__all__)
