"""holosoma's locomotion policies for the G1. The model gives the joints and gains, and the rest is in its code."""

import json

from go2_deploy.errors import InputError
from go2_deploy.policy.importers.draft import Draft, Section, command_ranges, per_joint
from go2_deploy.policy.model_file import ModelFile
from go2_deploy.robots.catalogue import G1

PRESET = "holosoma"
_DEFAULT_RAD = {"hip_pitch": -0.312, "knee": 0.669, "ankle_pitch": -0.363, "shoulder_pitch": 0.2, "elbow": 0.6}
_SHOULDERS_RAD = {"left_shoulder_roll": 0.2, "right_shoulder_roll": -0.2}
_CLOCK: Section = {"term": "leg_phase", "period_s": 1.0, "still_below": 0.01, "restarts": True}
_TERMS: list[Section] = [
    {"term": "last_action"},
    {"term": "base_ang_vel", "scale": 0.25},
    {"term": "velocity_command", "axes": ["wz", "vx", "vy"]},
    _CLOCK | {"phases": [0.25, 0.75], "still_value": -1.0},  # the cosines
    {"term": "joint_pos"},
    {"term": "joint_vel", "scale": 0.05},
    {"term": "projected_gravity"},
    _CLOCK | {"phases": [0.0, 0.5]},
]
"""It sorts them by its own names for them."""


def describes_itself(model: ModelFile) -> bool:
    return {"dof_names", "kp", "kd"} <= model.metadata.keys()


def read(model: ModelFile) -> Draft:
    if not describes_itself(model):
        raise InputError(f"{model.path}: it lacks holosoma's metadata, which are dof_names, kp and kd")
    try:
        names, kp, kd = (json.loads(model.metadata[key]) for key in ("dof_names", "kp", "kd"))
        ranges = json.loads(model.metadata.get("command_ranges", "null"))
        commands = {"lin_vel_x": "lin_vel_x", "lin_vel_y": "lin_vel_y", "ang_vel_z": "ang_vel_yaw"}
        limits = ranges and command_ranges({ours: ranges[theirs] for ours, theirs in commands.items()})
        angles = _DEFAULT_RAD | _SHOULDERS_RAD
        pose = [sum(angle for part, angle in angles.items() if part in name) for name in names]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{model.path}: its metadata are not as holosoma writes them ({error})") from None
    values = {"default_rad": pose, "kp": kp, "kd": kd, "action_scale": 0.25}
    columns = {key: per_joint(value, key, model.path, len(names)) for key, value in values.items()}
    notes = ["The pose, the scales and the clock are holosoma's stock ones. Give a flag for each one that you changed."]
    return Draft(
        model.path, "holosoma preset", names, columns, [{"terms": list(_TERMS)}], 0.02, limits, notes, robot=G1
    )
