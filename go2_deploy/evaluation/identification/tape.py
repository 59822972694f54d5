"""Finds the odometry's scale from a recorded straight walk, and its length by a tape measure."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from go2_deploy._core import STEP_S
from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError
from go2_deploy.recording import reader, signals
from go2_deploy.recording.bag import is_bag

_SHORTEST_M = 2.0
_LEAST_STRAIGHTNESS = 0.9
_MOST_RISE_M = 0.15
_STRIDE_STEPS = round(1 / STEP_S)
"""Over a second, the trunk's rocking adds little to the path."""


@dataclass(frozen=True)
class Taped:
    tape_m: float
    odometry_m: float
    recorded_scale: float
    """The one that was in force during the walk, and so is in `odometry_m`."""
    odometry_scale: float


def _path_m(run: signals.Signals) -> Floats:
    """The estimated positions, from the first command to the end of the walking mode."""
    walking = np.flatnonzero((run["mode"] == "walking") & np.isfinite(run["odom_position"]).all(axis=1))
    driven = walking[np.nan_to_num(run["command"][walking]).any(axis=1)]
    if not len(driven):
        raise InputError(
            f"{run.path}: the robot was never driven. --tape needs a straight walk, from `go2 up --record`."
        )
    if driven[0] == walking[0] == 0 or driven[-1] == len(run["mode"]) - 1:
        raise InputError(f"{run.path}: it begins or ends in mid-walk. Record the whole walk, with `go2 up --record`.")
    walk = slice(driven[0], walking[-1] + 1)
    upsets = {*run["mode"][walk], *run["footing"][walk]} & {"emergency", "passive", "lifted"}
    if upsets:
        raise InputError(f"{run.path}: the walk was broken off ({', '.join(sorted(upsets))}). Record another.")
    return run["odom_position"][walk]


def _length_m(source: Path, path_m: Floats) -> float:
    """From the start to the end, as the tape was laid."""
    travel_m = path_m[-1] - path_m[0]
    length_m = float(np.linalg.norm(travel_m[:2]))
    corners_m = np.vstack([path_m[::_STRIDE_STEPS], path_m[-1]])[:, :2]
    walked_m = np.linalg.norm(np.diff(corners_m, axis=0), axis=1).sum()
    if length_m <= _LEAST_STRAIGHTNESS * walked_m:
        raise InputError(
            f"{source}: the walk was not straight. The robot walked {walked_m:.2f} m, and ended {length_m:.2f} m from "
            "its start. Record one walk, in one direction."
        )
    if abs(travel_m[2]) > _MOST_RISE_M:
        raise InputError(f"{source}: the robot's height changed by {travel_m[2]:+.2f} m. Walk on a level floor.")
    return length_m


def measure(recording: Path, tape_m: float) -> Taped:
    if not (math.isfinite(tape_m) and tape_m >= _SHORTEST_M):
        raise InputError(f"--tape {tape_m:g}: expected at least {_SHORTEST_M:g} m, so that the marks' error is small")
    if is_bag(recording):
        raise InputError(f"{recording}: a rosbag has no odometry of ours. --tape needs a walk from `go2 up --record`.")
    with reader.opened(recording) as opened:
        settings = opened.settings
    odometry_m = _length_m(recording, _path_m(signals.read_recording(recording)))
    recorded_scale = settings.controller.odometry_scale
    scale = round(recorded_scale * tape_m / odometry_m, 3)
    try:
        settings.changed({"hardware": {"odometry_scale": scale}}, recording)
    except InputError as error:
        raise InputError(
            f"--tape {tape_m:g}: too far from the odometry's {odometry_m:.2f} m. Give the distance between the two "
            f"marks, in metres. {error}"
        ) from None
    return Taped(tape_m, odometry_m, recorded_scale, scale)
