"""What `--like-hardware` adds to the simulator: the robot's own computers, its lidar and its faults."""

import time

from go2_deploy import _core
from go2_deploy.base.settings import Settings
from go2_deploy.base.settings.lidar import RAW_STEPS_PER_SWEEP
from go2_deploy.sim import _sim
from go2_deploy.sim.emulated_robot.faults import Faults
from go2_deploy.sim.emulated_robot.sport import SportController
from go2_deploy.sim.emulated_robot.vitals import Vitals

_STEPS_PER_ANSWER = 10
_RAW_LIDAR = {
    "frame_rate_hz": _core.Interval(15, 15),
    "latency_s": _core.Interval(0, 0),
}
"""The emulator's own latency stands for the mapping too, which here is real."""
_CLOCK_BEHIND_S = 274 * 86400.0
_CLOCK_RATE = 1 + 300e-6
"""As owners have measured."""
_LYING_CALF_RAD = -2.88


def as_rehearsed(settings: Settings) -> Settings:
    """Whatever its seed, it lies with its calves well beyond their published range, as owners' robots do."""
    if settings.sim.lying_calf_rad is None:
        settings = settings.changed({"sim": {"lying_calf_rad": _LYING_CALF_RAD}})
    return settings.of_a_real_robot()


class LikeHardware:
    def __init__(self, dds: _core.DdsSettings, settings: Settings, seed: int) -> None:
        self._onboard = _core.Onboard(dds)
        self._sport = SportController(dds, settings.sim.lying_calf_rad or _LYING_CALF_RAD)
        self._vitals = Vitals(seed)
        self._lidar = _sim.L1Emulator(_sim.L1Settings(**settings.lidar.raw_fields() | _RAW_LIDAR), seed)
        self._steps = 0
        self._q = [0.0] * 12
        self._started_s = time.monotonic()
        self._first_stamp_s = time.time() - _CLOCK_BEHIND_S
        self.faults = Faults(settings.sim.faults)

    def _scan(self, plant: _sim.Plant) -> None:
        now_s = time.monotonic()
        self._lidar.sweep(now_s, plant, _core.Pose(), self._q)
        cloud = self._lidar.deliver_raw(now_s)
        if cloud and "lidar_lost" not in self.faults.active:
            cloud.stamp_s = self._first_stamp_s + (cloud.stamp_s - self._started_s) * _CLOCK_RATE
            self._onboard.cloud(cloud)

    def step(self, plant: _sim.Plant, state: _core.RobotState | None) -> _core.RobotState | None:
        """Call after each step of the plant. Returns the LowState as the robot would send it."""
        self._steps += 1
        self.faults.advance()
        if state:
            self._q = state.q
            self._vitals.fill(state)
            state = self.faults.spoil(state)
        if self._sport.mode:
            self._sport.follow_remote(self.faults.begun, self._q)
        running = bool(self._sport.mode)
        if self._steps % _STEPS_PER_ANSWER == 0:
            self._sport.answer(self._q, "switcher_silent" in self.faults.active)
        if running or self.faults.active & {"second_writer", "switcher_stuck"}:
            self._onboard.command(self._sport.command())
        if "stray_command" in self.faults.begun:
            self._onboard.command(_core.MotorCommand(q=self._q, kp=[55.0] * 12, kd=[2.0] * 12))
        if self._sport.mode and self._steps % 2:
            self._onboard.odometry(plant.truth().base.position)
        if self._steps % RAW_STEPS_PER_SWEEP == 0:
            self._scan(plant)
        return state
