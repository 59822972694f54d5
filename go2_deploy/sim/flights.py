"""The stairs and ramps that join a scene's storeys, each as a way along its middle."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.sim.footholds import Footholds
from go2_deploy.sim.sites.scan.polygons import bends
from go2_deploy.sim.storeys import NO_STOREY, Storeys

_WIDE_M = 3.0
_STRAIGHT_M = 0.12
_LEAD_M = 0.55
"""A way goes on this far over level ground, so that the robot can turn at its end with every foot off the stairs."""
_SPARE_M = 0.3
"""But it ends this much before the ground gets too narrow."""
_LEVEL_M = 0.1
_RISER_SLOPE = 1.1
_SAME_END_M = 0.5


@dataclass(frozen=True, eq=False)
class Flight:
    """With its landings, from one storey to another."""

    kind: Literal["stairs", "ramp"]
    lower: int
    upper: int
    way_m: Floats
    """Points on the ground from the bottom up, with straight lines between them."""


def _costs(ground: Footholds, storeys: Storeys) -> sparse.csr_matrix:
    """Of the steps off the storeys' level ground. They cost more near a wall or an edge."""
    between = storeys.reached & (storeys.numbers == NO_STOREY)
    borders = (storeys.numbers[ground.beside] != storeys.numbers).any(axis=0)
    lengths = ground.graph(between | (storeys.reached & borders), diagonal=True)
    rims = np.flatnonzero(between & ~storeys.roomy[ground.beside].all(axis=0))
    room_m = csgraph.dijkstra(lengths, directed=False, indices=rims, min_only=True)
    room_m = np.minimum(room_m, _WIDE_M) + ground.floors.grid.cell_m
    steps = lengths.tocoo()
    costs = steps.data / (room_m[steps.row] + room_m[steps.col])
    return sparse.csr_matrix((costs, (steps.row, steps.col)), shape=lengths.shape)


def _back_from(foothold: int, before: Indices) -> list[int]:
    way = [foothold]
    while before[way[-1]] >= 0:
        way.append(int(before[way[-1]]))
    return way


def _led_out(ground: Footholds, storeys: Storeys, inner: Floats, end: Floats) -> Floats:
    """The end of a way, moved straight on as far as there is room."""
    cell_m = ground.floors.grid.cell_m
    along = np.append((end - inner)[:2], 0) / math.dist(inner[:2], end[:2])
    free_m = 0.0
    while free_m < _LEAD_M + _SPARE_M:
        x, y, z = end + (free_m + cell_m) * along
        foothold = ground.under(x, y, z + _LEVEL_M)
        if not (storeys.roomy[foothold] and ground.z[foothold] > z - _LEVEL_M):
            break
        free_m += cell_m
    return np.asarray(end + max(free_m - _SPARE_M, 0) * along)


def _flight(ground: Footholds, storeys: Storeys, footholds: list[int]) -> Flight:
    if storeys.numbers[footholds[0]] > storeys.numbers[footholds[-1]]:
        footholds = footholds[::-1]
    points = ground.points_m(np.array(footholds))
    steps = np.diff(points, axis=0)
    has_risers = (np.abs(steps[:, 2]) > _RISER_SLOPE * np.linalg.norm(steps[:, :2], axis=1)).any()
    way = points[bends(points[:, :2], _STRAIGHT_M)]
    way[0] = _led_out(ground, storeys, way[1], way[0])
    way[-1] = _led_out(ground, storeys, way[-2], way[-1])
    lower, upper = storeys.numbers[[footholds[0], footholds[-1]]].tolist()
    return Flight("stairs" if has_risers else "ramp", lower, upper, way)


def _same_ends(one: Flight, other: Flight) -> bool:
    return all(math.dist(one.way_m[end], other.way_m[end]) < _SAME_END_M for end in (0, -1))


def find_flights(ground: Footholds, storeys: Storeys) -> tuple[list[Flight], Indices]:
    """Also gives each foothold the storey that is the shortest walk away. A flight is where two of those meet."""
    if len(storeys.heights_m) == 1:
        return [], np.where(storeys.reached, 0, NO_STOREY)
    costs = _costs(ground, storeys)
    level = storeys.numbers != NO_STOREY
    shores = np.flatnonzero(level & (storeys.numbers[ground.beside] != storeys.numbers).any(axis=0))
    far, before, sources = csgraph.dijkstra(costs, False, shores, return_predecessors=True, min_only=True)
    nearest = np.where(sources >= 0, storeys.numbers[np.maximum(sources, 0)], storeys.numbers)

    steps = costs.tocoo()
    meeting = nearest[steps.row] != nearest[steps.col]
    ones = steps.row[meeting]
    others = steps.col[meeting]
    totals = far[ones] + steps.data[meeting] + far[others]
    on_a_front = np.zeros(len(ground.z), bool)
    on_a_front[ones] = on_a_front[others] = True
    fronts = ground.regions(on_a_front)[ones]
    cheapest_first = np.argsort(totals, kind="stable")
    flights: list[Flight] = []
    for step in cheapest_first[np.unique(fronts[cheapest_first], return_index=True)[1]]:
        flight = _flight(ground, storeys, _back_from(ones[step], before)[::-1] + _back_from(others[step], before))
        if not any(_same_ends(flight, other) for other in flights):
            flights.append(flight)
    return sorted(flights, key=lambda flight: (flight.lower, flight.upper)), nearest
