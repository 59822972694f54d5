"""The Go2's motors and joints, as published and as measured. `controller_cpp/robots/motor.hpp` has their law."""

from dataclasses import asdict, dataclass
from typing import Any

import mujoco
import numpy as np

from go2_deploy import _core
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS, MOTOR_TORQUE_NM, JointChanges, Motors


@dataclass(frozen=True)
class Joint:
    armature: float
    """The rotor's inertia at the joint, kg m^2."""
    viscous_friction: float
    """N m s/rad."""
    dry_friction: float
    """N m."""


IDEAL_JOINT = Joint(0.01, 0.1, 0.2)
"""That of Unitree's own MuJoCo model."""
MEASURED_JOINTS = {"hip": Joint(0.019, 0.23, 0.23), "thigh": Joint(0.021, 0.23, 0.21), "calf": Joint(0.043, 0.25, 0.82)}
"""The means of what IIT's DLS lab fitted to one real robot."""
MODEL_FIELDS = {"armature": "dof_armature", "viscous_friction": "dof_damping", "dry_friction": "dof_frictionloss"}

GEARING = (1.0, 1.0, 1.917) * 4
"""The knee has a further reduction."""
_BRAKING_NM = 23.4
_CORNER_SPEED = 13.5
"""With the core's driving torque and no-load speed, Unitree's own curve for training."""
_TORQUE_STEP_NM = 0.0247
_SPEED_STEP = 0.00388
HEATING_C_PER_NM2 = 1.64 / np.square(GEARING)
"""An assumption. It fits the eight thighs and calves of one standing robot, whose history is not known."""
FLEX_RAD_PER_NM = {"measured": 0.002, "ideal": 0.0}
"""Fitted to how a real robot's standing feet move against each other, as their torques change."""


def motor_specs(kind: Motors, limits_nm: list[float], strengths: list[float]) -> list[_core.MotorSpec]:
    """A model that states more torque than the Go2's has a curve that is higher by as much."""
    specs = [_core.MotorSpec(limit_nm=limit, strength=each) for limit, each in zip(limits_nm, strengths, strict=True)]
    for joint, (spec, gearing) in enumerate(zip(specs if kind == "measured" else [], GEARING, strict=False)):
        size = max(spec.limit_nm / MOTOR_TORQUE_NM[joint], 1)
        spec.driving_nm = _core.DRIVING_TORQUE_NM[joint] * size
        spec.braking_nm = _BRAKING_NM * gearing * size
        spec.corner_speed = _CORNER_SPEED / gearing
        spec.no_load_speed = _core.NO_LOAD_SPEED[joint]
        spec.torque_step_nm = _TORQUE_STEP_NM * gearing
        spec.speed_step = _SPEED_STEP / gearing
        spec.heating_c_per_nm2 = HEATING_C_PER_NM2[joint]
    return specs


class Curves:
    """`MotorSpec`'s torque for many robots at once, with a column for each joint, on NumPy's or PyTorch's arrays."""

    def __init__(self, specs: list[_core.MotorSpec], arrays: Any = np, **placed: Any) -> None:
        self._arrays = arrays
        self.flat = all(np.isinf(spec.corner_speed) for spec in specs)
        self._driving, self._braking, self._corner, self._no_load, self._limit = (
            arrays.asarray([getattr(spec, name) for spec in specs], **placed)
            for name in ("driving_nm", "braking_nm", "corner_speed", "no_load_speed", "limit_nm")
        )

    def span_nm(self, speed: Any) -> Any:
        """The least and the most torque, along a new last axis, at full strength."""
        xp = self._arrays
        share = 1.0 if self.flat else xp.clip((self._no_load - abs(speed)) / (self._no_load - self._corner), 0, 1)
        backward, forward = (xp.where(along, self._driving, self._braking) * share for along in (speed < 0, speed > 0))
        return xp.stack([-xp.minimum(backward, self._limit), xp.minimum(forward, self._limit)], -1)


def built_in_joints(kind: Motors) -> JointChanges:
    return {part: asdict(MEASURED_JOINTS[part] if kind == "measured" else IDEAL_JOINT) for part in LEG_PARTS}


def change_joints(
    model: mujoco.MjModel, joints: list[int], changes: JointChanges, names: tuple[str, ...] = JOINTS
) -> None:
    """`joints` are in SDK2's order. A joint's own name outranks that of its part. Call `mj_setConst` next."""
    for name, dof in zip(names, model.jnt_dofadr[joints], strict=True):
        for key, value in (changes.get(name.split("_")[1], {}) | changes.get(name, {})).items():
            getattr(model, MODEL_FIELDS[key])[dof] = value
