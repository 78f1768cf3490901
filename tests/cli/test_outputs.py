"""The command in a pipeline. Each test runs a real process, since a shell's files and signals cannot be pretended."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bqr_core.cli import main
from bqr_core.models.file.storage import model_bytes
from tests.parcels import as_csv, parcel_model, parcels

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's devices")

ROOT = Path(__file__).parents[2]
PREDICT = "predict model.bqr new.csv"
FIT = "fit new.csv --target damaged --epochs 1 --members 1 --layers 4"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    Path("model.bqr").write_bytes(model_bytes(parcel_model()))
    Path("new.csv").write_bytes(as_csv(parcels(60, seed=1)))
    Path("old").write_bytes(b"earlier\n")


def start(words, stdout=subprocess.DEVNULL):
    command = [sys.executable, "-m", "bqr_core.cli", *words.split()]
    return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, text=True)


def ending(process):
    errors = process.communicate(timeout=240)[1]
    return process.returncode, errors


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize("command", [PREDICT, f"{FIT} --json"])
def test_a_file_sent_to_stdout_is_appended_and_has_it_to_itself(command):
    with Path("old").open("ab") as appended:
        status, summary = ending(start(f"{command} --out /dev/stdout", appended))
    assert main([*command.split(), "--out", "alone"]) == status == 0
    assert Path("old").read_bytes() == b"earlier\n" + Path("alone").read_bytes()
    assert summary


@pytest.mark.parametrize("command", [f"{PREDICT} --out /dev/stdout", f"{FIT} --out old --report /dev/stdout", "--help"])
def test_a_closed_pipe_ends_it_quietly(command):
    before, (reader, writer) = files(), os.pipe()
    os.close(reader)
    process = start(command, writer)
    os.close(writer)
    assert ending(process) == (141, "")
    assert files() == before


@pytest.mark.parametrize(
    ("command", "named"),
    [
        (f"{PREDICT} --out /dev/stdout", "/dev/stdout"),
        (f"{FIT} --out /dev/full --report old", "/dev/full"),
        ("inspect new.csv", "The standard output"),
        ("--help", "The standard output"),
    ],
)
def test_a_full_disk_is_one_line(command, named):
    before = files()
    with Path("/dev/full").open("wb") as full:
        status, errors = ending(start(command, full))
    assert (status, errors.count("\n")) == (2, 1)
    assert errors.startswith(f"bqr: {named} cannot be written (No space left")
    assert files() == before


@pytest.mark.parametrize(
    ("command", "number"),
    [
        ("predict model.bqr many.csv --out old", signal.SIGTERM),
        (f"{FIT} --out old --report unread", signal.SIGHUP),
    ],
)
def test_a_terminated_run_leaves_no_draft(command, number):
    header, _, rows = Path("new.csv").read_bytes().partition(b"\n")
    Path("many.csv").write_bytes(header + b"\n" + rows * 2000)
    os.mkfifo("unread")  # holds the command up between its two files
    before, usual = files(), signal.signal(number, signal.SIG_DFL)  # the child would inherit nohup's deafness
    process = start(command)
    signal.signal(number, usual)
    while process.poll() is None and not list(Path().glob(".*.part")):
        time.sleep(0.005)
    process.send_signal(number)
    assert ending(process) == (-number, "")
    assert files() == before
