"""Feeds a recording through the core, and finds the first step that comes out differently."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from go2_deploy import _core
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.provenance import commit, versions
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import load_bundle, require_fed, require_pair
from go2_deploy.policy.function import FUNCTION_INPUT
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.recording.reader import Recording, opened
from go2_deploy.recording.steps import begins_with_snapshot
from go2_deploy.recording.writer import core_layout
from go2_deploy.robots.catalogue import Robot


def _describe(difference: _core.Difference, robot: Robot) -> dict[str, Any]:
    where = {"step": difference.step, "time_s": difference.time_s}
    for what in ("trip", "mode"):
        recorded = getattr(difference, f"stored_{what}")
        replayed = getattr(difference, what)
        if recorded != replayed:
            return where | {"what": what, "recorded": recorded.name, "replayed": replayed.name}
    values = (
        (f"{field} of {joint}", recorded, replayed)
        for field in _core.MotorCommand.__match_args__
        for joint, recorded, replayed in zip(
            robot.joints,
            robot.each(getattr(difference.stored_motors, field)),
            robot.each(getattr(difference.motors, field)),
            strict=True,
        )
    )
    what, recorded, replayed = max(values, key=lambda value: abs(value[1] - value[2]))
    return where | {"what": what, "recorded": recorded, "replayed": replayed}


def _build(version: str | None, at_commit: str | None) -> str:
    return f"go2_deploy {version}" + (f" at {at_commit}" if at_commit else "")


def _first_difference(recording: Recording, core: _core.Replay, ours: dict[str, Any]) -> dict[str, Any] | None:
    header = recording.header
    for batch in recording.batches():
        foreign_snapshot = begins_with_snapshot(batch.steps) and header["snapshot_layout"] != ours["snapshot_layout"]
        if foreign_snapshot or any(
            ours["layout"]["types"].get(name) != kind for name, kind in header["layout"]["types"].items()
        ):
            where = {"step": core.steps(), "time_s": core.steps() * _core.STEP_S}
            return where | {"what": "the controller's state", "recorded": "of one kind", "replayed": "of another"}
        try:
            difference = core.feed(batch.steps)
            if difference:
                return _describe(difference, recording.lineup.robot)
        except ValueError as error:
            raise InputError(f"{recording.path}: after {core.steps()} steps, {error}") from None
    if not core.steps():
        raise InputError(f"{recording.path}: the recording ends before its first step")
    return None


def replay(path: Path, policy: str | None = None, tolerance: float = 0.0) -> dict[str, Any]:
    """With the recording's own policy and settings, unless `policy` names another to take the first one's place."""
    with opened(path) as recording:
        settings = recording.settings
        header = recording.header
        lineup = recording.lineup
        if policy:
            lineup = replace(lineup_for(load_bundle(policy), settings), alternatives=lineup.alternatives)
        if FUNCTION_INPUT in lineup.walk.description.externals():
            raise InputError(f"{path}: its policy was the Python function '{lineup.walk.name}', which it does not hold")
        require_fed(lineup.walk)
        require_pair(lineup.walk.name, lineup.robot, recording.lineup.robot)
        core = _core.Replay(lineup.robot.kind, settings.core(), lineup.core(), onnxruntime_library(), tolerance)
        ours = core_layout(recording.lineup, recording.settings)
        difference = _first_difference(recording, core, ours)
    recorded_by = _build(header.get("versions", {}).get("go2_deploy"), header.get("commit"))
    same_build = recorded_by == _build(versions()["go2_deploy"], commit())
    return {
        "format": 1,
        "policy": lineup.walk.name,
        "matching_steps": core.steps(),
        "cut_short": not (difference or recording.complete),
        "first_difference": difference,
        "recorded_by": recorded_by,
        "same_controller": same_build and all(header[key] == value for key, value in ours.items()),
    }
