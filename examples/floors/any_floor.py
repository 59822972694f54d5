#!/usr/bin/env python3
"""Takes the robot to a goal on any floor, under Nav2. See docs/nav2.md.

    python examples/floors/any_floor.py maps/floors.yaml

Goals come on `floor_goal`, whose z chooses the floor. Each is answered on `floor_goal/result`.
"""

import argparse
import contextlib
import math
import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import rclpy
from action_msgs.msg import GoalStatus
from building import Building, Place, Stairs
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav2_msgs.action import FollowPath, NavigateToPose
from nav2_msgs.srv import ClearEntireCostmap, LoadMap
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient
from rclpy.client import Client
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.utilities import remove_ros_args
from std_msgs.msg import String

TRIES = 3
"""Nav2 gives up if somebody stands in the way for long."""
TREE = Path(__file__).resolve().with_name("among_people.xml")
STAIRS_STEP_M = 0.25
FLOOR_STEP_M = 0.08
"""Anything higher is in the scan. The lidar sees only the shoes of a person beside the robot."""


def pose_of(place: Place) -> PoseStamped:
    stamped = PoseStamped()
    stamped.header.frame_id = "map"
    stamped.pose.position.x = place.x_m
    stamped.pose.position.y = place.y_m
    stamped.pose.orientation.z = math.sin(place.yaw_rad / 2)
    stamped.pose.orientation.w = math.cos(place.yaw_rad / 2)
    return stamped


class AnyFloor(Node):
    def __init__(self, building: Building, floor: str) -> None:
        super().__init__("any_floor")
        self._building = building
        self._floor = floor
        self._stairs: Stairs | None = None
        """Those that the robot has begun, and not finished."""
        self._here_m = (math.nan, math.nan)
        self._goals = deque[PoseStamped]()
        self._navigator = ActionClient(self, NavigateToPose, "navigate_to_pose")
        self._controller = ActionClient(self, FollowPath, "follow_path")
        self._map_server = self.create_client(LoadMap, "map_server/load_map")
        self._costmap = self.create_client(ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap")
        self._bridge = self.create_client(SetParameters, "go2_bridge/set_parameters")
        self._results = self.create_publisher(String, "floor_goal/result", 10)
        self.create_subscription(PoseStamped, "floor_goal", lambda goal: self._goals.append(goal), 10)
        self.create_subscription(PoseWithCovarianceStamped, "amcl_pose", self._located, 1)

    def serve(self) -> None:
        while True:
            self._spin_until(lambda: bool(self._goals))
            try:
                self._go_to(self._goals.popleft())
                result = "reached"
            except (LookupError, RuntimeError) as error:
                result = f"failed: {error}"
            self.get_logger().info(result)
            self._results.publish(String(data=result))

    def _go_to(self, goal: PoseStamped) -> None:
        floor = self._building.floor_at(goal.pose.position.z)
        if self._stairs:
            self._climb(self._stairs)
        for stairs in self._building.way(self._floor, floor):
            self._navigate(pose_of(stairs.path[0]), "the stairs")
            self._climb(stairs)
        goal.pose.position.z = 0.0
        self._navigate(goal, "the goal")

    def _navigate(self, pose: PoseStamped, where: str) -> None:
        self._allow_steps(FLOOR_STEP_M)
        # It still has the last floor's walls, and people who have gone.
        self._call(self._costmap, ClearEntireCostmap.Request())
        self._act(self._navigator, NavigateToPose.Goal(pose=pose, behavior_tree=str(TREE)), where)

    def _climb(self, stairs: Stairs) -> None:
        """No map has both ends, so Nav2's controller gets the path without its planner."""
        self._stairs = stairs
        self._allow_steps(STAIRS_STEP_M)
        request = FollowPath.Goal(controller_id="Stairs")
        request.path.header.frame_id = "map"
        request.path.poses = [pose_of(place) for place in stairs.path]
        self._act(self._controller, request, stairs.to_floor)
        if self._floor != stairs.to_floor:
            raise RuntimeError(f"Nav2 did not load the map of {stairs.to_floor}")
        self._stairs = None

    def _switch_map_halfway(self) -> None:
        """From there on, the lidar sees more of the next floor than of the last."""
        stairs = self._stairs
        if stairs is None or self._floor == stairs.to_floor:
            return
        apart_m = [math.dist(self._here_m, place[:2]) for place in stairs.path]
        if apart_m.index(min(apart_m)) < len(apart_m) / 2:
            return
        answer = self._call(self._map_server, LoadMap.Request(map_url=str(self._building.maps[stairs.to_floor])))
        if answer.result == LoadMap.Response.RESULT_SUCCESS:
            self._floor = stairs.to_floor

    def _allow_steps(self, height_m: float) -> None:
        limit = Parameter("max_step_height", value=height_m)
        self._call(self._bridge, SetParameters.Request(parameters=[limit.to_parameter_msg()]))

    def _call(self, service: Client, request: Any) -> Any:
        service.wait_for_service()
        answer = service.call_async(request)
        rclpy.spin_until_future_complete(self, answer)
        return answer.result()

    def _act(self, client: ActionClient, request: Any, where: str) -> None:
        self.get_logger().info(f"Going to {where}")
        client.wait_for_server()
        for _ in range(TRIES):
            sent = client.send_goal_async(request)
            self._spin_until(sent.done)
            if sent.result().accepted:
                ended = sent.result().get_result_async()
                self._spin_until(ended.done)
                if ended.result().status == GoalStatus.STATUS_SUCCEEDED:
                    return
                if ended.result().status == GoalStatus.STATUS_CANCELED:
                    break
        raise RuntimeError(f"Nav2 did not get to {where}")

    def _spin_until(self, done: Callable[[], bool]) -> None:
        while not done():
            rclpy.spin_once(self)
            self._switch_map_halfway()

    def _located(self, estimate: PoseWithCovarianceStamped) -> None:
        self._here_m = estimate.pose.pose.position.x, estimate.pose.pose.position.y


def main() -> None:
    parser = argparse.ArgumentParser(description="Takes the robot to a goal on any floor, under Nav2.")
    parser.add_argument("floors", type=Path, help="the floors.yaml that `go2 scene maps` wrote")
    parser.add_argument("--floor", default="floor_0", help="where the robot is, and whose map Nav2 has")
    arguments = parser.parse_args(remove_ros_args(sys.argv)[1:])
    building = Building(arguments.floors)
    if arguments.floor not in building.maps:
        parser.error(f"the floors are {', '.join(building.maps)}")
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        AnyFloor(building, arguments.floor).serve()


if __name__ == "__main__":
    main()
