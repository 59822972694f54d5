"""What a trial needs of a robot under control, and the lockstep way to provide it."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol

from go2_deploy import _core
from go2_deploy.base import writing
from go2_deploy.base.arrays import Floats
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.settings import Settings
from go2_deploy.errors import Go2Error
from go2_deploy.evaluation.trials.timing import COMMAND_PERIOD_S as COMMAND_PERIOD_S
from go2_deploy.evaluation.trials.timing import SETTLE_S as SETTLE_S
from go2_deploy.policy.bundle import require_pair
from go2_deploy.policy.lineup import Lineup
from go2_deploy.recording.topics import Log
from go2_deploy.recording.writer import Recorder
from go2_deploy.sim import _sim, fleet, scenery
from go2_deploy.sim.drop import drop
from go2_deploy.sim.movers import Movers
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import Scene
from go2_deploy.sim.sensors import lidar_settings

SAMPLE_PERIOD_S = _core.STEP_S
"""A torque jumps at each of the policy's steps and then decays, so rarer samples misjudge its mean."""


class Rig(Protocol):
    def status(self) -> _core.Status: ...

    def truth(self) -> _core.Truth: ...

    def tally(self) -> _core.Tally:
        """Since the robot was ready for commands."""

    def drive(self, command: _core.VelocityCommand | None) -> None:
        """Sends the command, if there is one, and lets `COMMAND_PERIOD_S` pass."""

    def push(self, velocity_change: _core.Vec3) -> None: ...

    def drop(self, seed: int) -> None:
        """In a random pose."""

    def request(self, request: _core.Request) -> _core.Verdict: ...


class LockstepRig:
    """The real core on a simulated robot, in one process and on simulated time."""

    def __init__(
        self,
        plant: _sim.Plant,
        lineup: Lineup,
        settings: Settings,
        seed: int,
        recorder: Recorder | None = None,
        dropper: Callable[[int], None] | None = None,
        like_hardware: bool = False,
        movers: Movers | None = None,
    ) -> None:
        self.samples: list[_core.RobotState] | None = None
        """While this is a list, `drive` adds the robot's state to it every `SAMPLE_PERIOD_S`."""
        real = _sim.LikeHardware(_core.Mounting[settings.hardware.mounting], settings.hardware.cloud_latency_s)
        self._dropper = dropper
        self._movers = movers
        self._plant = plant
        self._recording = (recorder, Log(lineup)) if recorder else None
        self.lockstep = _sim.Lockstep(
            lineup.robot.kind,
            plant,
            settings.core(),
            lineup.core(),
            onnxruntime_library(),
            lidar_settings(settings, like_hardware),
            seed,
            self._recording[1].steps if self._recording else None,  # type: ignore[arg-type]  # the stub omits None
            real if like_hardware else None,
        )

    def wait(self, duration_s: float) -> None:
        for _ in range(round(duration_s / COMMAND_PERIOD_S)):
            self.drive(None)

    def stand_up(self) -> None:
        """People and doors wait for `begin`."""
        self._plant.rewind_movers(running=False)
        self.wait(SETTLE_S / 2)
        self.lockstep.request(_core.Request.stand)
        while self.status().mode == _core.Mode.standing_up:
            self.drive(None)

    def bring_up(self) -> None:
        """Stands up and starts the policy, as `go2 up` does. The status tells whether it worked."""
        self.stand_up()
        self.lockstep.request(_core.Request.walk)
        self.wait(SETTLE_S)
        self.begin()

    def begin(self) -> None:
        """Starts the tally, and the clock of the people and the doors."""
        self.lockstep.scorer = _sim.Scorer()
        self._plant.rewind_movers(running=True)

    @property
    def movers(self) -> Movers:
        assert self._movers, "`lockstep_rig` makes a rig that has them"
        return self._movers

    def bodies(self) -> Floats:
        """The poses of all that moves in the scene."""
        return self._plant.bodies().rows().astype(float)

    def status(self) -> _core.Status:
        return self.lockstep.status()

    def truth(self) -> _core.Truth:
        return self._plant.truth()

    def tally(self) -> _core.Tally:
        return self.lockstep.scorer.tally()

    def drive(self, command: _core.VelocityCommand | None) -> None:
        if command:
            self.lockstep.command(command)
        if self.samples is None:
            self.advance(COMMAND_PERIOD_S)
            return
        for _ in range(round(COMMAND_PERIOD_S / SAMPLE_PERIOD_S)):
            self.advance(SAMPLE_PERIOD_S)
            self.samples.append(self.status().state)

    def advance(self, duration_s: float) -> None:
        self.lockstep.advance(duration_s)
        if self._recording:
            recorder, log = self._recording
            lockstep = self.lockstep
            recorder.write(log.take(lockstep.take_truths(), lockstep.take_clouds(), lockstep.take_bodies()))

    def push(self, velocity_change: _core.Vec3) -> None:
        self._plant.push(velocity_change)

    def drop(self, seed: int) -> None:
        assert self._dropper, "`lockstep_rig` makes a rig that can"
        self._dropper(seed)

    def request(self, request: _core.Request) -> _core.Verdict:
        return self.lockstep.request(request)

    def connect_map(self, connected: bool) -> None:
        self.lockstep.map_connected = connected

    def connect_remote(self, connected: bool) -> None:
        self.lockstep.remote = _core.Remote(connected=connected)

    def kill_motor(self, joint: int, flagged: bool) -> None:
        self._plant.fail(_sim.Failure(joint, strength=0, flagged=flagged))

    def grid(self) -> _core.Grid | None:
        """The latest map, if one is made."""
        return self.lockstep.grid() if self.lockstep.has_map() else None

    def require_stable(self, scene: Scene, seed: int) -> None:
        if self._plant.diverged():
            raise Go2Error(f"{scene.source}: the simulation blew up on seed {seed}. Check the scene and the gains.")


@contextmanager
def lockstep_rig(
    scene: Scene, lineup: Lineup, settings: Settings, seed: int, record: Path | None = None, like_hardware: bool = False
) -> Iterator[LockstepRig]:
    """With the robot lying at the settings' start. The recording, if there is one, is finished at the end."""
    require_pair(lineup.walk.name, lineup.robot, scene.robot)
    settings = fleet.one_robot(scene, settings, seed)
    plant, data = plant_and_data(scene, settings.sim, seed)
    dropper = partial(drop, scene.parts, data)
    if not record:
        yield LockstepRig(plant, lineup, settings, seed, None, dropper, like_hardware, Movers(plant, data))
        return
    with writing.blamed_on(record), closing(Recorder(record, lineup, settings)) as recorder:
        recorder.add_scenery(scenery.pack(scene))
        yield LockstepRig(plant, lineup, settings, seed, recorder, dropper, like_hardware, Movers(plant, data))
