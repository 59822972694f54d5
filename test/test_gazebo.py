"""Gazebo's worlds and models as scenes."""

import numpy as np
import pytest
from PIL import Image
from scans import as_mesh, block
from test_site_formats import collada

from go2_deploy.errors import Go2Warning
from go2_deploy.sim.scene import load_scene

BOX = "<box><size>1 0.2 0.2</size></box>"


def model(geometry=BOX, inside="", in_link="", in_collision="", name="m"):
    collision = f'<collision name="c">{in_collision}<geometry>{geometry}</geometry></collision>'
    visual = "<visual><geometry><mesh><uri>model://gone/looks.dae</uri></mesh></geometry></visual>"
    link = f'<link name="l">{in_link}{collision}{visual}</link>'
    return f'<model name="{name}"><static>true</static>{inside}{link}</model>'


def written(path, inside):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'\n<!-- a -- b --><?xml version="1.0"?><sdf version="1.9"><gz:odd/>{inside}</sdf>')
    return str(path)


@pytest.fixture
def world(tmp_path):
    return lambda inside: written(tmp_path / "package/worlds/a.world", f"<world>{inside}</world>")


def heights(path, *places):
    return load_scene(path).ground_under((x, y, 9) for x, y in places)


QUARTER = '<pose degrees="true">3 0 0 0 0 90</pose>'
FRAME = '<frame name="f"><pose rotation_format="quat_xyzw">3 0 0 0 0 0.7071068 0.7071068</pose></frame>'
STATE = '<state><model name="m"><link name="l"><pose>3 1 0.4 0 0 1.5707963</pose></link></model></state>'


@pytest.mark.parametrize(
    "inside",
    [
        model(inside=QUARTER, in_link="<pose>0.5 0 0 0 0 0</pose>", in_collision="<pose>0.5 0 0.4 0 0 0</pose>"),
        FRAME + model(inside='<pose relative_to="f">1 0 0.4 0 0 0</pose>'),
        model(
            inside=FRAME, in_link="<pose>7 7 7 0 0 0</pose>", in_collision='<pose relative_to="f">1 0 .4 0 0 0</pose>'
        ),
        f'<model name="outer">{QUARTER}{model(inside="<pose>1 0 0.4 0 0 0</pose>")}</model>',
        model(inside="<pose>7 7 7 0 0 0</pose>") + STATE,
    ],
)
def test_every_way_to_give_a_pose_puts_a_box_in_the_same_place(world, inside):
    assert heights(world(inside), (3, 0.55), (3, 1.45), (3, 1.55), (3.15, 1)) == pytest.approx([0.5, 0.5, 0, 0])


@pytest.mark.parametrize(
    ("geometry", "top_z"),
    [
        ("<cylinder><radius>0.5</radius><length>0.8</length></cylinder>", 0.4),
        ("<sphere><radius>0.5</radius></sphere>", 0.4),
        ("<capsule><radius>0.5</radius><length>1</length></capsule>", 0.9),
        ("<ellipsoid><radii>0.5 2 1</radii></ellipsoid>", 0.8),
        ("<cone><radius>0.6</radius><length>1</length></cone>", 0),
        ("<polyline><height>0.7</height><point>0 -1</point><point>0 1</point><point>1 0</point></polyline>", 0.7),
        ("<plane><normal>-1 0 1</normal></plane>", 0.3),
    ],
)
def test_each_shape_has_its_size(world, geometry, top_z):
    assert heights(world(model(geometry)), (0.3, 0.001)) == pytest.approx([top_z], abs=0.005)


def test_a_polyline_inside_another_is_a_hole(world):
    def square(half_m):
        corners = (f"<point>{x * half_m} {y * half_m}</point>" for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
        return f"<polyline><height>2</height>{''.join(corners)}</polyline>"

    assert heights(world(model(square(2) + square(1))), (0, 0), (1.5, 0.1)) == pytest.approx([0, 2])


def test_includes_are_found_where_gazebo_users_keep_them(world, tmp_path, monkeypatch):
    monkeypatch.setenv("GZ_SIM_RESOURCE_PATH", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GZ_FUEL_CACHE_PATH", str(tmp_path / "fuel"))
    mesh = "<mesh><uri>model://step/meshes/a.stl</uri><scale>0.01 0.01 0.02</scale></mesh>"
    written(tmp_path / "package/models/step/new.sdf", model(mesh, "<pose>9 9 9 0 0 0</pose>"))
    (tmp_path / "package/models/step/model.config").write_text(
        '<model><sdf version="1.10">new.sdf</sdf><sdf version="1.4">old.sdf</sdf></model>'
    )
    (tmp_path / "package/models/step/meshes").mkdir()
    as_mesh(block((0, 0, 0), (50, 50, 15))).export(tmp_path / "package/models/step/meshes/a.stl")
    for folder in ("elsewhere/bar", "fuel/example.org/some one/models/a bar/2", "package/worlds/own/bar"):
        written(tmp_path / folder / "model.sdf", model())
    uris = ["model://step", "model://bar", "https://example.org/1.0/Some One/models/A%20Bar", "model:///home/a/own/bar"]
    includes = [f"<uri>{uri}</uri><name>m{y}</name><pose>2 {y} 0 0 0 1.5708</pose>" for y, uri in enumerate(uris)]
    includes += ["<uri>model://sun</uri>", "<uri>model://ground_plane</uri>"]
    path = world("".join(f"<include>{each}</include>" for each in includes))
    with pytest.warns(Go2Warning, match="nothing at model:///home/a/own/bar"):
        found = heights(path, (1.7, 0.3), (2.3, 0.3), (2, 1), (2, 2), (2, 3))
    assert found == pytest.approx([0.3, 0, 0.1, 0.1, 0.1], abs=1e-5)


def test_a_collada_mesh_has_its_unit_and_its_part_but_not_its_up_axis(world, tmp_path):
    node = '<node name="{}"><translate>{} 0 0</translate><instance_geometry url="#g"/></node>'
    path = world(model("<mesh><uri>a.dae</uri><submesh><name>far</name></submesh></mesh>"))
    square = [(0, 0, 20), (100, 0, 20), (100, 100, 20), (0, 100, 20)]
    asset = '<unit meter="0.01"/><up_axis>Y_UP</up_axis>'
    (tmp_path / "package/worlds/a.dae").write_text(
        collada(square, asset, node.format("near", 0) + node.format("far", 200))
    )
    assert heights(path, (0.5, 0.5), (2.5, 0.5)) == pytest.approx([0, 0.2])


def test_a_height_map_has_its_top_row_to_the_north(world, tmp_path):
    path = world(model("<heightmap><uri>a.png</uri><size>4 4 1</size><pos>0 0 1</pos></heightmap>"))
    Image.fromarray(np.uint8([[200] * 3, [100] * 3, [50] * 3])).save(tmp_path / "package/worlds/a.png")
    assert heights(path, (0.1, 1), (0.1, -1)) == pytest.approx([1.75, 1.375])


def test_what_would_move_in_gazebo_is_named(world):
    with pytest.warns(Go2Warning) as caught:
        load_scene(world(model(name="crate").replace("true", "false") + '<actor name="walker"/>'))
    assert "the actor 'walker'" in str(caught[0].message) and "crate" in str(caught[1].message)


@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        ("<include><uri>model://gone</uri></include>", "it needs model://gone"),
        (model("<mesh><uri>model://gone/a.stl</uri></mesh>"), "it needs model://gone/a.stl"),
        ("<include><uri>a.world</uri></include>", "nothing in it has a <collision>"),
        (model(inside="<pose>1,5 0 0 0 0 0</pose>"), "must have 6 finite numbers"),
        (model(inside='<pose relative_to="m"/>'), "relative to itself"),
        (model(inside='<pose relative_to="gone"/>'), "no such frame"),
        (model("<image/>"), "<image> cannot be read"),
        (model(inside="<pose>90 0 0 0 0 0</pose>"), "would never meet it"),
        ("<model>", "not valid XML"),
    ],
)
def test_a_world_that_cannot_serve_is_refused_with_its_cause(go2, world, inside, cause):
    go2("trial", f"--scene={world(inside)}", "--goal=2,0").refused("a.world", cause)


def test_a_file_cannot_expand_without_end(go2, tmp_path):
    written(tmp_path / "self.sdf", model(inside="<include><uri>self.sdf</uri></include>" * 9))
    go2("trial", "--scene=self.sdf").refused("include itself")
    (tmp_path / "a.sdf").write_text('<!DOCTYPE sdf [<!ENTITY a "b"><!ENTITY c "&a;&a;">]><sdf>&c;</sdf>')
    go2("trial", "--scene=a.sdf").refused("entity 'a'")
