"""Stands in for a LIO and elevation_mapping_cupy, in a frame of its own. Arguments: DOMAIN.

It works from the raw clouds and the core's odometry, and knows no ground truth.
"""

import sys
import time
from dataclasses import dataclass

import numpy as np
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.idl import IdlStruct, types
from cyclonedds.pub import DataWriter
from cyclonedds.topic import Topic

from go2_deploy import _core
from go2_deploy.base.client import Controller
from go2_deploy.base.network import LOOPBACK, LOOPBACK_XML, dds_settings, ros_domain

WORLD = _core.Pose(_core.Vec3(10, -20, 3), _core.Quat(0.5**0.5, 0, 0, 0.5**0.5))
"""A quarter turn from the core's frame, so that cells still line up."""
START = (5, 11)
"""Where the circular buffer begins."""


@dataclass
class Odometry(IdlStruct, typename="nav_msgs::msg::dds_::Odometry_"):
    stamp: types.array[types.uint32, 2]
    frame_id: str
    child_frame_id: str
    pose: types.array[types.float64, 7]
    rest: types.array[types.float64, 78]


@dataclass
class Dimension(IdlStruct):
    label: str
    size: types.uint32
    stride: types.uint32


@dataclass
class Layer(IdlStruct):
    dim: types.sequence[Dimension]
    data_offset: types.uint32
    data: types.sequence[types.float32]


@dataclass
class GridMap(IdlStruct, typename="grid_map_msgs::msg::dds_::GridMap_"):
    stamp: types.array[types.uint32, 2]
    frame_id: str
    info: types.array[types.float64, 10]
    layers: types.sequence[str]
    basic_layers: types.sequence[str]
    data: types.sequence[Layer]
    outer_start_index: types.uint16
    inner_start_index: types.uint16


def stamp(monotonic_s):
    return list(divmod(time.time_ns() - round((time.monotonic() - monotonic_s) * 1e9), 10**9))


def grid_map(grid):
    centre = WORLD.apply(_core.Vec3(grid.origin.x + 1.6, grid.origin.y + 1.6, 0))
    mean, _, bound = grid.heights() + WORLD.position.z
    # grid_map's rows run down the world's x, which is up the core's y, and its columns down the core's x.
    stored = [np.roll(heights[:, ::-1], START, (0, 1)).ravel("F").tolist() for heights in (mean, bound)]
    shape = [Dimension("column_index", 64, 64 * 64), Dimension("row_index", 64, 64)]
    return GridMap(
        stamp(time.monotonic() - grid.age_s),
        "world",
        [0.05, 3.2, 3.2, centre.x, centre.y, 0, 0, 0, 0, 1],
        ["elevation", "upper_bound"],
        ["elevation"],
        [Layer(shape, 0, values) for values in stored],
        *START,
    )


domain = Domain(ros_domain(), LOOPBACK_XML)
participant = DomainParticipant(ros_domain())
poses = DataWriter(participant, Topic(participant, "rt/lio/odometry", Odometry))
maps = DataWriter(participant, Topic(participant, "rt/elevation_map", GridMap))
clouds = _core.CloudSource(dds_settings(int(sys.argv[1]), LOOPBACK), _core.CLOUD_TOPIC, 8)
controller, mapper = Controller(int(sys.argv[1])), _core.RealMap(_core.Mounting.a, 0.003)
while True:
    if telemetry := controller.poll(0.005):
        mapper.follow(status := telemetry.status)
        p, q = WORLD.apply(status.odometry.pose.position), WORLD.orientation * status.odometry.pose.orientation
        poses.write(
            Odometry(stamp(status.state_time_s), "world", "body", [p.x, p.y, p.z, q.x, q.y, q.z, q.w], [0] * 78)
        )
    while cloud := clouds.take():
        mapper.add(cloud, time.monotonic())
    if grid := mapper.fuse(time.monotonic()):
        maps.write(grid_map(grid))
