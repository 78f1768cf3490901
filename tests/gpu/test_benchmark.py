"""The GPU benchmark has to work on the day that a GPU is at hand, with only the packages that it names."""

import subprocess
import sys

TRIAL = """
import sys
sys.modules.update(dict.fromkeys(["streamlit", "plotly", "shap", "msgspec", "chardetng_py", "transformers"]))
from benchmarks import gpu, step
gpu.RECIPE, gpu.EXPLAINED, step.STEPS = gpu.Recipe(hidden_layer_sizes=(4,), max_epochs=1, device="cpu"), 2, 2
seconds = [wait[1:] for wait in gpu.waits(gpu.CPU, 500)]
assert len(seconds) == 3 and min(map(min, seconds)) > 0, seconds
"""


def test_it_times_every_wait_without_the_apps_packages():
    done = subprocess.run([sys.executable, "-c", TRIAL], capture_output=True, text=True)
    assert not done.returncode, done.stderr
