"""The real core on a simulated robot, in one process and on simulated time."""

import mujoco

from go2_deploy import _core
from go2_deploy.sim import _sim
from go2_deploy.libraries import onnxruntime_library
from go2_deploy.policy.bundle import Bundle
from go2_deploy.settings import Settings
from go2_deploy.sim.scene import Scene
from go2_deploy.trials.lane import COMMAND_PERIOD_S

_SETTLE_S = 0.5


class Rig:
    def __init__(self, scene: Scene, data: mujoco.MjData, policies: list[Bundle], settings: Settings, seed: int) -> None:
        self.data = data
        self.plant = _sim.Plant(scene.model, data, scene.parts, settings.sim.sensor_noise, seed)
        self.lockstep = _sim.Lockstep(
            self.plant,
            settings.controller.core(),
            [policy.spec for policy in policies],
            onnxruntime_library(),
            _sim.L1Settings(**settings.lidar.fields()),
            seed + 1,
        )

    @property
    def status(self) -> _core.Status:
        return self.lockstep.status()

    def bring_up(self) -> bool:
        """Stands up and starts the policy, as `go2 up` does. False if the core would not."""
        self.lockstep.advance(_SETTLE_S / 2)
        self.lockstep.request(_core.Request.stand)
        while self.status.mode == _core.Mode.standing_up:
            self.lockstep.advance(COMMAND_PERIOD_S)
        self.lockstep.request(_core.Request.walk)
        self.lockstep.advance(_SETTLE_S)
        self.lockstep.tally = _sim.Tally()
        return self.status.mode == _core.Mode.walking

    def drive(self, twist: _core.Twist, duration_s: float = COMMAND_PERIOD_S, swing_height_m: float = 0.0) -> None:
        for _ in range(round(duration_s / COMMAND_PERIOD_S)):
            self.lockstep.command(_core.VelocityCommand(twist, swing_height_m=swing_height_m))
            self.lockstep.advance(COMMAND_PERIOD_S)
