"""The real app on a loopback port, for benchmarks and browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
BQR_APP = (sys.executable, "-m", "bqr_core.cli", "app")
# With no screen, Chromium would emulate a GPU, which is far slower than drawing without one.
CHROMIUM_FLAGS = ("--disable-gpu", "--disable-gpu-rasterization", "--disable-software-rasterizer")


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    port: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until_listening(process: subprocess.Popen[bytes], port: int, seconds: float = 240) -> bool:
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        connection = HTTPConnection("127.0.0.1", port, timeout=seconds)
        with suppress(OSError):
            connection.request("HEAD", "/_stcore/health")
            connection.getresponse()
            connection.close()
            return True
        time.sleep(0.02)
    return False


@contextmanager
def serve(
    command: Sequence[str] = BQR_APP, *, port: int = 0, cwd: Path = ROOT, env: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Run a Streamlit server until the block ends."""
    port = port or free_port()
    settings = {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"}
    with TemporaryDirectory() as folder, (log := Path(folder) / "server.log").open("wb") as output:
        process = subprocess.Popen(
            command, cwd=cwd, env={**os.environ, **settings, **(env or {})}, stdout=output, stderr=output
        )
        try:
            if not wait_until_listening(process, port):
                raise RuntimeError(f"The server did not start:\n{log.read_text()}")
            yield Server(process, port, log)
        finally:
            process.kill()
            process.wait()


def serve_checkout(folder: Path, **env: str) -> AbstractContextManager[Server]:
    """The app of another checkout, such as an earlier release, as a peer."""
    return serve(cwd=folder, env=env | {"PYTHONPATH": str(folder.resolve())})


def find_chromium(playwrights_own: str) -> str | None:
    """The browser named by BQR_CHROMIUM, or one on the PATH, or the one that Playwright has installed."""
    names = [os.environ["BQR_CHROMIUM"]] if os.environ.get("BQR_CHROMIUM") else [*_CHROMIUM_NAMES, playwrights_own]
    return next(filter(None, map(shutil.which, names)), None)


_CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
