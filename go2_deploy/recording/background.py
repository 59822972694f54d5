"""Records a live loop from an ordinary thread, so that a slow or full disk harms only the recording."""

import contextlib
import logging
import os
import threading
import time

from go2_deploy import _core
from go2_deploy.base.client import Mapper, Simulator
from go2_deploy.recording import scenery_socket
from go2_deploy.recording.flight import FlightRecorder
from go2_deploy.recording.topics import Batch, Log
from go2_deploy.recording.writer import Recorder

log = logging.getLogger("recorder")

_PERIOD_S = 0.02


class BackgroundRecording:
    """`whole` keeps every step up to the first that is lost. `flight` starts afresh after a loss.

    The ground truth and the lidar's points come on this thread's own sockets, and go nowhere but into the files.
    """

    def __init__(
        self, steps: Log, loop: _core.LiveLoop, domain: int, whole: Recorder | None, flight: FlightRecorder | None
    ) -> None:
        self._log = steps
        self._loop = loop
        self._whole = whole
        self._flight = flight
        self._domain = domain
        self._mapper = Mapper(domain)
        self._simulator = Simulator(domain)
        self.complete = True
        self._wants_scenery = True
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def _keep_whole(self, whole: Recorder, batches: list[Batch]) -> None:
        try:
            whole.write(batches)
            if self._wants_scenery and self._simulator.latest:
                self._wants_scenery = False
                packed = scenery_socket.fetch(self._domain)
                if packed:
                    whole.add_scenery(packed)
            if not self._log.steps.overflowed():
                return
            cause = "the disk did not keep up"
        except OSError as error:
            cause = str(error.strerror)
        log.warning("The recording ends here: %s", cause)
        self.complete = False

    def _take(self) -> list[Batch]:
        # Flight recordings are of real robots, so they have no ground truth.
        truth = None if self._flight else self._simulator.poll()
        self._mapper.poll()
        cloud = self._mapper.cloud
        self._mapper.cloud = None
        bodies = self._simulator.bodies
        self._simulator.bodies = None
        return self._log.take([truth] if truth else [], [cloud] if cloud else [], [bodies] if bodies else [])

    def _run(self) -> None:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        started_s = time.monotonic()
        last = False
        while not last:
            last = self._done.wait(_PERIOD_S)
            batches = self._take()
            status = self._loop.telemetry().status
            elapsed_s = time.monotonic() - started_s
            if self._whole and self.complete:
                self._keep_whole(self._whole, batches)
            if self._flight:
                for batch in batches:
                    self._flight.write(batch, status, elapsed_s)

    def finish(self) -> None:
        self._done.set()
        self._thread.join()
        if self._flight:
            self._flight.close()
        if self._whole:
            was_complete = self.complete
            self.complete = False
            with contextlib.suppress(OSError):
                self._whole.close()
                self.complete = was_complete
