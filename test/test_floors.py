"""Buildings of several floors: goals with a height, a map for each floor, and the stairs that join them."""

import math
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from PIL import Image
from scans import TOP_X, UPSTAIRS_M, building, cloud_of, turned, write_pcd
from support import SHARED, needs_shared

from go2_deploy import run_trial
from go2_deploy.base.places import parse_route
from go2_deploy.base.settings.sim import Payload
from go2_deploy.robots.catalogue import GO2
from go2_deploy.ros import description
from go2_deploy.sim.occupancy import CELL_M, FREE, OCCUPIED, UNKNOWN, Maps
from go2_deploy.sim.scene import load_scene

SLAB = "boxes: [{at_m: [1.5, 0], size_m: [2, 2, 0.2], floor_m: 3}]\n"
TWO_ROOMS = "rooms: [{x_m: [-2, 4], y_m: [-2, 2]}, {x_m: [-2, 4], y_m: [-2, 2], floor_m: 2.7}]\n"


@pytest.fixture
def scene_of(tmp_path):
    def load(text):
        (tmp_path / "s.yaml").write_text(text)
        return load_scene(str(tmp_path / "s.yaml"))

    return load


@pytest.fixture(scope="module")
def storeys():
    return Maps(load_scene("storeys"), 0.25)


def cell(maps, storey, x, y):
    return maps.cells[storey][int((y - maps.corner_m[1]) / CELL_M), int((x - maps.corner_m[0]) / CELL_M)]


def along(way_m):
    return np.vstack([np.linspace(a, b, math.ceil(math.dist(a, b) / 0.1)) for a, b in pairwise(way_m)])


@pytest.mark.parametrize(
    ("goals", "outcome"),
    [(["1,0,3.2"], "stuck"), (["0.7,0,3.2", "1.2,0,0"], "stuck"), (["1,0,0"], "crossed"), (["1,0"], "crossed")],
)
def test_a_goal_upstairs_is_not_reached_under_it(go2, tmp_path, goals, outcome):
    (tmp_path / "s.yaml").write_text(SLAB)
    flags = [f"--goal={goal}" for goal in goals]
    (run,) = go2("trial", "--scene=s.yaml", "--policy=blind", "--runs=1", "--json", *flags).json["runs"]
    assert run["outcome"] == outcome
    assert any("another floor" in each["event"] for each in run["events"]) == (outcome == "stuck")


@pytest.mark.parametrize(("site_z", "floor_z"), [(3.2, 3.2), (3.1, 3.2), (4.5, 3.2), (2, 0), (-1, 0)])
def test_a_site_is_on_the_floor_that_it_floats_over_or_is_buried_in(tmp_path, site_z, floor_z):
    (tmp_path / "s.xml").write_text(
        '<mujoco><worldbody><geom type="plane" size="0 0 1"/><geom type="box" pos="3 0 3.1" size="2 2 .1"/>'
        f'<site name="goal" pos="3 0 {site_z}"/></worldbody></mujoco>'
    )
    (goal,) = load_scene(str(tmp_path / "s.xml")).goals()
    assert [goal.is_level_with(z + 0.3) for z in (floor_z, 3.2 - floor_z)] == [True, False]


@pytest.mark.parametrize(
    ("more", "flags", "cause"),
    [
        (
            "",
            ["--goal=1,0,1.5"],
            "no floor for the goal at x = 1.00, y = 0.00, z = 1.50. That place has one at z = 0.00, 2",
        ),
        ("", ["--goal=1,0,0,0"], "X,Y[,Z]"),
        ("goal_m: [1]", [], "goal_m: expected [x, y], or [x, y, z]"),
        ("holes: [{x_m: [5, 6], y_m: [0, 1]}]", [], "holes[0]: no room has a raised floor there"),
        ("holes: [{x_m: [1, 2], y_m: [0, 1], floor_m: 3}]", [], "at z = 3"),
        ("railings: [{from_m: [1, 1], to_m: [1, 1]}]", [], "the same point"),
        ("railings: [{from_m: [-900, 1], to_m: [900, 1], spacing_m: 0.04}]", [], "20,000"),
        ("boxes: [{at_m: [0, 0], size_m: [0.3, 0.3, 1]}]", ["--goal=1,0"], "inside boxes[0]"),
    ],
)
def test_a_misplaced_goal_or_fitting_is_refused(go2, tmp_path, more, flags, cause):
    (tmp_path / "s.yaml").write_text(TWO_ROOMS + more)
    go2("trial", "--scene=s.yaml", *flags).refused(cause)


def test_boxes_holes_and_railings_are_where_they_are_said_to_be(scene_of):
    scene = scene_of(
        TWO_ROOMS + "holes: [{x_m: [1, 2], y_m: [0, 1]}]\n"
        "boxes: [{at_m: [3, -1], size_m: [1, 0.2, 0.5], floor_m: 2.7, heading_deg: 90}]\n"
        "railings: [{from_m: [-1, 1], to_m: [0, 1], rise_m: 0.5, spacing_m: 0.25}]"
    )
    places = (1.05, 0.05), (1.95, 0.95), (0.95, 0.5), (2.05, 0.5), (1.5, -0.05), (1.5, 1.05), (3, -1.45), (3.15, -1)
    assert scene.ground_under((*each, 4) for each in places) == pytest.approx([0, 0, 2.7, 2.7, 2.7, 2.7, 3.2, 2.7])
    assert scene.ground_under([(-0.4, 1, 2)]) == pytest.approx([1.22], abs=0.01)
    across = [scene.free_length(np.array([x, 0, 0.6]), np.array([x, 1.5, 0.6])) for x in (-0.5, -0.4)]
    assert across == [pytest.approx(0.99), None]


def test_each_storey_shows_its_own_rooms_and_edges(storeys):
    assert storeys.heights_m == pytest.approx([0, 3.06, 6.12])
    sofa, desk, gallery, outside = (-0.6, 6.5), (4.5, 6.5), (7.5, 6.2), (-2.7, 0)
    assert [cell(storeys, 0, *each) for each in (sofa, desk, gallery, outside)] == [OCCUPIED, FREE, FREE, FREE]
    assert [cell(storeys, 1, *each) for each in (sofa, desk, gallery, outside)] == [FREE, OCCUPIED, FREE, UNKNOWN]
    assert [cell(storeys, 2, x, 6) for x in (5.9, 6.05, 7)] == [FREE, OCCUPIED, UNKNOWN]
    assert cell(storeys, 2, -1.7, 5.4) == OCCUPIED  # a bed, with shelves on the floor below


def test_the_map_follows_a_climb_and_always_has_the_stairs_free(storeys):
    assert [(each.kind, each.lower, each.upper) for each in storeys.flights] == [("stairs", 0, 1), ("stairs", 1, 2)]
    climb = along(np.vstack([each.way_m for each in storeys.flights]))
    for places, expected in ((climb, [0, 1, 2]), (climb[::-1], [2, 1, 0])):
        seen = expected[:1]
        for x, y, z in places:
            storey = storeys.storey_at(x, y, z + 0.6, seen[-1])
            seen += [storey] * (storey != seen[-1])
            assert cell(storeys, storey, x, y) == FREE
        assert seen == expected


def test_the_files_are_nav2s_and_load_as_scenes(go2, tmp_path, storeys):
    assert go2("scene", "maps", "storeys", "--out=my maps").status == 0
    folder = tmp_path / "my maps"
    index = yaml.safe_load((folder / "floors.yaml").read_text())
    for storey, floor in enumerate(index["floors"]):
        described = yaml.safe_load((folder / floor["map"]).read_text())
        shares = 1 - np.asarray(Image.open(folder / described["image"]))[::-1] / 255
        read = np.select([shares >= described["occupied_thresh"], shares <= described["free_thresh"]], [100, 0], -1)
        assert np.array_equal(read, storeys.cells[storey])
    assert load_scene(str(folder / "floor_1.yaml")).ground_under([(4.5, 6.5, 9), (4.5, 5, 9)]) == [2.5, 0]
    bottom, top = (index["links"][1][end] for end in ("bottom", "top"))
    assert (bottom["floor"], top["floor"]) == ("floor_1", "floor_2")
    for end, expected in ((bottom, [4.25, 0, 3.06]), (top, [4.25, 1.4, 6.12])):
        assert [end["x_m"], end["y_m"], end["z_m"]] == pytest.approx(expected, abs=0.1) and abs(end["yaw_deg"]) < 3
    go2("scene", "maps", "flat", "--out=my maps").refused("exists already")


def test_stairs_and_a_ramp_between_the_same_floors_are_two_links(scene_of):
    scene = scene_of(
        "boxes: [{at_m: [8.5, 2], size_m: [3, 6, 1.2]}]\n"
        "rows:\n"
        "- {from_m: [5.25, 0], segments: [{type: stairs}]}\n"
        "- {from_m: [2.52, 3], segments: [{type: ramp, angle_deg: 15, length_m: 4.48}]}"
    )
    assert sorted((each.kind, round(each.way_m[0, 1])) for each in Maps(scene, 0.25).flights) == [
        ("ramp", 3),
        ("stairs", 0),
    ]


def test_a_long_ramp_is_free_to_its_top_though_there_is_room_under_it(scene_of):
    flat = "{type: flat, length_m: 3}"
    maps = Maps(scene_of(f"segments: [{flat}, {{type: ramp, angle_deg: 4.8, length_m: 18}}, {flat}]"), 0.25)
    assert [each.kind for each in maps.flights] == ["ramp"]
    assert {cell(maps, 0, x, 0) for x in np.arange(0, 23, 0.05)} == {FREE}


def test_a_room_without_stairs_has_a_map_and_a_roof_has_none(scene_of):
    maps = Maps(scene_of(TWO_ROOMS + "boxes: [{at_m: [1, 0], size_m: [6, 4, 0.2], floor_m: 5.2}]"), 0.25)
    assert maps.heights_m == pytest.approx([0, 2.7]) and not maps.flights


def test_a_scan_has_its_two_floors_and_the_stairs_between(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    maps = Maps(load_scene(write_pcd(tmp_path / "a.pcd", turned(cloud_of(building(), 100_000, 0.005), 0.5))), 0.25)
    assert maps.heights_m == pytest.approx([0, UPSTAIRS_M], abs=0.03)
    (flight,) = maps.flights
    way_m = turned(flight.way_m, -0.5)
    assert way_m[0, 0] < 0.5 and way_m[-1, 0] > TOP_X + 0.5 and np.abs(way_m[:, 1]).max() < 0.3


@needs_shared
@pytest.mark.parametrize("start", ["0,-6", "1,1.3,0,3.24"])
def test_a_flight_with_a_hollow_underside_is_free(start):
    scene = load_scene(str(SHARED / "inputs/sites/published_map_blocks_stairs/live.xml"))
    maps = Maps(scene.routed(parse_route(start)), 0.25)
    assert maps.heights_m == pytest.approx([0, 3.24]) and len(maps.flights) == 1
    assert maps.start_storey == start.endswith("3.24")
    assert {cell(maps, storey, x, 1.3 * storey) for storey in (0, 1) for x in np.arange(1, 5, 0.05)} == {FREE}


@pytest.mark.long
def test_student_walks_from_the_bottom_to_the_top_and_down_the_listed_stairs(storeys):
    assert run_trial("storeys", seeds=[0])["passed"] == 1
    (x, y, z), *down = np.vstack([each.way_m for each in storeys.flights])[::-1].tolist()
    route = {"start": {"x_m": x, "y_m": y, "z_m": z}, "waypoints_m": down[:-1], "goal_m": down[-1]}
    assert run_trial("storeys", seeds=[0], route=route)["crossed"] == 1


def test_a_payload_has_a_frame_in_the_urdf():
    payload = Payload(mass_kg=2, position_m=(0.1, 0, 0.2), size_m=(0.3, 0.2, 0.25))
    robot = ElementTree.fromstring(description.urdf(GO2, payload))
    joint = robot.find("joint[@type='fixed']")
    assert (joint.find("parent").get("link"), joint.find("child").get("link")) == ("base_link", "payload")
    assert joint.find("origin").get("xyz") == "0.1 0.0 0.2"
    assert robot.find("link[@name='payload']//box").get("size") == "0.3 0.2 0.25"
