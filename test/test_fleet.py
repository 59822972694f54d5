"""The simulated robot's sensors and flaws, and the fleet that draws them."""

import math

import mujoco
import numpy as np
import pytest
from support import drive_for, ready_rig, xyz

from go2_deploy import InputError, Simulation, _core, run_trial
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.trials.rig import lockstep_rig
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import Lineup
from go2_deploy.robots.go2.fleet import FLEET
from go2_deploy.sim import fleet
from go2_deploy.sim.plant import make_plant, plant_and_data
from go2_deploy.sim.scene import build_scene, load_scene

STAND = _core.MotorCommand(q=[0, 0.8, -1.5] * 4, kp=[60] * 12, kd=[3] * 12)


def standing(seed=0, steps=1000, **sim):
    scene = load_scene("flat")
    plant, data = plant_and_data(scene, load_settings({"sim": sim}).sim, seed)
    for _ in range(steps):
        plant.step(STAND)
        state = plant.sense()
    return plant, state, data.qpos[scene.model.jnt_qposadr[scene.parts.joints]]


@pytest.mark.parametrize("seed", range(3))
def test_at_rest_the_sensors_read_as_real_ones_do(seed):
    plant = standing(seed)[0]
    states = [plant.step(STAND) or plant.sense() for _ in range(1000)]
    felt, gyro = (np.array([xyz(getattr(state, name)) for state in states]) for name in ("accelerometer", "gyro"))
    assert 9.36 < np.linalg.norm(felt.mean(axis=0)) < 9.58
    assert (np.diff(felt[:, 0]) == 0).mean() == pytest.approx(0.6, abs=0.01)
    up = states[-1].orientation.rotate(_core.Vec3(*felt.mean(axis=0)))
    assert 1.3 < math.degrees(math.atan2(math.hypot(up.x, up.y), up.z)) < 2.6
    assert 0.018 < felt[:, 0].std() < 0.045 and 0.005 < gyro[:, 2].std() < 0.015
    assert gyro / 0.001065 == pytest.approx(np.round(gyro / 0.001065))
    assert np.diff([state.q[0] for state in states]).std() < 1e-4


def test_without_noise_the_sensors_are_exact():
    _, state, true_rad = standing(sensor_noise=0, flex_rad_per_nm=0)
    assert state.q == pytest.approx(true_rad) and math.hypot(*xyz(state.accelerometer)) == pytest.approx(9.81, abs=0.01)


def test_each_flaw_of_a_joint_shows_between_its_motor_and_its_link():
    def wound_rad(**sim):
        _, state, true_rad = standing(**{"sensor_noise": 0, "flex_rad_per_nm": 0} | sim)
        return np.array(state.q) - true_rad, np.array(state.torque)

    assert wound_rad(encoder_zeros_rad={"thigh": 0.05, "fr_thigh_joint": -0.02})[0][[0, 1, 4]] == pytest.approx(
        [0, -0.02, 0.05]
    )
    assert wound_rad(backlash_rad=0.012)[0][2::3] == pytest.approx([0.006] * 4)
    given_rad, torque_nm = wound_rad(flex_rad_per_nm=None)
    assert given_rad[2::3] == pytest.approx(0.002 * torque_nm[2::3], abs=0.002)  # the knee's friction bears a little


def test_the_motors_go_by_their_own_encoders():
    true_rad, off_rad = (standing(encoder_zeros_rad={"calf": zero})[2] for zero in (0, 0.1))
    assert (true_rad - off_rad)[2::3] == pytest.approx([0.1] * 4, abs=0.02)


def test_a_tilted_imu_and_warm_motors_read_so():
    plant, state, _ = standing(sensor_noise=0, imu_tilt_deg={"pitch": 3}, start_temperature_c=70)
    askew = plant.truth().base.orientation.inverse() * state.orientation
    assert math.degrees(askew.tilt()) == pytest.approx(3) and askew.y > 0
    assert xyz(state.orientation.rotate(state.accelerometer)) == pytest.approx([0, 0, 9.81], abs=0.02)
    assert set(state.health.temperature_c) <= {69, 70}


def test_jitter_gives_each_command_a_delay_within_its_range():
    changes = {"sensor_noise": 0, "motors": "ideal", "command_delay_s": 0.004, "delay_jitter_s": 0.006}
    plant, lags = make_plant(load_scene("flat"), load_settings({"sim": changes}).sim, 0), set()
    for step in range(500):
        plant.step(_core.MotorCommand(torque=[step * 1e-4]))
        lags.add(step - round(plant.sense().torque[0] / 1e-4) if step > 10 else 2)
    assert lags == {2, 3, 4, 5}


def test_a_misplaced_lidar_tilts_and_shifts_the_map():
    def floor_m(**lidar):
        rig = ready_rig("student", sim={"sensor_noise": 0}, lidar=lidar)
        grid = rig.grid()
        cells = (grid.at(x_m, y_m) for x_m in np.arange(0.8, 1.0, 0.05) for y_m in np.arange(-0.3, 0.3, 0.05))
        return np.median([grid.height(cell.mean_mm) for cell in cells if cell.measured()])

    level_m = floor_m()
    assert floor_m(shift_m=[0, 0, 0.05]) - level_m == pytest.approx(-0.05, abs=0.01)
    assert floor_m(tilt_deg={"pitch": 3}) - level_m == pytest.approx(0.6 * math.radians(3), abs=0.012)


def test_a_payload_has_its_mass_at_its_place_and_meets_a_beam(tmp_path):
    (tmp_path / "beam.xml").write_text(
        '<mujoco><worldbody><geom type="plane" size="9 9 1"/><geom type="box" size=".05 2 .05" pos="1.2 0 .6"/>'
        '<site name="goal" pos="2.5 0 0"/></worldbody></mujoco>'
    )
    mast = {"mass_kg": 2, "position_m": [0.1, 0, 0.25], "size_m": [0.1, 0.1, 0.3]}
    bare, laden = (
        plant_and_data(load_scene("flat"), load_settings({"sim": sim}).sim, 0) for sim in ({}, {"payload": mast})
    )
    moments = [plant.mass_kg() * data.subtree_com[0] for plant, data in (bare, laden)]
    assert (moments[1] - moments[0]) / 2 == pytest.approx(laden[1].qpos[:3] + mast["position_m"])

    def reach_m(payload):
        with Simulation(tmp_path / "beam.xml", "blind", config={"sim": {"payload": payload}}) as simulation:
            return drive_for(simulation, 4, 0.5)[-1].true_position[0]

    assert reach_m(mast) < 1.3 < reach_m(mast | {"position_m": [0.1, 0, 0.1], "size_m": [0.1, 0.1, 0.08]})


def test_a_laden_trunk_does_not_sink_into_a_box():
    """MuJoCo's bounding boxes go with the centre of mass."""

    def rest_m(payload_kg):
        spec = mujoco.MjSpec.from_string(
            '<mujoco><worldbody><geom type="plane" size="9 9 1"/><geom type="box" size=".1 .03 .25" pos="3 0 .25"/>'
            "</worldbody></mujoco>"
        )
        sim = load_settings({"sim": {"payload_kg": payload_kg}}).sim
        plant, data = plant_and_data(build_scene(spec, "perch"), sim, 0)
        data.qpos[:3] = 3, 0, 0.56
        for _ in range(100):
            plant.step(STAND)
        return plant.truth().base.position.z

    assert rest_m(8) == pytest.approx(rest_m(0), abs=0.003)


def test_the_draws_fill_the_table_and_stay_within_it():
    scene, settings = load_scene("flat"), load_settings({"sim": {"fleet": True}})
    robots = [fleet.one_robot(scene, settings, seed) for seed in range(60)]
    picks = {name: lambda robot, name=name: getattr(robot.sim, name) for name in FLEET} | {
        "motor_strength": lambda robot: robot.sim.motor_strength["RL"],
        "encoder_zero_rad": lambda robot: robot.sim.encoder_zeros_rad["FL_calf_joint"],
        "imu_tilt_deg": lambda robot: robot.sim.imu_tilt_deg.pitch,
        "lidar_tilt_deg": lambda robot: robot.lidar.tilt_deg.roll,
        "lidar_shift_m": lambda robot: robot.lidar.shift_m[2],
        "payload_kg": lambda robot: robot.sim.payload.mass_kg,
    }
    picks |= {f"payload_{axis}_m": lambda robot, i=i: robot.sim.payload.position_m[i] for i, axis in enumerate("xyz")}
    for part in ("thigh", "calf"):
        for key in ("armature", "viscous_friction", "dry_friction"):
            picks[f"{part}_{key}"] = lambda robot, part=part, key=key: getattr(robot.sim.joints[part], key)
    for name, row in FLEET.items():
        values = [picks[name](robot) for robot in robots]
        assert row.low <= min(values) and max(values) <= row.high and np.ptp(values) > 0.8 * (row.high - row.low), name


def test_like_hardware_draws_only_what_the_twin_leaves_unstated():
    def drawn(sim, **more):
        return run_trial("kerb", "blind", seeds=[3], config={"sim": sim}, **more)["runs"][0]

    whole = drawn({}, like_hardware=True)
    twin = {"command_delay_s": 0, "payload_kg": 0, "joints": {"calf": {"armature": 0.05}}}
    part = drawn(twin, like_hardware=True)["drawn"]["sim"]
    assert set(whole["drawn"]["sim"]) - set(part) == {"command_delay_s", "payload"}
    assert set(part["joints"]["calf"]) == {"viscous_friction", "dry_friction"}
    assert part["encoder_zeros_rad"] == whole["drawn"]["sim"]["encoder_zeros_rad"]
    assert drawn({})["drawn"] is None

    config = whole["drawn"] | {"sim": whole["drawn"]["sim"] | {"fleet": False}}
    (again,) = run_trial("kerb", "blind", seeds=[3], config=config, like_hardware=True)["runs"]
    assert again == whole | {"drawn": None}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"sim": {"encoder_zeros_rad": {"knee": 0.1}}}, "'knee' is no joint"),
        ({"sim": {"encoder_zeros_rad": 3}}, "0.5"),
        ({"sim": {"payload": {"position_m": [0, 0, 0.1]}}}, "mass_kg' is missing"),
        ({"sim": {"payload": {"mass_kg": 1, "size_m": [20, 15, 8]}}}, "size_m"),
        ({"sim": {"imu_tilt_deg": {"nick": 1}}}, "pitch"),
        ({"sim": {"robot": "g1", "fleet": True}}, "no use for the settings sim.fleet"),
    ],
)
def test_a_flaw_that_cannot_be_is_refused(config, cause):
    with pytest.raises(InputError, match=cause):
        Simulation(policy="g1-mpc" if "robot" in config["sim"] else "blind", config=config)


def test_a_robot_that_is_put_down_folded_knows_that_it_has_not_risen():
    with lockstep_rig(
        load_scene("flat"), Lineup(load_bundle("blind")), load_settings({"sim": {"fleet": True}}), 0
    ) as rig:
        heights_m = [rig.drive(None) or rig.status().odometry.pose.position.z for _ in range(20)]
    assert np.abs(heights_m).max() < 0.05  # it drops by 2 cm


def test_on_stairs_the_robots_own_settings_walk_through_a_gap_in_the_states():
    with Simulation("stairs_down", "student", like_hardware=True) as simulation:
        on_the_flight = drive_for(simulation, 6, 0.3)[-1]
        link = simulation._rig.lockstep
        link.states_connected = link.commands_connected = False
        drive_for(simulation, 0.08, 0.3)
        link.states_connected = link.commands_connected = True
        after = drive_for(simulation, 2, 0.3)[-1]
        assert after.mode == "walking" and after.true_position[2] < on_the_flight.true_position[2] - 0.1
        link.states_connected = False
        assert drive_for(simulation, 0.12, 0.3)[-1].guard == "stale_state"
