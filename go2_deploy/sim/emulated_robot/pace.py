"""When the live simulator takes its next step."""

import math
import select
import time
from collections.abc import Callable

from go2_deploy import _core

_SHORTEST_SLEEP_S = 1e-4
_MAX_BACKLOG_S = 0.02
"""After a longer stall, time is given up: a burst of steps would run without the controller."""
_PATIENCE_S = 2.0
"""On the host's clock. A process that is silent for longer is taken for dead, and time goes on without it."""
_LEAD_S = 0.039
"""Just under two of the controller's reports, so that a follower never has two waiting."""


class RealTime:
    def __init__(self, robot: _core.RobotEnd) -> None:
        self._robot = robot
        self._deadline_s = time.monotonic()

    def stamp_s(self, truth: _core.Truth) -> float:
        return time.monotonic()

    def hear(self, sender: int, progress: _core.Progress) -> None:
        """Real time waits for nobody."""

    def _sleep(self, period_s: float, at_least_s: float) -> None:
        now_s = time.monotonic()
        self._deadline_s = max(self._deadline_s + period_s, now_s - _MAX_BACKLOG_S)
        sleep_s = max(self._deadline_s - now_s, at_least_s)
        if sleep_s:
            time.sleep(sleep_s)

    def exchange(self, state: _core.RobotState | None, listen: Callable[[], None]) -> _core.MotorCommand:
        """Publishes the state, and returns the command for the next step once that is due."""
        if state:
            self._robot.publish(state)
        # Even when behind, since a real-time process that never sleeps would starve the others.
        self._sleep(_core.STEP_S, _SHORTEST_SLEEP_S)
        return self._robot.command()


class SimulatedTime(RealTime):
    """It waits for the controller, the map and the bridge, so a slow computer slows the clock and not the robot.

    The controller answers one state while the next is computed, which gives the same 2 ms of delay as real time does.
    """

    def __init__(self, robot: _core.RobotEnd, speed: float, channel: _core.Endpoint) -> None:
        super().__init__(robot)
        self._speed = speed
        self._channel = channel
        self._followers: dict[int, float] = {}
        self._controlled = self._owed = False

    def stamp_s(self, truth: _core.Truth) -> float:
        return truth.sim_time_s

    def hear(self, sender: int, progress: _core.Progress) -> None:
        self._followers[sender] = progress.time_s

    def _await_followers(self, time_s: float, listen: Callable[[], None]) -> None:
        deadline_s = time.monotonic() + _PATIENCE_S
        while min(self._followers.values(), default=math.inf) < time_s - _LEAD_S:
            left_s = deadline_s - time.monotonic()
            if left_s > 0:
                select.select([self._channel], [], [], left_s)
                listen()
            else:
                self._followers = {key: at_s for key, at_s in self._followers.items() if at_s >= time_s - _LEAD_S}

    def exchange(self, state: _core.RobotState | None, listen: Callable[[], None]) -> _core.MotorCommand:
        robot = self._robot
        accepted = self._robot.accepted
        if self._owed:
            self._controlled = robot.await_command(_PATIENCE_S)
        command = robot.command()
        self._controlled |= robot.accepted > accepted
        if state:
            self._await_followers(state.tick_ms / 1e3, listen)
            robot.publish(state)
        self._owed = self._controlled and state is not None
        # Without a controller there is nothing to hurry for, and one that is starting must find it.
        speed = self._speed if self._controlled else min(self._speed, 1)
        if speed < math.inf:
            self._sleep(_core.STEP_S / speed, 0)
        return command
