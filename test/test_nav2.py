"""The real Nav2 drives the robot through doors and over stairs, localised by AMCL with no ground truth.

If Nav2 cannot keep up on your computer, slow the simulation with GO2_NAV2_SPEED=0.5.
"""

import math
import os
import shutil
import subprocess
import sys

import mujoco
import numpy as np
import pytest
import yaml
from support import DOMAIN, PATIENCE_S, PATIENT, ROOT, awaited, eventually, walking, xyz

from go2_deploy import _core
from go2_deploy.base.client import Simulator
from go2_deploy.sim import _sim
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
STOREY_M = 3.06
ON_ANY_FLOOR = [
    # x and y in m, the storey, and the heading in degrees
    (1.8, 3.6, 0, 90), (6.5, 6.2, 0, 0), (6, 3.6, 1, 90), (-0.8, 6.2, 1, 180), (2.5, -0.1, 1, 0),
    (5, 5.5, 2, 0), (1, 3.3, 2, -90), (7.5, 3.9, 2, 180), (-1, 1.4, 2, 0), (-1, 3.2, 0, 90),
    (7.8, 3.8, 0, 180), (0, 0, 0, 0), (0.8, 6.2, 2, -90), (4, 6.3, 2, 180), (7.8, 6.3, 1, -90),
    (-1.2, 0, 1, 0), (2.2, 6.2, 1, -90), (2, 6.2, 0, 180), (5, 3.9, 0, -90), (0, 0, 0, 180),
]  # fmt: skip
EXAMPLE = ROOT / "examples/floors"
SPEED = os.environ.get("GO2_NAV2_SPEED", 1)
ANY_FLOOR_S = 400
GOAL_S, ARRIVED_M, GRAZE_M = 150, 0.35, 0.01
ENDED = SUCCEEDED, _, _ = 4, 5, 6


def has_nav2():
    return (
        shutil.which("ros2")
        and not subprocess.run(["ros2", "pkg", "prefix", "nav2_bringup"], capture_output=True).returncode
    )


def require_nav2():
    if not has_nav2():
        assert not os.environ.get("GO2_NAV2"), "Nav2 is not installed"
        pytest.skip("Nav2 is not installed")


def start_nav2(spawn, map_file):
    settings = ROOT / "config" / ("nav2.yaml" if os.environ.get("ROS_DISTRO") == "humble" else "nav2-jazzy.yaml")
    arguments = f"map:={map_file}", f"params_file:={settings}", "use_sim_time:=true"
    nav2 = spawn.command("ros2", "launch", "nav2_bringup", "bringup_launch.py", *arguments)

    def started():
        assert nav2.poll() is None and "process has died" not in nav2.out, nav2.out + nav2.err
        return nav2.out.count("Managed nodes are active") == 2

    eventually(started, "Nav2's start")


def goal_at(x_m, y_m, z_m, yaw_deg):
    from geometry_msgs.msg import PoseStamped

    goal = PoseStamped()
    goal.header.frame_id = "map"
    goal.pose.position.x, goal.pose.position.y, goal.pose.position.z = float(x_m), float(y_m), float(z_m)
    goal.pose.orientation.z = math.sin(math.radians(yaw_deg) / 2)
    goal.pose.orientation.w = math.cos(math.radians(yaw_deg) / 2)
    return goal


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
def test_nav2_reaches_every_goal(go2, spawn, ros, tmp_path, name):
    require_nav2()
    from action_msgs.msg import GoalStatusArray
    from geometry_msgs.msg import PoseStamped

    from go2_deploy.ros.messages import LATCHED

    assert go2("scene", "maps", name).status == 0
    spawn("up", f"--scene={name}", f"--speed={SPEED}")
    referee = Referee(load_scene(name), walking())
    assert referee.touches_a_wall(_core.Pose(_core.Vec3(0, -1.9, 0.3)), [0, 0.8, -1.5] * 4)
    heard = ros.listen(GoalStatusArray, "navigate_to_pose/_action/status", LATCHED)
    goals = ros.node.create_publisher(PoseStamped, "goal_pose", 1)  # first, so that Nav2 has found it by the first goal
    start_nav2(spawn, tmp_path / "maps/floor_0.yaml")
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
        sent_s = referee.truth.sim_time_s
        goals.publish(goal_at(x, y, 0, yaw_deg))
        while len(ended()) < number:
            referee.watch()
            assert referee.truth.sim_time_s < sent_s + GOAL_S, f"goal {number} took too long"
        off_m = math.dist((x, y), xyz(referee.truth.base.position)[:2])
        print(f"{name}, goal {number}: {referee.truth.sim_time_s - sent_s:.0f} s, {off_m:.2f} m off")
        assert set(ended().values()) == {SUCCEEDED} and off_m < ARRIVED_M
    assert np.count_nonzero(np.diff(np.array(referee.heights_m[::50]) > 0.6)) >= 6, "it went up and down three times"


@pytest.mark.may_skip
@pytest.mark.timeout(7200)
def test_the_example_reaches_goals_on_every_floor_among_people(go2, spawn, ros, tmp_path, capsys):
    """The truth judges it, and reaches neither the node nor Nav2."""
    require_nav2()
    from geometry_msgs.msg import PoseStamped
    from std_msgs.msg import String

    scene = tmp_path / "busy.yaml"
    scene.write_text((ROOT / "config/scenes/storeys.yaml").read_text() + (EXAMPLE / "people.yaml").read_text())
    settings = yaml.safe_load((EXAMPLE / "like_the_robot.yaml").read_text())
    settings["controller"] |= yaml.safe_load(PATIENT.read_text())["controller"]
    settings["realtime_priority"] = 0  # a busy machine then slows the clock, and does not starve Nav2
    (tmp_path / "settings.yaml").write_text(yaml.safe_dump(settings))
    assert go2("scene", "maps", scene).status == 0
    seed = os.environ.get("GO2_NAV2_SEED", 0)
    spawn("up", f"--scene={scene}", f"--speed={SPEED}", f"--seed={seed}", config=tmp_path / "settings.yaml")
    controller = walking()
    results = ros.listen(String, "floor_goal/result")
    goals = ros.node.create_publisher(PoseStamped, "floor_goal", 1)
    spawn.command(sys.executable, EXAMPLE / "any_floor.py", "maps/floors.yaml")
    start_nav2(spawn, tmp_path / "maps/floor_0.yaml")
    eventually(goals.get_subscription_count)
    simulator = Simulator(DOMAIN)
    simulator.request(_core.SimAction.score, timeout_s=PATIENCE_S)
    truth = awaited(simulator)

    missed = []
    for number, (x, y, storey, yaw_deg) in enumerate(ON_ANY_FLOOR, start=1):
        sent_s = truth.sim_time_s
        goals.publish(goal_at(x, y, storey * STOREY_M, yaw_deg))
        while len(results) < number:
            assert awaited(controller).status.mode == _core.Mode.walking, "the robot fell"
            truth = simulator.poll() or truth
            assert truth.sim_time_s < sent_s + ANY_FLOOR_S, f"goal {number} took too long"
        *place_m, z_m = xyz(truth.base.position)
        off_m = math.dist((x, y), place_m)
        if results[-1].data != "reached" or off_m >= ARRIVED_M or not 0 < z_m - storey * STOREY_M < 0.5:
            missed.append(number)
        tally = simulator.tally
        with capsys.disabled():  # or `go2` holds the lines back until the end
            print(
                f"goal {number}: {results[-1].data}, {truth.sim_time_s - sent_s:.0f} s, {off_m:.2f} m off. So far "
                f"{tally.path_m:.0f} m, touches of walls {tally.wall_touches} and of people {tally.people_touches}, "
                f"least clearances {tally.wall_clearance_m:.2f} and {tally.people_clearance_m:.2f} m"
            )
    assert (missed, tally.wall_touches, tally.people_touches) == ([], 0, 0)
    assert tally.people_clearance_m < 0.5, "it met nobody"
