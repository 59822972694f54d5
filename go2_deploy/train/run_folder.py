"""The files of a run. Training replaces only those that it wrote itself."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from go2_deploy.base import formats, writing
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import DESCRIPTION_FILE, MODEL_FILE, TRAINING_FILE
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.stage import is_checkpoint_file

_NOT_A_RECORD = (OSError, ValueError, LookupError, TypeError)


def checkpoint_path(folder: Path, stage_name: str) -> Path:
    return Path(stage_name) if is_checkpoint_file(stage_name) else folder / f"{stage_name}.pt"


def best_path(folder: Path, stage_name: str) -> Path:
    return folder / f"{stage_name}.best.pt"


def _record_path(folder: Path, stage_name: str) -> Path:
    return folder / f"{stage_name}.json"


def _stage_of(record: Any) -> str | None:
    return str(record["stage"]["name"]) if record["launches"] else None


def require_own_files(folder: Path, stage_name: str) -> None:
    """Those beside the stage's checkpoint."""
    path = _record_path(folder, stage_name)
    try:
        is_ours = _stage_of(json.loads(path.read_bytes())) == stage_name
    except _NOT_A_RECORD:
        is_ours = False
    if os.path.lexists(path) and not is_ours:
        raise InputError(f"{path}: training did not write it, and would replace it. Move it, or choose another --out.")
    best = best_of(folder, stage_name)
    if best and (best.score is None or not checkpoint_path(folder, stage_name).exists()):
        raise InputError(
            f"{best_path(folder, stage_name)}: it is not of this training, which would replace it. "
            "Move it, or choose another --out."
        )


def _is_own_export(bundle: Path, folder: Path) -> bool:
    try:
        record = json.loads((bundle / TRAINING_FILE).read_bytes())
        exporter = str(_stage_of(record["stages"][-1]))
        model = bundle / MODEL_FILE
        now = hashlib.sha256(model.read_bytes()).hexdigest() if model.exists() else None
        # Earlier releases kept no hash.
        is_unchanged = now is None or record.get("onnx_sha256", now) == now
    except _NOT_A_RECORD:
        return False
    return is_unchanged and any(path(folder, exporter).exists() for path in (checkpoint_path, _record_path))


def require_own_bundle(bundle: Path, folder: Path) -> None:
    """It must be new, or an export of this run's. An edited description is no obstacle, since an export keeps it."""
    if os.path.lexists(bundle) and not bundle.is_dir():
        raise InputError(f"{bundle}: it is a file, and a bundle is a folder. Move it, or choose another --out.")
    taken = [name for name in (MODEL_FILE, DESCRIPTION_FILE, TRAINING_FILE) if os.path.lexists(bundle / name)]
    if taken and not _is_own_export(bundle, folder):
        raise InputError(
            f"{bundle / taken[0]}: this run did not write it, and would replace it. Move it, or choose another --out."
        )


def save(state: Checkpoint, folder: Path) -> None:
    name = state.settings["stage"]["name"]
    state.save(checkpoint_path(folder, name))
    with writing.replacing(_record_path(folder, name)) as partial:
        partial.write_text(json.dumps({"format": formats.CHECKPOINT.version} | state.record(), indent=1) + "\n")


def best_of(folder: Path, stage_name: str) -> Checkpoint | None:
    path = best_path(folder, stage_name)
    return Checkpoint.load(path) if path.exists() else None


def lineage(folder: Path, state: Checkpoint) -> list[Checkpoint]:
    """A checkpoint, after those of all the stages that it learned from."""
    found: dict[Path, Checkpoint] = {}

    def visit(each: Checkpoint, its_folder: Path) -> None:
        for source in ("teacher", "standing_teacher", "push_teacher", "start_from"):
            name = each.settings["stage"].get(source)
            path = checkpoint_path(its_folder, name or "")
            if name and path not in found and path.exists():
                visit(Checkpoint.load(path), path.parent)
        found[checkpoint_path(its_folder, each.settings["stage"]["name"])] = each

    visit(state, folder)
    return list(found.values())
