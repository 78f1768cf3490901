"""deploy/nginx.conf in a real nginx on loopback, and the app installed from its wheel."""

import base64
import hashlib
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.serving import ROOT, free_port, serve, wait_until_listening
from bqr_core.data.drawings.drawing import MOST_POINTS, Drawing
from tests.browser.conftest import unavailable

LOGIN = {"username": "class", "password": "only for this test"}
SECRET = secrets.token_hex(32)
STREAM = "/bqr/_stcore/stream"
BASIC = {"Authorization": "Basic " + base64.b64encode(":".join(LOGIN.values()).encode()).decode()}


@pytest.fixture
def nginx(tmp_path):
    program = shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    if not program:
        unavailable("nginx is missing: on Debian, apt-get install nginx")

    @contextmanager
    def in_front_of(*replicas, secret=SECRET):
        """The repository's configuration, with only its ports and the paths of its two files changed."""
        port, site = free_port(), (ROOT / "deploy" / "nginx.conf").read_text()
        digest = base64.b64encode(hashlib.sha1(LOGIN["password"].encode()).digest()).decode()
        (tmp_path / "passwords").write_text(f"{LOGIN['username']}:{{SHA}}{digest}\n")
        (tmp_path / "secret").write_text(f'set $bqr_secret "{secret}";\n')
        for old, new in {
            "listen 80;": f"listen 127.0.0.1:{port};",
            "server 127.0.0.1:8501;": " ".join(f"server 127.0.0.1:{replica};" for replica in replicas),
            "/etc/nginx/bqr.htpasswd": str(tmp_path / "passwords"),
            "/etc/nginx/bqr.secret": str(tmp_path / "secret"),
        }.items():
            assert site.count(old) == 1
            site = site.replace(old, new)
        folders = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; error_log error.log warn; pid nginx.pid; events {}\n"
            f"http {{ access_log off; {folders}\n{site} }}"
        )
        process = subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"])
        try:
            assert wait_until_listening(process, port)
            yield port
        finally:
            process.terminate()
            process.wait()

    return in_front_of


def ask(port, path="/bqr/", method="GET", **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request(method, path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.headers, response.read()


class Replica(BaseHTTPRequestHandler):
    """Stands in for the app, and says which one it is."""

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if self.path == "/bqr/" else "text/javascript")
        self.end_headers()
        self.wfile.write(str(self.server.server_port).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def replicas():
    with ExitStack() as stack:
        servers = [stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Replica)) for _ in range(2)]
        for server in servers:
            Thread(target=server.serve_forever, args=(0.01,)).start()
            stack.callback(server.shutdown)
        yield [server.server_port for server in servers]


def test_the_password_earns_a_cookie_that_opens_the_websocket_and_nothing_else(nginx, replicas):
    with nginx(*replicas) as port:
        (earned,) = (one for one in ask(port, **BASIC)[1].get_all("Set-Cookie") if one.startswith("bqr_pass="))
        cookie = earned.partition(";")[0]
        assert "HttpOnly" in earned
        assert ask(port, STREAM, Cookie=cookie)[0] == 200
        for path in ("/bqr/", "/bqr/media/model.bqr", f"{STREAM}/more"):
            assert ask(port, path, Cookie=cookie)[0] == 401
        for wrong in ("", "bqr_pass=", cookie[:-1], f"{cookie}0", f"bqr_pass={secrets.token_hex(32)}"):
            assert ask(port, STREAM, Cookie=wrong)[0] == 401
        # nginx redirects /bqr before it asks for the password, and a shared cache may keep a script.
        for path, headers in (("/bqr/", {}), ("/bqr", {}), (STREAM, {}), ("/bqr/web/chart.js", BASIC)):
            assert SECRET not in str(ask(port, path, **headers)[1])


def test_nginx_passes_the_link_of_the_largest_drawing(nginx, replicas):
    link = f"/bqr/playground?data=drawing&drawing={Drawing('points', ((0, 0, 0),) * MOST_POINTS).code}"
    with nginx(*replicas) as port:
        assert ask(port, link, **BASIC, Referer=f"http://127.0.0.1:{port}{link}")[0] == 200


@pytest.mark.parametrize("secret", ["", "RANDOM"])
def test_a_missing_or_short_secret_opens_nothing(nginx, replicas, secret):
    with nginx(*replicas, secret=secret) as port:
        assert ask(port, STREAM, Cookie=f"bqr_pass={secret}")[0] == 401
        assert ask(port, STREAM, **BASIC)[0] == 200


def test_nginx_wants_the_password_bounds_uploads_and_keeps_a_browser_on_one_replica(nginx, replicas):
    with nginx(*replicas) as port:
        assert ask(port)[0] == 401
        assert ask(port, "/bqr", **BASIC)[1]["Location"] == "/bqr/"
        assert ask(port, method="PUT", **BASIC, **{"Content-Length": str(2**30)})[0] == 413
        reached = set()
        for _ in range(30):
            _, headers, first = ask(port, **BASIC)
            cookie = headers["Set-Cookie"].partition(";")[0]
            assert {ask(port, **BASIC, Cookie=cookie)[2] for _ in range(3)} == {first}
            reached.add(first)
        assert len(reached) == 2


@pytest.fixture
def installed(tmp_path):
    """``bqr app`` from the wheel. The wheel alone is installed: its dependencies are this environment's."""
    for arguments in (
        ["build", "--wheel", "--no-isolation", "--outdir", tmp_path / "dist", ROOT],
        ["pip", "install", "--no-deps", "--no-index", "-f", tmp_path / "dist", "-t", tmp_path / "site", "bqr-explorer"],
    ):
        subprocess.run([sys.executable, "-m", *arguments], check=True, capture_output=True)
    (tmp_path / "elsewhere").mkdir()
    return tmp_path / "site"


def test_the_wheel_runs_behind_nginx_takes_an_upload_and_recovers_from_a_restart(installed, nginx, new_visitor):
    folder, port = installed.parent, free_port()
    rows = "".join(f"{n % 17},{'padding' * 1000},{'left' if n % 17 > 8 else 'stayed'}\n" for n in range(300))
    (folder / "pupils.csv").write_text("absences,note,outcome\n" + rows)  # twice what nginx lets through by default
    (folder / "samples").mkdir()
    (folder / "samples" / "plants.csv").write_text(
        "light,grew\n" + "".join(f"{n % 9},{n % 9 > 4}\n" for n in range(200))
    )

    def start():
        command = [sys.executable, installed / "bin" / "bqr", "app", "--samples", "../samples"]
        environment = {"PYTHONPATH": str(installed), "STREAMLIT_SERVER_BASE_URL_PATH": "bqr"}
        return serve(command, port=port, cwd=folder / "elsewhere", env=environment)

    def upload_pupils():
        app.go("Data").page.locator("input[type=file]").set_input_files(folder / "pupils.csv")
        expect(app.page.get_by_test_id("stSidebar")).to_contain_text("pupils.csv")

    with nginx(port) as front:
        app = new_visitor(f"http://127.0.0.1:{front}/bqr/", http_credentials=LOGIN)
        with start() as server:
            app.open("train?data=plants&epochs=5")  # the server's very first page is a deep link
            assert app.chart("learning")["layout"]["xaxis"]["title"]["text"] == "light"
            assert str(installed) in " ".join(psutil.Process(server.process.pid).cmdline())
            assert [link.laddr.ip for link in listening(server)] == ["127.0.0.1"]

            upload_pupils()
            app.settle().go("Train").page.reload()
            assert app.settle().chart("learning")["layout"]["xaxis"]["title"]["text"] == "absences"
            assert "temporary file" not in (folder / "error.log").read_text()

            stranger = like_safari(new_visitor(app.url)).open(app.page.url.removeprefix(app.url))
            assert "file is needed" in stranger.text
            assert "absences" not in stranger.page.content()
            stranger.page.close()

        with start():
            expect(app.page.get_by_text("file is needed")).to_be_visible()
            assert app.settle().chart("learning")["layout"]["xaxis"]["title"]["text"] == "x"
            upload_pupils()


def like_safari(app):
    """It sends the password with every request but the WebSocket's, which Playwright's routes do not see."""
    app.page.route("**/*", lambda route: route.continue_(headers=route.request.headers | BASIC))
    return app


def listening(server):
    return [link for link in psutil.Process(server.process.pid).net_connections() if link.status == "LISTEN"]
