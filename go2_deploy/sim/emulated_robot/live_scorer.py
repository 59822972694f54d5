"""Keeps a live run's tally, from the plant and the controller's reports."""

import math
from collections import deque

from go2_deploy import _core
from go2_deploy.base.client import Controller
from go2_deploy.sim import _sim

_REMEMBERED_STEPS = 250


class LiveScorer:
    """A report is some tens of milliseconds old, so its estimate is held against the truth of its own tick."""

    def __init__(self, domain: int) -> None:
        self._scorer = _sim.Scorer()
        self._controller = Controller(domain)
        self._truths: deque[_core.Truth] = deque(maxlen=_REMEMBERED_STEPS)
        self._error = self._error2_s = 0.0

    def add(self, plant: _sim.Plant) -> None:
        """Call after each step."""
        self._truths.append(plant.truth())
        telemetry = self._controller.latest
        if telemetry:
            self._scorer.add(plant, telemetry.status, telemetry.torque_limit_nm)
            self._error2_s += self._error**2 * _core.STEP_S

    def tally(self) -> _core.Tally:
        """Also takes in the newest report."""
        telemetry = self._controller.poll()
        if telemetry:
            believed = telemetry.status.odometry.velocity
            tick_ms = telemetry.status.state.tick_ms
            truth = next((each for each in reversed(self._truths) if round(each.sim_time_s * 1e3) == tick_ms), None)
            if truth:
                true = truth.base.orientation.unrotate(truth.velocity)
                self._error = math.dist((believed.x, believed.y, believed.z), (true.x, true.y, true.z))
        tally = self._scorer.tally()
        tally.estimator_error2 = self._error2_s
        return tally
