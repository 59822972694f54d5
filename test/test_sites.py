"""A user's own building: as a ROS map, as a mesh, or as rooms in YAML."""

import math

import mujoco
import numpy as np
import pytest
import trimesh
from PIL import Image
from scans import block

from go2_deploy.errors import Go2Warning, InputError
from go2_deploy.sim import convex, limits
from go2_deploy.sim.occupancy import CELL_M, occupancy
from go2_deploy.sim.scene import load_scene

ROOMS = "rooms: [{x_m: [-2, 2], y_m: [-2, 2]}, {x_m: [2, 5], y_m: [-2, 2]}]\n"


def is_solid(scene, *point):
    """By collision, which uses a mesh's hull where a ray would use its faces."""
    data, model = scene.at_rest(), scene.model
    foot = scene.parts.foot_geoms[0]
    data.geom_xpos[foot] = point
    return any(mujoco.mj_geomDistance(model, data, foot, geom, 1, None) < 0 for geom in scene.terrain_geoms())


def is_occupied(scene, x, y):
    cells, corner = occupancy(scene, 0.25)
    return cells[int((y - corner[1]) / CELL_M), int((x - corner[0]) / CELL_M)]


def house():
    """One solid: a wall with a door under an upper floor."""
    solid = block((1, -2, 0), (1.2, 2, 2.5)) + block((-2, -2, 2.5), (4, 2, 2.7)) - block((0, -0.5, -1), (2, 0.5, 2))
    mesh = solid.to_mesh()
    return trimesh.Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts)


def assert_is_the_house(scene):
    assert [is_solid(scene, 1.1, y, z) for y, z in ((0, 1), (1, 1), (0, 2.2), (0.45, 1))] == [False, True, True, False]
    assert not is_solid(scene, 3, 0, 2.4) and is_solid(scene, 3, 0, 2.6)


@pytest.mark.parametrize("suffix", [".obj", ".STL", ".glb"])
def test_a_mesh_collides_as_its_true_shape_and_has_two_floors(tmp_path, suffix):
    mesh = house()
    if suffix == ".glb":
        mesh.apply_transform(trimesh.transformations.rotation_matrix(-math.pi / 2, [1, 0, 0]))
    mesh.export(path := tmp_path / f"site{suffix}")
    assert_is_the_house(scene := load_scene(str(path)))
    assert [scene.standing_z(0, 0, z=z) for z in (None, 2.7)] == pytest.approx([0, 2.7], abs=0.005)
    assert is_occupied(scene, 1.1, 1) and not is_occupied(scene, 1.1, 0)


def test_a_concave_mesh_in_an_mjcf_is_cut_once_and_walked_through(go2, tmp_path, monkeypatch):
    house().export(tmp_path / "house.obj")
    (tmp_path / "s.xml").write_text(
        '<mujoco><asset><mesh file="house.obj"/></asset>'
        '<worldbody><geom type="plane" size="0 0 1"/><geom type="mesh" mesh="house"/></worldbody></mujoco>'
    )
    assert_is_the_house(load_scene("s.xml"))
    monkeypatch.setattr(convex, "Manifold", None)  # so the pieces must come from the cache
    go2("trial", "--scene=s.xml").refused("needs a goal", "--goal X,Y")
    assert go2("trial", "--scene=s.xml", "--policy=blind", "--runs=1", "--start=2,0", "--goal=0.3,0").status == 0


def test_a_surface_with_no_inside_is_stood_on(tmp_path):
    corners = [(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1), (1, -1, 2), (1, 1, 2)]
    trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3), (1, 4, 5), (1, 5, 2)]).export(tmp_path / "sheet.obj")
    scene = load_scene(str(tmp_path / "sheet.obj"))
    assert scene.standing_z(0, 0, z=1) == pytest.approx(1, abs=0.005)
    assert is_solid(scene, 1.02, 0, 1.5) and not is_solid(scene, 0.7, 0, 1.3)


def test_a_mesh_that_cannot_serve_is_refused_with_its_cause(go2, tmp_path, monkeypatch):
    house().apply_scale(1000).export(tmp_path / "millimetres.stl")
    go2("trial", "--scene=millimetres.stl").refused("millimetres.stl", "0.001 for millimetres")
    (tmp_path / "empty.obj").write_text("# nothing")
    go2("trial", "--scene=empty.obj").refused("empty.obj", "no faces")
    (tmp_path / "broken.glb").write_text("not a mesh")
    go2("trial", "--scene=broken.glb").refused("broken.glb", "cannot be read as a mesh")
    house().export(tmp_path / "fine.obj")
    monkeypatch.setattr(limits, "MAX_SCAN", 10)
    go2("trial", "--scene=fine.obj").refused("fine.obj", "limit of 10", "thin it")


@pytest.mark.parametrize(("negate", "yaw_rad", "suffix"), [(0, 0, ".pgm"), (1, 0.7, ".png")])
def test_a_ros_map_has_a_wall_on_each_occupied_cell_and_no_other(tmp_path, negate, yaw_rad, suffix):
    shades = np.random.default_rng(0).choice(np.uint8([0, 205, 254]), (9, 12))
    Image.fromarray(255 - shades if negate else shades).save(tmp_path / f"map{suffix}")
    (tmp_path / "map.yaml").write_text(
        f"image: map{suffix}\nresolution: 0.2\norigin: [3, -1, {yaw_rad}]\nnegate: {negate}\nfree_thresh: 0.196\n"
    )
    scene = load_scene(str(tmp_path / "map.yaml"))
    for (row, column), shade in np.ndenumerate(shades):
        place = complex(3, -1) + 0.2 * complex(column + 0.5, 8.5 - row)  # Nav2 ignores the yaw
        assert is_solid(scene, place.real, place.imag, 1) == (shade == 0)


def walls_of(tmp_path, pixels, more="", image="map.png"):
    Image.fromarray(np.uint8([pixels])).save(tmp_path / "map.png")
    (tmp_path / "map.yaml").write_text(f"image: {image}\nresolution: 1\norigin: [1, 0, 0]\n{more}")
    scene = load_scene(str(tmp_path / "map.yaml"))
    return [is_solid(scene, 1.5 + column, 0.5, 1) for column in range(len(pixels))]


def test_a_ros_map_is_thresholded_as_nav2_does_it(tmp_path):
    assert walls_of(tmp_path, [0, 1], "occupied_thresh: 1.0") == [True, False]
    assert walls_of(tmp_path, [(0, 255, 0), (0, 80, 255)]) == [False, True]  # by luma, and not by the mean
    with pytest.warns(Go2Warning, match="no occupied cell"):
        assert walls_of(tmp_path, [255]) == [False]


def test_a_ros_map_keeps_walls_that_are_a_little_transparent(tmp_path):
    with pytest.warns(Go2Warning, match="2 cells.*unknown to Nav2"):
        assert walls_of(tmp_path, [(0, 0, 0, alpha) for alpha in (254, 230, 0)]) == [True, True, False]


@pytest.mark.parametrize(
    ("more", "image", "said"),
    [
        ("", "/home/someone/maps/map.png", "so this takes"),
        ("", r"C:\maps\map.png", "so this takes"),
        ("floor: 3", "map.png", "keys are ignored: floor"),
    ],
)
def test_a_ros_map_from_another_computer_loads_with_a_warning(tmp_path, more, image, said):
    with pytest.warns(Go2Warning, match=said):
        assert walls_of(tmp_path, [0, 255], more, image) == [True, False]


def test_a_ros_map_without_its_image_is_refused(go2, tmp_path):
    (tmp_path / "map.yaml").write_text("{image: gone.pgm, resolution: 0.05, origin: [0, 0, 0]}")
    go2("trial", "--scene=map.yaml").refused("gone.pgm", "No such file")


def test_a_door_opens_both_rooms_walls_and_is_open_on_the_map_in_spite_of_its_lintel(tmp_path):
    (tmp_path / "s.yaml").write_text(ROOMS + "doors: [{at_m: [2, 1], width_m: 0.8, threshold_m: 0.03}]")
    scene = load_scene(str(tmp_path / "s.yaml"))
    places = (1, 1), (1.35, 1), (1.45, 1), (1, 2.2), (1, 0.04)
    assert [is_solid(scene, 2, y, z) for y, z in places] == [False, False, True, True, True]
    assert is_occupied(scene, 2, 0) and not any(is_occupied(scene, x, 1) for x in np.arange(1.8, 2.2, CELL_M))


@pytest.mark.parametrize(
    ("more", "flags", "cause"),
    [
        ("doors: [{at_m: [1, 0]}]", [], "doors[0]: there is no wall at x = 1"),
        ("doors: [{at_m: [2, 2]}]", [], "where two walls meet"),
        ("", ["--start=2,0"], "is inside a wall of rooms["),
        ("", ["--start=1.8,0"], "with a part of the robot"),
        ("", ["--start=0,0,0,1.5"], "no floor to start on"),
        ("", ["--start=north"], "expected X,Y[,YAW[,Z]]"),
    ],
)
def test_a_misplaced_door_or_start_is_refused(go2, tmp_path, more, flags, cause):
    (tmp_path / "s.yaml").write_text(ROOMS + more)
    go2("trial", "--scene=s.yaml", "--goal=-1,0", *flags).refused(cause)


def test_the_office_is_free_on_its_map_all_the_way_upstairs():
    scene = load_scene("office")
    cells, corner = occupancy(scene, 0.25)
    rows = ((np.arange(0, 5.3, CELL_M) - corner[1]) / CELL_M).astype(int)
    assert not cells[rows, int((8.2 - corner[0]) / CELL_M)].any()
    assert scene.standing_z(8.2, 5.3) == pytest.approx(0.6)
    with pytest.raises(InputError, match="inside walls"):
        scene.standing_z(-1.7, -1.3)
