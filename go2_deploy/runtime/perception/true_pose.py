"""Where the robot really is, so that the emulator can cast rays from there."""

import time
from typing import Protocol

from go2_deploy import _core
from go2_deploy.base.client import Simulator

_STALE_S = 0.2


class TruePose(Protocol):
    source: str
    resets: int
    """How often the simulator has been started anew."""

    def at(self, status: _core.Status) -> _core.Pose | None:
        """When the state in `status` was measured; None if the simulator is silent."""

    def bodies(self) -> _core.Bodies | None:
        """Where the scene's moving bodies last were, if the simulator says."""


class FromOurSimulator:
    source = "`go2 sim`; for another simulator, add --external-sim"

    def __init__(self, domain: int) -> None:
        self._stream = Simulator(domain)
        self.resets = 0

    def at(self, status: _core.Status) -> _core.Pose | None:
        before = self._stream.latest
        truth = self._stream.poll() or before
        if truth and before and truth.sim_time_s < before.sim_time_s:
            self.resets += 1
        state_s = status.state.tick_ms / 1e3
        truth = self._stream.nearest(state_s)
        if truth is None or abs(ahead_s := state_s - truth.sim_time_s) > _STALE_S:
            return None
        return truth.base_at(truth.time_s + ahead_s)

    def bodies(self) -> _core.Bodies | None:
        return self._stream.bodies


class FromSportModeState:
    """unitree_mujoco publishes its IMU site's position there, and the true attitude in LowState."""

    source = "rt/sportmodestate"
    resets = 0

    def __init__(self, dds: _core.DdsSettings) -> None:
        self._reader = _core.SportModeReader(dds)

    def at(self, status: _core.Status) -> _core.Pose | None:
        sample = self._reader.take()
        if sample is None:
            return None
        (site, velocity) = sample
        attitude = status.state.orientation
        arm = attitude.rotate(_core.Vec3(*_core.IMU_POSITION_M))
        late_s = min(time.monotonic() - status.state_time_s, _STALE_S)
        base = (getattr(site, axis) - getattr(arm, axis) - getattr(velocity, axis) * late_s for axis in "xyz")
        return _core.Pose(_core.Vec3(*base), attitude)

    def bodies(self) -> None:
        return None
