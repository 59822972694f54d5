"""Random training terrain. Each course starts level at the origin and runs along +x."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.train.env.own_scene import scene_boxes
from go2_deploy.train.world import is_scene_file

LENGTH_M = 12.0
MAX_RISE_M = 0.26
_DEPTH_M = 0.6
"""Thick enough that no ray or foot passes under a step."""


@dataclass
class _Builder:
    rng: np.random.Generator
    half_width_m: float
    x: float = -4.0
    z: float = 0.0
    lowest_z: float = 0.0
    rows: list[list[float]] = field(default_factory=list)

    def slab(self, x0: float, x1: float, top_z: float, depth_m: float = _DEPTH_M) -> None:
        half = [(x1 - x0) / 2, self.half_width_m, depth_m / 2]
        self.rows.append([(x0 + x1) / 2, 0, top_z - depth_m / 2, 1, 0, 0, 0, *half, 1])

    def level(self, length_m: float, step_m: float = 0.0) -> None:
        self.z += step_m
        self.lowest_z = min(self.lowest_z, self.z)
        self.slab(self.x, self.x + length_m, self.z)
        self.x += length_m

    def slope(self, length_m: float, angle_rad: float) -> None:
        rise_m = length_m * np.tan(angle_rad)
        half_depth = 0.1
        centre_x = self.x + length_m / 2 + half_depth * np.sin(angle_rad)
        centre_z = self.z + rise_m / 2 - half_depth * np.cos(angle_rad)
        half = [length_m / np.cos(angle_rad) / 2, self.half_width_m, half_depth]
        quat = [np.cos(angle_rad / 2), 0, -np.sin(angle_rad / 2), 0]
        self.rows.append([centre_x, 0, centre_z, *quat, *half, 1])
        self.x += length_m
        self.z += rise_m
        self.lowest_z = min(self.lowest_z, self.z)


def _flat(course: _Builder, level: float) -> None:
    course.rows.clear()


def _stairs(course: _Builder, level: float, only_down: bool = False) -> None:
    rng = course.rng
    rise_m = 0.04 + level * (MAX_RISE_M - 0.04)
    direction = 1 if rng.random() < 0.6 else -1
    while course.x < LENGTH_M:
        shortest_m = max(0.23, rise_m / 0.82)
        tread_m = shortest_m + (0.42 - shortest_m) * rng.random() ** 2
        nosing_m = rng.uniform(0.015, 0.035) if rng.random() < 0.25 else 0.0
        open_risers = nosing_m > 0 and rng.random() < 0.4
        unevenness_m = 0.02 if rng.random() < 0.25 else 0.0
        steps = int(rng.integers(3, 11))
        direction = -1 if only_down else direction
        for step in range(steps):
            landing = step == steps - 1
            length_m = rng.uniform(0.5, 1.4) if landing else tread_m + rng.uniform(-1, 1) * unevenness_m
            edge_x = course.x
            last_z = course.z
            course.level(length_m, direction * (rise_m + rng.uniform(-1, 1) * unevenness_m))
            if open_risers and not landing:
                course.rows.pop()
                course.slab(edge_x, course.x, course.z, 0.04)
            if nosing_m:
                course.slab(edge_x - nosing_m, edge_x + nosing_m, max(last_z, course.z), 0.04)
        direction = -direction if rng.random() < 0.6 else direction


def _ramps(course: _Builder, level: float) -> None:
    rng = course.rng
    while course.x < LENGTH_M:
        angle_rad = np.radians(5 + 22 * level) * rng.uniform(0.7, 1) * rng.choice([-1, 1])
        course.slope(rng.uniform(1.0, 3.0), angle_rad)
        course.level(rng.uniform(0.3, 1.2))


def _rough(course: _Builder, level: float) -> None:
    """Tilted tiles between level verges."""
    rng = course.rng
    tile_m = course.rng.uniform(0.28, 0.45)
    grid = np.meshgrid(np.arange(course.x + tile_m / 2, 8.0, tile_m), np.arange(-2.5, 3) * tile_m)
    x, y = (axis.ravel() for axis in grid)
    amplitude_m = 0.01 + 0.05 * level
    tilt = rng.uniform(-1, 1, (len(x), 2)) * 0.16 * level
    quat = np.column_stack([np.ones_like(x), tilt, np.zeros_like(x)])
    quat /= np.linalg.norm(quat, axis=1, keepdims=True)
    z = rng.uniform(-amplitude_m, amplitude_m, len(x)) - 0.06
    half_and_solid = np.tile([tile_m * 0.56, tile_m * 0.56, 0.06, 1], (len(x), 1))
    course.rows += np.column_stack([x, y, z, quat, half_and_solid]).tolist()
    course.lowest_z = -amplitude_m
    course.x = x.max() + tile_m / 2
    course.level(6.0)


def _obstacles(course: _Builder, level: float) -> None:
    """Thresholds, cable covers and kerbs."""
    rng = course.rng
    while course.x < LENGTH_M:
        if rng.random() < 0.6:
            height_m = rng.uniform(0.02, 0.03 + 0.06 * level)
            length_m = rng.uniform(0.03, 0.25)
        else:
            height_m = (0.04 + 0.2 * level) * rng.uniform(0.4, 1)
            length_m = rng.uniform(0.4, 1.5)
        course.slab(course.x, course.x + length_m, height_m)
        course.x += length_m + rng.uniform(0.4, 1.1)


def _gaps(course: _Builder, level: float) -> None:
    """Trenches across the path."""
    rng = course.rng
    course.lowest_z = -rng.uniform(0.3, _DEPTH_M)
    while course.x < LENGTH_M:
        course.x += (0.06 + 0.19 * level) * rng.uniform(0.7, 1)
        course.level(rng.uniform(0.6, 1.5))


def _slots(course: _Builder, level: float) -> None:
    """Drains and the gaps at lifts' doors. They are too narrow to be seen, so a foot must be drawn out again."""
    rng = course.rng
    course.lowest_z = -rng.uniform(0.06, 0.1 + 0.4 * min(level, 1))
    while course.x < LENGTH_M:
        course.x += rng.uniform(0.045, 0.08)
        course.level(rng.uniform(0.4, 1.0))


_KINDS: dict[str, Callable[[_Builder, float], None]] = {
    "flat": _flat,
    "stairs": _stairs,
    "descents": partial(_stairs, only_down=True),
    "ramps": _ramps,
    "rough": _rough,
    "obstacles": _obstacles,
    "gaps": _gaps,
    "slots": _slots,
}


def generate(kind: str, level: float, in_lane: bool, rng: np.random.Generator) -> tuple[Floats, float]:
    """Rows for `TerrainBatch.assign`, and the height of the ground at the origin."""
    if is_scene_file(kind):
        return scene_boxes(kind)
    narrow = in_lane and kind in ("stairs", "ramps") and rng.random() < 0.2
    course = _Builder(rng, half_width_m=rng.uniform(0.55, 1.0) if narrow else 8.0)
    course.level(4.0 + rng.uniform(0.5, 1.2))
    _KINDS[kind](course, level)
    if in_lane and rng.random() < 0.2:
        # Walls and banisters must not look like steps. Nothing collides with these.
        for side in (-1, 1):
            y = side * (rng.uniform(0.45, 1.0) + 0.05)
            course.rows.append([rng.uniform(0, 8), y, 0, 1, 0, 0, 0, rng.uniform(1, 6), 0.05, 8, 0])
    rows = np.array(course.rows).reshape(-1, 11)
    rows[:, 2] -= course.lowest_z
    flush_with_floor = (rows[:, 3] == 1) & (rows[:, 2] + rows[:, 9] < 1e-6)
    return rows[~flush_with_floor], -course.lowest_z
