"""rl_sar's `policy/go2/NAME/config.yaml`, with the `base.yaml` above it."""

from pathlib import Path

from go2_deploy.errors import InputError
from go2_deploy.policy.importers.draft import Draft, Flags, Section, known_term, names_by_motor, per_joint
from go2_deploy.policy.importers.tagged_yaml import read_tagged

_TERMS = {
    "lin_vel": "base_lin_vel",
    "ang_vel": "base_ang_vel",
    "gravity_vec": "projected_gravity",
    "commands": "velocity_command",
    "dof_pos": "joint_pos",
    "dof_vel": "joint_vel",
    "actions": "last_action",
}
_COLUMNS = {
    "default_rad": "default_dof_pos",
    "kp": "rl_kp",
    "kd": "rl_kd",
    "action_scale": "action_scale",
    "torque_limit_nm": "torque_limits",
}


def section_of(document: Section) -> Section | None:
    first = next(iter(document.values()), None)
    return first if isinstance(first, dict) and "model_name" in first else None


def read(path: Path, document: Section, flags: Flags) -> Draft:
    robot = str(next(iter(document))).partition("/")[0]
    if robot != "go2" and not flags.assume_go2:
        raise InputError(f"{path}: it is for another robot, '{robot}'. If that is a Go2, add --assume-go2.")
    base_file = path.resolve().parent.parent / "base.yaml"
    config = (read_tagged(base_file).get(robot, {}) if base_file.is_file() else {}) | (section_of(document) or {})
    names = names_by_motor(config["joint_mapping"], "joint_mapping", path)
    columns = {column: per_joint(config[key], key, path) for column, key in _COLUMNS.items()}
    if config.get("clip_actions_lower") and config.get("clip_actions_upper"):
        bounds = (per_joint(config[key], key, path) for key in ("clip_actions_lower", "clip_actions_upper"))
        columns["action_clip"] = list(zip(*bounds, strict=True))
    shared = {"clip": [-config["clip_obs"], config["clip_obs"]], "ages": config.get("observations_history") or None}
    terms = [
        {
            "term": known_term(name, _TERMS, path),
            "scale": 1.0 if name in ("gravity_vec", "actions") else config[f"{name}_scale"],
        }
        | shared
        for name in config["observations"]
    ]
    grouping = {"time": "frame", "term": "term"}[config.get("observations_history_priority", "time")]
    period_s = config["dt"] * config["decimation"] if "dt" in config else None
    return Draft(
        path,
        "rl_sar config.yaml",
        names,
        columns,
        [{"terms": terms, "history_grouping": grouping, "history_start": "zeros"}],
        period_s,
    )
