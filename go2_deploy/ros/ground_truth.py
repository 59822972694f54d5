"""What only a simulator knows: the true pose, and optionally the scene's map in place of a localiser."""

import array
from typing import TYPE_CHECKING

from geometry_msgs.msg import Point, Pose
from nav_msgs.msg import MapMetaData, OccupancyGrid, Odometry
from rclpy.node import Node
from std_msgs.msg import Header

from go2_deploy import _core
from go2_deploy.base.client import Simulator
from go2_deploy.recording import frames
from go2_deploy.recording import ros_messages as encoded
from go2_deploy.ros import messages
from go2_deploy.ros.parameters import Parameters
from go2_deploy.ros.transforms import Transforms

if TYPE_CHECKING:
    from go2_deploy.sim.scene import Scene

_STALE_S = 0.1


class _StoreyMap:
    """Publishes the map of the storey that the robot is on."""

    def __init__(self, node: Node, scene: "Scene", stamped: Header, max_step_m: float) -> None:
        from go2_deploy.sim.occupancy import CELL_M, Maps

        self._maps = Maps(scene, max_step_m)
        self._grids = []
        for storey, z in enumerate(self._maps.heights_m):
            cells = self._maps.cells[storey]
            x, y = self._maps.corner_m
            origin = Pose(position=Point(x=x, y=y, z=z))
            info = MapMetaData(resolution=CELL_M, width=cells.shape[1], height=cells.shape[0], origin=origin)
            self._grids.append(OccupancyGrid(info=info, data=array.array("b", cells.tobytes())))
        self._publisher = node.create_publisher(OccupancyGrid, "map", messages.LATCHED)
        self._publish(self._maps.start_storey, stamped)

    def _publish(self, storey: int, stamped: Header) -> None:
        self._storey = storey
        self._grids[storey].header = stamped
        self._publisher.publish(self._grids[storey])

    def follow(self, base: _core.Vec3, stamped: encoded.Header) -> None:
        storey = self._maps.storey_at(base.x, base.y, base.z, self._storey)
        if storey != self._storey:
            self._publish(storey, messages.as_message(stamped))


class GroundTruth:
    def __init__(
        self,
        node: Node,
        parameters: Parameters,
        stamps: messages.Stamps,
        transforms: Transforms,
        domain: int,
        scene: "Scene | None",
    ) -> None:
        self._stamps = stamps
        self._parameters = parameters
        self._frame = parameters["global_frame_id"]
        self._simulator = Simulator(domain)
        self._topic = messages.Topic(node, Odometry, "ground_truth/odom")
        self._transforms = transforms if scene else None
        stamped = messages.as_message(stamps.now(self._frame))
        self._map = _StoreyMap(node, scene, stamped, parameters["max_step_height"]) if scene else None

    def publish(self, status: _core.Status) -> None:
        fresh = (self._map or self._topic.wanted) and self._simulator.poll()
        truth = self._simulator.nearest(status.state.tick_ms / 1e3) if fresh else None
        if truth is None or abs(truth.time_s - status.state_time_s) > _STALE_S:
            return
        self._topic.offer(self._odometry, truth)
        stamped = self._stamps.header(self._frame, status.state_time_s)
        if self._map:
            self._map.follow(truth.base.position, stamped)
        if self._transforms and self._transforms.wanted:
            odometry_frame = {self._parameters["odom_frame_id"]: frames.odom_in_map(truth, status)}
            self._transforms.publish(encoded.transforms(stamped, odometry_frame))

    def _odometry(self, truth: _core.Truth) -> bytes:
        stamped = self._stamps.header(self._frame, truth.time_s)
        return encoded.true_odometry(stamped, self._parameters["base_frame_id"], truth)
