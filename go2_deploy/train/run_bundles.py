"""A run's checkpoints as bundles, so that they can be tried."""

import tempfile
from pathlib import Path

from go2_deploy.policy.bundle import Bundle, load_bundle
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.export import export


def can_be_deployed(state: Checkpoint) -> bool:
    """A teacher sees the simulator's ground truth, which no robot has."""
    return bool(state.settings["stage"]["actor"] != "teacher")


def as_bundle(state: Checkpoint, name: str) -> Bundle:
    with tempfile.TemporaryDirectory(prefix="go2-") as folder:
        export(state, Path(folder, name), [])
        return load_bundle(str(Path(folder, name)))


def transitions_behind(state: Checkpoint, folder: Path) -> int:
    """Its own, and those of the stages that it went on from or copied."""
    seen: set[str] = set()
    transitions = state.transitions
    while True:
        stage = state.settings["stage"]
        earlier = stage.get("start_from") or stage.get("teacher")
        if not earlier or earlier in seen or not (folder / f"{earlier}.pt").is_file():
            return transitions
        seen.add(earlier)
        state = Checkpoint.load(folder / f"{earlier}.pt")
        transitions += state.transitions
