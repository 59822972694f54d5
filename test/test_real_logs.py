"""Other people's logs of a real Go2 on Unitree's own gait. No test here drove a robot."""

import bags
import numpy as np
import pytest
from support import SHARED, needs_shared

from go2_deploy import _core, read_recording

pytestmark = needs_shared
WALKING = SHARED / "real_logs/walking"
HINDERED = [
    "back_left_wire1",
    "back_right_hand2",
    "front_both_wire2",
    *(f"go2_lowstate_entaglement_{name}" for name in ("back_right_intensity", "back_right_stop", "front_right_wire")),
]


def bag_of(name, folder):
    """The logs have no tick, so the controller must go by the arrivals and the joints."""
    log = dict(np.load(WALKING / f"{name}.npz"))
    turns = (_core.Quat.from_angles(*angles) for angles in log["rpy"])
    rows = zip(log["t"] - log["t"][0], log["q"], log["dq"], log["tau_est"], turns, log["gyro"], log["acc"], strict=True)
    states = (
        ("/lowstate", time_s, bags.low_state(q, dq, torque, (turn.w, turn.x, turn.y, turn.z), gyro, felt, 0))
        for time_s, q, dq, torque, turn, gyro, felt in rows
    )
    return bags.write_bag(folder / name, states)


def require_nothing_false(report):
    assert (report["trips"], report["rescues"], report["alarms"]) == ([], [], [])
    assert [each["check"] for each in report["findings"] if each["level"] == "failed"] == []
    assert report["sliding_share"] < 0.05 and abs(report["end_position_m"][2]) < 0.04


def test_an_unhindered_walk_raises_nothing_and_is_as_long_as_its_foot_sensors_say(go2):
    ended = go2("replay", WALKING / "walking5_bag", "--json")
    require_nothing_false(ended.json)
    assert ended.status == 0 and ended.json["distance_m"] == pytest.approx(7.15, rel=0.02)


@pytest.mark.parametrize("name", HINDERED)
def test_a_snagged_leg_and_a_gap_of_44_ms_stop_nothing(go2, tmp_path, name):
    require_nothing_false(go2("replay", bag_of(name, tmp_path), "--json").json)


def test_the_estimator_finds_the_flex_that_the_simulator_has():
    run, estimator = read_recording(WALKING / "walking5_bag"), _core.QuadrupedEstimator()
    sensed = [
        run.samples(name)[1]
        for name in ("joint_pos", "joint_vel", "joint_torque", "orientation", "gyro", "accelerometer")
    ]
    steps_s = np.diff(run.samples("gyro")[0], prepend=-_core.STEP_S)
    for dt_s, q, dq, torque, turn, gyro, felt in zip(steps_s, *sensed, strict=True):
        estimator.update(dt_s, _core.RobotState(q, dq, torque, _core.Quat(*turn), _core.Vec3(*gyro), _core.Vec3(*felt)))
    assert estimator.flex_rad_per_nm() == pytest.approx(0.002, rel=0.25)
