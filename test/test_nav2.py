"""The real Nav2 drives the robot through doors and over stairs, localised by AMCL with no ground truth.

If Nav2 cannot keep up on your computer, slow the simulation with GO2_NAV2_SPEED=0.5.
"""

import math
import os
import shutil
import subprocess

import mujoco
import numpy as np
import pytest
import yaml
from PIL import Image
from support import DOMAIN, ROOT, awaited, eventually, walking, xyz

from go2_deploy import _core
from go2_deploy.base.client import Simulator
from go2_deploy.sim import _sim
from go2_deploy.sim.occupancy import CELL_M, occupancy
from go2_deploy.sim.scene import load_scene

GOALS = {
    # x and y in m, and the heading in degrees
    "building": [
        (3, 0, 0), (6.5, 0, 90), (6.5, 2.4, 180), (2.7, 2.4, -90), (0, 0, 180),
        (6.4, 0.2, 180), (2.9, -1, 90), (0, 2, 0), (6.4, 2.3, -90), (0, 0, 0),
    ],
    "office": [
        (5, 0, 0), (8.2, 5.3, 90), (5, 5.5, 180), (0.5, 4.5, -90), (0, 0, 0),
        (8.5, 5.8, -90), (1, -1, 180), (4.2, 5.5, -90), (8, 5, 180), (0, 0, 90),
    ],
}  # fmt: skip
GOAL_S, ARRIVED_M, GRAZE_M = 150, 0.35, 0.01
ENDED = SUCCEEDED, _, _ = 4, 5, 6


def has_nav2():
    return (
        shutil.which("ros2")
        and not subprocess.run(["ros2", "pkg", "prefix", "nav2_bringup"], capture_output=True).returncode
    )


def save_map(scene, path):
    cells, corner = occupancy(scene, 0.25)
    Image.fromarray(np.where(cells, 0, 254).astype(np.uint8)[::-1]).save(path.with_suffix(".pgm"))
    described = {"image": path.with_suffix(".pgm").name, "resolution": CELL_M, "origin": [*corner, 0.0], "negate": 0}
    path.write_text(yaml.safe_dump(described | {"occupied_thresh": 0.65, "free_thresh": 0.2}))


class Referee:
    """Puts a puppet where the robot truly is, to see whether any part of it comes within a centimetre of a wall."""

    def __init__(self, scene, controller):
        self._model, self._data, terrain = scene.model, scene.at_rest(), scene.terrain_geoms()
        self._walls = terrain[self._data.geom_xpos[terrain, 2] + self._model.geom_size[terrain, 2] > 1]
        self._model.geom_margin[self._walls] = GRAZE_M
        self._puppet = _sim.Plant(self._model, self._data, scene.parts, _sim.Flaws(), 0)
        self._controller, self._simulator = controller, Simulator(DOMAIN)
        self.truth, self.heights_m = awaited(self._simulator), []

    def touches_a_wall(self, base, q):
        self._puppet.pose(base, q)
        mujoco.mj_collision(self._model, self._data)
        return np.isin(self._data.contact.geom, self._walls).any()

    def watch(self):
        report = self._controller.poll(0.05)
        self.truth = self._simulator.poll() or self.truth
        if report:
            assert report.status.mode == _core.Mode.walking, "the robot fell"
            assert not self.touches_a_wall(self.truth.base, report.status.state.q), xyz(self.truth.base.position)
            self.heights_m.append(self.truth.base.position.z)


@pytest.mark.may_skip
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("name", GOALS)
def test_nav2_reaches_every_goal(spawn, ros, tmp_path, name):
    if not has_nav2():
        assert not os.environ.get("GO2_NAV2"), "Nav2 is not installed"
        pytest.skip("Nav2 is not installed")
    from action_msgs.msg import GoalStatusArray
    from geometry_msgs.msg import PoseStamped

    from go2_deploy.ros.messages import LATCHED

    save_map(scene := load_scene(name), tmp_path / "map.yaml")
    spawn("up", f"--scene={name}", f"--speed={os.environ.get('GO2_NAV2_SPEED', 1)}")
    referee = Referee(scene, walking())
    assert referee.touches_a_wall(_core.Pose(_core.Vec3(0, -1.9, 0.3)), [0, 0.8, -1.5] * 4)
    settings = ROOT / "config" / ("nav2.yaml" if os.environ.get("ROS_DISTRO") == "humble" else "nav2-jazzy.yaml")
    arguments = f"map:={tmp_path / 'map.yaml'}", f"params_file:={settings}", "use_sim_time:=true"
    heard = ros.listen(GoalStatusArray, "navigate_to_pose/_action/status", LATCHED)
    goals = ros.node.create_publisher(PoseStamped, "goal_pose", 1)  # first, so that Nav2 has found it by the first goal
    nav2 = spawn.command("ros2", "launch", "nav2_bringup", "bringup_launch.py", *arguments)

    def started():
        assert nav2.poll() is None and "process has died" not in nav2.out, nav2.out + nav2.err
        return nav2.out.count("Managed nodes are active") == 2

    eventually(started, "Nav2's start")
    eventually(goals.get_subscription_count)
    referee.truth = awaited(Simulator(DOMAIN))

    def ended():
        return {
            bytes(s.goal_info.goal_id.uuid): s.status
            for each in list(heard)
            for s in each.status_list
            if s.status in ENDED
        }

    for number, (x, y, yaw_deg) in enumerate(GOALS[name], start=1):
        goal, sent_s = PoseStamped(), referee.truth.sim_time_s
        goal.header.frame_id, goal.pose.position.x, goal.pose.position.y = "map", float(x), float(y)
        goal.pose.orientation.z, goal.pose.orientation.w = (f(math.radians(yaw_deg) / 2) for f in (math.sin, math.cos))
        goals.publish(goal)
        while len(ended()) < number:
            referee.watch()
            assert referee.truth.sim_time_s < sent_s + GOAL_S, f"goal {number} took too long"
        off_m = math.dist((x, y), xyz(referee.truth.base.position)[:2])
        print(f"{name}, goal {number}: {referee.truth.sim_time_s - sent_s:.0f} s, {off_m:.2f} m off")
        assert set(ended().values()) == {SUCCEEDED} and off_m < ARRIVED_M
    assert np.count_nonzero(np.diff(np.array(referee.heights_m[::50]) > 0.6)) >= 6, "it went up and down three times"
