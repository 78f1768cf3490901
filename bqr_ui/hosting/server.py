"""What the web server does besides Streamlit: the visitor's cookie, the browser's scripts, and housekeeping."""

import asyncio
import ctypes
import gzip
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.resources import files

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bqr_ui.components import PLOTLY_FILE
from bqr_ui.hosting import visitors
from bqr_ui.hosting.room import ROOM
from bqr_ui.navigation import page_file
from bqr_ui.runs import prepare_home

# With this, the browser itself refuses anything from another host, whatever a table's text may smuggle into a page.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:"
_SCRIPTS = {file.name: file for file in (files("bqr_ui") / "web").iterdir() if file.name.endswith(".js")}
_SHORTCUTS = {b"accept-encoding", b"if-modified-since", b"if-none-match"}
_SWEEP_SECONDS = 10


class VisitorMiddleware:
    """Hands each browser its cookie with the first page, and counts its open connections."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        known = visitors.id_in(HTTPConnection(scope).cookies) if scope["type"] != "lifespan" else None

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _add_headers(MutableHeaders(scope=message), scope, known)
            await send(message)

        if scope["type"] == "websocket" and known:
            with ROOM.connected(known):
                await self.app(scope, receive, send)
        else:
            await self.app(scope, receive, send_with_headers)


class HistoryMiddleware:
    """Puts web/history.js in the head of Streamlit's page, since a component would load too late."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "text/html" not in HTTPConnection(scope).headers.get("accept", ""):
            return await self.app(scope, receive, send)
        is_page = False

        async def send_with_script(message: Message) -> None:
            nonlocal is_page
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                is_page = "text/html" in headers.get("content-type", "") and "content-disposition" not in headers
                if is_page:
                    del headers["content-length"]
            elif is_page:
                script = f'<head><script src="{_base()}/web/history.js"></script>'.encode()
                message["body"] = message.get("body", b"").replace(b"<head>", script, 1)
            await send(message)

        # The page is small. Have it sent whole and unzipped, so that it can be added to.
        asked = [pair for pair in scope["headers"] if pair[0] not in _SHORTCUTS]
        return await self.app({**scope, "headers": asked}, receive, send_with_script)


def _add_headers(headers: MutableHeaders, scope: Scope, known: str | None) -> None:
    asked = HTTPConnection(scope).headers
    if "text/html" not in headers.get("content-type", ""):
        return
    headers["Content-Security-Policy"] = _POLICY
    headers["Link"] = f"<{_base()}/web/{PLOTLY_FILE}>; rel=preload; as=script"
    if not known:
        secure = "; Secure" if asked.get("x-forwarded-proto", scope["scheme"]) == "https" else ""
        cookie = f"{visitors.COOKIE}={visitors.new_id()}; Path={_base() or '/'}; HttpOnly; SameSite=Lax{secure}"
        headers.append("Set-Cookie", cookie)


def _base() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def _plotly() -> bytes:
    return (files("plotly") / "package_data" / "plotly.min.js").read_bytes()


@cache
def _zipped_plotly() -> bytes:
    """Once, not for each of a room's browsers."""
    return gzip.compress(_plotly(), compresslevel=3)


def _serve_script(request: Request) -> Response:
    name, kind = request.path_params["name"], "text/javascript"
    if name in _SCRIPTS:
        return Response(_SCRIPTS[name].read_bytes(), media_type=kind, headers={"Cache-Control": "no-cache"})
    if name != PLOTLY_FILE:
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(_zipped_plotly(), media_type=kind, headers=headers | {"Content-Encoding": "gzip"})
    return Response(_plotly(), media_type=kind, headers=headers)


async def _class_news(request: Request) -> Response:
    """For web/class_news.js. A class that has ended has no numbers."""
    room = ROOM.classes.find(request.path_params["code"])
    news = {"turn": room.turn, "votes": len(room.poll(room.lesson).votes)} if room else {}
    return JSONResponse(news, headers={"Cache-Control": "no-store"})


def _go_up(request: Request) -> Response:
    """Below a page's path, Streamlit's own scripts would not load, and the tab would stay blank."""
    if "text/html" not in request.headers.get("accept", ""):
        return Response(status_code=404)  # Streamlit probes such paths to find its own
    page = request.url.path.removeprefix(_base()).split("/")[1]
    return RedirectResponse(f"{_base()}/{page}?{request.url.query}".removesuffix("?"))


def routes() -> list[BaseRoute]:
    below_pages = [f"{_base()}/{page.stem}/{{rest:path}}" for page in page_file("home").parent.glob("*.py")]
    own = [Route(_base() + "/web/{name}", _serve_script), Route(_base() + "/classes/{code}", _class_news)]
    return [*own, *(Route(path, _go_up) for path in below_pages)]


def middleware() -> list[Middleware]:
    return [Middleware(VisitorMiddleware), Middleware(HistoryMiddleware)]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    _use_one_thread()
    prepare_home()
    sweeping = asyncio.create_task(_sweep())
    try:
        yield
    finally:
        sweeping.cancel()


def _use_one_thread() -> None:
    """Small matrices gain nothing from more, and spinning threads starve the pages of a busy server."""
    import torch
    from threadpoolctl import threadpool_limits

    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # for libraries that load later
    threadpool_limits(1)
    torch.set_num_threads(1)


async def _sweep() -> None:
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        ROOM.sweep()
        _return_freed_memory()


def _return_freed_memory() -> None:
    """glibc keeps what each thread has freed, so with a thread for every page the server would seem to grow."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
