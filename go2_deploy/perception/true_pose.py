"""Where the robot really is, so that the emulator can cast rays from there."""

import time
from typing import Protocol

from go2_deploy import _core
from go2_deploy.control.client import truth_stream

_STALE_S = 0.2


class TruePose(Protocol):
    source: str

    def at(self, status: _core.Status) -> _core.Pose | None:
        """When the state in `status` was measured; None if the simulator is silent."""


class FromOurSimulator:
    source = "`go2 sim`; for another simulator, add --external-sim"

    def __init__(self, domain: int) -> None:
        self._stream = truth_stream(domain)

    def at(self, status: _core.Status) -> _core.Pose | None:
        self._stream.poll()
        truth = self._stream.latest
        if truth is None or abs(truth.time_s - status.state_time_s) > _STALE_S:
            return None
        return truth.base_at(truth.time_s + status.state.tick_ms / 1e3 - truth.sim_time_s)


class FromSportModeState:
    """unitree_mujoco publishes its IMU site's position there, and the true attitude in LowState."""

    source = "rt/sportmodestate"

    def __init__(self, dds: _core.DdsSettings) -> None:
        self._reader = _core.SportModeReader(dds)

    def at(self, status: _core.Status) -> _core.Pose | None:
        if (sample := self._reader.take()) is None:
            return None
        (site, velocity), attitude = sample, status.state.orientation
        arm, late_s = attitude.rotate(_core.Vec3(*_core.IMU_POSITION_M)), min(time.monotonic() - status.state_time_s, _STALE_S)
        base = (getattr(site, axis) - getattr(arm, axis) - getattr(velocity, axis) * late_s for axis in "xyz")
        return _core.Pose(_core.Vec3(*base), attitude)
