"""From a source and flags to a bundle that is known to load."""

import math
import re
from pathlib import Path
from typing import Any

from go2_deploy.base import schemas
from go2_deploy.errors import InputError, SetupError, choices_hint, warn
from go2_deploy.policy import bundle
from go2_deploy.policy.description import Description, Input
from go2_deploy.policy.importers import isaaclab, mjlab, rl_sar, tensors, unitree
from go2_deploy.policy.importers.draft import Draft, Flags, Section, joint_order, numbers, per_joint
from go2_deploy.policy.importers.presets import PRESETS
from go2_deploy.policy.importers.source import TORCHSCRIPT_SUFFIXES, find_description, find_model
from go2_deploy.policy.model_file import ModelFile, read_model, read_model_bytes
from go2_deploy.policy.trace import TRACE_FILE, read_trace

ACTION_DELAY_S = 0.004
"""Time for inference. Published policies trained with none tolerate this, but some not 10 ms."""
_CAUTIOUS_COMMANDS = "1,0.4,1"


def _draft(found: tuple[str, Path, Section] | None, model: ModelFile, flags: Flags) -> Draft:
    if flags.preset:
        if flags.preset.lower() not in PRESETS:
            raise InputError(f"--preset: '{flags.preset}' is not known. {choices_hint(flags.preset, PRESETS)}")
        return PRESETS[flags.preset.lower()](model.path)
    if found is None and not mjlab.describes_itself(model):
        raise InputError(
            f"{model.path}: nothing says what its inputs mean, and their size does not. "
            f"Give the run's folder with its params, or --preset: {', '.join(PRESETS)}"
        )
    kind, path, document = found or ("mjlab", model.path, {})
    if kind == "bundle":
        raise InputError(f"{path.parent}: this is a bundle already. Give it to --policy.")
    try:
        if kind == "mjlab":
            return mjlab.read(model, flags)
        if kind == "unitree":
            return unitree.read(path, document, model)
        return (isaaclab if kind == "isaaclab" else rl_sar).read(path, document, flags)
    except KeyError as error:
        raise InputError(f"{path}: {error} is missing") from None
    except (TypeError, AttributeError, IndexError, ValueError, ZeroDivisionError, re.error) as error:
        raise InputError(f"{path}: a value is not as its exporter writes it ({error})") from None


def _joints(draft: Draft, flags: Flags, missing: list[str]) -> list[Section]:
    reorder = flags.joint_order and not draft.kind.startswith("Isaac")  # Isaac Lab's importer applies the flag itself
    names = per_joint(joint_order(flags.joint_order or ""), "--joint-order", "flags") if reorder else draft.names
    if names is None:
        missing.append(
            "the joint order (--joint-order urdf for a port on Menagerie's model, or sdk, isaac, or 12 names)"
        )
    columns = dict(draft.columns)
    for key, flag in (("default_rad", "default_pose"), ("kp", "kp"), ("kd", "kd"), ("action_scale", "action_scale")):
        option = f"--{flag.replace('_', '-')}"
        if text := getattr(flags, flag):
            columns[key] = per_joint(numbers(text, option), "it", option)
        elif None in columns[key]:
            missing.append(f"each joint's {key} ({option})")
    if columns.get("action_offset_rad") == draft.columns["default_rad"]:
        del columns["action_offset_rad"]
    return [{"name": name} | {key: values[j] for key, values in columns.items()} for j, name in enumerate(names or [])]


def _tidy(term: Section, flags: Flags, missing: list[str]) -> Section:
    scale = term.get("scale")
    if isinstance(scale, list) and len(scale) in (2, 3, 12) and scale == scale[:1] * len(scale):
        term = term | {"scale": scale[0]}
    if term["term"] == "gait_phase":
        term = term | {"period_s": flags.gait_period or term["period_s"]}
        missing += ["the gait clock's period (--gait-period)"] * (term["period_s"] is None)
    return term


def _complete(draft: Draft, flags: Flags) -> Section:
    """All of a `deploy.yaml` but the tensors' names."""
    period_s = flags.period or draft.period_s
    missing = ["the control period (--period)"] * (period_s is None)
    joints = _joints(draft, flags, missing)
    inputs = [each | {"terms": [_tidy(term, flags, missing) for term in each["terms"]]} for each in draft.inputs]
    if missing:
        raise InputError(f"{draft.source} does not give {'; '.join(missing)}")
    if flags.gait_period and not any(term["term"] == "gait_phase" for each in inputs for term in each["terms"]):
        warn(f"--gait-period has no effect, since {draft.source} observes no gait clock.")
    commands = draft.commands
    if flags.max_command or commands is None:
        limits = numbers(flags.max_command or _CAUTIOUS_COMMANDS, "--max-command")
        if len(limits) != 3:
            raise InputError(f"--max-command {flags.max_command}: expected VX,VY,WZ")
        commands = {axis: [-limit, limit] for axis, limit in zip(("vx", "vy", "wz"), limits, strict=True)}
        if not flags.max_command:
            draft.notes.append(
                f"The source gives no command range, so it is {_CAUTIOUS_COMMANDS}; --max-command gives another."
            )
    return {
        "format": 1,
        "about": f"Imported from {draft.kind}.",
        "period_s": round(period_s, 9) if isinstance(period_s, float) and math.isfinite(period_s) else period_s,
        "action_delay_s": ACTION_DELAY_S,
        "joints": joints,
        "commands": commands,
        "inputs": inputs,
    }


def _convert(model: ModelFile, inputs: list[Section], draft: Draft) -> ModelFile:
    try:
        from go2_deploy.policy.importers.torchscript import convert
    except ModuleNotFoundError:
        raise SetupError(
            f"{model.path}: converting TorchScript needs PyTorch. Run `make install-train`, "
            "or install the 'train' extra."
        ) from None
    size = schemas.validate(Input, inputs[0] | {"name": "obs"}, draft.source).size
    onnx, difference = convert(model.path, model.content, size)
    draft.notes.append(f"Converted from TorchScript; the two differ by at most {difference:.1e}.")
    return read_model(model.path, onnx)


def _require_room(out: Path, sources: list[Path], force: bool) -> None:
    if any(source.resolve().is_relative_to(out.resolve()) for source in sources):
        raise InputError(f"{out}: it holds the source, which an import never changes. Choose another --out.")
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        if not (out / bundle.DESCRIPTION_FILE).is_file() or not (out / bundle.MODEL_FILE).is_file():
            raise InputError(f"{out}: it exists and is not a bundle, so it will not be replaced. Choose another --out.")
        if not force:
            raise InputError(f"{out}: there is a bundle there already. Replace it with --force.")


def import_policy(
    source: Path, out: Path, flags: Flags | None = None, force: bool = False
) -> tuple[bundle.Bundle, list[str]]:
    """Writes the bundle, and returns it with notes on what was read and assumed."""
    flags = flags or Flags()
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    found = None if flags.preset else find_description(source)
    path = flags.model or find_model(source, found[2] if found else None)
    _require_room(out, [source, path], force)
    scripted = path.suffix.lower() in TORCHSCRIPT_SUFFIXES
    model = ModelFile(path, read_model_bytes(path), {}, {}, {}) if scripted else read_model(path)
    draft = _draft(found, model, flags)
    document: dict[str, Any] = _complete(draft, flags)
    if scripted:
        model = _convert(model, document["inputs"], draft)
    description = schemas.validate(
        Description, document | tensors.assign(model, document["inputs"], flags), draft.source
    )
    imported = bundle.assemble(out, description, model, draft.source)
    extras = {TRACE_FILE: read_trace(flags.trace).model_dump_json().encode()} if flags.trace else {}
    bundle.write_bundle(out, description, model.content, extras)
    if not flags.trace and (out / TRACE_FILE).exists():
        draft.notes.append(f"Kept {out / TRACE_FILE}. Remove it if it is of another policy.")
    return imported, [
        f"Read {draft.source} ({draft.kind})" + (f" and {path}." if path != draft.source else "."),
        *draft.notes,
    ]
