"""The ground that the robot saw in a recording, and the way that it took over it."""

import math
from pathlib import Path

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Floats
from go2_deploy.base.places import Origin, Route
from go2_deploy.errors import InputError
from go2_deploy.recording import format as names
from go2_deploy.recording.contents import Contents
from go2_deploy.sim.sites.scan.polygons import bends
from go2_deploy.sim.sites.scan.solids import shapes_of_points
from go2_deploy.sim.sites.shapes import Shapes

_LAST_M = 15.0
"""Of the walk. Over more than this the odometry drifts, and ground that was passed twice would not agree."""
_FALLEN_RAD = math.radians(60)
_STANDING_M = 0.3
_CELL_M = _core.Grid.CELL_M
_STRIDE_M = 0.1
_STOREY_M = 1.5
_NEAREST_VIEWS = 5
_UNDER_M = 0.6
"""This far around the start, unseen ground is taken to be level. The lidar cannot see under the body."""
_BEYOND_M = 0.6
_ROUTE_TOLERANCE_M = 0.25


def _walk(contents: Contents, path: Path) -> Floats:
    """Rows of time, x, y, the ground's z and yaw. It ends at the first fall, which the odometry does not outlast."""
    poses = contents.topics[names.POSE_TOPIC]
    statuses = contents.topics[names.STATUS_TOPIC].values
    rows: list[tuple[float, ...]] = []
    for time_s, pose, status in zip(poses.times_s, poses.values, statuses, strict=False):
        if rows and (pose.orientation.tilt() > _FALLEN_RAD or status["mode"] in ("emergency", "getting_up")):
            break
        if status["mode"] == "walking":
            at = pose.position
            rows.append((time_s, at.x, at.y, status.get("ground_z", at.z - _STANDING_M), pose.orientation.yaw()))
    if not rows:
        raise InputError(f"{path}: the robot never walked in it, so it shows no ground")
    walk = np.array(rows)
    strides = [0]
    for row in range(len(walk)):
        if math.dist(walk[row, 1:3], walk[strides[-1], 1:3]) > _STRIDE_M:
            strides.append(row)
    return walk[[*strides[-round(_LAST_M / _STRIDE_M) :], len(walk) - 1]]


def _measured(grid: np.void) -> Floats:
    heights_mm = grid["cells"]["mean_mm"]
    cells = np.flatnonzero(heights_mm != np.iinfo(np.int16).min)
    rows, columns = np.divmod(cells, math.isqrt(len(heights_mm)))
    offsets_m = np.column_stack([(columns + 0.5) * _CELL_M, (rows + 0.5) * _CELL_M, heights_mm[cells] / 1000])
    return offsets_m + grid["origin"].tolist()


def _fused(contents: Contents, walk: Floats) -> Floats:
    """A point for each cell of each storey: the median of the maps that were made nearest to it."""
    latest = np.maximum(np.searchsorted(contents.grids.times_s, walk[:, 0], "right") - 1, 0)
    views = [_measured(contents.grids.values[each]) for each in latest]
    points = np.vstack(views)
    seen_from = np.repeat(walk[:, 1:3], list(map(len, views)), axis=0)
    cells = np.unique(np.floor(points[:, :2] / _CELL_M), axis=0, return_inverse=True)[1].ravel()
    order = np.lexsort((points[:, 2], cells))
    firsts = np.flatnonzero((np.diff(cells[order]) != 0) | (np.diff(points[order, 2]) > _STOREY_M)) + 1
    ranges_m = np.linalg.norm(points[:, :2] - seen_from, axis=1)
    medians = []
    for group in filter(len, np.split(order, firsts)):  # each from its lowest point up
        nearest = np.sort(np.argsort(ranges_m[group], kind="stable")[:_NEAREST_VIEWS])
        medians.append(group[nearest[len(nearest) // 2]])
    return points[medians]


def _with_ground_at(start: Floats, points: Floats) -> Floats:
    """Each unseen cell around the start gets the height that the robot felt there."""
    steps = np.arange(-round(_UNDER_M / _CELL_M), round(_UNDER_M / _CELL_M) + 1)
    cells = np.floor(start[:2] / _CELL_M) + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    near = points[np.abs(points - start).max(axis=1) < 2 * _UNDER_M]
    seen = set(map(tuple, np.floor(near[:, :2] / _CELL_M).tolist()))
    unseen = cells[[tuple(cell) not in seen for cell in cells.tolist()]]
    level = near[np.abs(near[:, 2] - start[2]) < 0.04, 2]
    z = np.median(level) if len(level) else start[2]
    return np.vstack([points, np.column_stack([(unseen + 0.5) * _CELL_M, np.full(len(unseen), z)])])


def _route(walk: Floats) -> Route:
    """It goes on a little past the end, so that a run must get over the place of a fall."""
    line = walk[:, 1:3]
    start = Origin(x_m=line[0, 0], y_m=line[0, 1], yaw_deg=math.degrees(walk[0, 4]), z_m=walk[0, 3])
    corners = [line[0]]
    for corner in line[bends(line, _ROUTE_TOLERANCE_M)]:
        if math.dist(corner, corners[-1]) > 2 * _ROUTE_TOLERANCE_M:
            corners.append(corner)
    if len(corners) < 2:
        return Route(start=start)
    before, last = corners[-2:]
    goal = last + _BEYOND_M * (last - before) / math.dist(last, before)
    return Route(start=start, waypoints_m=[tuple(each) for each in corners[1:-1]], goal_m=tuple(goal))


def ground_and_route(path: Path) -> tuple[Shapes, Route]:
    """In the recording's odometry frame."""
    contents = Contents(path, leave_out=(names.OBSERVATION_TOPIC, names.ACTION_TOPIC, names.CLOUD_TOPIC))
    if not contents.grids.values:
        raise InputError(f"{path}: it holds no map of the ground. Record with a policy that uses the lidar.")
    walk = _walk(contents, path)
    points = _with_ground_at(walk[0, 1:4], _fused(contents, walk))
    try:
        return shapes_of_points(points, solid_below=True), _route(walk)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
