"""The server's side of `static/overlay.js`: the banner goes out, and the stick and the two stops come in."""

import asyncio
import contextlib
import json
import math
import time
from collections.abc import Callable
from typing import Literal

import pydantic
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

_PERIOD_S = 0.1
_LIFETIME_S, _NOTICE_S = 0.5, 2.0


class _Word(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(allow_inf_nan=False)

    seen_s: float = 0
    """Our own time, from the last banner that the page had seen."""
    drive: tuple[float, float, float] | None = None
    stop: Literal["halt", "emergency_stop"] | None = None


class Overlay:
    """With no `drive` the page has no stick, and with no `stop` no buttons."""

    def __init__(
        self,
        drive: Callable[[tuple[float, float, float], float], None] | None = None,
        stop: Callable[[str], None] | None = None,
    ) -> None:
        self._drive, self._stop = drive, stop
        self.level, self.banner, self.readout = "stopped", "waiting for the controller", ""
        self.lag_s = 0.0
        """How far behind the page that spoke last is."""
        self._too_late_s = -math.inf

    async def _tell(self, connection: ServerConnection) -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                news = {"level": self.level, "banner": self.banner, "readout": self.readout, "time_s": time.monotonic()}
                if time.monotonic() - self._too_late_s < _NOTICE_S:
                    news["readout"] = f"{self.readout}\nThis page lags too much to drive. Try a smaller window."
                await connection.send(json.dumps(news | {"drives": bool(self._drive), "stops": bool(self._stop)}))
                await asyncio.sleep(_PERIOD_S)

    async def serve(self, connection: ServerConnection) -> None:
        telling = asyncio.create_task(self._tell(connection))
        with contextlib.suppress(ConnectionClosed, pydantic.ValidationError):
            async for text in connection:
                word = _Word.model_validate_json(text)
                if word.stop and self._stop:
                    await asyncio.to_thread(self._stop, word.stop)
                age_s = time.monotonic() - word.seen_s
                self.lag_s = min(max(age_s - _PERIOD_S, 0), _LIFETIME_S)
                # The time on the way counts against a command, so one that was held up does nothing.
                if word.drive and self._drive and 0 <= age_s < _LIFETIME_S:
                    self._drive(word.drive, _LIFETIME_S - age_s)
                elif word.drive:
                    self._too_late_s = time.monotonic()
        telling.cancel()
