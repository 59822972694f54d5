"""PhysX against MuJoCo, where both must agree, and against mechanics, where they need not."""

import math
import os
import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
import pytest

from go2_deploy import Simulation, _core
from go2_deploy.base.settings import load_settings
from go2_deploy.errors import InputError, SetupError
from go2_deploy.robots.go2.model import go2_spec
from go2_deploy.sim import _sim
from go2_deploy.sim.drop import drop
from go2_deploy.sim.harness import Harness
from go2_deploy.sim.physx import extra, height_field
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import build_scene, load_scene

needs_physx = pytest.mark.skipif(not extra.installed(), reason="the physx extra is not installed")

ENGINES = ("mujoco", "physx")
STANDING_RAD = np.array([0, 0.8, -1.5] * 4)
FLOOR = '<geom name="floor" type="plane" size="0 0 1"/>'
LOAD = {"payload": {"mass_kg": 3, "position_m": [0.08, 0.04, 0.1]}}
LIMP = _core.MotorCommand()


def scene_of(world=FLOOR, rest=""):
    spec = mujoco.MjSpec.from_string(f"<mujoco><worldbody>{world}</worldbody>{rest}</mujoco>")
    return build_scene(spec, Path("site.xml"))


def holding(angles_rad, kd=1.0):
    return _core.MotorCommand(q=list(angles_rad), kp=[40.0] * 12, kd=[kd] * 12)


class Robot:
    """A plant under a fixed controller."""

    def __init__(self, engine, scene=None, **sim):
        self.scene = scene or scene_of()
        settings = load_settings({"sim": {"engine": engine, "sensor_noise": 0} | sim})
        self.plant, self.data = plant_and_data(self.scene, settings.sim, 0)
        self.base = self.data.joint(self.scene.model.body_jntadr[self.scene.parts.base_body])

    @property
    def angles_rad(self):
        return self.data.qpos[self.scene.model.jnt_qposadr[self.scene.parts.joints]]

    def run(self, duration_s, command=LIMP):
        for _ in range(round(duration_s / _core.STEP_S)):
            self.plant.step(command)
            state = self.plant.sense()
        assert not self.plant.diverged()
        return state

    def place(self, height_m):
        self.base.qpos[2] = height_m
        self.data.qpos[self.scene.model.jnt_qposadr[self.scene.parts.joints]] = STANDING_RAD
        return self

    def stand(self, duration_s=1.0):
        return self.place(0.33).run(duration_s, holding(STANDING_RAD, kd=2))


def vector(vec3):
    return np.array([vec3.x, vec3.y, vec3.z])


def swept(engine, kd=1.0, **sim):
    """The joints' angles, the gyro and the accelerometer of a hung robot whose joints swing at 2 Hz."""
    robot = Robot(engine, **sim).place(0.6)
    harness = Harness(robot.data, robot.scene.parts.base_body, robot.plant.mass_kg() * 9.81)
    rows = []
    for step in range(500):
        harness.step(holding=True)
        swing_rad = 0.3 * np.sin(math.tau * 2 * step * _core.STEP_S + np.arange(12))
        state = robot.run(_core.STEP_S, holding(STANDING_RAD + swing_rad, kd))
        rows.append([*state.q[:12], *vector(state.gyro), *vector(state.accelerometer)])
    return np.hsplit(np.array(rows), [12, 15])


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@needs_physx
@pytest.mark.parametrize(
    "sim",
    [
        {},
        LOAD | {"joints": {"calf": {"armature": 0.07, "dry_friction": 1.5}}, "motor_strength": 0.7},
        {"motors": "ideal", "time_step_s": 0.005, "kd": 5},
        {"damage": {"FL": "no_leg", "RR": "no_calf"}},
    ],
    ids=["default", "flawed", "stiff", "damaged"],
)
def test_a_hung_robot_moves_alike_in_both(sim):
    angles, gyro, acceleration = zip(*(swept(engine, **sim) for engine in ENGINES), strict=True)
    assert np.ptp(angles[0]) > 2 and np.ptp(angles[0][:, 0]) > 0.1
    assert rms(angles[1] - angles[0]) < 0.004
    assert rms(gyro[1] - gyro[0]) < 0.1 * rms(gyro[0])
    # MuJoCo's accelerometer leaves out the damping that it integrates implicitly.
    assert rms(acceleration[1] - acceleration[0]) < 0.2 * rms(acceleration[0] - acceleration[0].mean(axis=0))


@needs_physx
def test_without_dry_friction_which_mujoco_softens_a_hung_robot_is_the_same():
    in_mujoco, in_physx = (swept(engine, joint_friction_nm=0)[0] for engine in ENGINES)
    assert 0 < np.abs(in_physx - in_mujoco).max() < 2e-4


@needs_physx
@pytest.mark.parametrize("sim", [{}, LOAD, {"payload_kg": 4, "flex_rad_per_nm": 0.005}], ids=["bare", "box", "lump"])
def test_a_standing_robot_is_alike_in_both(sim):
    # With dry friction, a joint would rest wherever its landing had left it.
    robots = [Robot(engine, joint_friction_nm=0, foot_rolling_m=0, foot_torsion_m=0, **sim) for engine in ENGINES]
    in_mujoco, in_physx = (robot.stand(2.5) for robot in robots)
    assert sum(in_physx.foot_force) == pytest.approx(robots[0].plant.mass_kg() * 9.81, rel=0.01)
    assert in_physx.foot_force == pytest.approx(in_mujoco.foot_force, abs=2)
    assert in_physx.torque == pytest.approx(in_mujoco.torque, abs=0.4)
    assert in_physx.q == pytest.approx(in_mujoco.q, abs=0.01)
    assert vector(in_physx.accelerometer) == pytest.approx(vector(in_mujoco.accelerometer), abs=0.15)
    assert robots[1].base.qpos == pytest.approx(robots[0].base.qpos, abs=0.006)


@needs_physx
def test_a_push_and_a_drop_reach_physx():
    tumbled = []
    for robot in map(Robot, ENGINES):
        robot.run(0.02)
        drop(robot.scene.parts, robot.data, seed=3)
        robot.base.qpos[2] += 2
        robot.base.qvel[3:] = 1, -2, 3
        robot.plant.push(_core.Vec3(1, -2, 0))
        robot.run(0.2, holding(robot.angles_rad))
        tumbled.append(robot.data.qpos)
    assert tumbled[1][:2] == pytest.approx([0.2, -0.4], abs=0.03)
    assert tumbled[1] == pytest.approx(tumbled[0], abs=0.01)


@needs_physx
def test_a_joint_locks_in_mid_run_and_nothing_is_logged(capfd):
    robot = Robot("physx").place(5)
    robot.run(0.1, holding(STANDING_RAD))
    robot.plant.fail(_sim.Failure(2, locked=True))
    robot.run(0.4, holding(STANDING_RAD + 0.3))
    assert robot.angles_rad[[2, 5]] == pytest.approx([-1.5, -1.2], abs=0.02)
    assert capfd.readouterr() == ("", "")


@needs_physx
@pytest.mark.parametrize(
    ("ground", "sim", "friction"),
    [("", {"foot_friction": 0.3}, 0.3), ('priority="2" friction="0.1"', {}, 0.1)],
    ids=["feet", "ice"],
)
def test_a_sliding_robot_slows_by_the_friction_that_mujoco_would_choose(ground, sim, friction):
    robot = Robot("physx", scene_of(f'<geom type="plane" size="0 0 1" {ground}/>'), **sim)
    robot.stand()
    robot.plant.push(_core.Vec3(2, 0, 0))
    robot.run(0.4, holding(STANDING_RAD, kd=2))
    mujoco.mj_subtreeVel(robot.data.model, robot.data)
    slowing = (2 - robot.data.subtree_linvel[robot.scene.parts.base_body, 0]) / 0.4
    assert slowing == pytest.approx(friction * 9.81, rel=0.05)


@needs_physx
def test_a_pair_gives_one_foot_its_own_friction():
    spec = go2_spec()
    spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    spec.add_pair(geomname1="FL", geomname2="floor", condim=1)
    scene = build_scene(spec, Path("site.xml"))
    robot = Robot("physx", scene)
    robot.stand()
    feet_m = robot.data.geom_xpos[scene.parts.foot_geoms]
    robot.run(0.4, holding(STANDING_RAD + np.array([-0.1, 0, 0, 0.1, 0, 0] * 2), kd=2))
    slid_m = np.linalg.norm(robot.data.geom_xpos[scene.parts.foot_geoms] - feet_m, axis=1)
    assert slid_m[1] > 0.02 and np.delete(slid_m, 1).max() < 0.005


@needs_physx
def test_a_blow_up_is_reported_as_in_mujoco():
    robot = Robot("physx")
    robot.data.qfrc_applied[0] = 1e30
    robot.plant.step(LIMP)
    assert robot.plant.diverged() and np.isfinite(robot.data.qpos).all()


@needs_physx
def test_torsion_holds_a_twisted_foot_under_tgs():
    def turned_rad(torsion_m):
        robot = Robot("physx", physx_solver="tgs", foot_friction=0.05, foot_torsion_m=torsion_m)
        robot.stand()
        robot.base.qvel[5] = 1
        robot.run(0.5, holding(STANDING_RAD, kd=2))
        return 2 * robot.base.qpos[6]

    assert turned_rad(0.05) < 0.5 * turned_rad(0)


FIELD = '<hfield name="it" nrow="3" ncol="3" size="0.5 0.5 0.1 0.1" elevation="1 0 1 0 0.2 0 0 1 0"/>'
WEDGE = '<mesh name="it" vertex="-1 -1 0  1 -1 0  -1 1 0  1 1 0  1 -1 0.3  1 1 0.3"/>'
SHAPES = {
    "box": ('type="box" size="0.3 0.4 0.1" euler="10 20 30"', ""),
    "sphere": ('type="sphere" size="0.4"', ""),
    "capsule": ('type="capsule" size="0.3 0.2" euler="70 0 0"', ""),
    "cylinder": ('type="cylinder" size="0.4 0.2" euler="10 0 0"', ""),
    "ellipsoid": ('type="ellipsoid" size="0.5 0.4 0.1"', ""),
    "mesh": ('type="mesh" mesh="it"', WEDGE),
    "field": ('type="hfield" hfield="it"', FIELD),
}


@needs_physx
@pytest.mark.parametrize("joint", ["", '<joint type="slide" axis="1 0 0" damping="1e5"/>'], ids=["fixed", "moving"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_ball_lands_on_each_shape_where_the_lidar_sees_it(shape, joint):
    geom, asset = SHAPES[shape]
    ball = '<body name="ball" pos="3.1 0.15 1.6"><freejoint/><geom size="0.005" group="1"/></body>'
    scene = scene_of(f'{FLOOR}<body pos="3 0 1">{joint}<geom {geom}/></body>{ball}', f"<asset>{asset}</asset>")
    (surface_z,) = scene.ground_under([(3.1, 0.15, 1.5)])
    robot = Robot("physx", scene)
    falling = robot.data.joint(scene.model.body("ball").jntadr[0])
    falling.qpos[2] = surface_z + 0.03
    for _ in range(60):
        speed_before = falling.qvel[2]
        robot.run(_core.STEP_S)
        if falling.qvel[2] > speed_before:
            break
    assert surface_z > 1 and falling.qpos[2] - 0.005 == pytest.approx(surface_z, abs=0.006)


def test_a_fields_triangles_are_mujocos_and_face_outwards():
    scene = scene_of('<geom type="hfield" hfield="it"/>', f"<asset>{FIELD}</asset>")
    points_m, triangles = height_field.mesh(scene.model, 0)
    corners_m = points_m[triangles]
    centres_m = corners_m.mean(axis=1)
    normals = np.cross(corners_m[:, 1] - corners_m[:, 0], corners_m[:, 2] - corners_m[:, 0])
    assert scene.ground_under(centres_m[:8] + np.array([0, 0, 1])) == pytest.approx(centres_m[:8, 2], abs=1e-6)
    assert (normals[:8, 2] > 0).all() and (np.sum(normals * centres_m, axis=1)[8:] > 0).all()


@needs_physx
def test_a_deck_and_a_driven_door_move_alike_in_both(tmp_path):
    (path := tmp_path / "deck.yaml").write_text("{deck: {period_s: 4}, segments: [{type: flat, length_m: 2}]}")
    door = '<body pos="3 0 1"><joint name="door" ref="20" damping="2"/><geom type="box" size="0.4 0.02 0.5"/></body>'
    servo = '<actuator><position joint="door" kp="20"/></actuator>'
    for scene in (load_scene(str(path)), scene_of(FLOOR + door, servo)):
        robots = [Robot(engine, scene) for engine in ENGINES]
        for robot in robots:
            robot.run(1)
        own = scene.model.jnt_qposadr[scene.model.body_rootid[scene.model.jnt_bodyid] != scene.parts.base_body]
        assert np.abs(robots[0].data.qpos - scene.model.qpos0)[own].min() > 0.05
        assert robots[1].data.qpos[own] == pytest.approx(robots[0].data.qpos[own], abs=0.002)
        assert robots[1].base.qpos[:3] == pytest.approx(robots[0].base.qpos[:3], abs=0.02)


@needs_physx
@pytest.mark.parametrize(("masks", "rests_z"), [("", 0.1), ('contype="2" conaffinity="2"', 0)])
def test_masks_decide_what_the_robot_lies_on(masks, rests_z):
    robot = Robot("physx", scene_of(f'{FLOOR}<geom type="box" size="1 1 0.1" {masks}/>'))
    robot.run(0.6)
    assert 0.05 < robot.base.qpos[2] - rests_z < 0.13


@needs_physx
def test_the_legs_collide_with_each_other_unless_they_are_excluded(tmp_path):
    def crossed_rad(engine, excluded, **sim):
        spec = go2_spec()
        for left in ("FL_thigh", "FL_calf") * excluded:
            for right in ("FR_thigh", "FR_calf"):
                spec.add_exclude(bodyname1=left, bodyname2=right)
        (path := tmp_path / "robot.xml").write_text(spec.to_xml())
        robot = Robot(engine, load_scene("flat", load_settings(None, path).sim), **sim).place(5)
        robot.run(0.5, holding(STANDING_RAD + np.array([0.7, 0, 0, -0.7] + [0] * 8)))
        return robot.angles_rad[0]

    assert crossed_rad("physx", False) == pytest.approx(crossed_rad("mujoco", False, contact_time_s=0.004), abs=0.03)
    assert crossed_rad("physx", True) > crossed_rad("physx", False) + 0.1


BALL = '<body name="it" pos="3 0 1"><joint name="it" type="{}"/><geom name="it" size="0.1"/></body>'
HINGED = FLOOR + BALL.format("hinge")


@pytest.mark.parametrize(
    ("world", "rest", "sim", "named"),
    [
        (FLOOR, "", {"contact_cone": "pyramidal"}, "sim.contact_cone"),
        (FLOOR, "", {"contact_time_s": 0.01}, "sim.contact_time_s"),
        (FLOOR, "", {"foot_rolling_m": 0.01}, "sim.foot_rolling_m"),
        (FLOOR, "", {"foot_torsion_m": 0.01}, "sim.foot_torsion_m, unless"),
        (FLOOR + BALL.format("ball"), "", {}, "the ball joint 'it'"),
        (HINGED, '<equality><weld name="glue" body1="it"/></equality>', {}, "the equality constraint 'glue'"),
        (HINGED, '<tendon><fixed name="rope"><joint joint="it" coef="1"/></fixed></tendon>', {}, "the tendon 'rope'"),
        (HINGED, '<actuator><cylinder name="ram" joint="it"/></actuator>', {}, "of the actuator 'ram'"),
        (HINGED, '<contact><pair geom1="it" geom2="floor"/></contact>', {}, "the <pair> of the geom"),
        (HINGED, '<actuator><motor name="it" joint="it" armature="1"/></actuator>', {}, "armature of the actuator"),
        (FLOOR + BALL.format('free" armature="1'), "", {}, "the free joint of 'it'"),
        (FLOOR.replace("/>", ' surfacevel="1 0 0 0 0 0"/>'), "", {}, "the surfacevel of the geom 'floor'"),
        (FLOOR.replace("/>", ' margin="0.02"/>'), "", {}, "the margin of the geom 'floor'"),
        (FLOOR, '<option><flag limit="disable"/></option>', {}, 'limit="disable"'),
        (FLOOR.replace("/>", ' priority="2" solref="0.1 1"/>'), "", {}, "solimp. of the geom 'floor'"),
    ],
)
def test_what_physx_cannot_simulate_is_refused_by_name(world, rest, sim, named):
    with pytest.raises(InputError, match=f"site.xml: PhysX cannot simulate .*{named}"):
        Robot("physx", scene_of(world, rest), **sim)


@pytest.mark.parametrize(
    ("arguments", "sim", "cause"),
    [
        (["sim"], "engine: physx", "sim.engine needs a lockstep run"),
        (["trial", "--policy", "g1-mpc"], "engine: physx", "simulates the Go2, and not the G1"),
        (["trial"], "physx_solver: tgs", "no effect without sim.engine: physx"),
        (["trial"], "contact_time_s: 0.003", "at least two time steps"),
    ],
)
def test_settings_that_cannot_hold_are_refused(go2, arguments, sim, cause):
    Path("c.yaml").write_text(f"sim: {{{sim}}}")
    go2(*arguments, "--config", "c.yaml").refused(cause)


@pytest.mark.parametrize(("machine", "cure"), [("x86_64", "make install-physx"), ("aarch64", "no build for aarch64")])
def test_without_the_extra_the_error_says_what_to_do(monkeypatch, machine, cure):
    monkeypatch.setattr(extra, "installed", lambda: False)
    monkeypatch.setattr(extra, "sapien", extra.sapien.__wrapped__)
    monkeypatch.setattr("platform.machine", lambda: machine)
    with pytest.raises(SetupError, match=cure):
        Robot("physx")


@needs_physx
def test_a_trial_crosses_the_stairs_quietly_without_a_display_and_names_its_engine(tmp_path):
    (config := tmp_path / "c.yaml").write_text("sim: {engine: physx}")
    headless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-m", "go2_deploy", "trial", "--runs=1", f"--config={config}", "--json"]
    ended = subprocess.run(command, env=headless, capture_output=True, text=True, check=True, timeout=300)
    assert '"crossed": 1' in ended.stdout and '"sapien"' in ended.stdout
    assert not ended.stderr


@needs_physx
def test_a_seed_fixes_the_result_and_each_engine_and_solver_has_its_own():
    def walked_to(**sim):
        with Simulation("flat", "blind", config={"sim": {"fleet": True} | sim}) as simulation:
            for _ in range(25):
                simulation.step(0.5)
            return tuple(simulation.state.true_position)

    ends = [walked_to(engine="physx"), walked_to(engine="physx", physx_solver="tgs"), walked_to()]
    assert walked_to(engine="physx") == ends[0]
    assert len(set(ends)) == 3
    assert np.ptp(ends, axis=0).max() < 0.05
