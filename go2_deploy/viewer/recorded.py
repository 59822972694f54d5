"""A recording as frames, from what it stores, whichever core made it."""

import bisect
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from go2_deploy import _core
from go2_deploy.errors import InputError
from go2_deploy.recording import format as names
from go2_deploy.recording.contents import SLACK_S, Contents
from go2_deploy.recording.ros_types import STATUS_FLAGS
from go2_deploy.robots.catalogue import ROBOTS
from go2_deploy.sim import scenery
from go2_deploy.viewer.frame import PERIOD_S, Frame, Load, Scan, window_of

_STANDING_HEIGHT_M = 0.3
_SCAN_SHOWN_S = 0.25


@dataclass(frozen=True)
class Recorded:
    frames: list[Frame]
    window: _core.MapLayout
    scenery: mujoco.MjModel | None
    """With it the frames are in the simulator's world, and without it in the controller's odometry."""


def _filled(record: Any, stored: np.void) -> Any:
    """Field by field and by name, so that either side may have fields that the other lacks."""
    for name in set(stored.dtype.names or ()) & set(record.__match_args__):
        value = stored[name]
        ours = getattr(record, name)
        if value.dtype.names:
            _filled(ours, value)
        else:
            setattr(record, name, type(ours)(value.tolist()))
    return record


def _grid(stored: np.void) -> _core.Grid:
    grid = _core.Grid(_filled(_core.Vec3(), stored["origin"]), float(stored["age_s"]))
    cells = stored["cells"]
    grid.set_cells(structured_to_unstructured(cells[["mean_mm", "top_mm", "bound_mm"]]), cells["age_ms"])
    return grid


def _status(said: dict[str, Any], base: _core.Pose, state: np.void, ownership: str) -> _core.Status:
    # Format 1 has fewer of these.
    said = {
        "has_state": said["trip"] not in ("stale_state", "invalid_state"),
        "halted": said["limit"] == "halted",
        "remote_lost": said["limit"] == "remote_lost",
        "ground_z": base.position.z - _STANDING_HEIGHT_M,
    } | said
    return _core.Status(
        mode=_core.Mode[said["mode"]],
        trip=_core.Trip[said["trip"]],
        map=_core.MapState[said["map"]],
        map_age_s=said["map_age_s"] if said["map_age_s"] != -1 else math.inf,
        command=_core.AppliedCommand(
            _core.Twist(**said["requested"]), _core.Twist(**said["applied"]), limit=_core.Limit[said["limit"]]
        ),
        state=_filled(_core.RobotState(), state),
        odometry=_core.Odometry(
            base, _core.Vec3(**said["velocity"]), said["ground_z"], footing=_core.Footing[said.get("footing", "firm")]
        ),
        ownership=_core.Ownership[ownership],
        runaway=_core.Runaway[said.get("runaway", "none")],
        **{name: _core.Concern[said.get(name, "none")] for name in ("heat", "battery")},
        **{name: said.get(name, False) for name in STATUS_FLAGS},
    )


def _latest(times_s: Any, time_s: float) -> int:
    """-1 before the first."""
    return bisect.bisect(times_s, time_s + SLACK_S) - 1


def _frames(contents: Contents, in_world: bool) -> list[Frame]:
    said, poses, truths, clouds = (
        contents.topics[topic] for topic in (names.STATUS_TOPIC, names.POSE_TOPIC, names.TRUTH_TOPIC, names.CLOUD_TOPIC)
    )

    def base_at(time_s: float) -> _core.Pose:
        if not in_world:
            return poses.values[max(_latest(poses.times_s, time_s), 0)]
        row = max(_latest(truths.times_s, time_s), 0)
        # No further than to the next frame, in case the simulator had died.
        return truths.values[row].base_at(min(max(time_s - truths.times_s[row], 0), PERIOD_S))

    moving = contents.topics[names.BODIES_TOPIC]
    grids = [_grid(each) for each in contents.grids.values]
    scans = [Scan(points, base_at(at_s)) for at_s, points in zip(clouds.times_s, clouds.values, strict=True)]
    frames = []
    core = contents.settings.core()
    windows = {name: window_of(description) for name, description in contents.policies.items()}
    load = Load.of(contents.settings.sim) if in_world else Load()
    damage = _core.Damage(core.lost_joints, core.dead_joints)
    for time_s in np.arange(max(contents.state_times_s[0], said.times_s[0]), contents.time_s[-1] + SLACK_S, PERIOD_S):
        report, grid, scan = (_latest(each.times_s, time_s) for each in (said, contents.grids, clouds))
        # The joints are those of the moment at which the base's pose is known.
        known_s = time_s if in_world else said.times_s[report]
        state = contents.states[max(_latest(contents.state_times_s, known_s), 0)]
        ownership = contents.words["ownership"][_latest(contents.time_s, time_s)]
        status = _status(said.values[report], poses.values[report], state, ownership)
        status.damage = damage
        status.robot = ROBOTS[contents.policy.robot].kind
        recent = scans[scan] if scan >= 0 and time_s - clouds.times_s[scan] < _SCAN_SHOWN_S else None
        policy = said.values[report]["policy"] if len(windows) > 1 else ""
        seen = grids[grid] if grid >= 0 else None
        bodies = moving.values[max(_latest(moving.times_s, time_s), 0)] if moving.values else None
        window = windows.get(policy)
        frames.append(Frame(float(time_s), status, base_at(time_s), seen, recent, policy, window, bodies, load))
    return frames


def read_recorded(path: Path) -> Recorded:
    contents = Contents(path, leave_out=(names.OBSERVATION_TOPIC, names.ACTION_TOPIC))
    packed = contents.scenery if contents.topics[names.TRUTH_TOPIC].values else None
    try:
        frames = _frames(contents, bool(packed))
        world = scenery.unpack(packed) if packed else None
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise InputError(f"{path}: its status or its scenery cannot be read ({error})") from None
    if not frames:
        raise InputError(f"{path}: the recording ends before the robot is heard")
    return Recorded(frames, window_of(contents.policy), world)
