"""The controller does only what the ground allows, and rescues the robot from a wild policy."""

import json
import math
import random
import shutil

import pytest
import yaml
from support import SHARED, drive_for, needs_shared, terrain

from go2_deploy import Go2Error, Simulation, read_recording, run_trial
from go2_deploy.base.settings import load_settings
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.runtime.control.explain import condition
from go2_deploy.viewer.guidance import possible


def tilt_deg(state):
    return math.degrees(math.acos(min(-state.gravity[2], 1)))


def on_a_flight(tmp_path, rise_m, policy="student", seed=0, **config):
    scene = terrain(
        tmp_path, "{type: flat, length_m: 0.8}", f"{{type: stairs, steps: 14, rise_m: {rise_m}, tread_m: 0.28}}"
    )
    simulation = Simulation(scene, policy, seed, config)
    drive_for(simulation, 4.5, 0.5)
    assert abs(simulation.state.true_position[2]) > 0.3
    return simulation


@pytest.mark.parametrize("policy", ["student", "blind"])
def test_after_a_stop_on_stairs_it_refuses_to_rise_and_the_viewer_does_not_offer_that(tmp_path, policy):
    simulation = on_a_flight(tmp_path, 0.17, policy)
    simulation.request("emergency_stop")
    drive_for(simulation, 1.5)
    lying = simulation.request("reset")
    assert not {"stand", "walk", "get_up"} & set(possible(lying._status))
    for request in ("stand", "get_up"):
        with pytest.raises(Go2Error, match=r"on stairs.*Lay it on level ground"):
            simulation.request(request)


def test_a_guard_on_a_descent_sinks_the_robot_where_damping_tumbles_it(tmp_path):
    def tumbles(seed, by_an_operator):
        simulation = on_a_flight(tmp_path, -0.17, seed=seed)
        drive_for(simulation, 0.1 * seed, 0.5)
        if by_an_operator:
            simulation.request("emergency_stop")
        else:
            simulation._rig.kill_motor(3 * seed, flagged=True)
        states = drive_for(simulation, 2, 0.5)
        assert states[-1].guard == ("operator_stop" if by_an_operator else "motor_error")
        return max(map(tilt_deg, states)) > 70

    assert sum(tumbles(seed, False) for seed in range(4)) == 0 < sum(tumbles(seed, True) for seed in range(4))


@pytest.mark.parametrize("seed", [108, 109, 110])
def test_shoves_that_throw_the_odometry_off_do_not_keep_it_from_getting_up(seed):
    draw, simulation = random.Random(seed).uniform, Simulation(seed=seed)
    drive_for(simulation, 1, 0.5)
    for _ in range(2):
        simulation.push(draw(-2, 2), draw(-1.5, 1.5), draw(0, 1))
        drive_for(simulation, 0.6)
    for _ in range(6):
        simulation.push(draw(-2, 2), 4, draw(0.5, 1))
        if drive_for(simulation, 0.6)[-1].fallen:
            break
    assert drive_for(simulation, 1.4)[-1].fallen
    assert simulation.request("get_up").mode == "getting_up"


def test_a_g1_refuses_to_lie_down_and_a_go2_on_three_legs_does_not_tip():
    humanoid = Simulation(policy="g1-mpc")
    with pytest.raises(Go2Error, match="cannot lie down"):
        humanoid.request("lie_down")
    assert drive_for(humanoid, 1)[-1].mode == "walking"

    lame = Simulation(policy="limp", seed=1, config={"sim": {"damage": {"RR": "no_leg"}}})
    drive_for(lame, 0.4, -0.22, -0.2)
    lame.request("lie_down")
    states = drive_for(lame, 1.5, -0.22, -0.2)
    assert states[-1].mode == "passive" and max(map(tilt_deg, states)) < 40


def test_two_damaged_legs_cannot_be_declared():
    with pytest.raises(InputError, match="FL and FR are damaged"):
        load_settings({"controller": {"damage": {"FL": "no_leg", "FR_hip_joint": "dead"}}})


def test_a_motor_that_dies_silently_stops_the_robot_and_late_commands_do_not():
    dying = Simulation(config={"sim": {"damage": {"FL_calf_joint": {"fault": "dead", "at_s": 4}}}})
    states = drive_for(dying, 2.5, 1)
    assert states[-1].guard == "motor_dead" and max(map(tilt_deg, states)) < 45
    assert "FL_calf_joint" in condition(states[-1]._status)
    late = Simulation(policy="blind", config={"sim": {"command_delay_s": 0.06}})
    assert not late.state.failed_joints


def bolting(tmp_path):
    """`blind`, shown three times its command."""
    path = shutil.copytree(load_bundle("blind").folder, tmp_path / "bolting") / "deploy.yaml"
    description = yaml.safe_load(path.read_text())
    command = next(term for term in description["inputs"][0]["terms"] if term["term"] == "velocity_command")
    command["scale"] = [3 * command["scale"][0]]
    del command["trim"]
    path.write_text(yaml.safe_dump(description))
    return path.parent


def test_a_policy_that_runs_away_is_rescued_and_the_recording_says_why(go2, tmp_path):
    with Simulation(policy=bolting(tmp_path), record=tmp_path / "r.mcap") as simulation:
        end = drive_for(simulation, 4, 0.2)[-1]
    assert (end.runaway, end.driver, end.limit, end.mode) == ("speeding", "rescue", "halted", "walking")
    assert end.true_position[0] < 1.3 and abs(end.true_velocity[0]) < 0.05
    assert "ALARM: rescued, since the policy ran well over its command" in condition(end._status)
    assert read_recording(tmp_path / "r.mcap")["runaway"][-1] == "speeding"
    assert go2("replay", "r.mcap").status == 0


def test_a_rescue_fails_a_trial_and_so_does_running_over_the_command(tmp_path):
    policy = bolting(tmp_path)
    (rescued,) = run_trial("flat", policy, 0.3, [0])["runs"]
    assert rescued["failures"] == [f"rescued (runaway: {rescued['runaway']})"] and rescued["time_to_rest_s"] < 1.5
    report = run_trial("flat", policy, 0.3, [0], {"controller": {"rescue_policy": "none"}})
    assert (report["crossed"], report["passed"]) == (1, 0) and "is over 1.3" in report["runs"][0]["failures"][0]


@needs_shared
@pytest.mark.parametrize(("delay_s", "standing"), [(0.02, 5), (0.04, 4)])
def test_a_published_policy_that_delay_makes_wild_ends_standing(go2, delay_s, standing):
    assert go2("policy", "import", SHARED / "policies/moe_cts_history", "--out=moe").status == 0
    config = {"sim": {"command_delay_s": delay_s, "fleet": False}, "controller": {"torque_share": 0.6}}
    runs = run_trial("flat", "moe", 0.3, range(5), config, like_hardware=True)["runs"]
    assert all(run["runaway"] for run in runs) and sum(run["outcome"] == "rescued" for run in runs) >= standing


@needs_shared
@pytest.mark.parametrize("seed", [23, 44, 59])
def test_a_policy_that_bolts_is_caught_before_it_is_too_fast_to_stop(go2, seed):
    """Each of these tumbles if it may gain speed for as long as a shoved robot needs to slow down."""
    assert go2("policy", "import", SHARED / "policies/moe_cts_history", "--out=moe").status == 0
    config = {"sim": {"command_delay_s": 0.04, "fleet": False}, "controller": {"torque_share": 0.6}}
    config["hardware"] = {"seen_ground_only": False}
    states = drive_for(Simulation("flat", "moe", seed, config, like_hardware=True), 4, 0.3)
    assert states[-1].runaway == "speeding" and not any(state.fallen for state in states)


@pytest.mark.parametrize("policy", ["student", "blind"])
def test_shoves_and_awkward_commands_are_no_runaway(policy):
    simulation = Simulation(policy=policy)
    for command in ((-1, 0, 0), (0, 0.6, 0), (-1, 0.6, 1.2), (1, -0.6, 1.2), (0, 0, 0)):
        drive_for(simulation, 2.5, *command)
    for shove in ((0, 2), (-1.5, 0), (1, -1)):
        simulation.push(*shove)
        drive_for(simulation, 3, 0.5)
    assert (simulation.state.runaway, simulation.state.fallen) == (None, False)


def test_like_hardware_a_trial_has_the_robots_limits_and_is_scored_against_them(go2, tmp_path):
    scene = terrain(tmp_path, "{type: flat, length_m: 1.5}")
    report = go2("trial", f"--scene={scene}", "--policy=blind", "--vx=1", "--runs=1", "--like-hardware", "--json").json
    (run,) = report["runs"]
    assert report["like_hardware"] and report["settings"]["controller"]["require_remote"]
    assert run["mean_speed"] == pytest.approx(0.3, abs=0.03) and run["speed_share"] == pytest.approx(1, abs=0.1)
    assert run["tracking_error"] < 0.15 and run["map_coverage"] > 0.9
    go2("trial", "--policy=g1-mpc", "--like-hardware").refused("G1")
    go2("suite", "main", "--live", "--like-hardware").refused("go2 sim --like-hardware")


def test_like_hardware_the_map_comes_from_the_raw_cloud_and_so_depends_on_the_mounting():
    def floor_spread_m(mounting):
        config = {"sim": {"fleet": False}, "lidar": {"mounting": "b"}, "hardware": {"mounting": mounting}}
        heights_m = Simulation(policy="blind", config=config, like_hardware=True).state.height_map
        known = heights_m[heights_m == heights_m]
        return known.max() - known.min()

    assert floor_spread_m("b") < 0.06 < floor_spread_m("a")


def test_a_hardware_section_is_warned_of_even_at_its_defaults(go2, tmp_path):
    (tmp_path / "c.yaml").write_text("hardware: {max_speed: 0.3}")
    flags = "trial", "--config=c.yaml", "--scene=nonesuch"
    assert "hardware.max_speed has no effect in a lockstep trial. --like-hardware" in go2(*flags).err
    assert "no effect" not in go2(*flags, "--like-hardware").err


def test_a_suite_says_which_rules_it_lifts(go2, tmp_path):
    wall = {
        "name": "sill",
        "segments": [{"type": "flat", "length_m": 0.8}, {"type": "bar", "height_m": 0.12, "length_m": 1}],
    }
    cases = [{"scenes": [wall], "commands": [0.4]}, {"scenes": [wall], "commands": [0.5], "past_abilities": True}]
    (tmp_path / "s.yaml").write_text(yaml.safe_dump({"policies": ["mpc"], "seeds": 1, "cases": cases}))
    ended = go2("suite", "s.yaml", "--workers=1", "--out=out")
    runs = json.loads((tmp_path / "out/results.json").read_text())["runs"]
    assert [run["failures"] for run in runs] == [["stuck (stopped_by: obstacle)"], []]
    for shown in (" ".join(ended.out.split()), (tmp_path / "out/report.html").read_text()):
        assert "(past_abilities) in: sill, +0.5 m/s." in shown


@pytest.mark.parametrize("policy", ["student", "mpc", pytest.param("moe_cts_8experts", marks=needs_shared)])
def test_no_drawn_sequence_drops_the_robot(go2, tmp_path, policy):
    if policy.startswith("moe"):
        assert go2("policy", "import", SHARED / "policies" / policy, f"--out={policy}").status == 0
        with (tmp_path / policy / "deploy.yaml").open("a") as description:
            description.write("abilities: {gap_m: 0}\n")  # it is blind
    results = go2("suite", "decisions", f"--policy={policy}", "--runs=1", "--workers=1", "--json").json
    events = {event["event"] for run in results["runs"] for event in run["events"]}
    assert results["passed"] and len({event for event in events if event.startswith("stopped: ")}) >= 2


def test_the_drawn_sequences_do_drop_a_robot_without_the_rules(go2, tmp_path):
    off = "{ledge_stop: false, seen_ground_only: false}"
    (tmp_path / "off.yaml").write_text(f"controller: {off}\nhardware: {off}")
    flags = "--policy=student", "--only=a ledge", "--runs=2", "--workers=1", "--config=off.yaml", "--json"
    assert "fell" in [run["outcome"] for run in go2("suite", "decisions", *flags).json["runs"]]


def test_it_rises_where_it_lay_down_at_a_ledge_but_not_once_it_has_slumped_to_a_brink(tmp_path):
    ledge = Simulation(terrain(tmp_path, "{type: flat, length_m: 1.2}", "{type: trench, length_m: 3, depth_m: 0.8}"))
    assert drive_for(ledge, 4, 0.5)[-1].limit == "ledge"
    ledge.request("lie_down")
    assert drive_for(ledge, 4)[-1].mode == "passive" and ledge.request("stand").mode == "standing_up"

    stairs = Simulation(terrain(tmp_path, "{type: flat, length_m: 1.2}", "{type: stairs, rise_m: -0.17}"))
    while stairs.state.true_position[0] < 0.87:
        assert stairs.step(vx=0.2).time_s < 15
    stairs.request("emergency_stop")
    assert tilt_deg(drive_for(stairs, 4)[-1]) < 15
    stairs.request("reset")
    with pytest.raises(Go2Error, match="brink"):
        stairs.request("stand")


def test_limp_is_not_rescued_from_the_lurching_of_a_locked_joint():
    config = {"sim": {"damage": {"FR_thigh_joint": {"fault": "locked", "at_s": 6}}}}
    states = drive_for(Simulation(policy="limp", config=config), 6, 0.5)
    assert states[-1].runaway is None and states[-1].true_position[0] > 2


def test_the_rough_first_steps_after_a_roll_are_no_runaway(go2):
    runs = go2("suite", "get-up", "--only=flat", "--seed=23", "--runs=1", "--workers=1", "--json").json["runs"]
    assert [run["outcome"] for run in runs] == ["done"] * 2
