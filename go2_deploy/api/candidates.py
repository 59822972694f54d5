"""The policies that a stress test is given: bundles, other trainers' exports, and runs' folders of checkpoints."""

import os
import re
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

from go2_deploy.base import reading, resources
from go2_deploy.errors import Go2Error, InputError, SetupError, warn
from go2_deploy.evaluation.stress.plan import Candidate
from go2_deploy.policy.bundle import is_bundle, load_bundle
from go2_deploy.policy.importers.draft import Flags
from go2_deploy.policy.importers.importing import Source
from go2_deploy.policy.importers.source import checkpoints_in

_EXPORTS = ("exported/*.onnx", "*.onnx", "exported/*/*.onnx", "exported/*.pt", "exported/*/*.pt", "*.pt")
_MOST_PICKLE_BYTES = 10_000_000
_MOST_CHECKPOINTS = 8


def _is_our_checkpoint(path: Path) -> bool:
    """By its keys' names, so that another trainer's export needs no PyTorch."""
    if not (path.suffix == ".pt" and path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.endswith("/data.pkl"):
                with archive.open(name) as pickled:
                    head = pickled.read(_MOST_PICKLE_BYTES)
                return b"launches" in head and b"transitions" in head
    return False


def _exported(paths: list[Path], given: Path) -> list[Candidate]:
    try:
        from go2_deploy.train import run_bundles
        from go2_deploy.train.checkpoint import Checkpoint
    except ModuleNotFoundError as error:
        raise SetupError(
            f"{given}: a checkpoint needs {error.name}. Run `make install-train`, or install the 'train' extra."
        ) from None
    states = {path: Checkpoint.load(path) for path in paths}
    teachers = [path.name for path, state in states.items() if not run_bundles.can_be_deployed(state)]
    if len(teachers) == len(states):
        raise InputError(f"{given}: a teacher sees what no robot can, so it cannot be tried")
    if teachers:
        warn(f"{given}: a teacher sees what no robot can, so these are left out: {', '.join(teachers)}.")
    return [
        Candidate(
            str(path),
            run_bundles.as_bundle(state, path.stem),
            is_stored=False,
            run=str(given),
            trained_for=run_bundles.transitions_behind(state, path.parent) / 1e6,
            trained_in="million transitions",
        )
        for path, state in states.items()
        if path.name not in teachers
    ]


def _imported(path: Path) -> Candidate:
    with tempfile.TemporaryDirectory(prefix="go2-") as folder:
        try:
            bundle, _ = Source(path, Path(folder, path.resolve().stem), Flags()).checked(Flags())
        except InputError as error:
            raise InputError(f"{error}\nIf it needs flags, make a bundle of it with `go2 policy import`.") from None
    return Candidate(resources.spelled(path, "policies"), bundle, is_stored=False)


def _of_a_run(path: Path, run: Path) -> Candidate:
    """The last number in its path is its iteration."""
    numbers = re.findall(r"\d+", str(path.relative_to(run)))
    candidate = Candidate(str(path), load_bundle(str(path))) if is_bundle(path) else _imported(path)
    return replace(candidate, run=str(run), trained_for=int(numbers[-1]) if numbers else None)


def _thinned(models: list[Path], folder: Path) -> list[Path]:
    """A run may save hundreds of checkpoints, and each takes minutes to try."""
    saved = checkpoints_in(folder)
    if len(saved) <= _MOST_CHECKPOINTS or not set(saved) <= set(models):
        return models
    kept = [saved[len(saved) * (i + 1) // _MOST_CHECKPOINTS - 1] for i in range(_MOST_CHECKPOINTS)]
    warn(f"{folder}: {len(kept)} of its {len(saved)} checkpoints are tried, evenly spaced. Name any others.")
    return [path for path in models if path not in saved] + kept


def _in_folder(folder: Path) -> list[Candidate]:
    ours = [path for path in sorted(folder.glob("*.pt")) if _is_our_checkpoint(path)]
    if ours:
        return _exported(ours, folder)
    for pattern in _EXPORTS:
        models = [path for path in sorted(folder.glob(pattern)) if not re.search(r"^\.|encoder", path.name.lower())]
        if len(models) > 1:
            try:
                return [_of_a_run(path, folder) for path in _thinned(models, folder)]
            except Go2Error as error:
                if pattern != "*.pt":
                    raise
                # Beside an export, these are the states of a trainer that cannot be read.
                export = _imported(folder)
                warn(f"{folder}: only its export is tried, and not its {len(models)} checkpoints: {error}")
                return [export]
    members = [path for path in sorted(folder.glob("[!.]*")) if is_bundle(path) or (path / "params").is_dir()]
    if members and not (folder / "params").is_dir():
        return [_of_a_run(path, folder) for path in members]
    return [_imported(folder)]


def _named(name: str) -> list[Candidate]:
    path = reading.at_home(Path(name))
    if resources.shipped_path(name, "policies") or not os.path.lexists(path) or is_bundle(path):
        return [Candidate(name, load_bundle(name))]
    if path.is_dir():
        return _in_folder(path)
    return _exported([path], path) if _is_our_checkpoint(path) else [_imported(path)]


def candidates(names: list[str]) -> list[Candidate]:
    if not names:
        raise InputError("A stress test needs a policy")
    return [each for name in names for each in _named(name)]
