"""Each key and flag takes effect, or is named."""

import runpy
import shutil
from pathlib import Path

import pytest
import yaml
from support import ROOT

from go2_deploy import _core
from go2_deploy.base import effects, resources
from go2_deploy.base.settings import load_settings
from go2_deploy.base.settings.section import Place
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.evaluation.trials.run_plan import RunPlan
from go2_deploy.evaluation.trials.tasks import Hold
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import load_scene

DEFAULTS = effects.by_key(load_settings().model_dump())
IN_LOCKSTEP = [key for key in DEFAULTS if effects.takes_effect(key, Place.lockstep) and key != "format"]
OTHER_VALUES = {
    "controller.fallback": "none",
    "controller.damage": {"FL": "no_calf"},
    "sim.damage": {"FL_calf_joint": 0.7},
    "sim.robot": "heavy.xml",
    "sim.training_model": True,
    "sim.motors": "ideal",
    "sim.joints": {"calf": {"armature": 0.06}},
    "sim.heading_drift_deg_per_min": 100,
    "sim.start": {"yaw_deg": 20},
    "sim.sensor_noise": 2,
    "sim.fleet": True,
    "sim.payload": {"mass_kg": 1},
    "sim.encoder_zeros_rad": 0.02,
    "sim.imu_tilt_deg": {"roll": 1},
    "sim.backlash_rad": 0.01,
    "sim.flex_rad_per_nm": 0.001,
    "sim.lying_calf_rad": -2.85,
    "sim.delay_jitter_s": 0.004,
    "lidar.tilt_deg": {"pitch": 2},
    "lidar.shift_m": [0, 0, 0.02],
    "sim.payload_kg": 1,
    "sim.motor_strength": 0.9,
    "sim.command_delay_s": 0.004,
    "sim.state_delay_s": 0.004,
    "sim.packet_loss": 0.1,
    "sim.foot_friction": 0.5,
    "sim.foot_torsion_m": 0.001,
    "sim.foot_rolling_m": 0.001,
    "sim.joint_friction_nm": 0.5,
    "sim.time_step_s": 0.004,
    "sim.contact_cone": "pyramidal",
    "sim.contact_time_s": 0.005,
    "lidar.point_share": [0.2, 0.2],
    "lidar.frame_rate_hz": [5, 5],
    "lidar.latency_s": [0.3, 0.3],
    "lidar.dropped_share": [0.5, 0.5],
    "lidar.outage_s": [0, 0],
    "lidar.outage_every_s": 100,
    "lidar.range_noise_m": [0.05, 0.05],
    "lidar.mounting": "b",
    "lidar.drift_per_m": 0.5,
    "lidar.right_half_invalid": True,
    "lidar.height_offset_m": 0.05,
    "lidar.frozen_after_m": 0,
    "lidar.lost_after_m": 0,
}
TESTED_ELSEWHERE = {
    "sim.start_temperature_c": "test_fleet.py",
    "sim.engine": "test_physx.py",
    "sim.physx_solver": "test_physx.py",
    "lidar.range_m": "test_lidar.py",
    "controller.on_motor_fault": "test_damage.py",
    "controller.limp_policy": "test_damage.py",
    "controller.rescue_policy": "test_decisions.py",
    "controller.max_drop_height_m": "test_ledges.py",
}
"""They change nothing in a sound robot's first steps, or need an extra."""
LEVEL = "segments: [{type: flat, length_m: 1}]"


def changing(key, value):
    section, _, name = key.partition(".")
    return {section: {name: value}}


def test_every_key_of_the_settings_has_its_place():
    assert set(effects.PLACES) == set(DEFAULTS)


def test_the_list_of_defaults_is_what_the_fields_say():
    writer = runpy.run_path(str(ROOT / "docs/make_default_settings.py"))
    assert writer["FILE"].read_text() == writer["text"](), "run python docs/make_default_settings.py"
    assert load_settings(writer["FILE"]) == load_settings()


@pytest.mark.parametrize("key", [key for key in IN_LOCKSTEP if key not in (*OTHER_VALUES, *TESTED_ELSEWHERE)])
def test_a_key_of_the_controller_reaches_the_core(key):
    """A key that does not belong to the core needs a line in `OTHER_VALUES`."""
    name = key.removeprefix("controller.")
    assert name in _core.CoreSettings.__match_args__
    value = not DEFAULTS[key] if isinstance(DEFAULTS[key], bool) else DEFAULTS[key] * 0.9
    assert getattr(load_settings().changed(changing(key, value)).core(), name) == value


def first_steps(*changes):
    """Where the student is after a few steps, under frequent outages of the lidar."""
    settings = load_settings().changed({"lidar": {"outage_every_s": 1}})
    for each in changes:
        settings = settings.changed(each)
    scene, policies = (
        load_scene("flat", settings.sim),
        lineup_for(load_bundle("student"), settings),
    )
    settings = RunPlan(scene, policies, Hold(), settings, 0).seeded_settings()
    rig = LockstepRig(make_plant(scene, settings.sim, 0), policies, settings, 0)
    rig.bring_up()
    for _ in range(6):
        rig.drive(_core.VelocityCommand(_core.Twist(0.5)))
    return rig.status().state.q


@pytest.fixture(scope="module")
def usual_steps():
    steps = first_steps()
    assert first_steps() == steps
    return steps


@pytest.mark.filterwarnings("ignore:The robot is damaged")
@pytest.mark.parametrize("key", OTHER_VALUES)
def test_any_other_key_changes_a_lockstep_run(usual_steps, key, monkeypatch, tmp_path):
    from go2_deploy.robots.go2.model import go2_spec

    monkeypatch.chdir(tmp_path)
    (heavy := go2_spec()).body("base_link").mass += 1
    Path("heavy.xml").write_text(heavy.to_xml())
    change, no_map = changing(key, OTHER_VALUES[key]), {"lidar": {"lost_after_m": 0}}
    assert key in IN_LOCKSTEP
    if key == "controller.fallback":
        assert first_steps(no_map, change) != first_steps(no_map)
    else:
        assert first_steps(change) != usual_steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("place", Place)
def test_a_copy_of_the_defaults_works_everywhere(place):
    effects.review(load_settings(resources.CONFIG_DIR / "defaults.yaml"), place, None)


@pytest.mark.parametrize(
    ("place", "idle"),
    [
        (Place.lockstep, "realtime_priority, controller.connect_timeout_s, hardware.mounting have"),
        (Place.live, ": hardware.mounting has"),
        (Place.external_sim, ": hardware.mounting, sim.payload_kg have"),
        (Place.like_hardware, ": lidar.latency_s has"),
        (Place.hardware, ": sim.payload_kg, lidar.latency_s have"),
    ],
)
def test_the_keys_of_another_place_are_named(place, idle, tmp_path):
    changes = {"realtime_priority": 0, "controller": {"connect_timeout_s": 3, "max_speed": 1}}
    changes |= {"hardware": {"mounting": "b"}, "sim": {"payload_kg": 1}, "lidar": {"latency_s": [0, 0]}}
    (config := tmp_path / "c.yaml").write_text(yaml.safe_dump(changes))
    with pytest.warns(UserWarning, match=idle):
        effects.review(load_settings(config), place, config)


def test_the_command_that_was_typed_names_them_once(go2, tmp_path, monkeypatch):
    (tmp_path / "c.yaml").write_text("hardware: {mounting: b}")
    (tmp_path / "level.yaml").write_text(LEVEL)
    ended = go2("trial", "--config=c.yaml", "--scene=level.yaml", "--policy=blind", "--runs=2", "--json")
    warning = "Warning: c.yaml: hardware.mounting has no effect in a lockstep trial."
    assert (ended.status, ended.err) == (0, f"{warning} --like-hardware makes a trial use the hardware section.\n")
    assert "hardware.mounting" in go2("sim", "--config=c.yaml", "--scene=nonesuch").err
    monkeypatch.setenv("GO2_READY_FD", "")
    assert "hardware.mounting" not in go2("sim", "--config=c.yaml", "--scene=nonesuch").err


@pytest.mark.parametrize(
    "command", [["trial"], ["suite"], ["policy", "check"], ["up", "--no-ros"], ["demo", "--no-ros"], ["sim"]], ids=str
)
def test_a_simulated_robot_that_cannot_be_as_described_is_refused(go2, tmp_path, command):
    (tmp_path / "c.yaml").write_text("sim: {faults: [{fault: hot}]}")
    go2(*command, "--config=c.yaml").refused("c.yaml", "sim.faults", "--like-hardware")


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("faults: [{name: f, sim: {hung: yes}}]", "fault 'f': sim.hung has no effect"),
        ("faults: [{name: f, sim: {faults: [{fault: hot}]}}]", "fault 'f': sim.faults has no effect"),
        ("faults: [{name: f, controller: {guardian_timeout_s: 1}}]", "controller.guardian_timeout_s has no effect"),
        ("faults: [{name: f, sim: {start: {x_m: 50}}}]", "sim.start is at or beyond the goal"),
        ("commands: [{type: cross, stops: [{at_m: 50}]}]", "at_m 50 is beyond the goal"),
        ("for_each: {rise: [0.1]}", "'rise' has no effect"),
    ],
)
def test_a_key_of_a_suite_that_cannot_take_effect_is_refused(go2, tmp_path, case, cause):
    (tmp_path / "s.yaml").write_text(f"seeds: 1\ncases: [{{scenes: [kerb], {case}}}]")
    go2("suite", "s.yaml").refused(cause)


def test_the_start_offsets_a_trials_own():
    def start(changes, task):
        attempt = RunPlan(load_scene("flat"), [], task, load_settings().changed(changes), 3)
        return list(attempt.seeded_settings().sim.start.model_dump().values())

    x_m, y_m, yaw_deg = start({}, Hold())
    assert start({"sim": {"start": {"y_m": 0.5, "yaw_deg": 30}}}, Hold()) == [x_m, y_m + 0.5, yaw_deg + 30]
    assert start({}, Hold(sideways=True)) == pytest.approx([x_m, y_m, yaw_deg - 90])


def test_two_robots_are_refused():
    with pytest.raises(InputError, match=r"sim\.training_model"):
        load_scene("flat", load_settings(robot=Path("mine.xml")).changed({"sim": {"training_model": True}}).sim)


def test_a_flag_that_would_be_ignored_is_named(go2, tmp_path):
    shutil.copy(ROOT / "test/released/recording.mcap", tmp_path)
    go2("render", "recording.mcap", "--out=a.gif", "--policy=blind", "--seed=0").refused("--policy, --seed")
    go2("policy", "check", "blind", "--policy=direct").refused("--policy", "blind")
    go2("map", "--hardware", "--scene=flat").refused("--scene")
    go2("suite", "nonesuch", "--domain=3", "--force").refused("--domain has no effect", "--force has no effect")
    go2("up", "--no-ros", "--namespace=a", "--confirmed", "--scene=nonesuch").refused("--namespace", "--confirmed")
