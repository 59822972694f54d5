"""The flight recorder: the last seconds are always on disk, and those around a trip or an alarm are kept.

Two recordings overlap, each begun at a snapshot of the core. So one of them always reaches well back, even if the
process is killed.
"""

import contextlib
import logging
import os
import time
from dataclasses import dataclass

from go2_deploy import _core
from go2_deploy.base.settings import Settings
from go2_deploy.errors import InputError
from go2_deploy.policy.lineup import Lineup
from go2_deploy.recording.files import flight_folder, keep_abandoned, keep_as_trip
from go2_deploy.recording.topics import Batch
from go2_deploy.recording.writer import Recorder

log = logging.getLogger("recorder")

SNAPSHOT_PERIOD_S = 10.0
AFTER_TRIP_S = 3.0
_ENDINGS = ("recent", "trip")
"""In the order in which they give way."""


@dataclass
class _Reel:
    recorder: Recorder
    trip: str = ""
    ends_s: float = 0.0


def _event(status: _core.Status) -> str:
    if status.trip != _core.Trip.none:
        return status.trip.name
    if status.runaway != _core.Runaway.none:
        return "rescued"
    must_rest = (
        _core.Concern.must_rest in (status.heat, status.battery) or status.ownership == _core.Ownership.unguarded
    )
    return "alarm" if status.holding_on_uneven_ground else "must_rest" if must_rest else ""


class FlightRecorder:
    """It never raises. After a disk error it tries again from the next snapshot."""

    def __init__(self, lineup: Lineup, settings: Settings) -> None:
        self._lineup = lineup
        self._settings = settings
        self._folder = flight_folder(settings)
        self._rolling: list[_Reel] = []
        self._kept: list[_Reel] = []
        self._event = ""
        self._failing = False
        self._count = 0
        keep_abandoned(self._folder)

    def _prune(self) -> None:
        in_use = {reel.recorder.path for reel in self._rolling + self._kept}
        ours = [path for kind in _ENDINGS for path in sorted(self._folder.glob(f"{kind}-*.mcap"), key=os.path.getmtime)]
        total = sum(path.stat().st_size for path in ours)
        for path in ours:
            if total > self._settings.hardware.flight_limit_mb * 1e6 and path not in in_use:
                total -= path.stat().st_size
                path.unlink()

    def _close(self, reel: _Reel, keep: bool = True) -> None:
        path = reel.recorder.path
        with contextlib.suppress(OSError):
            reel.recorder.close()
        with contextlib.suppress(OSError):
            if reel.trip:
                keep_as_trip(path, reel.trip)
            elif not keep:
                path.unlink()

    def _begin(self) -> None:
        if len(self._rolling) == 2:
            self._close(self._rolling.pop(0), keep=False)
        self._prune()
        self._count += 1
        path = self._folder / f"recent-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}-{self._count}.mcap"
        self._rolling.append(_Reel(Recorder(path, self._lineup, self._settings)))

    def _note(self, event: str, elapsed_s: float) -> None:
        if event and event != self._event:
            if self._rolling:
                self._kept.append(self._rolling.pop(0))
            if self._kept:
                self._kept[-1].trip = self._kept[-1].trip or event
                self._kept[-1].ends_s = elapsed_s + AFTER_TRIP_S
        self._event = event
        # A file stays open until the next one has begun, so that a second trip is not missed.
        while self._kept and elapsed_s > self._kept[0].ends_s and len(self._kept) + len(self._rolling) > 1:
            self._close(self._kept.pop(0))

    def write(self, batch: Batch, status: _core.Status, elapsed_s: float) -> None:
        try:
            if batch.begins_with_snapshot:
                self._begin()
            for reel in self._kept + self._rolling:
                reel.recorder.write([batch])
            self._note(_event(status), elapsed_s)
        except (OSError, InputError) as error:
            if not self._failing:
                log.warning("The flight recorder cannot write, and will keep trying: %s", error)
            self._failing = True
            self.close()

    def close(self) -> None:
        """The longer of the two stays."""
        for reel in self._kept:
            self._close(reel)
        for index, reel in enumerate(self._rolling):
            self._close(reel, keep=index == 0)
        self._kept = []
        self._rolling = []
