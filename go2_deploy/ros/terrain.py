"""What the lidar sees, as ROS topics: its cloud, the elevation map, and the scans."""

from rclpy.node import Node
from sensor_msgs.msg import LaserScan, PointCloud2

from go2_deploy import _core
from go2_deploy.base.client import Mapper
from go2_deploy.recording import ros_messages as encoded
from go2_deploy.ros.messages import Stamps, Topic
from go2_deploy.ros.parameters import Parameters
from go2_deploy.runtime.perception import far_scan, obstacles
from go2_deploy.runtime.perception.sight import Sight, elevation_points


class Terrain:
    def __init__(self, node: Node, parameters: Parameters, stamps: Stamps, domain: int) -> None:
        self._stamps = stamps
        self._parameters = parameters
        self._stream = Mapper(domain)
        clouds = [Topic(node, PointCloud2, name) for name in ("lidar/points", "lidar/cloud", "elevation_map")]
        scans = [Topic(node, LaserScan, name) for name in ("scan", "scan_far")]
        self._points, self._raw, self._elevation, self._scan, self._far = self._topics = [*clouds, *scans]
        self._walls = far_scan.FarScan()
        self._listening_in: int | None = None
        """The odometry frame, while anybody reads one of the topics."""

    def publish(self, telemetry: _core.Telemetry) -> None:
        before = self._listening_in
        status = telemetry.status
        self._listening_in = telemetry.odometry_frame if any(topic.wanted for topic in self._topics) else None
        if self._listening_in is None:
            return
        update = self._stream.poll()
        cloud = self._stream.cloud
        self._stream.cloud = None
        if before != self._listening_in:  # what has waited in the socket is old
            self._walls = far_scan.FarScan()
            return
        self._walls.follow(status)
        if cloud:
            stamped = self._stamps.header(encoded.LIDAR_FRAME, cloud.time_s)
            self._points.offer(encoded.point_cloud, stamped, cloud.points())
            self._raw.offer(self._raw_cloud, cloud)
        if update and update.odometry_frame == telemetry.odometry_frame:
            self._elevation.offer(self._elevation_cloud, update.grid, status)
            self._scan.offer(self._laser_scan, update.grid, status)
        if cloud:
            self._far.offer(self._far_scan, cloud, status)

    def _raw_cloud(self, cloud: _core.Cloud) -> bytes:
        raw = _core.raw_cloud(cloud)
        return encoded.l1_cloud(self._stamps.header(encoded.LIDAR_FRAME, raw.stamp_s), raw)

    def _far_scan(self, cloud: _core.Cloud, status: _core.Status) -> bytes:
        self._walls.add(cloud, status.odometry.ground_z)
        stamped = self._stamps.header(self._parameters["footprint_frame_id"], status.state_time_s)
        reach_m = far_scan.MIN_RANGE_M, far_scan.MAX_RANGE_M
        return encoded.laser_scan(stamped, far_scan.BEARINGS_RAD, reach_m, self._walls.ranges(status.odometry.pose))

    def _elevation_cloud(self, grid: _core.Grid, status: _core.Status) -> bytes:
        stamped = self._stamps.header(self._parameters["odom_frame_id"], status.state_time_s - grid.age_s)
        return encoded.point_cloud(stamped, elevation_points(grid))

    def _laser_scan(self, grid: _core.Grid, status: _core.Status) -> bytes:
        limits_m = (self._parameters[name] for name in ("max_step_height", "max_drop_height", "max_gap_width"))
        ranges = Sight(grid, (), _core.Abilities(*limits_m)).scan(status.odometry)
        stamped = self._stamps.header(self._parameters["base_frame_id"], status.state_time_s)
        reach_m = obstacles.MIN_RANGE_M - 0.01, obstacles.MAX_RANGE_M
        return encoded.laser_scan(stamped, obstacles.BEARINGS_RAD, reach_m, ranges)
