"""What records the controller's steps. It needs NumPy and MCAP, so only a controller that records imports it."""

import math
from pathlib import Path

from go2_deploy import _core
from go2_deploy.base.settings import Settings
from go2_deploy.policy.lineup import Lineup
from go2_deploy.recording.background import BackgroundRecording
from go2_deploy.recording.flight import SNAPSHOT_PERIOD_S, FlightRecorder
from go2_deploy.recording.topics import Log
from go2_deploy.recording.writer import Recorder


class Recorders:
    def __init__(self, lineup: Lineup, settings: Settings, whole: Path | None, flight: bool) -> None:
        self._whole = Recorder(whole, lineup, settings) if whole else None
        self._flight = FlightRecorder(lineup, settings) if flight else None
        self.log = Log(lineup, SNAPSHOT_PERIOD_S if flight else math.inf)

    def start(self, loop: _core.LiveLoop, domain: int) -> BackgroundRecording:
        return BackgroundRecording(self.log, loop, domain, self._whole, self._flight)
