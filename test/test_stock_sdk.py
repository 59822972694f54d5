"""Unitree's own Python SDK, on the robot's own Cyclone DDS 0.10, at the other end."""

import json

import numpy as np
import pytest
from support import SHARED, awaited, eventually, needs_sdk2, needs_shared, walking

from go2_deploy import _core

pytestmark = needs_sdk2


def test_a_stock_client_stands_the_simulator_up(spawn):
    simulator = spawn("sim", "--json")
    ended = spawn.peer("client.py").end()
    wrong, right = json.loads(ended.out.splitlines()[-1]).values()  # the SDK prints too
    assert wrong["calf"] < -2.4
    assert right["calf"] == pytest.approx(-1.3, abs=0.15)
    assert sum(right["foot_force"]) == pytest.approx(150, abs=6)
    assert right["crc_good"]
    summary = simulator.stop().json
    assert summary["rejected_commands"] > 0 and summary["accepted_commands"] > 0


def walk_a_stock_robot(spawn, flags):
    """What the robot saw, unless the machine held it up."""
    robot = spawn.peer("robot.py", SHARED / "unitree_go2/go2.xml")
    stack = spawn("up", "--external-sim", "--no-ros", *flags)
    controller = walking()

    def drive_until_3_m(telemetry):
        controller.send(_core.VelocityCommand(_core.Twist(0.5)))
        return telemetry.status.odometry.pose.position.x > 3 or telemetry.status.mode != _core.Mode.walking

    status = awaited(controller, drive_until_3_m).status
    assert stack.stop().status == 0
    seen = robot.stop().json | {"status": status}
    time_s, wall_s, x, _ = np.array(seen["path"]).T
    return seen if np.ptp((wall_s - time_s)[(x > 0.5) & (x < 2.5)]) < 0.15 else None


@needs_shared
@pytest.mark.parametrize(
    "flags",
    [["--policy=blind"], pytest.param(["--policy=student", "--scene=flat"], marks=pytest.mark.long)],
    ids=["blind", "student"],
)
def test_the_stack_walks_a_stock_robot(spawn, flags):
    seen = eventually(lambda: walk_a_stock_robot(spawn, flags), "a run in real time", timeout_s=400)
    assert seen["status"].mode == _core.Mode.walking and not seen["status"].degraded
    time_s, _, x, z = np.array(seen["path"]).T
    assert time_s[z > 0.25][0] - seen["first_command_s"] < 12
    assert 0.4 < 1.5 / (time_s[x > 2.3][0] - time_s[x > 0.8][0]) < 0.6
    assert seen["checks"] and all(seen["checks"])
    assert (seen["last_kp"], seen["last_kd"]) == ([0] * 12, [3] * 12)


def test_stock_clients_find_a_robot_like_the_real_one(spawn):
    spawn("sim", "--like-hardware")
    seen = json.loads(spawn.peer("switcher.py").end().out.splitlines()[-1])
    assert seen["mode"] == [0, {"form": "0", "name": "mcf"}] and seen["released"][1]["name"] == ""
    assert [seen[call] for call in ("stand_up", "release", "unknown", "select")] == [0, 0, 7004, 0]
    assert seen["while_switching"] == 7002
    assert seen["still_sent"] == [False, False]
    assert seen["battery"] == 90 and any(seen["remote"])
    assert seen["fields"] == {"x": 0, "y": 4, "z": 8, "intensity": 16, "ring": 20, "time": 24}
    assert seen["cloud_days_behind"] == pytest.approx(274, abs=0.1)
