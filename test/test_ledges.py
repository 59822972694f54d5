"""The robot stops short of what its driver cannot take, says why, and can leave. The lidar and the mapper are real."""

import shutil

import pytest
import yaml
from support import drive_for, terrain

from go2_deploy import Simulation, _core
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.runtime.control.explain import LIMITS, condition

EDGE_M = 1.2
LEDGE = "{type: trench, length_m: 5, depth_m: 0.8}"
STEP_LIMITS = ("ledge", "obstacle", "gap", "unseen", "blocked")


def before(tmp_path, segment, policy="student", yaw_deg=0, edge_m=EDGE_M, **options):
    scene = terrain(tmp_path, f"{{type: flat, length_m: {edge_m}}}", segment, "{type: flat, length_m: 3}")
    return Simulation(scene, policy, route={"start": {"x_m": 0, "y_m": 0, "yaw_deg": yaw_deg}}, **options)


@pytest.mark.parametrize(
    ("policy", "segment", "limit"),
    [
        ("student", LEDGE, "ledge"),
        ("student", "{type: stairs, rise_m: -0.38, tread_m: 0.4}", "ledge"),
        ("student", "{type: bar, height_m: 0.35, length_m: 1}", "obstacle"),
        ("student", "{type: trench, length_m: 0.35}", "gap"),
        ("mpc", "{type: stairs, rise_m: 0.15}", "obstacle"),
        ("mpc", "{type: stairs, rise_m: -0.15}", "ledge"),
    ],
)
def test_it_stops_short_says_why_and_backs_away(tmp_path, policy, segment, limit):
    simulation = before(tmp_path, segment, policy)
    states = drive_for(simulation, 4, 0.5)
    farthest_m = max(state.true_position[0] for state in states)
    assert EDGE_M - 0.7 < farthest_m < EDGE_M - 0.3 and states[-1].limit == limit
    assert LIMITS[_core.Limit[limit]].partition(",")[0] in condition(states[-1]._status)
    left = drive_for(simulation, 2, -0.4)[-1]
    assert left.true_position[0] < farthest_m - 0.5 and left.mode == "walking"


def test_it_stops_from_its_top_speed(tmp_path):
    end = drive_for(before(tmp_path, LEDGE, edge_m=5), 5, 2.5)[-1]
    assert 4.4 < end.true_position[0] < 4.75 and end.limit == "ledge"


def test_the_stop_can_be_switched_off(tmp_path):
    simulation = before(tmp_path, LEDGE, config={"controller": {"ledge_stop": False}})
    assert drive_for(simulation, 3.5, 0.5)[-1].true_position[0] > EDGE_M


@pytest.mark.parametrize(
    "segment",
    [
        "{type: stairs, steps: 4, rise_m: 0.2, tread_m: 0.25}",
        "{type: stairs, steps: 4, rise_m: -0.18}",
        "{type: stairs, steps: 4, rise_m: -0.18, tread_m: 0.28, open_risers: true}",
        "{type: trench, length_m: 0.2}",
    ],
)
def test_what_it_can_take_does_not_stop_it(tmp_path, segment):
    config = {"lidar": {"outage_s": [0, 0]}, "sim": {"fleet": False}}
    states = drive_for(before(tmp_path, segment, like_hardware=True, config=config), 9, 0.3)
    assert states[-1].true_position[0] > 2.4 and not {state.limit for state in states} & set(STEP_LIMITS)


def test_a_bundles_own_abilities_and_a_lower_setting_hold(tmp_path):
    stairs = "{type: stairs, rise_m: -0.15}"
    path = shutil.copytree(load_bundle("student").folder, tmp_path / "timid") / "deploy.yaml"
    description = yaml.safe_load(path.read_text())
    path.write_text(yaml.safe_dump(description | {"abilities": {"drop_m": 0.1}}))
    capped = {"controller": {"max_drop_height_m": 0.1}}
    for simulation in (before(tmp_path, stairs, path.parent), before(tmp_path, stairs, config=capped)):
        assert drive_for(simulation, 3.5, 0.5)[-1].limit == "ledge"
    with pytest.warns(UserWarning, match=r"abilities\.drop_m"):
        before(tmp_path, stairs, config={"controller": {"max_drop_height_m": 0.5}})
    path.write_text(yaml.safe_dump(description | {"abilities": {"gap_m": 2}}))
    with pytest.raises(InputError, match=r"abilities\.gap_m"):
        load_bundle(str(path.parent))


@pytest.mark.parametrize(
    ("policy", "yaw_deg", "command", "lost_after_m"),
    [
        ("student", 0, (0.3, 0), 0.2),
        ("mpc", 0, (0.3, 0), 0.2),
        ("blind", 0, (0.3, 0), None),
        ("student", 180, (-0.3, 0), None),
        ("student", 90, (0, -0.3), None),
    ],
)
def test_like_hardware_it_stays_on_ground_that_it_has_seen(tmp_path, policy, yaw_deg, command, lost_after_m):
    config = {"lidar": {"lost_after_m": lost_after_m}}
    simulation = before(tmp_path, LEDGE, policy, yaw_deg, config=config, like_hardware=True)
    stopped = drive_for(simulation, 7, *command)[-1]
    assert 0.4 < stopped.true_position[0] < EDGE_M - 0.25 and stopped.limit in ("ledge", "unseen")
    left = drive_for(simulation, 1.5, -command[0], -command[1])[-1]
    assert left.true_position[0] < stopped.true_position[0] - 0.3


def test_without_a_map_only_a_person_or_a_lifted_rule_goes_on():
    def speed(source, like_hardware=True, **hardware):
        config = {"lidar": {"lost_after_m": 0}} | ({"hardware": hardware} if hardware else {})
        rig = Simulation(config=config, like_hardware=like_hardware)._rig
        for _ in range(10):
            rig.drive(_core.VelocityCommand(_core.Twist(0.3), source=source))
        return rig.status().command.twist.vx, rig.status().command.limit.name

    assert speed(_core.Source.navigation) == (0, "unseen")
    assert speed(_core.Source.teleop) == (pytest.approx(0.2), "unseen_slowly")
    assert speed(_core.Source.navigation_over_unseen) == (0.3, "none")
    assert speed(_core.Source.navigation, seen_ground_only=False) == (0.3, "none")
    assert speed(_core.Source.navigation, like_hardware=False) == (0.3, "none")


def test_limp_stops_before_the_stairs_that_student_would_take(tmp_path):
    harm = {"FR_hip_joint": {"fault": "dead", "at_s": 3.2, "flagged": True}}
    config = {"controller": {"on_motor_fault": "limp"}, "sim": {"damage": harm}}
    end = drive_for(before(tmp_path, "{type: stairs, rise_m: -0.15}", edge_m=1.6, config=config), 6, 0.5)[-1]
    assert (end.driver, end.limit, end.fallen) == ("limp", "ledge", False) and end.true_position[0] > 0.9


def test_at_a_wall_that_it_cannot_see_it_is_blocked_within_2_s_and_backs_away(tmp_path):
    simulation = before(tmp_path, "{type: bar, height_m: 1, length_m: 1}", "blind")
    states = drive_for(simulation, 5, 0.5)
    touched = next(state for state in states if state.true_position[0] > states[-1].true_position[0] - 0.02)
    blocked = next(state for state in states if state.limit == "blocked")
    assert 1 < blocked.time_s - touched.time_s < 2
    assert (states[-1].limit, states[-1].command[0], states[-1].runaway) == ("blocked", 0, None)
    assert drive_for(simulation, 2, -0.4)[-1].true_position[0] < states[-1].true_position[0] - 0.5
