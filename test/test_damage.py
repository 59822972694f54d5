"""Getting up, lost parts and failing motors, on the simulated robot under the real controller."""

import math

import mujoco
import numpy as np
import pytest
from support import DOMAIN, awaited, drive_for, patient, walking, xyz

import go2_deploy
from go2_deploy import _core
from go2_deploy.base.client import Simulator
from go2_deploy.base.settings import load_settings
from go2_deploy.errors import Go2Error, InputError
from go2_deploy.evaluation.trials.rig import lockstep_rig
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.runtime.control.explain import condition
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import load_scene

LIMPING = {"controller": {"on_motor_fault": "limp"}}


def drive(rig, vx, duration_s):
    for _ in range(round(duration_s / 0.05)):
        rig.drive(_core.VelocityCommand(_core.Twist(vx)))


def rig_of(policy, scene="flat", seed=0, record=None, **changes):
    settings = load_settings(changes)
    return lockstep_rig(load_scene(str(scene)), lineup_for(load_bundle(policy), settings), settings, seed, record)


def topple(rig):
    """Until the tilt guard trips."""
    for _ in range(40):
        rig.push(_core.Vec3(0, 1.5, 0.1))
        drive(rig, 0, 0.05)
        if rig.status().trip == _core.Trip.tilt:
            return
    raise AssertionError("it did not fall")


@pytest.mark.parametrize(
    ("loss", "mass_kg", "geoms"), [(None, 15.206, 23), ("no_calf", 14.973, 21), ("no_leg", 13.135, 18)]
)
def test_a_lost_part_is_gone_with_its_mass_and_its_shapes(loss, mass_kg, geoms):
    scene, sim = load_scene("flat"), load_settings({"sim": {"damage": {"fl": loss} if loss else {}}}).sim
    plant, data = plant_and_data(scene, sim, 0)
    on_robot = data.model.body_rootid[data.model.geom_bodyid] == scene.parts.base_body
    assert plant.mass_kg() == pytest.approx(mass_kg, abs=0.001) and data.model.geom_contype[on_robot].sum() == geoms
    at_knee = np.allclose(data.geom_xpos[scene.parts.foot_geoms[1]], data.xanchor[scene.parts.joints[5]])
    assert at_knee == (loss == "no_calf")


def test_a_stump_bears_weight_as_a_foot():
    scene = load_scene("flat")
    sim = load_settings({"sim": {"damage": dict.fromkeys(["FR", "FL", "RR", "RL"], "no_calf")}}).sim
    plant, data = plant_and_data(scene, sim, 0)
    plant.pose(_core.Pose(_core.Vec3(0, 0, 0.24)), [0, 0, -2.65] * 4)
    for _ in range(400):
        plant.step(_core.MotorCommand(kp=[60] * 12, kd=[2] * 12))
    assert sum(plant.sense().foot_force) == pytest.approx(plant.mass_kg() * 9.81, rel=0.05)
    assert data.qpos[2] == pytest.approx(0.235, abs=0.01) and not data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number


@pytest.mark.parametrize(("fault", "share", "moves"), [("dead", 0, False), (0.5, 0.5, True), ("locked", 1, False)])
def test_a_motor_fails_at_its_time(fault, share, moves):
    harm = {"FR_calf_joint": {"fault": fault, "at_s": 0.1, "flagged": True}}
    plant, _ = plant_and_data(load_scene("flat"), load_settings({"sim": {"damage": harm, "sensor_noise": 0}}).sim, 0)
    plant.pose(_core.Pose(_core.Vec3(0, 0, 2)), [0, 0.8, -2] * 4)
    states = []
    for torque_nm, steps in ((0.5, 40), (0, 20), (12, 18)):
        for _ in range(steps):
            plant.step(_core.MotorCommand(torque=[0, 0, torque_nm] + [0] * 9))
        states.append(plant.sense())
    before, between, after = states
    assert (before.health.motor_errors[2], after.health.motor_errors[2]) == (0, 1)
    assert (before.torque[2], after.torque[2]) == pytest.approx((0.5, 12 * share), abs=0.05)
    assert (after.q[2] - between.q[2] > 0.03) == moves


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sim": {"damage": {"FX": "no_leg"}}}, "'FX' is no leg or joint"),
        ({"sim": {"damage": {"FL": "dead"}}}, "takes no_calf or no_leg"),
        ({"sim": {"damage": {"FL_hip_joint": "no_leg"}}}, "takes dead, locked"),
        ({"sim": {"damage": {"FL_hip_joint": 1.5}}}, "FL_hip_joint"),
        ({"sim": {"damage": {"FL": {"fault": "no_leg", "at_s": 3}}}}, "lost from the start"),
        ({"sim": {"damage": {"FL": "no_leg", "FL_hip_joint": "dead"}}}, "lost already"),
        ({"controller": {"damage": {"FL_hip_joint": "locked"}}}, "only no_calf, no_leg and dead"),
        ({"controller": {"on_motor_fault": "limp", "limp_policy": "blind"}}, "must observe joint_lost"),
        ({"controller": {"fallback": "limp"}}, "controller.limp_policy"),
    ],
)
def test_damage_that_makes_no_sense_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        lineup_for(load_bundle("student"), load_settings(changes))


def test_a_real_robot_never_gets_up_unasked_and_takes_only_the_operators_word():
    settings = load_settings({"controller": {"auto_get_up": True}, "sim": {"damage": {"RL": "no_calf"}}})
    assert (settings.core().auto_get_up, settings.core().lost_joints) == (True, 1 << 11)
    assert (settings.on_hardware().core().auto_get_up, settings.on_hardware().core().lost_joints) == (False, 0)


@pytest.mark.parametrize("damage", [{"FL": "no_calf"}, {"RR": "no_leg"}], ids=str)
def test_on_three_legs_it_stands_up_walks_knows_its_speed_and_lies_down(damage):
    with pytest.warns(UserWarning, match="'limp' drives it"):
        opening = rig_of("student", sim={"damage": damage})
    with opening as rig:
        rig.bring_up()
        drive(rig, 0.8, 4)
        assert 1.5 < rig.truth().base.position.x < 2.1 and rig.status().command.limit == _core.Limit.limping
        assert xyz(rig.status().odometry.pose.position)[:2] == pytest.approx(
            xyz(rig.truth().base.position)[:2], abs=0.2
        )
        rig.request(_core.Request.lie_down)
        drive(rig, 0, 5)
        assert rig.status().mode == _core.Mode.passive and rig.truth().base.position.z < 0.15
        assert rig.tally().max_tilt_rad < math.radians(45)


@pytest.mark.parametrize(
    ("joint", "flagged"), [("FL_thigh_joint", False), ("RR_calf_joint", True), ("FR_hip_joint", False)]
)
def test_a_dead_motor_is_named_and_limp_takes_over_and_it_replays(go2, tmp_path, joint, flagged):
    harm = {"damage": {joint: {"fault": "dead", "at_s": 4.5, "flagged": flagged}}}
    with rig_of("student", record=tmp_path / "r.mcap", sim=harm, **LIMPING) as rig:
        rig.bring_up()
        drive(rig, 0.5, 5)
        assert f"limping, ALARM: no torque from {joint}" in condition(rig.status())
        assert rig.tally().unnoticed_s < 0.3 and rig.truth().base.position.x > 1.8
    assert go2("replay", "r.mcap").status == 0
    assert len(go2_deploy.read_recording(tmp_path / "r.mcap")["time_s"]) == pytest.approx(8 / 0.002, rel=0.02)


def test_the_suites_drops_end_in_walking(go2):
    runs = go2("suite", "get-up", "--runs=2", "--seed=3", "--workers=1", "--json").json["runs"]
    assert [run["passed"] for run in runs] == [True] * 8 and min(run["speed_share"] for run in runs) > 0.9
    assert np.median([run["get_up_s"] for run in runs]) < 6 and max(run["lying_tilt_deg"] for run in runs) > 150


def test_it_gets_up_by_itself_and_its_odometry_and_map_recover():
    with rig_of("student", controller={"auto_get_up": True}) as rig:
        rig.bring_up()
        drive(rig, 0.5, 1)
        topple(rig)
        drive(rig, 0.5, 8)
        before, believed = rig.truth().base.position, xyz(rig.status().odometry.pose.position)
        drive(rig, 0.5, 2)
        status, travel = rig.status(), np.subtract(xyz(rig.truth().base.position), xyz(before))
        assert (status.mode, status.map) == (_core.Mode.walking, _core.MapState.good)
        assert np.linalg.norm(travel) == pytest.approx(1, abs=0.1)
        assert np.subtract(xyz(status.odometry.pose.position), believed) == pytest.approx(travel, abs=0.05)
        assert np.nanpercentile(rig.lockstep.grid().heights()[0], [2, 98]) == pytest.approx(
            status.odometry.ground_z, abs=0.06
        )


@pytest.mark.parametrize(
    ("segment", "verdict"),
    [
        ("{type: flat, length_m: 1}", "accepted"),
        ("{type: stairs}", "edge_beside"),
        ("{type: stairs, rise_m: -0.15}", "edge_beside"),
        ("{type: trench, length_m: 3, depth_m: 0.8}", "edge_beside"),
    ],
)
def test_it_does_not_roll_beside_stairs_or_a_ledge(tmp_path, segment, verdict):
    (tmp_path / "s.yaml").write_text(f"segments: [{{type: flat, length_m: 1.5}}, {segment}]")
    with rig_of("student", tmp_path / "s.yaml") as rig:
        rig.bring_up()
        drive(rig, 0.5, 2.1)
        rig.drop(3)
        drive(rig, 0, 1)
        assert rig.status().trip == _core.Trip.tilt
        assert rig.request(_core.Request.get_up).name == verdict


def test_from_python_it_is_refused_while_it_walks():
    with go2_deploy.Simulation(policy="blind") as sim, pytest.raises(Go2Error, match="present mode"):
        sim.request("get_up")


def test_live_it_gets_up_on_request(go2, spawn):
    spawn("up", "--no-ros", "--policy=blind", "--speed=3")
    controller, simulator = walking(), Simulator(DOMAIN)
    assert go2("mode", "emergency-stop", f"--domain={DOMAIN}").status == 0
    simulator.drop(3, 60)
    dropped_s = awaited(Simulator(DOMAIN)).sim_time_s
    assert awaited(simulator, lambda truth: truth.sim_time_s > dropped_s + 2).base.orientation.tilt() > 1
    go2("mode", "get-up", f"--domain={DOMAIN}").refused("reset it first", status=1)
    assert go2("mode", "reset", f"--domain={DOMAIN}").status == 0
    assert controller.request(_core.Request.get_up, 60) == _core.Verdict.accepted
    awaited(controller, lambda telemetry: telemetry.status.mode == _core.Mode.standing)
    assert awaited(Simulator(DOMAIN)).base.position.z > 0.25


def test_live_a_motor_dies_and_limp_takes_over(spawn, tmp_path):
    harm = {"RL_thigh_joint": {"fault": "dead", "at_s": 0}}
    config = patient(tmp_path / "c.yaml", controller={"on_motor_fault": "limp"}, sim={"damage": harm})
    stack = spawn("up", "--no-ros", "--policy=blind", "--speed=3", config=config)
    status = awaited(walking(), lambda telemetry: telemetry.status.limping).status
    assert (status.mode, status.damage.failed) == (_core.Mode.walking, 1 << 10)
    stack.says("no torque from RL_thigh_joint")


def test_the_trainer_has_the_trials_damaged_bodies_and_tells_its_policy_what_the_core_does():
    pytest.importorskip("torch")
    from go2_deploy.train.env.environment import Env
    from go2_deploy.train.recipe import load_recipe
    from go2_deploy.train.world import World

    kinds = ("no_calf", "no_leg", "dead", "locked")
    tasks = [{"terrain": "flat", "drive": "free", "share": 1, "damage": kind} for kind in kinds]
    world = World.model_validate({"motors": "measured", "tasks": tasks, "randomise": {"payload_kg": [0, 0]}})
    env = Env(world, load_recipe("limp").policy, 4, "blind", 0, 1)
    first = env.start({})
    assert env.robots.batch.expand("body_mass").sum(axis=1) == pytest.approx(
        [14.973, 13.135, 15.206, 15.206], abs=0.001
    )
    lost = first["damage"][:, :12] > 0
    assert lost.sum(axis=1).tolist() == [1, 3, 0, 0] and not first["proprio"][:, 9:21][lost].any()
    told = []
    for _ in range(300):
        env.step(np.zeros((4, 12)), np.zeros((4, 12)))
        told.append(env.observe()["damage"][:, 12:].sum(axis=1))
        assert not env.robots.torque[env.injuries.lost | env.injuries.failed].any()
    assert np.max(told, axis=0).tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize("seed", [0, 1])
def test_without_a_rear_leg_it_steps_before_its_feet_have_crept_from_under_it(seed):
    simulation = go2_deploy.Simulation("flat", "limp", seed, {"sim": {"damage": {"RR": "no_leg"}}})
    end = drive_for(simulation, 30)[-1]
    assert end.guard is None and math.hypot(*end.true_position[:2]) < 0.2
