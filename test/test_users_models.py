"""A user's scene and robot are simulated as they are written, or the difference is named."""

import struct
import subprocess
import sys
import warnings
from pathlib import Path

import mujoco
import numpy as np
import pytest

from go2_deploy.base.settings import load_settings
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.run_plan import RunPlan
from go2_deploy.evaluation.trials.tasks import Hold
from go2_deploy.robots.go2.joints import LEGS
from go2_deploy.robots.go2.model import go2_spec
from go2_deploy.sim import limits
from go2_deploy.sim.plant import tuned
from go2_deploy.sim.scene import load_scene

pytestmark = pytest.mark.filterwarnings("error")
GOAL = '<site name="goal" pos="2 0 0"/>'


@pytest.fixture(autouse=True)
def in_tmp_path(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def scene_file(body="", rest="", floor="", name="s.xml", encoding="utf-8"):
    floor = f'<geom name="floor" type="plane" size="0 0 1" {floor}/>'
    Path(name).write_text(f"<mujoco>{rest}\n<worldbody>{floor}{GOAL}{body}</worldbody></mujoco>", encoding=encoding)
    return name


def with_robot(change, **sim):
    change(spec := go2_spec())
    Path("robot.xml").write_text(spec.to_xml())
    return load_settings(robot=Path("robot.xml")).changed({"sim": sim})


def feet(**attributes):
    return lambda spec: [setattr(spec.geom(leg), name, value) for leg in LEGS for name, value in attributes.items()]


def foot_contact(scene, x_m=0.0):
    """As MuJoCo itself works it out."""
    data = scene.start(x_m)
    data.qpos[2] -= 0.05
    mujoco.mj_forward(scene.model, data)
    found = next(
        c for c in data.contact if scene.parts.foot_geoms[0] in c.geom and scene.model.geom_bodyid[c.geom].min() == 0
    )
    return {"dim": found.dim, "sliding": found.friction[0], "rest": [*found.friction[2:], *found.solref, *found.solimp]}


def in_a_trial(scene, settings):
    return tuned(scene, RunPlan(scene, [], Hold(), settings, 0).seeded_settings().sim)


@pytest.mark.parametrize(
    ("foot", "floor"),
    [
        ({"priority": 0, "condim": 1}, ""),
        (
            {"priority": 0, "condim": 3, "solmix": 3},
            'condim="6" solref="0.05 0.7" solimp="0.5 0.6 0.01" friction="1 1 1"',
        ),
        ({"priority": 0}, 'solref="-900 -80"'),
        ({}, 'priority="3" condim="4" solref="0.04 1"'),
    ],
)
def test_setting_the_friction_changes_nothing_else_about_a_contact(foot, floor):
    sim = with_robot(feet(**foot), foot_friction=0.3).sim
    scene = load_scene(scene_file(floor=floor), sim)
    own, changed = foot_contact(scene), foot_contact(tuned(scene, sim))
    assert (changed["dim"], changed["sliding"], changed["rest"]) == (own["dim"], 0.3, pytest.approx(own["rest"]))


def test_a_friction_that_is_set_gets_the_contact_that_it_needs():
    sim = with_robot(feet(condim=3), foot_rolling_m=0.02).sim
    assert foot_contact(tuned(load_scene("flat", sim), sim))["dim"] == 6
    sim = with_robot(feet(condim=1), foot_friction=0.5).sim
    assert foot_contact(tuned(load_scene("flat", sim), sim))["dim"] == 3


def test_an_explicit_pair_is_kept_in_a_trial_and_yields_to_the_settings():
    (spec := go2_spec()).worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    spec.add_pair(geomname1="FR", geomname2="floor", friction=[0.2, 0.2, 0, 0, 0])
    Path("s.xml").write_text(spec.to_xml())
    scene, set_to = load_scene("s.xml"), load_settings().changed({"sim": {"foot_friction": 0.6}})
    assert [foot_contact(in_a_trial(scene, each))["sliding"] for each in (load_settings(), set_to)] == [0.2, 0.6]


def test_a_trial_says_when_its_friction_replaces_the_models(go2):
    with_robot(feet(friction=[0.45, 0.02, 0.01]))
    Path("short.yaml").write_text("segments: [{type: flat, length_m: 0.4}]")
    ended = go2("trial", "--scene=short.yaml", "--policy=blind", "--robot=robot.xml", "--runs=2")
    assert ended.status == 0 and ended.err.count("a friction of 0.8, and not the model's 0.45") == 1


def test_a_trial_keeps_a_patch_of_ice():
    ice = '<geom type="box" size="1 1 .1" pos="5 0 0" friction="0.07" {}/>'
    scene = in_a_trial(load_scene(scene_file(ice.format('priority="2"'))), load_settings())
    assert [foot_contact(scene, x_m)["sliding"] for x_m in (0, 5)] == [0.8, 0.07]
    with pytest.warns(UserWarning, match="each ground feels like the floor"):
        load_scene("s.xml", load_settings().changed({"sim": {"foot_friction": 0.5}}).sim)
    with pytest.warns(UserWarning, match='do not feel the ground\'s friction.*priority="2"'):
        load_scene(scene_file(ice.format("")))


def calf(**attributes):
    def change(spec):
        for name, value in attributes.items():
            setattr(spec.joint("FR_calf_joint") if name == "actfrcrange" else spec.actuator("FR_calf"), name, value)

    return change


def second_motor(spec):
    spec.add_actuator(target="FR_calf_joint", trntype=mujoco.mjtTrn.mjTRN_JOINT, ctrlrange=[-2, 2])


@pytest.mark.parametrize(
    ("change", "limit_nm", "warning"),
    [
        (calf(actfrcrange=[-7, 7]), 7, None),
        (calf(actfrcrange=[-70, 70]), 45.43, None),
        (calf(forcerange=[-90, 90], ctrlrange=[-10, 10], gear=[-2, 0, 0, 0, 0, 0]), 20, None),
        (second_motor, 47.43, None),
        (calf(ctrlrange=[-9, 30]), 9, "FR_calf_joint has 9 N m, and not -9 to 30"),
        (lambda spec: spec.actuator("FR_calf").set_to_position(kp=20), 45.43, "gains.*have no effect"),
    ],
)
def test_the_torque_limit_is_the_models(change, limit_nm, warning):
    with pytest.warns(UserWarning, match=warning) if warning else warnings.catch_warnings():
        assert load_scene("flat", with_robot(change).sim).parts.torque_limit_nm[2] == pytest.approx(limit_nm)


def test_a_motor_that_only_pushes_is_refused():
    with pytest.raises(InputError, match="FR_calf_joint must be driven both ways"):
        load_scene("flat", with_robot(calf(ctrlrange=[0, 30])).sim)


def test_the_scenes_own_actuators_work_and_the_legs_do_not():
    lift = '<body pos="4 4 1"><joint name="lift" type="slide" damping="9"/><geom size=".1" mass="1"/></body>'
    scene = load_scene(scene_file(lift, '<actuator><position joint="lift" kp="1000"/></actuator>'))
    data = scene.start()
    data.ctrl[1:] = 5
    mujoco.mj_step(scene.model, data, 250)
    assert abs(data.joint("lift").qpos[0]) < 0.03 and not data.actuator_force[1:].any()


def test_an_option_holds_whichever_file_states_it():
    def on_the_moon(spec):
        spec.option.gravity, spec.option.disableflags = [0, 0, -1.6], mujoco.mjtDisableBit.mjDSBL_WARMSTART.value

    option = load_scene(scene_file(rest='<option timestep="0.001"/>'), with_robot(on_the_moon).sim).model.opt
    assert (option.gravity[2], option.timestep, option.impratio) == (-1.6, 0.001, 100)
    assert option.disableflags & mujoco.mjtDisableBit.mjDSBL_WARMSTART.value
    with pytest.warns(UserWarning, match="gravity is the scene's 0 0 -3.7, and not the robot's 0 0 -1.6"):
        load_scene(scene_file(rest='<option gravity="0 0 -3.7"/>'), with_robot(on_the_moon).sim)
    with pytest.warns(UserWarning, match="cone is the robot's elliptic, and not the scene's pyramidal"):
        load_scene(scene_file(rest='<option cone="pyramidal"/>'))


@pytest.mark.parametrize(
    ("change", "rest", "warning"),
    [
        (lambda spec: setattr(spec.option, "timestep", 0.02), "", "timestep is 0.005 s, and not the model's 0.02 s"),
        (lambda spec: spec.worldbody.add_geom(size=[0.1] * 3, pos=[3, 3, 0]), "", "solid geoms besides the robot's"),
        (lambda _: None, '<compiler settotalmass="40"/>', "weighs 40 kg in the scene"),
    ],
)
def test_any_other_change_is_named(change, rest, warning):
    with pytest.warns(UserWarning, match=warning):
        load_scene(scene_file(rest=rest), with_robot(change).sim)


def test_a_concave_mesh_is_cut_up_or_else_named(monkeypatch):
    def prism(*outline):
        """Two triangles that share the outline's first and third corner, drawn out along y."""
        vertices = " ".join(f"{x} {y} {z}" for y in (-1, 1) for x, z in outline)
        sides = " ".join(f"{a} {a + 4} {b} {b} {a + 4} {b + 4}" for a, b in [(0, 1), (1, 2), (2, 3), (3, 0)])
        mesh = f'<mesh name="bank" vertex="{vertices}" face="0 1 2 0 2 3 4 6 5 4 7 6 {sides}"/>'
        return scene_file('<geom type="mesh" mesh="bank" pos="3 0 0"/>', f"<asset>{mesh}</asset>")

    convex, concave = (load_scene(prism((0, 0), (1, 0), corner, (0, 1))) for corner in ((1, 1), (0.2, 0.2)))
    assert len(concave.terrain_geoms()) > len(convex.terrain_geoms())
    monkeypatch.setattr("go2_deploy.sim.limits.MAX_EXACT_TRIANGLES", 4)
    monkeypatch.setattr("go2_deploy.sim.limits.MAX_SCANNED_M2", 1)
    with pytest.warns(UserWarning, match="convex hull of the mesh 'bank'"):
        load_scene(prism((0, 0), (1, 0), (0.3, 0.3), (0, 1)))


def test_a_route_takes_every_waypoint_in_the_order_of_their_numbers():
    def sites(*numbers):
        return "".join(f'<site name="waypoint_{n}" pos="0 {1 + int(n)} 0"/>' for n in numbers)

    assert [y for _, y in load_scene(scene_file(sites(10, 0, "02", 9))).route_m()] == [1, 3, 10, 11, 0]
    with pytest.raises(InputError, match="the same number"):
        load_scene(scene_file(sites(1, "01"))).route_m()
    with pytest.warns(UserWarning, match="leaves out the sites Waypoint2"):
        load_scene(scene_file('<site name="Waypoint2"/>'))


def test_a_suffix_may_be_in_capitals():
    Path("site").mkdir()
    Path("site/step.xml").write_text('<mujoco><worldbody><geom size=".2" pos="1 0 0"/></worldbody></mujoco>')
    scene = load_scene(scene_file(rest='<include file="step.xml"/>', name="site/HALL.XML"))
    assert scene.ground_under([(1, 0, 1)]) == pytest.approx([0.2])


def test_what_mujoco_forgives_still_loads():
    odd = '<!-- 5 \u00b0 -- nan --><geom name="nan" size=".1" pos="4 4 0"/><geom name="a & b" size=".1" pos="5 5 0"/>'
    assert load_scene(scene_file(odd, encoding="cp1252")).route_m() == [(2, 0)]


@pytest.mark.parametrize(
    ("keys", "causes"),
    [
        ({"body": '<site name="t\u00fcr"/>', "encoding": "cp1252"}, ["not UTF-8"]),
        ({"encoding": "utf-16"}, ["not UTF-8"]),
        ({"body": '<geom name="wall" size=".1" pos="1 NaN 0"/>'}, ["line 2", "pos of the geom 'wall'"]),
        ({"body": '<body euler="0 -inf 0"/>'}, ["euler of a body", "finite"]),
        ({"rest": '<option gravity="0 0 nan"/>'}, ["gravity"]),
        ({"rest": '<include file="part.xml"/>'}, ["part.xml", "friction"]),
        ({"rest": '<asset><hfield name="h" file="h.bin" size="1 1 1 1"/></asset>'}, ["height field 'h'"]),
    ],
)
def test_a_bad_mjcf_is_refused_and_leaves_no_log(go2, keys, causes):
    Path("part.xml").write_text('<mujoco><default><geom friction="nan"/></default></mujoco>')
    Path("h.bin").write_bytes(struct.pack("<ii4f", 2, 2, 0, 1, np.nan, 0))
    go2("trial", "--scene", scene_file(**keys)).refused(*causes)
    assert not Path("MUJOCO_LOG.TXT").exists()


def test_a_simulation_that_blows_up_leaves_no_log(go2):
    spring = '<body pos="5 5 5"><joint type="slide" stiffness="1e12" springref="1"/><geom size=".1"/></body>'
    go2("trial", "--scene", scene_file(spring), "--policy=blind", "--runs=1").refused("blew up", status=1)
    assert [path.name for path in Path().iterdir()] == ["s.xml"]


def test_a_scene_beyond_the_limits_is_refused_before_it_is_built():
    Path("rough.yaml").write_text(f"width_m: 40\nsegments: [{'{type: rough, length_m: 150, cell_m: 0.05},' * 150}]")
    Path("steps.yaml").write_text(f"segments: [{'{type: stairs, steps: 90, nosing_m: 0.01},' * 150}]")
    Path("h.png").write_bytes(b"\x89PNG".ljust(16) + struct.pack(">II", 30_000, 30_000))
    field, copies = '<asset><hfield name="h" size="1 1 1 1" {}/></asset>', '<replicate count="3000">{}</replicate>'
    names = [
        "rough.yaml",
        scene_file(rest=field.format('nrow="35000" ncol="35000"'), name="field.xml"),
        scene_file(rest=field.format('file="h.png"'), name="picture.xml"),
        "steps.yaml",
        scene_file(copies.format(copies.format('<geom size="1"/>')), name="copies.xml"),
    ]
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4_000_000 * 1024,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from go2_deploy.errors import InputError
from go2_deploy.sim.scene import load_scene
for name in sys.argv[1:]:
    try:
        load_scene(name)
    except InputError as error:
        print(error)
"""
    lines = subprocess.check_output([sys.executable, "-c", script, *names], text=True).splitlines()
    beyond = [f"{limits.MAX_HEIGHT_FIELD_CELLS:,} height-field cells"] * 3 + [f"{limits.MAX_GEOMS:,} geoms"] * 2
    assert lines == [f"{name}: the scene is beyond the limit of {of}" for name, of in zip(names, beyond, strict=True)]
