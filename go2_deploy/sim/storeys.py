"""Sorts a scene's level ground into storeys. What is left between them is stairs, landings and ramps."""

from dataclasses import dataclass

import numpy as np

from go2_deploy.base.arrays import Bools, Indices
from go2_deploy.sim.footholds import Footholds

HALF_WIDTH_CELLS = 3
"""Of the robot. A narrower way, such as the top of a wall, leads nowhere."""
NO_STOREY = -1
_LEVEL_CELLS = 4
_LEVEL_M = 0.022
"""Ground is level if its heights within those cells differ by less. A ramp of 1 in 15 is not."""
_BAND_M = 0.04
_LEAST_M2 = 1.0
_LANDING_M2 = 6.0
"""The most that a landing has, without a margin around it."""
_SPLIT_LEVEL_M = 1.0
"""Levels that are nearer to each other share a map, unless one lies over the other."""
_SAME_LEVEL_M = 0.1
_WALL_M = 0.4


@dataclass(frozen=True)
class _Level:
    footholds: Indices
    z: float
    area_m2: float


def _bands(ground: Footholds, level: Bools) -> Indices:
    """Numbers the heights at which much ground is level, from 1. A gentle ramp then joins no two storeys into one."""
    bands = np.zeros(len(level), int)
    bins, inverse, counts = np.unique(np.round(ground.z[level] / _BAND_M), return_inverse=True, return_counts=True)
    of_bins = np.zeros(len(bins), int)
    for number, fullest in enumerate(np.argsort(-counts), start=1):
        if not of_bins[fullest]:
            of_bins[(np.abs(bins - bins[fullest]) <= 1) & (of_bins == 0)] = number
    bands[level] = of_bins[inverse]
    return bands


def _levels(ground: Footholds, roomy: Bools) -> list[_Level]:
    """From the largest down."""
    spread_m = ground.around(np.fmax, ground.z, _LEVEL_CELLS) - ground.around(np.fmin, ground.z, _LEVEL_CELLS)
    regions = ground.regions(_bands(ground, roomy & (spread_m < _LEVEL_M)))
    counts = np.bincount(regions)
    areas_m2 = counts * ground.floors.grid.cell_m**2
    in_order = np.argsort(regions, kind="stable")
    ends = np.cumsum(counts)
    levels = []
    for region in np.flatnonzero(areas_m2 >= _LEAST_M2):
        footholds = in_order[ends[region] - counts[region] : ends[region]]
        levels.append(_Level(footholds, float(np.median(ground.z[footholds])), float(areas_m2[region])))
    return sorted(levels, key=lambda level: -level.area_m2)


def _is_a_room(ground: Footholds, level: _Level, regions: Indices) -> bool:
    """Whether it has walls around most of it, as a roof or a table has not."""
    if level.area_m2 < _LANDING_M2:
        return False
    whole = np.flatnonzero(regions == regions[level.footholds[0]])
    side, at = np.nonzero(ground.beside[:, whole] == ground.none)
    columns = len(ground.floors.grid.xs)
    beyond = ground.cells[whole[at]] + np.array([-1, 1, -columns, columns])[side]
    return bool(ground.floors.solid_at(level.z + _WALL_M).take(beyond, mode="clip").mean() > 0.5)


def _overlap(ground: Footholds, level: _Level, storey: list[_Level]) -> bool:
    others = [each.footholds for each in storey if abs(each.z - level.z) > _SAME_LEVEL_M]
    return any(np.isin(ground.cells[level.footholds], ground.cells[each]).any() for each in others)


def _grouped(ground: Footholds, levels: list[_Level]) -> list[list[_Level]]:
    """From the lowest storey up, each with its largest level first."""
    storeys: list[list[_Level]] = []
    lowest_z = min((level.z for level in levels), default=0.0)
    highest_z = max((level.z for level in levels), default=0.0)
    for level in levels:
        near = [each for each in storeys if abs(each[0].z - level.z) < _SPLIT_LEVEL_M]
        if level.area_m2 >= _LANDING_M2:
            homes = [each for each in near if not _overlap(ground, level, each)]
            stands_alone = True
        else:
            homes = [each for each in near if any(abs(other.z - level.z) < _SAME_LEVEL_M for other in each)]
            stands_alone = not near and min(level.z - lowest_z, highest_z - level.z) < _SAME_LEVEL_M
        if homes:
            min(homes, key=lambda storey: abs(storey[0].z - level.z)).append(level)
        elif stands_alone:
            storeys.append([level])
    return sorted(storeys, key=lambda storey: storey[0].z)


def _height_m(storey: list[_Level], known_z: list[float]) -> float:
    """The ground that is added around a scan is larger than the scan's own, and a little lower."""
    return next((z for z in known_z if abs(z - storey[0].z) < _SAME_LEVEL_M), storey[0].z)


class Storeys:
    """Those at the `known_z`, those that a walk leads to from there, and those with rooms, which a lift may serve."""

    def __init__(self, ground: Footholds, known_z: list[float], max_step_m: float) -> None:
        self.roomy: Bools = ground.around(np.logical_and, np.isfinite(ground.z), HALF_WIDTH_CELLS)
        """The footholds that the robot's middle can be over."""
        ways = ground.regions(self.roomy)
        known = self.roomy & np.any([np.abs(ground.z - z) <= max_step_m for z in known_z], axis=0)
        reached = np.isin(ways, ways[known])
        levels = _levels(ground, self.roomy)
        apart = [level for level in levels if not reached[level.footholds[0]]]
        if apart:
            regions = ground.regions(np.isfinite(ground.z))
            rooms = [level.footholds[0] for level in apart if _is_a_room(ground, level, regions)]
            reached |= np.isin(ways, ways[rooms])
        self.reached: Bools = reached
        """Of the roomy ones."""
        grouped = _grouped(ground, [level for level in levels if reached[level.footholds[0]]])
        self.heights_m = [_height_m(storey, known_z) for storey in grouped] or known_z[:1]
        self.numbers: Indices = np.full(len(ground.z), NO_STOREY, np.int16)
        """For each foothold, the storey whose level ground it is."""
        for number, storey in enumerate(grouped):
            for level in storey:
                self.numbers[level.footholds] = number
