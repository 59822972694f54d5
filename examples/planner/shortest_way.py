"""A planner that maps what the scans show, and takes the shortest way that it knows. Unseen ground counts as free.

go2 suite examples/planner/suite.yaml --plugin examples/planner/shortest_way.py
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse

import go2_deploy

Array = NDArray[Any]

CELL_M = 0.1
MARGIN_M = 6.0
"""How far beyond the start and the goal a way may lead."""
AHEAD_CELLS = 5


class Map:
    """Of the obstacles, in the odometry's frame."""

    def __init__(self, start: Array, goal: Array) -> None:
        self.corner = np.minimum(start, goal) - MARGIN_M
        self.blocked = np.zeros(np.ceil((abs(goal - start) + 2 * MARGIN_M) / CELL_M).astype(int), bool)
        along_x, along_y = (sparse.diags([1.0] * 3, [-1, 0, 1], (size, size)) for size in self.blocked.shape)
        self.moves = sparse.kron(along_x, along_y, "csr")  # from each cell to those around it
        sources, targets = self.moves.nonzero()
        self.lengths_m = np.linalg.norm(self.middle(sources) - self.middle(targets), axis=-1)

    def cell(self, points: Array) -> Array:
        indices = ((points - self.corner) // CELL_M).astype(int)
        return np.asarray(np.ravel_multi_index(tuple(indices.T), self.blocked.shape, mode="clip"))

    def middle(self, cells: Array) -> Array:
        return np.asarray(self.corner + CELL_M * (np.transpose(np.unravel_index(cells, self.blocked.shape)) + 0.5))

    def mark(self, sensors: go2_deploy.Sensors, angles: Array, ranges_m: Array, blocked: bool) -> None:
        known = np.isfinite(ranges_m)
        bearings = sensors.yaw + angles[known]
        points = sensors.position[:2] + (ranges_m[known] * [np.cos(bearings), np.sin(bearings)]).T
        self.blocked.flat[self.cell(points)] = blocked

    def update(self, sensors: go2_deploy.Sensors) -> None:
        for range_m in np.arange(0, 1.3, CELL_M):  # what was there may have walked away
            seen_past = sensors.scan > range_m + 2 * CELL_M
            self.mark(sensors, sensors.scan_angles, np.where(seen_past, range_m, np.nan), False)
        self.mark(sensors, sensors.scan_angles, sensors.scan, True)
        self.mark(sensors, sensors.scan_far_angles, sensors.scan_far, True)

    def ways_to(self, goal: Array, radius_m: float) -> Array:
        """For each cell, the next one on the way to the goal."""
        room_m = CELL_M * ndimage.distance_transform_edt(~self.blocked).ravel()
        cost = 1 + 10 * np.maximum(2 * radius_m - room_m, 0) + 1000 * np.maximum(radius_m - room_m, 0)
        self.moves.data = self.lengths_m * cost[self.moves.indices]
        end = self.cell(goal)
        onward: Array = sparse.csgraph.dijkstra(self.moves, indices=end, return_predecessors=True)[1]
        onward[end] = end
        return onward


@go2_deploy.planner
def shortest_way(robot: go2_deploy.PlannerRobot, speed: float = 0.6, radius_m: float = 0.35) -> None:
    sensors = robot.sensors
    goal = robot.goal[:2]
    known = Map(sensors.position[:2], goal)
    replan_s = 0.0
    while math.dist(sensors.position[:2], goal) > 0.1:
        known.update(sensors)
        if sensors.time_s >= replan_s:
            onward = known.ways_to(goal, radius_m)
            replan_s = sensors.time_s + 0.5
        cell = known.cell(sensors.position[:2])
        for _ in range(AHEAD_CELLS):
            cell = onward[cell]
        x, y = known.middle(cell) - sensors.position[:2]
        turn_rad = math.remainder(math.atan2(y, x) - sensors.yaw, math.tau)
        pace = speed * max(math.cos(turn_rad), 0) ** 4  # it turns before it walks
        sensors = robot.drive(pace * math.cos(turn_rad), pace * math.sin(turn_rad), np.clip(2 * turn_rad, -1, 1))
    robot.drive(for_s=0.5)
