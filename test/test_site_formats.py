"""Meshes and point clouds as their formats and their exporters have them, and where they lie."""

import json
import logging
import struct

import numpy as np
import pytest
import trimesh
import yaml
from PIL import Image
from pypcd4 import Encoding, PointCloud
from scans import as_mesh, block, cloud_of, write_pcd

from go2_deploy.base.places import parse_route
from go2_deploy.errors import Go2Warning, InputError
from go2_deploy.sim import limits
from go2_deploy.sim.scene import load_scene
from go2_deploy.sim.sites.formats import files

DOORWAY = [(2, y, z) for y, z in ((-3, 0), (-0.5, 0), (-0.5, 2), (0.5, 2), (0.5, 0), (3, 0), (3, 2.5), (-3, 2.5))]
STEPS = block((1, -1, 0), (3, 1, 0.1)) + block((2, -1, 0), (3, 1, 0.2)) + block((-1, 2, 0), (3, 2.1, 2))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def numbers(rows, prefix="", between="\n"):
    return between.join(prefix + " ".join(map(str, row)) for row in rows)


def collada(points, asset="<up_axis>Z_UP</up_axis>", nodes='<node><instance_geometry url="#g"/></node>'):
    """One polygon, with normals of its own indices, some lines, and a material that is broken."""
    corners = " ".join(f"{at} 0" for at in range(len(points)))
    source = '<source id="{0}"><float_array id="{0}a" count="{1}">{2}</float_array><technique_common>'
    source += '<accessor source="#{0}a" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>'
    source += "</technique_common></source>"
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>{asset}</asset>
      <library_materials><material id="m"><instance_effect url="#gone"/></material></library_materials>
      <library_geometries><geometry id="g"><mesh>
        {source.format("p", 3 * len(points), numbers(points))}{source.format("n", 3, "1 0 0")}
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <lines count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>1 4</p></lines>
        <polylist count="1"><input semantic="VERTEX" source="#v" offset="0"/>
          <input semantic="NORMAL" source="#n" offset="1"/><vcount>{len(points)}</vcount><p>{corners}</p></polylist>
      </mesh></geometry></library_geometries>
      <library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>
      <scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def ply(form):
    """The doorway, after a triangle beside it."""
    faces = [(2, 3, 6), tuple(range(8))]
    header = f"ply\nformat {form} 1.0\nelement vertex 8\n" + "".join(f"property double {axis}\n" for axis in "xyz")
    header += "element face 2\nproperty list uchar int vertex_indices\nproperty uchar red\nend_header\n"
    if form == "ascii":
        return (header + numbers([*DOORWAY, *((len(face), *face, 9) for face in faces)])).encode()
    order = ">" if "big" in form else "<"
    body = b"".join(struct.pack(f"{order}B{len(face)}iB", len(face), *face, 9) for face in faces)
    return header.encode() + np.array(DOORWAY, f"{order}f8").tobytes() + body


DOORWAYS = {
    "a.obj": (numbers(DOORWAY, "v ") + "\nf 1 2 3 4 5 6 7 8").encode(),
    "backward.obj": (numbers(DOORWAY, "v ") + "\nf -1/1 -2/1 -3/1 -4/1 \\\n -5/1 -6/1 -7/1 -8/1").encode("utf-16"),
    "text.ply": ply("ascii").replace(b"\n", b"\r\n"),
    "little.ply": ply("binary_little_endian"),
    "big.ply": ply("binary_big_endian"),
    "a.dae": collada(DOORWAY).encode(),
    "inches.DAE": collada([np.array([x, z, -y]) / 0.0254 for x, y, z in DOORWAY], '<unit meter="0.0254"/>').encode(),
}


@pytest.mark.parametrize("name", DOORWAYS)
def test_a_concave_face_leaves_its_doorway_open(tmp_path, name):
    (tmp_path / name).write_bytes(DOORWAYS[name])
    scene = load_scene(name)
    lengths = [scene.free_length(np.array([0, y, z]), np.array([4, y, z])) for y, z in ((0, 1), (1, 1), (0, 2.2))]
    assert lengths == [None, pytest.approx(2, abs=0.041), pytest.approx(2, abs=0.041)]


def test_an_obj_with_relative_indices_keeps_every_object(tmp_path):
    boxes = [as_mesh(block((x, -1, 0), (x + 0.5, 1, x / 10))) for x in (1, 2, 3)]
    objects = (f"o b\nusemtl m\n{numbers(box.vertices, 'v ')}\n{numbers(box.faces - 8, 'f ')}\n" for box in boxes)
    (tmp_path / "a.obj").write_text("".join(objects))
    assert load_scene("a.obj").ground_under((x + 0.2, 0, 1) for x in (1, 2, 3)) == pytest.approx([0.1, 0.2, 0.3])


@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_a_text_stl_of_triangles_that_do_not_meet_keeps_them_all(tmp_path, line_end):
    corners = [(x + along, y, x / 10) for x in (1, 3) for along, y in ((0, -1), (1, 0), (0, 1))]
    text = trimesh.Trimesh(corners, [(0, 1, 2), (3, 4, 5)]).export(file_type="stl_ascii")
    (tmp_path / "a.stl").write_bytes(text.replace("\n", line_end).encode())
    assert load_scene("a.stl").ground_under([(1.3, 0.1, 1), (3.3, 0.1, 1)]) == pytest.approx([0.1, 0.3], abs=1e-5)


def test_a_collada_file_that_stands_on_z_is_not_laid_on_its_side_by_a_careless_exporter():
    as_mesh(block((1, -1, 0), (2, 1, 0.1))).export("kerb.dae")
    with pytest.warns(Go2Warning, match="says that y is up"):
        assert load_scene("kerb.dae").ground_under([(1.5, 0.5, 1)]) == pytest.approx([0.1])


@pytest.mark.parametrize("encoding", [Encoding.ASCII, Encoding.BINARY, Encoding.BINARY_COMPRESSED])
def test_a_pcd_gives_its_points_whatever_else_it_has(tmp_path, encoding):
    rows = np.array([(7, 1, 2, 3), (7, np.nan, np.nan, np.nan), (7, 4, 5, 6)] * 50)
    PointCloud.from_points(rows, ("intensity", "x", "y", "z"), [np.float32] * 4).save("a.pcd", encoding)
    raw = (tmp_path / "a.pcd").read_bytes()
    assert files.read_mesh(tmp_path / "a.pcd", raw).points.tolist() == [[1, 2, 3], [4, 5, 6]] * 50
    with pytest.raises(InputError, match="cannot be read as a point cloud"):
        files.read_mesh(tmp_path / "a.pcd", raw[:-30])


def test_a_draco_compressed_gltf_has_its_shape(tmp_path):
    mesh = as_mesh(STEPS).apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0]))
    raw = trimesh.exchange.gltf.export_glb(trimesh.Scene(mesh), extension_draco=True)
    assert b"KHR_draco_mesh_compression" in raw
    (tmp_path / "a.glb").write_bytes(raw)
    assert load_scene("a.glb").ground_under([(1.5, 0, 1), (2.5, 0, 1)]) == pytest.approx([0.1, 0.2], abs=0.002)


@pytest.mark.parametrize(
    ("scale", "shift_m", "cause", "keys"),
    [
        (100, (0, 0, 0), "probably not in metres", {"scale": 0.01}),
        (1 / 0.0254, (0, 0, 0), "probably not in metres", {"scale": 0.0254}),
        (0.001, (0, 0, 0), "probably not in metres", {"scale": 1000}),
        (1, (0, 0, 35), "35.0 m above the start", {"origin_m": [0, 0, 35]}),
        (1, (200, 0, 0), "196 m from the route", {"origin_m": [200, 0, 0]}),
        (1, (5e5, 41e5, 0), "a survey's coordinates", {"origin_m": [5e5, 41e5, 0]}),
    ],
)
def test_a_site_that_the_robot_would_not_meet_is_refused_until_it_is_placed(go2, tmp_path, scale, shift_m, cause, keys):
    as_mesh(STEPS).apply_scale(scale).apply_translation(shift_m).export("a.obj")
    go2("trial", "--scene=a.obj", "--goal=3,0").refused("a.obj", cause, "site: a.obj", *keys)
    (tmp_path / "a.yaml").write_text(yaml.safe_dump({"site": "a.obj", "goal_m": [2.7, 0]} | keys))
    scene = load_scene("a.yaml").routed(parse_route())
    assert scene.ground_under([(1.5, 0, 1), (2.5, 0, 1)]) == pytest.approx([0.1, 0.2], abs=1e-4)
    assert scene.route_m() == [(2.7, 0)]


def test_a_site_says_its_size_and_one_on_its_side_is_stood_up(tmp_path, caplog):
    as_mesh(STEPS.rotate((-90, 0, 0))).export("a.stl")
    with pytest.warns(Go2Warning, match="on its side.*up: y"):
        load_scene("a.stl")
    (tmp_path / "a.yaml").write_text("{site: a.stl, up: Y}")
    with caplog.at_level(logging.INFO):
        assert load_scene("a.yaml").ground_under([(2.5, 0, 1)]) == pytest.approx([0.2])
    assert "a.stl measures 4.0 x 3.1 x 2.0 m" in caplog.text


def test_a_start_underneath_a_hill_is_pointed_out():
    as_mesh(block((-5, -5, 3), (5, 5, 3.2)) + block((9, 9, 0), (10, 10, 1))).export("hill.obj")
    with pytest.warns(Go2Warning, match="starts underneath it.*z = 3.20"):
        load_scene("hill.obj").routed(parse_route(goals=["2,0"]))


def test_a_scan_starts_on_the_floor_below_its_scanner_and_not_beside_its_ground(tmp_path):
    room = block((-1, -1, -0.001), (2, 1, 0)) + block((-1, -1, 2.4), (2, 1, 2.401))
    scene = load_scene(write_pcd(tmp_path / "a.pcd", cloud_of(room, 8000, 0.002) - [0, 0, 1.6]))
    assert scene.routed(parse_route()).start().qpos[2] == pytest.approx(-1.5, abs=0.1)
    with pytest.raises(InputError, match="never meet its ground"):
        scene.routed(parse_route("3,0", ["4,0"]))
    with pytest.warns(Go2Warning, match="no ground on 1.. m of the route, from x = 2"):
        scene.routed(parse_route(goals=["3.5,0"]))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.obj", "v 0 0 0\nv 1,5 0 0", "the line 'v 1,5 0 0'"),
        ("a.obj", "v 0 0 0\nf 1 2 3", "a vertex that the file does not have"),
        ("a.obj", "version https://git-lfs", "git lfs pull"),
        ("a.ply", "ply\nformat ascii 1.0\nelement vertex 99000000\nend_header\n", f"limit of {limits.MAX_SCAN:,}"),
        ("a.ply", ply("ascii").decode()[:-8], "too few numbers"),
        ("a.pcd", "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 99000000\nDATA ascii\n", "limit of 10,000,000"),
        ("a.stl", "solid a\nfacet normal 0 0 1\nouter loop", "ends before"),
        ("a.dae", '<!DOCTYPE a [<!ENTITY b "c">]><COLLADA>&b;</COLLADA>', "entity 'b'"),
        ("a.gltf", '{"extensionsRequired": ["EXT_meshopt_compression"]}', "needs EXT_meshopt_compression"),
        ("a.yaml", "{site: gone.obj}", "there is no file gone.obj"),
        ("a.yaml", "{site: a.yaml}", "expected a file that ends in"),
        ("a.yaml", "{sight: a.obj, scale: 1}", "Did you mean 'site'"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(go2, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    go2("trial", f"--scene={name}").refused(name, cause)


def test_a_scene_cannot_copy_a_private_file_into_a_recording(go2, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/key.bin").write_bytes(bytes(100))
    Image.new("L", (8, 8)).save(photo := tmp_path / "private/photo.png")
    (folder := tmp_path / "downloads/site").mkdir(parents=True)
    (folder / "link.bin").symlink_to(tmp_path / "private/key.bin")
    (folder / "notes.txt").write_text("private")
    geometry = f"<geometry><heightmap><uri>file://{photo}</uri></heightmap></geometry>"
    scenes = {
        "up.gltf": json.dumps({"buffers": [{"uri": "../../private/key.bin"}]}),
        "link.gltf": json.dumps({"buffers": [{"uri": "link.bin"}]}),
        "map.yaml": f"{{image: {photo}, resolution: 0.05, origin: [0, 0, 0]}}",
        "a.sdf": f"<sdf><model><link><collision>{geometry}</collision></link></model></sdf>",
        "a.xml": f'<mujoco><asset><hfield name="h" file="{photo}" size="1 1 1 1"/></asset></mujoco>',
    }
    for name, text in scenes.items():
        (folder / name).write_text(text)
        go2("trial", f"--scene={folder / name}").refused("private", "outside its own folders")
    (folder / "text.gltf").write_text(json.dumps({"buffers": [{"uri": "notes.txt"}]}))
    go2("trial", f"--scene={folder / 'text.gltf'}").refused("notes.txt", "not a .bin")
