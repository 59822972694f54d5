"""The flaws of real robots, in training."""

from pathlib import Path

import numpy as np
import pytest

from go2_deploy.errors import Go2Warning
from go2_deploy.robots.go2.fleet import FLEET
from go2_deploy.robots.go2.model import LINKS
from go2_deploy.train.contract import DEFAULT_POSE_RAD, Contract
from go2_deploy.train.env import dynamics
from go2_deploy.train.env.delays import Delays
from go2_deploy.train.env.environment import Env
from go2_deploy.train.recipe import load_recipe
from go2_deploy.train.world import Randomisation, Task, World

STILL = Task(terrain="flat", drive="free", max_push_m_s=0)
QUIET = {"sensor_noise": 0, "no_map_share": 0, "map_drift_per_m": 0}
JOINT_POS = slice(9, 21)


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def worlds(*changes):
    stages = [f"{{name: s{i}, like: s{i - 1}, transitions: 1, world: {each}}}" for i, each in enumerate(changes, 1)]
    Path("r.yaml").write_text(f"""
world: {{tasks: {{level: {{terrain: flat, drive: free}}}}, randomise: {{joint_scale: [1, 2], friction: [0.6, 0.7]}}}}
stages: [{{name: s0, method: ppo, actor: blind, transitions: 1}}, {", ".join(stages)}]
""")
    return [stage.world for stage in load_recipe("r.yaml").stages[1:]]


def standing(actor="blind", steps=50, **ranges):
    env = Env(World.model_validate({"tasks": [STILL], "randomise": QUIET | ranges}), Contract(), 1, actor, 0, 1)
    env.start({})
    env.steps_left[:] = 1000
    for _ in range(steps):
        env.step(*np.zeros((2, 1, 12)))
        seen = env.observe()
    return env, seen


def test_the_fleet_gives_training_every_row_of_its_table_that_a_policy_can_feel():
    (world,) = worlds("{fleet: true}")
    ranges = world.randomise
    taken = {f"{part}_{key}": bounds for part in ("thigh", "calf") for key, bounds in ranges.joint_ranges[part]} | {
        f"payload_{axis}_m": bounds for axis, bounds in zip("xyz", ranges.payload_at_m, strict=True)
    }
    taken |= {"motor_strength": ranges.leg_strength, "command_delay_s": ranges.delay_s}
    for name in FLEET.keys() - {"start_temperature_c", "lying_calf_rad"}:
        assert np.ravel(taken.get(name) or getattr(ranges, name)).tolist() == [FLEET[name].low, FLEET[name].high]
    nominal = Env(world, Contract(), 1, "blind", 0, 1).robots.nominal_joints
    drawn = dynamics.draw(world, nominal, 2000, np.random.default_rng(0))[0]
    for joint, part in enumerate(("thigh", "thigh", "calf")):
        for key, values in drawn.joints.items():
            row = FLEET[f"{part}_{key}"]
            assert [values[:, joint].min(), values[:, joint].max()] == pytest.approx([row.low, row.high])
    assert drawn.payload_kg.mean() == pytest.approx((FLEET["payload_kg"].low + FLEET["payload_kg"].high) / 2, rel=0.05)


def test_a_stated_range_outranks_the_fleets_and_a_stage_can_leave_the_fleet():
    real, later, left = worlds("{fleet: true, randomise: {payload_kg: [4, 5]}}", "{}", "{fleet: false}")
    assert real == later and (real.randomise.payload_kg, real.randomise.friction) == ((4, 5), (0.6, 0.7))
    assert left.randomise == Randomisation(friction=(0.6, 0.7))


def test_a_twin_narrows_what_it_states_and_leaves_the_rest_to_the_fleet():
    Path("twin.yaml").write_text("""
sim:
  joints: {calf: {armature: 0.06}, FL_hip_joint: {dry_friction: 0.5}}
  command_delay_s: 0.02
  state_delay_s: 0.004
  encoder_zeros_rad: {thigh: 0.08}
  payload: {mass_kg: 5, position_m: [0.2, 0, 0.1]}
  motor_strength: {RL: 0.7}
  packet_loss: 0.1
""")
    with pytest.warns(Go2Warning, match=r"without sim\.packet_loss\."):
        fleet, twin = worlds("{fleet: true}", "{twin: twin.yaml}")
    ranges = twin.randomise
    centres = {
        0.06: ranges.joint_ranges["calf"].armature,
        0.5: ranges.joint_ranges["FL_hip_joint"].dry_friction,
        0.024: ranges.delay_s,
        0.08: ranges.encoder_zero_rad[4],
        0: ranges.encoder_zero_rad[5],
        5: ranges.payload_kg,
        0.2: ranges.payload_at_m[0],
        0.7: ranges.leg_strength[3],
    }
    for centre, (low, high) in centres.items():
        assert low < high and (low + high) / 2 == pytest.approx(centre)
    assert ranges.joint_ranges["calf"].dry_friction == fleet.randomise.joint_ranges["calf"].dry_friction
    assert ranges.imu_tilt_deg == fleet.randomise.imu_tilt_deg


@pytest.mark.parametrize(("extra_s", "jitter_s"), [(0, 0), (0.013, 0), (0.05, 0), (0.01, 0.03)])
def test_a_target_arrives_after_its_delay_and_never_before_an_older_one(extra_s, jitter_s):
    ranges = Randomisation(delay_s=(extra_s, extra_s), delay_jitter_s=(jitter_s, jitter_s))
    delays = Delays(300, 0.004, ranges, np.random.default_rng(0))
    delays.reset(np.arange(300), np.zeros((300, 12)))
    had = np.hstack([delays.passed_on(np.ones((300, 12)))[..., 0] for _ in range(5)])
    late_s = 0.005 * (1 - had).sum(axis=1) - 0.004
    assert [late_s.min(), late_s.max()] == pytest.approx([extra_s, extra_s + jitter_s], abs=1e-9 + jitter_s / 20)
    assert (np.diff(had) > -1e-12).all()


def test_an_encoders_zero_moves_the_joint_and_hides_that_from_the_policy():
    true = standing()[0]
    off, seen = standing(encoder_zero_rad=[[0, 0], [0, 0], [0.1, 0.1]] * 4)
    assert (off.robots.joint_pos - true.robots.joint_pos)[0, 2::3].mean() == pytest.approx(-0.1, abs=0.04)
    read_rad = seen["proprio"][0, JOINT_POS] / 2 + DEFAULT_POSE_RAD
    assert read_rad - off.robots.joint_pos[0] == pytest.approx([0, 0, 0.1] * 4, abs=1e-6)


@pytest.mark.parametrize(("flaw", "size"), [("backlash_rad", 0.04), ("flex_rad_per_nm", 0.004)])
def test_a_loaded_knee_sags_behind_its_encoder(flaw, size):
    env, seen = standing(**{flaw: [size, size]})
    hidden_rad = (seen["proprio"][0, JOINT_POS] / 2 + DEFAULT_POSE_RAD - env.robots.joint_pos[0])[2::3]
    expected_rad = size / 2 if flaw == "backlash_rad" else size * env.robots.torque[0, 2::3]
    assert hidden_rad == pytest.approx(expected_rad, abs=1e-5) and hidden_rad.min() > 0.01
    assert env.robots.position[0, 2] < standing()[0].robots.position[0, 2] - 0.001


def test_a_tilted_imu_tilts_gravity():
    level = standing(steps=1)[1]["proprio"][0, 3:5] / 2
    tilted = standing(steps=1, imu_tilt_deg=[[3, 3], [-2, -2]])[1]["proprio"][0, 3:5] / 2
    assert tilted - level == pytest.approx(np.radians([-2, -3]), abs=1e-3)


def test_a_misplaced_lidar_bends_the_map():
    def ground_ahead_m(**flaw):
        heights, _, unknown, *_ = standing("student", **flaw)[1]["map"][0, :, :, -8:]
        return np.median(heights[unknown == 0]) / 5

    true_m = ground_ahead_m()
    assert ground_ahead_m(lidar_shift_m=[[0, 0], [0, 0], [0.05, 0.05]]) - true_m == pytest.approx(-0.05, abs=0.01)
    assert ground_ahead_m(lidar_tilt_deg=[[0, 0], [6, 6], [0, 0]]) - true_m > 0.03


def test_a_payload_moves_the_centre_of_mass_and_adds_inertia():
    trunk = LINKS["base"]
    place = [[x, x] for x in np.add(trunk.centre_of_mass_m, [0.2, 0, 0])]
    loaded = standing(steps=1, payload_kg=[trunk.mass_kg] * 2, payload_at_m=place, centre_of_mass_shift_m=0)[0]
    field = loaded.robots.batch.expand
    assert field("body_ipos")[0, 1] - trunk.centre_of_mass_m == pytest.approx([0.1, 0, 0])
    added = 2 * trunk.mass_kg * 0.1**2
    assert sorted(field("body_inertia")[0, 1]) == pytest.approx(np.add(trunk.moments, [0, added, added]), abs=1e-3)
