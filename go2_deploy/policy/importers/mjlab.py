"""mjlab's ONNX metadata."""

from go2_deploy.errors import InputError
from go2_deploy.policy.importers.draft import Draft, Flags, known_term, numbers, per_joint
from go2_deploy.policy.model_file import ModelFile

STILL_BELOW = 0.1
"""mjlab trains with its clock at zero under this norm of the command."""
_TERMS = {
    "base_lin_vel": "base_lin_vel",
    "base_ang_vel": "base_ang_vel",
    "projected_gravity": "projected_gravity",
    "command": "velocity_command",
    "phase": "gait_phase",
    "joint_pos": "joint_pos",
    "joint_vel": "joint_vel",
    "actions": "last_action",
}
_COLUMNS = {
    "default_rad": "default_joint_pos",
    "kp": "joint_stiffness",
    "kd": "joint_damping",
    "action_scale": "action_scale",
}


def describes_itself(model: ModelFile) -> bool:
    return {"joint_names", "observation_names"} <= model.metadata.keys()


def joint_names(model: ModelFile) -> list[str]:
    return [name.rpartition("/")[2] for name in model.metadata["joint_names"].split(",")]


def read(model: ModelFile, flags: Flags) -> Draft:
    path, names = model.path, per_joint(joint_names(model), "joint_names", model.path)
    columns = {
        key: per_joint(numbers(model.metadata[name], f"{path}: {name}"), name, path) for key, name in _COLUMNS.items()
    }
    for gain in ("kp", "kd"):
        kinds = [name.partition("_")[2] for name in names]
        if len(set(zip(kinds, columns[gain], strict=True))) > len(set(kinds)) and not getattr(flags, gain):
            raise InputError(
                f"{path}: its {_COLUMNS[gain]} differs between legs, "
                f"so it may be in an older exporter's actuator order. Give --{gain}."
            )
    terms = [{"term": known_term(name, _TERMS, path)} for name in model.metadata["observation_names"].split(",")]
    clock = {"period_s": None, "still_below": STILL_BELOW}
    inputs = [{"terms": [term | clock if term["term"] == "gait_phase" else term for term in terms]}]
    return Draft(
        path,
        "mjlab ONNX metadata",
        names,
        columns,
        inputs,
        notes=["mjlab records no scales, clips or history, so there are none."],
    )
