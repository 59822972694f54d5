"""Gives a recording's own policy its own commands again, on a simulated robot."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from go2_deploy import _core
from go2_deploy.base import effects
from go2_deploy.base.arrays import Floats
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.base.settings.section import Place
from go2_deploy.errors import Go2Error, InputError
from go2_deploy.evaluation.comparison.walk import Walk
from go2_deploy.evaluation.trials.rig import lockstep_rig
from go2_deploy.evaluation.trials.run_plan import with_trial_friction
from go2_deploy.policy.lineup import Lineup
from go2_deploy.recording.reader import opened
from go2_deploy.recording.ros_messages import xyz
from go2_deploy.recording.signals import read_recording
from go2_deploy.sim import fleet
from go2_deploy.sim.scene import Scene, load_scene

_AS_COMMANDED = {
    "ledge_stop": False,
    "seen_ground_only": False,
    "always_map": False,
    "require_remote": False,
    "blocked_time_s": None,
    "auto_get_up": False,
}
"""The commands are those that the controller applied, so its rules have had their say."""
_ROWS_PER_COMMAND = 10


@dataclass(frozen=True)
class Twin:
    scene: Scene
    lineup: Lineup
    settings: Settings

    def changed(self, sim: dict[str, Any]) -> "Twin":
        return replace(self, settings=self.settings.changed({"sim": sim}))

    def walk(self, commands: Floats, seed: int = 0) -> Walk:
        """With a row for each command."""
        rows = []
        with lockstep_rig(self.scene, self.lineup, self.settings, seed) as rig:
            rig.bring_up()
            if rig.status().mode != _core.Mode.walking:
                raise Go2Error("The twin does not get ready to walk. Try its settings with `go2 trial`.")
            for row, command in enumerate(np.nan_to_num(commands).tolist()):
                if row % _ROWS_PER_COMMAND == 0:
                    rig.lockstep.command(_core.VelocityCommand(_core.Twist(*command)))
                rig.lockstep.advance(_core.STEP_S)
                rows.append(_row(rig.status(), rig.lockstep.motors()))
        angle, speed, torque, kp, kd, target, target_speed, feedforward, turn, gyro, velocity, height, driven = (
            np.array(column) for column in zip(*rows, strict=True)
        )
        drive_nm = kp * target + kd * target_speed + feedforward
        return Walk(angle, speed, torque, turn, gyro, velocity, height, driven, commands, kp, kd, drive_nm)


def _row(status: _core.Status, motors: _core.MotorCommand) -> tuple[Any, ...]:
    state = status.state
    odometry = status.odometry
    turn = state.orientation
    return (
        *(state.q, state.dq, state.torque),
        *(motors.kp, motors.kd, motors.q, motors.dq, motors.torque),
        (turn.w, turn.x, turn.y, turn.z),
        xyz(state.gyro),
        xyz(odometry.velocity),
        odometry.pose.position.z,
        status.mode == _core.Mode.walking,
    )


def lineup_of(recording: Path) -> Lineup:
    """Of a run with several policies, the one that walked."""
    with opened(recording) as stored:
        lineup = stored.lineup
    if not lineup.alternatives:
        return lineup
    run = read_recording(recording)
    names = set(run["policy"][run["mode"] == "walking"].tolist())
    walked = [each for each in lineup.policies() if each.name in names] or lineup.policies()[:1]
    if len(walked) > 1:
        raise InputError(
            f"{recording}: several policies walked in it ({', '.join(each.name for each in walked)}), "
            "and a twin runs one. Record a walk of each."
        )
    return walked[0]


def twin_of(recording: Path, config: Path | None, scene_name: str) -> Twin:
    """The robot is that of `config`. The controller is the recording's, but for what `config` changes of it."""
    lineup = lineup_of(recording)
    with opened(recording) as stored:
        controller = stored.settings.controller.model_dump()
    externals = lineup.walk.description.externals()
    if externals:
        raise InputError(
            f"{recording}: its policy was given {', '.join(externals)} from Python, which the recording does not hold"
        )
    given = load_settings(config)
    # The file is a robot's twin, so its hardware section is expected.
    effects.review(given, Place.hardware_trial, config)
    usual = load_settings().controller
    controller |= {key: value for key, value in given.controller if value != getattr(usual, key)}
    # The real robot's scale makes up for its own feet.
    controller["odometry_scale"] = given.controller.odometry_scale
    settings = given.changed({"controller": controller | _AS_COMMANDED})
    scene = load_scene(scene_name, settings.sim)
    settings = fleet.one_robot(scene, with_trial_friction(scene, settings), 0)
    return Twin(scene, replace(lineup, rescue=None), settings)
