"""The simulated front camera as ROS topics. It renders only what somebody reads."""

import array
import math
import threading
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from go2_deploy import _core
from go2_deploy.base.client import Simulator
from go2_deploy.recording import scenery_socket
from go2_deploy.ros.messages import Stamps, Topic, as_message
from go2_deploy.ros.parameters import Parameters
from go2_deploy.ros.session import WAKE_S

if TYPE_CHECKING:
    from go2_deploy.sim.front_camera import FrontCamera

FRAME = "front_camera_optical"
_POSITION_M = _core.Vec3(0.32715, 0, 0.04297)
MOUNTS = {"front_camera": _core.Pose(_POSITION_M), FRAME: _core.Pose(_POSITION_M, _core.Quat(0.5, -0.5, 0.5, -0.5))}


def _image(header: Header, encoding: str, pixels: NDArray[Any]) -> Image:
    (height, width, *_) = pixels.shape
    data = array.array("B", pixels.tobytes())
    return Image(header=header, height=height, width=width, encoding=encoding, step=len(data) // height, data=data)


class Camera:
    def __init__(self, node: Node, parameters: Parameters, stamps: Stamps, domain: int) -> None:
        self._parameters = parameters
        self._stamps = stamps
        self._domain = domain
        self._width = parameters["camera_width"]
        self._height = parameters["camera_height"]
        self._focal_px = self._width / 2 / math.tan(math.radians(parameters["camera_fov"]) / 2)
        self._colour, self._depth = (Topic(node, Image, f"{name}/image_raw") for name in ("camera", "camera/depth"))
        self._infos = [Topic(node, CameraInfo, f"{name}/camera_info") for name in ("camera", "camera/depth")]

    def _info(self, header: Header) -> CameraInfo:
        f = self._focal_px
        x = (self._width - 1) / 2
        y = (self._height - 1) / 2
        return CameraInfo(
            header=header,
            height=self._height,
            width=self._width,
            distortion_model="plumb_bob",
            d=[0.0] * 5,
            k=[f, 0.0, x, 0.0, f, y, 0.0, 0.0, 1.0],
            r=[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
            p=[f, 0.0, x, 0.0, 0.0, f, y, 0.0, 0.0, 0.0, 1.0, 0.0],
        )

    def _publish(self, lens: "FrontCamera", truth: _core.Truth) -> None:
        header = as_message(self._stamps.header(FRAME, truth.time_s))
        base = truth.base
        optical = _core.Pose(base.apply(_POSITION_M), base.orientation * MOUNTS[FRAME].orientation)
        self._colour.offer(lambda: _image(header, "rgb8", lens.colour(optical)))
        self._depth.offer(lambda: _image(header, "32FC1", lens.depth_m(optical)))
        for topic in self._infos:
            topic.offer(self._info, header)

    def run(self, done: threading.Event) -> None:
        """On one thread from first to last, which OpenGL needs."""
        from go2_deploy.sim.front_camera import FrontCamera

        while not (scenery := scenery_socket.fetch(self._domain)):
            if done.wait(WAKE_S):
                return
        simulator = Simulator(self._domain)
        shot_s = -math.inf
        with FrontCamera(scenery, self._width, self._height, self._focal_px) as lens:
            while not done.is_set():
                if not any(topic.wanted for topic in (self._colour, self._depth, *self._infos)):
                    done.wait(WAKE_S)
                    simulator.poll()
                elif (truth := simulator.poll(WAKE_S)) and not (
                    0 <= truth.sim_time_s - shot_s < 1 / self._parameters["camera_rate"] - _core.STEP_S
                ):
                    shot_s = truth.sim_time_s
                    if simulator.bodies:
                        lens.place(simulator.bodies)
                    self._publish(lens, truth)
