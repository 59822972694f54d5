"""People, doors, things overhead and surfaces, as the real lidar, mapper and controller meet them."""

import math

import mujoco
import numpy as np
import pytest
from support import DOMAIN, awaited, drive_for

from go2_deploy import Simulation, _core
from go2_deploy.base.client import Mapper
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.metrics import figures
from go2_deploy.robots.catalogue import GO2
from go2_deploy.runtime.perception.obstacles import BEARINGS_RAD, scan_ranges
from go2_deploy.sim import _sim, scenery
from go2_deploy.sim.scene import load_scene
from go2_deploy.train.env.own_scene import scene_boxes
from go2_deploy.viewer.recorded import read_recorded

WALL = "walls: [{from_m: [2, -3], to_m: [2, 3]}]\n"
OPEN_FLOOR = "walls: [{from_m: [-9, -1], to_m: [-9, 1]}]\n"
NO_OUTAGES = {"lidar": {"outage_s": [0, 0]}}
PIPE = '<geom type="cylinder" size="0.03" fromto="2 -2 {0} 2 2 {0}"/>'


def building(folder, text):
    (path := folder / "building.yaml").write_text(text)
    return path


def mjcf(folder, geoms, floor=""):
    materials = '<asset><material name="surface/glass"/><material name="surface/black"/></asset>'
    world = f'<worldbody><geom type="plane" size="0 0 1" {floor}/>{geoms}</worldbody>'
    (path := folder / "scene.xml").write_text(f"<mujoco>{materials}{world}</mujoco>")
    return path


def marks_ahead(simulation):
    rig = simulation._rig
    ranges_m = scan_ranges(rig.grid(), rig.status().odometry, _core.Abilities())[np.abs(BEARINGS_RAD) < 0.5]
    return ranges_m[np.isfinite(ranges_m)]


def scores(simulation):
    return figures(simulation._rig.tally(), 15, GO2)


def test_people_keep_to_their_paths_on_any_floor(tmp_path):
    people = """people:
      - {name: ann, path_m: [[3, 0], [3, 1]], floor_m: 3, start_s: 0.5}
      - {path_m: [[5, 0], [5, 0.6, 0.8]], at_end: stop, speed: 2}
      - {path_m: [[7, 0], [7.3, 0], [7.3, 0.4]], at_end: loop}
    """
    simulation = Simulation(building(tmp_path, OPEN_FLOOR + people), "blind")
    drive_for(simulation, 1.8)
    wanted = {"ann": (3, 0.7, 3), "2": (5, 0.6, 0.8), "3": (7.3, 0.3, 0)}
    assert simulation.people == {name: pytest.approx(place, abs=0.03) for name, place in wanted.items()}


@pytest.mark.parametrize("waits", [True, False])
def test_a_person_waits_for_the_robot_or_touches_it(tmp_path, waits):
    person = f"people: [{{path_m: [[0, 1.2], [0, 0.1]], at_end: stop, waits_for_robot: {waits}}}]"
    simulation = Simulation(building(tmp_path, OPEN_FLOOR + person), "blind")
    drive_for(simulation, 1.5)
    scored = scores(simulation)
    assert (scored["people_touches"], scored["wall_touches"]) == (0 if waits else 1, 0)
    assert scored["least_people_clearance_m"] == pytest.approx(0.19 if waits else 0, abs=0.03)


@pytest.mark.parametrize("speed", [0.4, 1.0])
def test_it_stops_for_a_person_who_steps_in_and_goes_on_when_they_leave(tmp_path, speed):
    scene = building(tmp_path, OPEN_FLOOR + "people: [{name: ann, path_m: [[9, 9]], waits_for_robot: false}]")
    simulation = Simulation(scene, config=NO_OUTAGES)
    x_m, y_m, _ = drive_for(simulation, 1.5, speed)[-1].true_position
    # She is in its way after 0.5 s, when it would be 0.8 m from her.
    x_m += 0.5 * speed + 0.8 + 0.54
    simulation.move_person("ann", x_m, y_m + 0.5, speed=None)
    simulation.step(speed)
    simulation.move_person("ann", x_m, y_m)
    assert drive_for(simulation, 4, speed)[-1].limit == "obstacle"
    assert len(marks_ahead(simulation))
    simulation.move_person("ann", x_m, 5, speed=1.5)
    assert drive_for(simulation, 4, speed)[-1].true_position[0] > x_m
    assert scores(simulation)["people_touches"] == 0


@pytest.mark.parametrize("x_m", [0.8, 1.5])
def test_the_scan_forgets_within_a_second(tmp_path, x_m):
    simulation = Simulation(building(tmp_path, OPEN_FLOOR + f"people: [{{path_m: [[{x_m}, 0]]}}]"), config=NO_OUTAGES)
    drive_for(simulation, 1)
    assert marks_ahead(simulation).min() == pytest.approx(x_m - 0.2, abs=0.12)
    simulation.move_person("1", 20, 0, speed=None)
    drive_for(simulation, 1)
    assert not len(marks_ahead(simulation))


def test_a_shut_door_stops_it_until_it_opens_and_the_recording_shows_that(tmp_path):
    scene = building(tmp_path, WALL + "doors: [{at_m: [2, 0], width_m: 1.2, leaf: {name: lab}}]")
    with Simulation(scene, record=tmp_path / "run.mcap") as simulation:
        assert drive_for(simulation, 3.5, 0.7)[-1].limit == "obstacle"
        simulation.set_door("lab", open=True)
        assert drive_for(simulation, 4.5, 0.7)[-1].true_position[0] > 2.5
        assert scores(simulation)["wall_touches"] == 0
        with pytest.raises(InputError, match=r"no door with a leaf called 'lob'.*lab"):
            simulation.set_door("lob", open=True)
    recorded = read_recorded(tmp_path / "run.mcap")
    model, data = recorded.scenery, mujoco.MjData(recorded.scenery)
    for frame, middle_m in ((recorded.frames[0], (2, 0)), (recorded.frames[-1], (2.6, 0.6))):
        scenery.place(model, data, frame.bodies)
        assert data.geom_xpos[-1, :2] == pytest.approx(middle_m, abs=1e-3)


@pytest.mark.parametrize(
    ("wall", "leaf", "opened_m"),
    [
        ("from_m: [2, 3], to_m: [2, -3]", "opens: away", (2.5, 0.5)),
        ("from_m: [2, -3], to_m: [2, 3]", "opens: toward, side: right", (1.5, -0.5)),
        ("from_m: [3, 0], to_m: [1, 0]", "opens: away", (1.5, 0.5)),
        ("from_m: [1, 0], to_m: [3, 0]", "opens: sliding, side: right", (3, 0)),
    ],
)
def test_a_door_opens_as_told_and_shuts_again(tmp_path, wall, leaf, opened_m):
    door = f"doors: [{{at_m: [2, 0], leaf: {{{leaf}, shut_s: 0.1, open_s: 0.2, moving_s: 0.2}}}}]"
    scene = load_scene(str(building(tmp_path, f"walls: [{{{wall}}}]\n{door}")))
    data = scene.start()
    plant = _sim.Plant(scene.model, data, scene.parts, _sim.Flaws(), 0)
    for middle_m in (opened_m, (2, 0)):
        for _ in range(round(0.38 / _core.STEP_S)):
            plant.step(_core.MotorCommand())
        assert data.geom("door/1").xpos[:2] == pytest.approx(middle_m, abs=1e-6)


@pytest.mark.parametrize(
    ("underside_m", "crouch_m", "payload", "passes"),
    [(0.52, 0, False, True), (0.52, 0, True, False), (0.4, 0, False, False), (0.4, 0.1, False, True)],
)
def test_it_passes_under_what_it_clears_and_stops_at_the_rest(tmp_path, underside_m, crouch_m, payload, passes):
    config = {"sim": {"payload": {"mass_kg": 1, "position_m": [0, 0, 0.15], "size_m": [0.2, 0.15, 0.16]}}}
    simulation = Simulation(mjcf(tmp_path, PIPE.format(underside_m + 0.03)), config=config if payload else None)
    simulation.set_posture(-crouch_m)
    state = drive_for(simulation, 6, 0.5)[-1]
    assert scores(simulation)["wall_touches"] == 0
    if passes:
        assert state.true_position[0] > 2.4
    else:
        assert state.limit == "obstacle" and state.true_position[0] < 1.66
        assert marks_ahead(simulation).min() == pytest.approx(1.97 - state.true_position[0], abs=0.1)


def test_glass_is_unseen_and_solid(tmp_path):
    pane = '<geom type="box" size="0.01 2 1" pos="1 0 1" material="surface/glass"/>'
    simulation = Simulation(mjcf(tmp_path, pane))
    assert not len(marks_ahead(simulation))
    assert max(state.true_position[0] for state in drive_for(simulation, 3, 0.5)) < 0.8
    assert scores(simulation)["wall_touches"] > 0 and scores(simulation)["least_clearance_m"] == 0


def test_a_black_floor_returns_only_from_near_by(tmp_path):
    def farthest_m(floor):
        grid = Simulation(mjcf(tmp_path, "", floor))._rig.grid()
        return grid.origin.x + np.nonzero(np.isfinite(grid.heights()[0]))[1].max() * grid.CELL_M

    assert 0.6 < farthest_m('material="surface/black"') < 1 < 1.4 < farthest_m("")


def test_stairs_are_no_wall():
    simulation = Simulation("stairs_up")
    while simulation.state.true_position[0] < simulation.goal[0] and simulation.time_s < 20:
        simulation.step(0.7)
    assert (scores(simulation)["wall_touches"], scores(simulation)["least_clearance_m"]) == (0, None)


def test_what_cannot_move_them_names_them(tmp_path):
    scene = building(tmp_path, OPEN_FLOOR + "people: [{name: ann, path_m: [[3, 0]]}]")
    with pytest.raises(InputError, match="PhysX cannot simulate the person 'ann'"):
        Simulation(scene, config={"sim": {"engine": "physx"}})
    with pytest.raises(InputError, match=r"training takes no people.*the person 'ann'"):
        scene_boxes(str(scene))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("people: [{name: a, path_m: [[3, 0]]}, {name: a, path_m: [[4, 0]]}]", "two have the name 'a'"),
        ("people: [{path_m: [[3, 0, 1]], floor_m: 2}]", "floor_m has no effect"),
        ("people: [{path_m: [[3, 0]]}]\ndeck: {}", "cannot be on a deck"),
        ("doors: [{at_m: [2, 0], leaf: {open_s: 3}}]", "open_s has no effect without shut_s"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load_scene(str(building(tmp_path, WALL + text)))


@pytest.mark.long
def test_the_live_lidar_follows_a_body_that_the_physics_moves(tmp_path, spawn):
    swinging = """<body pos="1.1 -3 0.9"><joint type="slide" axis="0 1 0" stiffness="15" springref="1.5"/>
        <geom type="capsule" size="0.22 0.63" mass="70"/></body>"""
    spawn("up", "--no-ros", "--speed=2", f"--scene={mjcf(tmp_path, swinging)}")

    def highest_m(update):
        grid = update.grid
        cells = [grid.at(x_m, y_m) for x_m in np.arange(0.8, 1.4, 0.05) for y_m in np.arange(-0.3, 0.3, 0.05)]
        return max((cell.top_mm / 1e3 for cell in cells if cell.measured()), default=math.nan)

    mapper = Mapper(DOMAIN)
    awaited(mapper, lambda update: highest_m(update) > 0)  # above the base
    awaited(mapper, lambda update: highest_m(update) < -0.2)


def test_the_map_keeps_open_treads_that_rays_pass_under(tmp_path):
    flight = "segments: [{type: flat, length_m: 0.8}, {type: stairs, rise_m: 0.17, steps: 6, open_risers: true}]"
    simulation = Simulation(building(tmp_path, flight))
    drive_for(simulation, 3)
    grid = simulation._rig.grid()
    tops_m = grid.heights()[1, 26:38] - simulation._rig.status().odometry.ground_z
    assert all((np.abs(tops_m - height_m) < 0.05).any(axis=1).mean() > 0.7 for height_m in (0.17, 0.34, 0.51))
