"""The fleet's or the twin's motors, as settings for other trainers."""

from go2_deploy.evaluation.policy_check.ordeal import REAL_DELAY_S, Ordeal
from go2_deploy.evaluation.stress.factors import TRAINING_MARGIN
from go2_deploy.evaluation.stress.worsening import joint_values
from go2_deploy.policy.bundle import Learned
from go2_deploy.robots.go2.fleet import FLEET
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.robots.go2.motors import MODEL_FIELDS, motor_specs
from go2_deploy.sim import fleet

ISAAC_LAB = "isaac_lab_motors.py"
MJLAB = "mjlab_motors.py"

_ISAAC_LAB = """
# For Isaac Lab 2.3 on Isaac Sim 5, where friction is a torque. Give ACTUATORS to your ArticulationCfg.
# Its actuators have either a delay or a torque-speed curve. These have the delay.
ACTUATORS = {
    name: DelayedPDActuatorCfg(
        joint_names_expr=[name],
        stiffness=joint["kp"],
        damping=joint["kd"],
        effort_limit=joint["torque_nm"],
        armature=middle(joint["armature"]),
        friction=middle(joint["dry_friction"]),
        dynamic_friction=middle(joint["dry_friction"]),
        viscous_friction=middle(joint["viscous_friction"]),
        min_delay=DELAY_STEPS[0],
        max_delay=DELAY_STEPS[1],
    )
    for name, joint in JOINTS.items()
}
"""
_MJLAB = """
# For mjlab 1.6. Give ACTUATORS to your EntityArticulationInfoCfg.
ACTUATORS = tuple(
    DcMotorActuatorCfg(
        target_names_expr=(name,),
        stiffness=joint["kp"],
        damping=joint["kd"],
        effort_limit=joint["torque_nm"],
        saturation_effort=joint["stall_nm"],
        velocity_limit=joint["no_load_speed"],
        armature=middle(joint["armature"]),
        frictionloss=middle(joint["dry_friction"]),
        viscous_damping=middle(joint["viscous_friction"]),
        delay_min_lag=DELAY_STEPS[0],
        delay_max_lag=DELAY_STEPS[1],
        delay_update_period=round(2 / PHYSICS_STEP_S),  # a robot's delay changes slowly
    )
    for name, joint in JOINTS.items()
)
"""
_SHARED = '''"""A real Go2's motors. Each pair is a range to randomise over. The actuators take its middle."""

import math

{imports}

PHYSICS_STEP_S = 0.005  # set this to your simulation's
DELAY_S = {delay_s}  # from an observation to its action at the motors
DELAY_STEPS = (math.floor(DELAY_S[0] / PHYSICS_STEP_S), math.ceil(DELAY_S[1] / PHYSICS_STEP_S))

JOINTS = {{
{joints}
}}


def middle(bounds):
    return sum(bounds) / 2

'''


def _at_the_fleets(end: str, walk: Ordeal) -> Ordeal:
    """With all that the fleet would draw of the joints at its `low` or its `high` end."""
    drawn = fleet.draw(walk.floor, walk.changed({"sim": {"fleet": True}}).settings, 0) or {}
    joints = {
        part: {key: getattr(FLEET[f"{'calf' if part == 'calf' else 'thigh'}_{key}"], end) for key in values}
        for part, values in drawn["sim"].get("joints", {}).items()
    }
    return walk.changed({"sim": {"joints": joints}})


def _joint_lines(walk: Ordeal, bundle: Learned, with_fleet: bool) -> str:
    ends = [_at_the_fleets(end, walk) if with_fleet else walk for end in ("low", "high")]
    ranges = {key: [joint_values(end, key) for end in ends] for key in MODEL_FIELDS}
    specs = motor_specs("measured", walk.floor.parts.torque_limit_nm, [1.0] * len(JOINTS))
    gains = {joint.name: joint for joint in bundle.description.joints}
    lines = []
    for name, spec in zip(JOINTS, specs, strict=True):
        if name in gains:
            values = {
                "kp": gains[name].kp,
                "kd": gains[name].kd,
                "torque_nm": round(min(spec.driving_nm, spec.limit_nm), 2),
                # Where the falling part of the curve would meet zero speed.
                "stall_nm": round(spec.driving_nm * spec.no_load_speed / (spec.no_load_speed - spec.corner_speed), 2),
                "no_load_speed": round(spec.no_load_speed, 2),
            }
            bounds = {key: tuple(round(end[name], 4) for end in both) for key, both in ranges.items()}
            lines.append(f"    {name!r}: {values | bounds},")
    return "\n".join(lines)


def files(walk: Ordeal, bundle: Learned, with_fleet: bool) -> dict[str, str]:
    """By their names. The gains and the controller's own delay are the bundle's."""
    least_s = bundle.description.action_delay_s
    most_s = least_s + TRAINING_MARGIN * max(walk.settings.sim.command_delay_s or 0, REAL_DELAY_S)
    filled = {"delay_s": (least_s, round(most_s, 4)), "joints": _joint_lines(walk, bundle, with_fleet)}
    return {
        ISAAC_LAB: _SHARED.format(imports="from isaaclab.actuators import DelayedPDActuatorCfg", **filled) + _ISAAC_LAB,
        MJLAB: _SHARED.format(imports="from mjlab.actuator import DcMotorActuatorCfg", **filled) + _MJLAB,
    }
