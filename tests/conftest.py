import os
import sys
from pathlib import Path

import pytest
import torch

torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def _keep_main_module(monkeypatch):
    """Streamlit's AppTest leaves its script as ``__main__``, which any process spawned later would run again."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public tables, which are not part of the repository."""
    if not os.environ.get("BQR_DATA_DIR"):
        pytest.skip("set BQR_DATA_DIR to the folder that holds paper/, messy/, cases/ and text_and_images/")
    return Path(os.environ["BQR_DATA_DIR"]).resolve()
