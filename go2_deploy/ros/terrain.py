"""What the lidar sees, as ROS topics: its cloud, the elevation map, and a scan of obstacles."""

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import LaserScan, PointCloud2

from go2_deploy import _core
from go2_deploy.base.client import Stream
from go2_deploy.recording import ros_messages as encoded
from go2_deploy.ros import messages
from go2_deploy.ros.messages import Topic
from go2_deploy.ros.parameters import Parameters
from go2_deploy.runtime.perception import obstacles


class _MapStream(Stream[_core.MapUpdate]):
    cloud: _core.Cloud | None = None

    def _other(self, message: object) -> None:
        if isinstance(message, _core.Cloud):
            self.cloud = message


class Terrain:
    def __init__(self, node: Node, parameters: Parameters, domain: int) -> None:
        self._node, self._parameters = node, parameters
        self._stream = _MapStream(_core.map_port(domain), _core.MapUpdate)
        self._points, self._elevation = (
            Topic(node, PointCloud2, "lidar/points"),
            Topic(node, PointCloud2, "elevation_map"),
        )
        self._scan, self._listening = Topic(node, LaserScan, "scan"), False

    def publish(self, telemetry: _core.Telemetry) -> None:
        was_listening, self._listening = (
            self._listening,
            self._points.wanted or self._elevation.wanted or self._scan.wanted,
        )
        if not self._listening:
            return
        update = self._stream.poll()
        cloud, self._stream.cloud = self._stream.cloud, None
        if not was_listening:  # what has waited in the socket is old
            return
        if cloud:
            stamped = messages.header(self._node, encoded.LIDAR_FRAME, cloud.time_s)
            self._points.offer(encoded.point_cloud, stamped, cloud.points())
        if update and update.odometry_frame == telemetry.odometry_frame:
            self._elevation.offer(self._elevation_cloud, update.grid, telemetry.status)
            self._scan.offer(self._laser_scan, update.grid, telemetry.status)

    def _elevation_cloud(self, grid: _core.Grid, status: _core.Status) -> bytes:
        mean = grid.heights()[0]
        rows, columns = np.nonzero(np.isfinite(mean))
        x, y = grid.origin.x + (columns + 0.5) * grid.CELL_M, grid.origin.y + (rows + 0.5) * grid.CELL_M
        stamped = messages.header(self._node, self._parameters["odom_frame_id"], status.state_time_s - grid.age_s)
        return encoded.point_cloud(stamped, np.column_stack([x, y, mean[rows, columns]]))

    def _laser_scan(self, grid: _core.Grid, status: _core.Status) -> bytes:
        ranges = obstacles.scan_ranges(
            grid, status.odometry, self._parameters["max_step_height"], self._parameters["max_drop_height"]
        )
        stamped = messages.header(self._node, self._parameters["base_frame_id"], status.state_time_s)
        reach_m = obstacles.MIN_RANGE_M - 0.01, obstacles.MAX_RANGE_M
        return encoded.laser_scan(stamped, obstacles.BEARINGS_RAD, reach_m, ranges)
