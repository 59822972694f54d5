"""Records a live loop from an ordinary thread, so that a slow or full disk harms only the recording."""

import contextlib
import logging
import os
import threading
import time

from go2_deploy import _core
from go2_deploy.recording.flight import FlightRecorder
from go2_deploy.recording.writer import Recorder

log = logging.getLogger("recorder")

_PERIOD_S = 0.02


class BackgroundRecording:
    """`whole` keeps every step up to the first that is lost. `flight` starts afresh after a loss."""

    def __init__(
        self, steps: _core.StepLog, loop: _core.LiveLoop, whole: Recorder | None, flight: FlightRecorder | None
    ) -> None:
        self._steps, self._loop, self._whole, self._flight = steps, loop, whole, flight
        self.complete = True
        self._done, self._thread = threading.Event(), threading.Thread(target=self._run)
        self._thread.start()

    def _keep_whole(self, whole: Recorder, batches: list[bytes], status: _core.Status, elapsed_s: float) -> None:
        try:
            for steps in batches:
                whole.write(steps, status, elapsed_s)
            if not self._steps.overflowed():
                return
            cause = "the disk did not keep up"
        except OSError as error:
            cause = str(error.strerror)
        log.warning("The recording ends here: %s", cause)
        self.complete = False

    def _run(self) -> None:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        started_s, last = time.monotonic(), False
        while not last:
            last = self._done.wait(_PERIOD_S)
            batches = list(iter(self._steps.drain, b""))
            status, elapsed_s = self._loop.telemetry().status, time.monotonic() - started_s
            if self._whole and self.complete:
                self._keep_whole(self._whole, batches, status, elapsed_s)
            if self._flight:
                for steps in batches:
                    self._flight.write(steps, status, elapsed_s)

    def finish(self) -> None:
        self._done.set()
        self._thread.join()
        if self._flight:
            self._flight.close()
        if self._whole:
            was_complete, self.complete = self.complete, False
            with contextlib.suppress(OSError):
                self._whole.close()
                self.complete = was_complete
