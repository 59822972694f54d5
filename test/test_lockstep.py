import math

import numpy as np
import pytest
from support import SHARED, needs_shared, ready_rig, xyz

from go2_deploy import _core
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.evaluation.trials.run import Run
from go2_deploy.evaluation.trials.tasks import Cross
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import Lineup
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import load_scene

COURSES = ["stairs_up", "stairs_down", "kerb", "ramp", "rough", "thresholds"]


@needs_shared
@pytest.mark.parametrize("course", COURSES)
def test_the_student_crosses_each_reference_course(go2, course):
    ended = go2("trial", "--scene", SHARED / f"courses/{course}.xml", "--vx", 0.5, "--runs", 5, "--json")
    assert [run["outcome"] for run in ended.json["runs"]] == ["crossed"] * 5
    assert all(0.4 < run["mean_speed"] < 0.6 and run["degraded_share"] < 0.1 for run in ended.json["runs"])
    assert ended.status == 0


def test_a_seed_fixes_the_run(go2):
    both, second = (
        go2("trial", "--scene", "kerb", "--json", *flags).json["runs"]
        for flags in (["--runs", 2], ["--runs", 1, "--seed", 1])
    )
    assert both[1] == second[0]
    assert both[0]["mean_speed"] != both[1]["mean_speed"]


def test_a_negative_speed_walks_backward_to_the_goal():
    rig, task, scene = ready_rig(scene="kerb", sim={"start": {"yaw_deg": 180}}), Cross(vx=-0.5), load_scene("kerb")
    assert task.perform(Run(rig), scene, 0) == "crossed"
    assert abs(rig.truth().base.orientation.yaw()) == pytest.approx(math.pi, abs=0.2)


def test_a_wall_is_stuck_and_a_pit_is_a_fall(go2, tmp_path):
    start = "segments: [{type: flat, length_m: 0.8}, "
    (tmp_path / "wall.yaml").write_text(start + "{type: bar, height_m: 1, length_m: 0.3}]")
    ended = go2("trial", "--scene", "wall.yaml", "--vx", 0.2, "--runs", 1, "--json")
    assert (ended.status, ended.json["runs"][0]["outcome"]) == (1, "stuck")
    assert ended.json["runs"][0]["duration_s"] == pytest.approx(3 * 1.1 / 0.2, rel=0.1)
    (tmp_path / "pit.yaml").write_text(
        start + "{type: stairs, steps: 4, rise_m: -1, tread_m: 0.05}, {type: flat, length_m: 3}]"
    )
    run = go2("trial", "--scene", "pit.yaml", "--policy", "blind", "--runs", 1, "--json").json["runs"][0]
    assert run["outcome"] == "fell"
    assert run["events"][-1]["event"] == f"guard {run['guard']}"


def dropped(rng):
    """A passive robot that has settled from a drop with its legs anyhow, and its tilt in degrees."""
    settings = load_settings()
    plant, data = plant_and_data(load_scene("flat"), settings.sim, 0)
    data.qpos[2], data.qpos[7:] = 0.2, rng.uniform([-1.0, 0.3, -2.7] * 4, [1.0, 2.2, -2.2] * 4)
    rig = LockstepRig(plant, Lineup(load_bundle("blind")), settings, 0)
    rig.wait(3)
    return rig, math.degrees(rig.truth().base.orientation.tilt())


def test_it_stands_up_from_any_flat_pose_but_not_aslant():
    rng, stood, refused = np.random.default_rng(0), 0, 0
    while stood < 8 or refused < 1:
        rig, tilt_deg = dropped(rng)
        if 16 < tilt_deg < 28:  # for all that the robot knows, it lies on stairs
            assert rig.lockstep.request(_core.Request.stand) == _core.Verdict.on_stairs
        elif tilt_deg < 14:
            rig.bring_up()
            assert rig.status().mode == _core.Mode.walking
            assert rig.truth().base.position.z > 0.25
            stood += 1
        elif tilt_deg > 32:
            assert rig.lockstep.request(_core.Request.stand) == _core.Verdict.tilted
            refused += 1


@pytest.mark.parametrize("policy", ["student", "blind"])
@pytest.mark.parametrize(("vx", "within_s"), [(0.5, 1.5), (10, 2.0)])
def test_the_watchdog_brings_it_to_rest(policy, vx, within_s):
    run = Run(ready_rig(policy))
    run.drive(_core.Twist(vx), 2.5)
    assert run.rig.status().command.twist.vx >= min(vx, 1)
    run.come_to_rest(None)
    assert 0.5 < run.figures["time_to_rest_s"] < within_s


@pytest.mark.parametrize(("scene", "most"), [("flat", 0.05), ("stairs_up", 0.1), ("stairs_down", 0.1)])
def test_the_estimator_knows_the_velocity(go2, scene, most):
    assert 0 < go2("trial", "--scene", scene, "--runs", 1, "--json").json["runs"][0]["estimator_error"] < most


@pytest.mark.long
def test_odometry_drifts_under_3_percent_over_the_route():
    rig = ready_rig("student", "route")

    def positions():
        return np.array([xyz(rig.truth().base.position), xyz(rig.status().odometry.pose.position)])

    before = positions()
    assert Cross().perform(Run(rig), load_scene("route"), 0) == "crossed"
    true, estimated = positions() - before
    assert np.linalg.norm(true - estimated) < 0.03 * 34.5


def test_a_map_lost_on_the_stairs_hands_over_to_the_fallback():
    rig = ready_rig("student", "stairs_up", lidar={"lost_after_m": 1.2})
    run = Run(rig)
    assert Cross().perform(run, load_scene("stairs_up"), 0) == "crossed"
    assert [event["event"] for event in run.events] == ["map stale"]
    assert rig.status().degraded


def test_a_raised_swing_lifts_the_feet_higher():
    lifts_m = []
    for swing_height_m in (0.06, 0.15):
        run = Run(ready_rig("student"))
        run.drive(_core.Twist(0.5), 3, swing_height_m)
        lifts_m.append(run.rig.tally().lift_m / run.rig.tally().footsteps)
    assert lifts_m[1] > lifts_m[0] + 0.03


def test_a_crossing_measures_the_longest_of_its_stops():
    def stopping_distance_m(*at_m):
        run = Run(ready_rig(sim={"start": {"x_m": 0.05}}))  # so that a stop at 0 is one from rest
        run.drive(_core.Twist(), 1)  # the policy shifts its weight as it takes over from the fixed pose
        assert Cross(stops=[{"at_m": each} for each in at_m]).perform(run, load_scene("flat"), 0) == "crossed"
        return run.figures.get("stopping_distance_m")

    assert stopping_distance_m() is None
    assert stopping_distance_m(0) < 0.02 and 0.04 < stopping_distance_m(2, 0) < 0.25
