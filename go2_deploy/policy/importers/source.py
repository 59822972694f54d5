"""Finds the model and its description in what the user points at."""

from pathlib import Path

from go2_deploy.errors import InputError
from go2_deploy.policy.importers import rl_sar
from go2_deploy.policy.importers.draft import Section
from go2_deploy.policy.importers.tagged_yaml import read_tagged

TORCHSCRIPT_SUFFIXES = (".pt", ".jit", ".pth")
_DESCRIPTIONS = ("params/deploy.yaml", "deploy.yaml", "params/env.yaml", "env.yaml", "config.yaml")
"""The first that is found wins: `deploy.yaml` states the joint order, and `env.yaml` does not."""
_MODELS = ("exported/*.onnx", "*.onnx", "exported/*/*.onnx", "exported/*.pt", "exported/*/*.pt", "*.pt", "*.jit")


def _kind(document: Section) -> str | None:
    if "joint_ids_map" in document:
        return "unitree"
    if {"scene", "observations", "actions"} <= document.keys():
        return "isaaclab"
    if {"format", "joints", "inputs"} <= document.keys():
        return "bundle"
    return "rl_sar" if rl_sar.section_of(document) else None


def _run_folder(source: Path) -> Path:
    if source.is_dir() and source.name not in ("exported", "params"):
        return source
    folder = source if source.is_dir() else source.parent
    return next((each.parent for each in [folder, folder.parent] if each.name in ("exported", "params")), folder)


def find_description(source: Path) -> tuple[str, Path, Section] | None:
    """Its kind, its path and its content."""
    given = source.suffix.lower() in (".yaml", ".yml")
    for path in [source] if given else [_run_folder(source) / name for name in _DESCRIPTIONS]:
        if path.is_file() and (kind := _kind(document := read_tagged(path))):
            return kind, path, document
    if given:
        raise InputError(f"{source}: not a deploy.yaml of Unitree's, an Isaac Lab env.yaml or an rl_sar config.yaml")
    return None


def find_model(source: Path, description: Section | None) -> Path:
    if source.is_file() and source.suffix.lower() not in (".yaml", ".yml"):
        return source
    folder = _run_folder(source)
    if section := rl_sar.section_of(description or {}):
        return folder / Path(str(section["model_name"])).name
    for pattern in _MODELS:
        found = sorted(path for path in folder.glob(pattern) if not path.name.startswith((".", "model_")))
        if len(found) > 1:
            raise InputError(
                f"{folder}: it has several models: {', '.join(path.name for path in found)}. Choose one with --model."
            )
        if found:
            return found[0]
    raise InputError(
        f"{folder}: it has no exported model (*.onnx or TorchScript, here or in exported/). Export one, "
        "or give --model."
    )
