"""Records a live loop from an ordinary thread, so that a slow or full disk harms only the recording."""

import logging
import os
import threading
import time

from go2_deploy import _core
from go2_deploy.recording.writer import Recorder

log = logging.getLogger("recorder")

_PERIOD_S = 0.02


class BackgroundRecording:
    def __init__(self, recorder: Recorder, loop: _core.LiveLoop) -> None:
        self._recorder, self._loop, self._done = recorder, loop, threading.Event()
        self.complete = False
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def _run(self) -> None:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        started_s, last = time.monotonic(), False
        try:
            while not last:
                last = self._done.wait(_PERIOD_S) or self._recorder.log.overflowed()
                self._recorder.flush(self._loop.telemetry().status, time.monotonic() - started_s)
            self._recorder.close()
        except OSError as error:
            log.warning("The recording ends here: %s", error.strerror)
            return
        self.complete = not self._recorder.log.overflowed()
        if not self.complete:
            log.warning("The recording ends here, since the disk did not keep up")

    def finish(self) -> None:
        self._done.set()
        self._thread.join()
