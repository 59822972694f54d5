"""The server's side of `static/overlay.js`: the news goes out, and the stick, the buttons and the choices come in."""

import asyncio
import contextlib
import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import pydantic
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from go2_deploy.viewer.frame import Colouring, Frame, legend
from go2_deploy.viewer.guidance import Guidance

PERIOD_S = 0.1
_LIFETIME_S = 0.5
_NOTICE_S = 2.0
_BACKLOG_S = 2.0
_LAGGING = "This page lags too much to drive. Try a smaller window."

Shares = tuple[float, float, float]
MapDelay = Literal["on time", "0.3 s late", "1 s late", "never"]


class Choices(pydantic.BaseModel):
    """What is set on one page holds on all."""

    model_config = pydantic.ConfigDict(allow_inf_nan=False, extra="forbid")

    colouring: Colouring = "height"
    lidar: bool = True
    joint: str = ""
    map_delay: MapDelay = "on time"
    seek_s: float = pydantic.Field(default=0.0, ge=0)


class Word(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(allow_inf_nan=False, extra="forbid")

    seen_s: float = 0
    """Our own time, from the last news that the page had seen."""
    drive: Shares | None = None
    speed: float = pydantic.Field(0.5, gt=0)
    action: str | None = None
    push_m_s: float = pydantic.Field(1.0, gt=0, le=3)
    policy: str = ""
    """For the action `policy`."""
    choose: dict[str, Any] = {}


@dataclass
class News:
    title: str
    joints: tuple[str, ...]
    drives: bool = False
    state: Guidance = field(default_factory=lambda: Guidance("stopped", "waiting for the controller"))
    notice: str = ""
    deaths: list[str] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)
    """The ids of those that do something now."""
    mode_buttons: list[str] = field(default_factory=list)
    """These keep their places while they do nothing, so that none slides under the pointer."""
    figures: dict[str, Any] | None = None
    """None while nothing is current."""
    legend: dict[str, object] | None = None
    policies: list[str] = field(default_factory=list)
    policy: str = ""
    """The one that has the robot."""
    top_speed: float = 1.0
    length_s: float = 0.0


@dataclass
class _Reader:
    """What is known of one page."""

    seen_s: float
    actions_heard: int = 0


class Overlay:
    """`act` must not block. With no `drive`, the page has no stick."""

    def __init__(
        self, news: News, act: Callable[[Word], None], drive: Callable[[Word, float], None] | None = None
    ) -> None:
        self.news = news
        self.choices = Choices()
        self._act = act
        self._drive = drive
        self.lag_s = 0.0
        """How far behind the page that spoke last is."""
        self._too_late_s = -math.inf

    def offer(self, controls: list[str], frame: Frame) -> None:
        """These, and those that change how this frame is shown."""
        mapped = frame.grid is not None
        self.news.controls = [*controls, "joint", *["colouring", "lidar"] * mapped]
        self.news.legend = legend(self.choices.colouring) if mapped else None

    def _notice(self) -> str:
        return _LAGGING if time.monotonic() - self._too_late_s < _NOTICE_S else self.news.notice

    def _message(self, reader: _Reader) -> str:
        state = self.news.state
        own = {"state": vars(state), "banner": state.banner, "notice": self._notice(), "time_s": time.monotonic()}
        own |= {"choices": self.choices.model_dump(), "actions_heard": reader.actions_heard}
        return json.dumps(vars(self.news) | own)

    async def _tell(self, connection: ServerConnection, reader: _Reader) -> None:
        """A page that froze must not wake to a long queue of old news, so it gets only what it must not miss."""
        paced = connection.request is not None and connection.request.path.endswith("?paced")
        told_s = reader.seen_s
        told = None
        with contextlib.suppress(ConnectionClosed):
            while True:
                gist = (self.news.state, self._notice(), tuple(self.news.deaths), reader.actions_heard)
                if not paced or told_s - reader.seen_s < _BACKLOG_S or gist != told:
                    told_s = time.monotonic()
                    told = gist
                    await connection.send(self._message(reader))
                await asyncio.sleep(PERIOD_S)

    def _hear(self, word: Word) -> None:
        if word.action:
            self._act(word)
        if word.choose:
            self.choices = Choices.model_validate(self.choices.model_dump() | word.choose)
        age_s = time.monotonic() - word.seen_s
        self.lag_s = min(max(age_s - PERIOD_S, 0), _LIFETIME_S)
        # The time on the way counts against a command, so one that was held up does nothing.
        if word.drive and self._drive and 0 <= age_s < _LIFETIME_S:
            self._drive(word, _LIFETIME_S - age_s)
        elif word.drive and self._drive:
            self._too_late_s = time.monotonic()

    async def serve(self, connection: ServerConnection) -> None:
        # A frozen page answers no ping. Hanging up on it would lose the stop that was pressed meanwhile.
        connection.ping_timeout = None
        reader = _Reader(time.monotonic())
        telling = asyncio.create_task(self._tell(connection, reader))
        with contextlib.suppress(ConnectionClosed, pydantic.ValidationError):
            async for text in connection:
                word = Word.model_validate_json(text)
                self._hear(word)
                reader.seen_s = max(reader.seen_s, word.seen_s)
                reader.actions_heard += word.action is not None
        telling.cancel()
