"""From starting the server to the first chart in Chromium, against a bare page that imports torch and draws one.

python -m benchmarks.cold_start
"""

import argparse
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

from benchmarks.markdown import print_heading, print_row
from benchmarks.serving import CHROMIUM_FLAGS, ROOT, find_chromium, serve

BARE_PAGE = """
import plotly.graph_objects as go
import streamlit as st
import torch

st.plotly_chart(go.Figure(go.Scatter(y=torch.arange(10).tolist())))
"""
QUIET = ("--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--server.fileWatcherType=none")


def seconds_to_first_chart(browser: Browser, script: Path, flags: Sequence[str] = ()) -> float:
    with browser.new_context() as context:  # so that nothing comes from the browser's cache
        page = context.new_page()
        started = time.monotonic()
        with serve([sys.executable, "-m", "streamlit", "run", str(script), *flags], cwd=script.parent) as server:
            page.goto(server.url, wait_until="commit")
            page.wait_for_selector(".js-plotly-plot .scatterlayer path.js-line", state="attached", timeout=120_000)
            return time.monotonic() - started


def compare(repeats: int = 5) -> float:
    """Our median time over the bare page's."""
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        chromium = find_chromium(playwright.chromium.executable_path)
        if not chromium:
            sys.exit("Chromium is missing: run `playwright install chromium`, or set BQR_CHROMIUM to its path.")
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        bare_script = Path(folder) / "bare.py"
        bare_script.write_text(BARE_PAGE)
        pairs = [
            (seconds_to_first_chart(browser, ROOT / "app.py"), seconds_to_first_chart(browser, bare_script, QUIET))
            for _ in range(repeats + 1)
        ][1:]  # the first pair fills the disk cache
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    print_heading("cold starts", "seconds to the first chart", "the bare page's", "ratio")
    print_row(repeats, f"{ours:.2f}", f"{bare:.2f}", f"{ours / bare:.2f}")
    return ours / bare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    compare(parser.parse_args().repeats)


if __name__ == "__main__":
    main()
