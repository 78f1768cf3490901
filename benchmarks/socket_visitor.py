"""A visitor without a browser. It speaks Streamlit's WebSocket protocol, so thirty of them cost the client little."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from bqr_ui.hosting.visitors import COOKIE, new_id


@dataclass
class Visit:
    """What came of one request. Times are seconds since it was sent."""

    started: float = field(default_factory=time.monotonic)
    steps: set[int] = field(default_factory=set)  # of the training snapshots received
    deliveries: list[float] = field(default_factory=list)  # when new snapshots came
    charts: dict[str, float] = field(default_factory=dict)  # when each chart first came
    figures: dict[str, str] = field(default_factory=dict)  # each chart as it last came
    pictures: dict[str, float] = field(default_factory=dict)  # when the playground first answered each drawing
    errors: list[str] = field(default_factory=list)
    finished: float | None = None

    @property
    def age(self) -> float:
        return time.monotonic() - self.started


class SocketVisitor:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._page, self._query = socket, "", ""
        self._sliders: dict[str, str] = {}
        self._stops: list[str] = []
        self._board = ""
        self._begun = False
        self.visit = Visit()
        self._news = asyncio.Condition()

    async def open(self, page: str, **link: object) -> None:
        self._page, self._query = page, urlencode(link)
        await self._send(BackMsg())

    async def slide(self, name: str, value: float) -> None:
        message = BackMsg()
        message.rerun_script.widget_states.widgets.add(id=self._sliders[name]).double_array_value.data.append(value)
        await self._send(message)

    async def paint(self, code: str) -> None:
        """End a stroke in the playground, which leaves this drawing."""
        message = BackMsg()
        message.rerun_script.widget_states.widgets.add(
            id=self._board, json_value=json.dumps({"hand": {"drawing": code}})
        )
        await self._send(message)

    async def stop(self) -> None:
        """Press Stop, and wait for the page to settle."""
        message = BackMsg()
        message.rerun_script.widget_states.widgets.add(id=self._stops[-1], trigger_value=True)
        await self._send(message)
        await self.until()

    async def until(self, condition: Callable[[Visit], object] = lambda visit: False) -> Visit:
        """Wait until the condition holds, or the page has finished."""
        async with self._news:
            await self._news.wait_for(lambda: self.visit.finished or condition(self.visit))
        return self.visit

    async def listen(self) -> None:
        async for packet in self._socket:
            message = ForwardMsg.FromString(packet)
            kind = message.WhichOneof("type")
            self._begun |= kind == "new_session"  # whatever comes before it belongs to the last request
            if kind == "page_info_changed":
                self._query = message.page_info_changed.query_string
            elif self._begun and kind == "delta":
                self._see(message.delta.new_element)
            elif self._begun and kind == "script_finished" and message.script_finished == message.FINISHED_SUCCESSFULLY:
                self.visit.finished = self.visit.age
            async with self._news:
                self._news.notify_all()

    async def _send(self, message: BackMsg) -> None:
        message.rerun_script.page_name, message.rerun_script.query_string = self._page, self._query
        self.visit, self._begun = Visit(), False
        await self._socket.send(message.SerializeToString())

    def _see(self, element: Element) -> None:
        kind = element.WhichOneof("type")
        if kind == "slider":
            self._sliders[element.slider.id.rpartition("-")[2]] = element.slider.id
        elif kind == "button" and element.button.label == "Stop":
            self._stops.append(element.button.id)
        elif kind == "exception" or (kind == "alert" and element.alert.format == Alert.ERROR):
            self.visit.errors.append(element.alert.body or "an exception")
        elif kind == "bidi_component":
            if element.bidi_component.component_name == "bqr_playground":
                self._board = element.bidi_component.id
            self._see_component(json.loads(element.bidi_component.json))

    def _see_component(self, data: dict[str, Any]) -> None:
        if "figure" in data:
            self.visit.charts.setdefault(data["name"], self.visit.age)
            self.visit.figures[data["name"]] = data["figure"]
        if data.get("picture"):
            self.visit.pictures.setdefault(data["drawing"], self.visit.age)
        if steps := {frame["step"] for frame in data.get("frames", ())} - self.visit.steps:
            self.visit.steps |= steps
            self.visit.deliveries.append(self.visit.age)


@asynccontextmanager
async def arrive(url: str) -> AsyncIterator[SocketVisitor]:
    async with connect(
        url.replace("http", "ws", 1) + "_stcore/stream",
        subprotocols=[Subprotocol("streamlit")],
        additional_headers={"Cookie": f"{COOKIE}={new_id()}"},
        proxy=None,
        max_size=None,
        open_timeout=60,
        ping_interval=None,
    ) as socket:
        visitor = SocketVisitor(socket)
        listening = asyncio.create_task(visitor.listen())
        try:
            yield visitor
        finally:
            listening.cancel()
