"""A reference trace: what a policy saw and did in its own trainer, to hold the controller against."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pydantic
from pydantic import Field, model_validator

from go2_deploy import _core
from go2_deploy.base import formats, reading, schemas
from go2_deploy.base.arrays import Floats
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.schemas import Schema
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import Learned
from go2_deploy.policy.description import Description
from go2_deploy.robots.catalogue import GO2, ROBOTS, Robot

TRACE_FILE = "trace.json"
MAX_TRACE_BYTES = 64 * 2**20
_TOLERANCE = 2e-3
"""Unitree's exporter rounds to three digits."""

Triple = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
PerJoint = Annotated[list[float], Field(min_length=12)]


class Step(Schema):
    joint_pos: PerJoint
    joint_vel: PerJoint
    quaternion_wxyz: Quaternion | None = None
    quaternion_xyzw: Quaternion | None = None
    gyro: Triple
    base_lin_vel: Triple = (0.0, 0.0, 0.0)
    command: Triple
    swing_height_m: float = 0.0
    inputs: dict[str, list[float]]
    action: PerJoint
    targets: PerJoint | None = None

    @property
    def orientation(self) -> _core.Quat:
        if self.quaternion_xyzw:
            return _core.Quat(self.quaternion_xyzw[3], *self.quaternion_xyzw[:3])
        return _core.Quat(*(self.quaternion_wxyz or ()))

    @model_validator(mode="after")
    def _one_orientation(self) -> "Step":
        if (self.quaternion_wxyz is None) == (self.quaternion_xyzw is None):
            raise ValueError("a step needs either quaternion_wxyz or quaternion_xyzw")
        return self


class Trace(Schema):
    stored_as = formats.TRACE
    format: Literal[1] = 1
    joint_names: list[str]
    """The order of `joint_pos`, `joint_vel` and `targets`."""
    steps: Annotated[list[Step], Field(min_length=1)]

    @model_validator(mode="after")
    def _fits_the_robot(self) -> "Trace":
        names = self.joint_names
        robot = next((each for each in ROBOTS.values() if set(names) & set(each.joints)), GO2)
        if not set(robot.leg_joints) <= set(names) <= set(robot.joints) or len(set(names)) < len(names):
            raise ValueError(f"joint_names must be these, in any order: {', '.join(robot.joints)}")
        for step in self.steps:
            if {len(each) for each in (step.joint_pos, step.joint_vel, step.action, step.targets) if each} != {
                len(names)
            }:
                raise ValueError(f"each step needs a value for each of the {len(names)} joints")
        return self


def read_trace(path: Path) -> Trace:
    try:
        document = pydantic.TypeAdapter(object).validate_json(reading.read_text(path, MAX_TRACE_BYTES))
    except pydantic.ValidationError as error:
        raise InputError(f"{path}: {error.errors()[0]['msg']}") from None
    return schemas.validate(Trace, document, path)


def _status(trace: Trace, step: Step, robot: Robot) -> _core.Status:
    by_name = (dict(zip(trace.joint_names, values, strict=True)) for values in (step.joint_pos, step.joint_vel))
    q, dq = ([values.get(name, 0.0) for name in robot.joints] for values in by_name)
    return _core.Status(
        state=_core.RobotState(q=q, dq=dq, orientation=step.orientation, gyro=_core.Vec3(*step.gyro)),
        odometry=_core.Odometry(velocity=_core.Vec3(*step.base_lin_vel)),
        command=_core.AppliedCommand(twist=_core.Twist(*step.command), swing_height_m=step.swing_height_m),
    )


def _labels(description: Description) -> list[str | None]:
    """A name for each observed value. A trace has no terrain, so a map's values and the contacts have none."""
    labels: list[str | None] = []
    for each in description.inputs:
        for term, age in each.pieces():
            parts = (
                [f" of {joint.name}" for joint in description.joints]
                if term.size == len(description.joints)
                else [f"[{i}]" for i in range(term.size)]
            )
            labels += [
                None
                if term.layout or term.term == "foot_contact"
                else f"{term.term}{part}" + (f", {age} steps old," if age else "")
                for part in parts
            ]
    return labels


def _mismatch(labels: Sequence[str | None], ours: Floats, theirs: Floats) -> str | None:
    for i in np.flatnonzero(~np.isclose(ours, theirs, rtol=_TOLERANCE, atol=_TOLERANCE)):
        if labels[i]:
            return f"{labels[i]} is {ours[i]:.4g} here and {theirs[i]:.4g} in the trace"
    return None


def first_difference(bundle: Learned, trace: Trace) -> str | None:
    """Replays the trace through the core's observer and the model."""
    description = bundle.description
    joints = bundle.description.joints
    if sorted(trace.joint_names) != sorted(joint.name for joint in joints):
        return "the trace has other joints than the policy drives"
    observer = _core.Observer(bundle.spec)
    model = _core.Model(onnxruntime_library(), bundle.spec.model)
    labels = _labels(description)
    action = [0.0] * len(joints)
    memory = None
    targets = np.array([joint.default_rad for joint in joints])
    for tick, step in enumerate(trace.steps):
        for each in description.inputs:
            size = len(step.inputs.get(each.name, []))
            if size != each.size:
                return f"step {tick}: the input '{each.name}' has {each.size} values here and {size} in the trace"
        theirs = np.concatenate([step.inputs[each.name] for each in description.inputs])
        ours = observer.observe(_status(trace, step, bundle.robot), tick * description.period_s, action, _core.Grid())
        outputs = model.run(np.concatenate([theirs, ours[len(theirs) :] if memory is None else memory]))
        memory = outputs[len(joints) :]
        action = [joint.action_clip.clamp(value) for joint, value in zip(bundle.spec.joints, step.action, strict=True)]
        comparisons: list[tuple[Sequence[str | None], Floats, Floats]] = [
            (labels, ours[: len(theirs)], theirs),
            ([f"the action of {j.name}" for j in joints], outputs[: len(joints)], np.array(step.action)),
        ]
        targets = np.array(
            [joint.next_target_rad(*each) for joint, *each in zip(bundle.spec.joints, targets, action, strict=True)]
        )
        if step.targets:
            recorded = np.array([step.targets[trace.joint_names.index(joint.name)] for joint in joints])
            comparisons.append(([f"the target of {joint.name}" for joint in joints], targets, recorded))
        for comparison in comparisons:
            difference = _mismatch(*comparison)
            if difference:
                return f"step {tick}: {difference}"
    return None
