"""What a suite keeps of a run for its plots."""

import math
from typing import Any

import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.base.settings.sim import Sim
from go2_deploy.evaluation.trials.run import Run
from go2_deploy.robots.go2.motors import Curves
from go2_deploy.sim.plant import motors_of
from go2_deploy.sim.scene import Scene

_MOST_POINTS = 400
_MOST_JOINTS = 3
_LEG_M = 0.5
"""The way is made of straight legs of this length, so that shuffling within one covers no distance."""
_AHEAD_M = 1.5
_GROUND_STEP_M = 0.02
_OVERHEAD_M = 0.6


def way(path: Floats, yaw_rad: float) -> tuple[Floats, Floats, Floats]:
    """The corners of the way that a path took and would have gone on, their distances along it, and each point's."""
    corners = [0]
    for index, point in enumerate(path):
        if math.dist(point[:2], path[corners[-1], :2]) >= _LEG_M:
            corners.append(index)
    last = path[corners[-1], :2] - path[corners[-2], :2] if corners[1:] else path[-1, :2] - path[0, :2]
    length_m = np.linalg.norm(last)
    heading = last / length_m if length_m > 0.1 else [math.cos(yaw_rad), math.sin(yaw_rad)]
    end = [*path[corners[-1], :2] + (_LEG_M + _AHEAD_M) * np.array(heading), path[corners[-1] :, 2].max()]
    points = np.vstack([path[corners], end])
    legs = np.diff(points[:, :2], axis=0)
    lengths_m = np.linalg.norm(legs, axis=1)
    corners_m = np.cumsum([0, *lengths_m])
    leg = np.searchsorted(corners, np.arange(len(path)), "right") - 1
    return points, corners_m, corners_m[leg] + ((path - points[leg])[:, :2] * legs[leg]).sum(axis=1) / lengths_m[leg]


def _ground(scene: Scene, corners: Floats, corners_m: Floats, until_m: float) -> list[list[float | None]]:
    """A wall is cut off a little over the robot."""
    along_m = np.linspace(0, until_m, min(round(until_m / _GROUND_STEP_M), 3 * _MOST_POINTS))
    above = np.column_stack([np.interp(along_m, corners_m, axis) for axis in corners.T])
    above[:, 2] += _OVERHEAD_M
    heights = scene.ground_under(above.tolist())
    wall_m = scene.free_length(corners[-2] + [0, 0, _OVERHEAD_M], corners[-1] + [0, 0, _OVERHEAD_M])
    if wall_m is not None:
        heights = [
            top if at_m > corners_m[-2] + wall_m else z
            for at_m, top, z in zip(along_m, above[:, 2], heights, strict=True)
        ]
    return [along_m.round(3).tolist(), [None if z is None else round(z, 3) for z in heights]]


def _nearest(shares: Floats, joints: tuple[str, ...]) -> dict[str, list[float]]:
    order = np.argsort(-shares.max(axis=0), kind="stable")[:_MOST_JOINTS]
    return {joints[j].removesuffix("_joint"): (100 * shares[:, j]).round().tolist() for j in order}


def _motors(run: Run, scene: Scene, sim: Sim) -> dict[str, Any]:
    """A torque is held against what its motor has at that speed, and in that direction."""
    robot = scene.robot
    specs = motors_of(scene, sim)
    torque, speed = (
        np.nan_to_num([robot.each(getattr(state, name)) for state in run.last_states]) for name in ("torque", "dq")
    )
    span_nm = np.abs(Curves(specs).span_nm(speed)) * np.array([spec.strength for spec in specs])[:, None]
    limit_nm = np.where(torque < 0, span_nm[..., 0], span_nm[..., 1])
    # At the no-load speed it has none, and the sensor's noise would count as a share of that.
    shares = np.minimum(np.abs(torque) / np.maximum(limit_nm, 1.0), 1.5)
    return {
        "torque_percent": _nearest(shares, robot.joints),
        "speed_percent": _nearest(np.abs(speed) / robot.spec.no_load_speed, robot.joints),
    }


def trace_of(run: Run, scene: Scene, sim: Sim, failed: bool) -> dict[str, Any] | None:
    if not run.trace:
        return None
    whole = np.nan_to_num(np.array(run.trace)).round(3)
    rows = whole[:: -(len(whole) // _MOST_POINTS + 1)][::-1]
    end = whole[-len(run.last_states) :]
    corners, corners_m, along_m = way(rows[:, 1:4], run.start.base.orientation.yaw())
    return {
        **dict(zip(("time_s", "x_m", "y_m", "z_m", "speed", "commanded"), rows.T.tolist(), strict=False)),
        "along_m": along_m.round(3).tolist(),
        "ground": _ground(scene, corners, corners_m, max(along_m.max(), 0) + _AHEAD_M),
        "end_s": end[:, 0].tolist(),
        "forces_n": dict(zip(scene.robot.legs, end[:, 6:].T.tolist(), strict=False)),
    } | (_motors(run, scene, sim) if failed else {})
