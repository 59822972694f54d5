"""A bundle as a teacher. It stands by as a fallback does, and its own model says what it would do.

It is never made to suffer the robot's latency: it is shown the targets that the motors have, and its pupil is taught
what it says by the time that the pupil's action arrives.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import Learned
from go2_deploy.sim import _sim
from go2_deploy.train.backends.physics import Physics
from go2_deploy.train.borrowed import without_trim
from go2_deploy.train.env.delays import Delays
from go2_deploy.train.env.views import View

Asking = Callable[[Floats, Floats], Floats]
"""From the robots' commands, and their mean errors in following them, to the teacher's commands."""


@dataclass(frozen=True)
class Teaching:
    bundle: Learned
    asking: Asking | None = None
    """Without it, the teacher has its pupil's commands."""
    drives: bool = False
    """Unless it drives, its gait clock goes by its pupil's commands, so that the two stay in step."""


def _by_motor(spec: _core.PolicySpec, key: str) -> Floats:
    return np.array([getattr(joint, key) for joint in sorted(spec.joints, key=lambda joint: joint.motor)])


class Tutor:
    """Its gains need not be its pupil's, so each one's targets become those that give the other the same torque."""

    def __init__(self, teaching: Teaching, pupil: _core.PolicySpec, count: int, threads: int) -> None:
        bundle = without_trim(teaching.bundle)
        self._asking = teaching.asking
        self.view = View(bundle.spec, count, threads)
        self._asked = View(bundle.spec, count, threads) if teaching.asking and not teaching.drives else None
        """Only its terms of the command are used."""
        pieces = [term for each in bundle.description.inputs for term, _ in each.pieces()]
        is_command = np.repeat([term.term == "velocity_command" for term in pieces], [term.size for term in pieces])
        self._command_columns = np.flatnonzero(is_command)
        self.views = [self.view, *([self._asked] if self._asked else [])]
        self._action_delay_s = bundle.description.action_delay_s
        self._folder = bundle.folder
        self._model = _core.Model(onnxruntime_library(), bundle.spec.model)
        self._stiffer = _by_motor(bundle.spec, "kp") / _by_motor(pupil, "kp")
        self._damping_s = (_by_motor(bundle.spec, "kd") - _by_motor(pupil, "kd")) / _by_motor(pupil, "kp")
        self._pupils_pose_rad = _by_motor(pupil, "default_rad")
        self._motors = [joint.motor for joint in pupil.joints]
        self._offset_rad = np.array([joint.action_offset_rad for joint in pupil.joints])
        self._per_rad = np.array([1 / joint.action_scale if joint.action_scale else 0 for joint in pupil.joints])
        self._shift_rad: Floats = np.zeros((count, len(self._motors)))
        """The pupil's target is this, plus `_stiffer` times the teacher's."""

    def teach(
        self, situations: _sim.Situations, robots: Physics, delays: Delays, command: Floats, error: Floats
    ) -> dict[str, Floats]:
        """Its `lesson`, as actions of the pupil's, and the `lead` in periods with which the pupil should act."""
        lead = delays.periods_beyond(self._action_delay_s)
        self.view.batch.follow((delays.earlier_rad(lead) - self._shift_rad) / self._stiffer)
        asked = self._asking(command, error) if self._asking else command
        inputs = self.view.batch.observe(situations, command if self._asked else asked)
        if self._asked:
            columns = self._command_columns
            inputs[:, columns] = self._asked.batch.observe(situations, asked)[:, columns]
        outputs = np.stack([self._model.run(row) for row in inputs])
        if not np.isfinite(outputs).all():
            raise InputError(f"{self._folder}: it cannot teach, since its model gave a value that is not finite")
        self._shift_rad = (1 - self._stiffer) * robots.joint_pos - self._damping_s * robots.joint_vel
        targets_rad = self._shift_rad + self._stiffer * self.view.batch.act(outputs)
        lesson = (targets_rad[:, self._motors] - self._offset_rad) * self._per_rad
        return {"lesson": lesson.astype(np.float32), "lead": lead}

    def start(self, ids: Indices) -> None:
        self._shift_rad[ids] = (1 - self._stiffer) * self._pupils_pose_rad
