import mujoco
import numpy as np
import pytest
from support import ROOT, SHARED, needs_shared, xyz

from go2_deploy import _core
from go2_deploy.base.settings import load_settings
from go2_deploy.robots.catalogue import GO2
from go2_deploy.robots.go2.joints import JOINTS, LEGS
from go2_deploy.robots.go2.model import LINKS, go2_spec
from go2_deploy.robots.urdf import urdf
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import load_scene

UNITREE = SHARED / "unitree_go2/go2.xml"
STANDING = np.array([0.0, 0.8, -1.5] * 4)


def servo(q):
    return _core.MotorCommand(q=list(q), kp=[60] * 12, kd=[2] * 12)


def standing(**changes):
    sim = load_settings().changed({"sim": {"sensor_noise": 0} | changes}).sim
    plant = make_plant(load_scene("flat", sim), sim, 0)
    for step in range(1000):
        plant.step(servo(np.array([0, 1.36, -2.65] * 4) + (STANDING - [0, 1.36, -2.65] * 4) * min(step / 500, 1)))
    return plant


@pytest.fixture(scope="module")
def models():
    return go2_spec().compile(), mujoco.MjModel.from_xml_path(str(UNITREE))


@needs_shared
def test_masses_and_limits_are_unitrees(models):
    ours, theirs = models
    for name in (ours.body(i).name for i in range(1, ours.nbody)):
        for field, tolerance in (("mass", 1e-6), ("pos", 1e-6), ("ipos", 1e-5), ("inertia", 2e-5)):
            assert getattr(ours.body(name), field) == pytest.approx(getattr(theirs.body(name), field), abs=tolerance)
    for name in JOINTS:
        for field in ("range", "axis", "damping", "armature", "frictionloss"):
            assert getattr(ours.joint(name), field) == pytest.approx(getattr(theirs.joint(name), field))
    assert ours.actuator_ctrlrange == pytest.approx(theirs.actuator_ctrlrange)


@needs_shared
def test_collision_shapes_are_unitrees(models):
    ours, theirs = models

    def shapes(model, body):
        geoms = np.flatnonzero((model.geom_bodyid == model.body(body).id) & (model.geom_contype > 0))
        return np.array([[model.geom_type[g], *model.geom_pos[g], *np.sort(model.geom_size[g])] for g in geoms])

    for name in (ours.body(i).name for i in range(1, ours.nbody)):
        assert shapes(ours, name) == pytest.approx(shapes(theirs, name), abs=2.1e-3)
    for leg in LEGS:
        assert ours.geom(leg).friction[1:] == pytest.approx(theirs.geom(leg).friction[1:])
        assert ours.geom(leg).condim == theirs.geom(leg).condim == 6


@needs_shared
def test_a_driven_trajectory_follows_unitrees():
    paths = []
    for robot in (None, UNITREE):
        plant, path = standing(robot=robot, foot_friction=0.8, motors="ideal"), []
        for step in range(1000):
            plant.step(servo(STANDING + 0.25 * np.sin(step * 0.02 + np.arange(12)) * min(step / 100, 1)))
            path.append([*xyz(plant.truth().base.position), *plant.sense().q])
        paths.append(np.array(path))
    assert np.ptp(paths[0][:, :3], axis=0).max() > 0.02
    assert np.abs(paths[0] - paths[1]).max() < 0.003


@pytest.mark.parametrize("payload_kg", [0, 5])
def test_foot_forces_add_up_to_the_weight(payload_kg):
    state = standing(payload_kg=payload_kg).sense()
    assert sum(state.foot_force) == pytest.approx((15.206 + payload_kg) * 9.81, rel=0.01)
    assert state.tick_ms == 2000
    assert np.linalg.norm(xyz(state.accelerometer)) == pytest.approx(9.81, abs=0.05)


def test_delay_loss_and_weak_motors_reach_the_robot():
    sim = (
        load_settings()
        .changed(
            {
                "sim": {
                    "motors": "ideal",
                    "sensor_noise": 0,
                    "command_delay_s": 0.01,
                    "state_delay_s": 0.006,
                    "motor_strength": {"fl": 0.5},
                }
            }
        )
        .sim
    )
    plant, states = make_plant(load_scene("flat"), sim, 0), []
    for _ in range(10):
        plant.step(_core.MotorCommand(torque=[2] * 12))
        states.append(plant.sense())
    assert [state and state.torque[0] for state in states] == [None] * 3 + [0] * 5 + [2] * 2
    assert states[-1].torque[3] == 1

    lossy = make_plant(load_scene("flat"), load_settings().changed({"sim": {"packet_loss": 0.3}}).sim, 0)
    assert sum(lossy.sense() is None for _ in range(2000)) == pytest.approx(600, abs=60)


def test_the_shipped_urdf_is_the_models():
    assert (ROOT / "config/go2.urdf").read_text() == urdf(GO2)
    loaded, model = mujoco.MjModel.from_xml_string(urdf(GO2).replace("visual>", "collision>")), go2_spec().compile()
    for name in JOINTS:
        assert loaded.joint(name).range == pytest.approx(model.joint(name).range, abs=1e-4)


def test_the_estimator_has_the_models_links():
    for ours, name in zip(
        [bone.inertia for bone in _core.robot_spec(_core.RobotKind.go2).skeleton.bones[3:6]],
        ("hip", "thigh", "calf"),
        strict=True,
    ):
        link = LINKS[name]
        assert ours.mass_kg == link.mass_kg
        assert (tuple(xyz(ours.centre_m)), tuple(xyz(ours.moments))) == (link.centre_of_mass_m, link.moments)
