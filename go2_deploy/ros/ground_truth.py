"""What only a simulator knows: the true pose, and optionally the scene's map in place of a localiser."""

import array

from geometry_msgs.msg import Point, Pose
from nav_msgs.msg import MapMetaData, OccupancyGrid, Odometry
from rclpy.node import Node
from std_msgs.msg import Header

from go2_deploy import _core
from go2_deploy.base.client import Simulator
from go2_deploy.recording import ros_messages as encoded
from go2_deploy.ros import messages
from go2_deploy.ros.parameters import Parameters
from go2_deploy.ros.transforms import Transforms

_STALE_S = 0.1


def _scene_map(scene: str, stamped: Header, max_step_m: float) -> OccupancyGrid:
    from go2_deploy.sim.occupancy import CELL_M, occupancy
    from go2_deploy.sim.scene import load_scene

    cells, corner = occupancy(load_scene(scene), max_step_m)
    info = MapMetaData(
        resolution=CELL_M,
        width=cells.shape[1],
        height=cells.shape[0],
        origin=Pose(position=Point(x=float(corner[0]), y=float(corner[1]))),
    )
    return OccupancyGrid(header=stamped, info=info, data=array.array("b", cells.tobytes()))


class GroundTruth:
    def __init__(
        self, node: Node, parameters: Parameters, transforms: Transforms, domain: int, scene: str | None
    ) -> None:
        self._node, self._parameters, self._frame = node, parameters, parameters["global_frame_id"]
        self._simulator, self._topic = Simulator(domain), messages.Topic(node, Odometry, "ground_truth/odom")
        self._transforms = transforms if scene else None
        if scene:
            grid = _scene_map(
                scene,
                Header(stamp=node.get_clock().now().to_msg(), frame_id=self._frame),
                parameters["max_step_height"],
            )
            node.create_publisher(OccupancyGrid, "map", messages.LATCHED).publish(grid)

    def publish(self, status: _core.Status) -> None:
        localising = self._transforms and self._transforms.wanted
        truth = self._simulator.poll() if localising or self._topic.wanted else None
        if truth is None or abs(truth.time_s - status.state_time_s) > _STALE_S:
            return
        self._topic.offer(self._odometry, truth)
        if self._transforms and localising:
            true, estimated = truth.base_at(status.state_time_s), status.odometry.pose
            rotation = true.orientation * estimated.orientation.inverse()
            moved = rotation.rotate(estimated.position)
            origin = _core.Vec3(*(getattr(true.position, axis) - getattr(moved, axis) for axis in "xyz"))
            stamped = messages.header(self._node, self._frame, status.state_time_s)
            odometry_frame = {self._parameters["odom_frame_id"]: _core.Pose(origin, rotation)}
            self._transforms.publish(encoded.transforms(stamped, odometry_frame))

    def _odometry(self, truth: _core.Truth) -> bytes:
        stamped = messages.header(self._node, self._frame, truth.time_s)
        return encoded.true_odometry(stamped, self._parameters["base_frame_id"], truth)
