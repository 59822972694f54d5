"""Scans and recordings as scenes."""

import json
import subprocess
import sys

import numpy as np
import pytest
from manifold3d import CrossSection
from scans import (
    UPSTAIRS_M,
    as_mesh,
    block,
    building,
    cloud_of,
    estate,
    ground_errors_m,
    scanned_mesh,
    turned,
    write_pcd,
)

from go2_deploy.base.places import parse_route
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.trial import run_trial
from go2_deploy.sim import scenery
from go2_deploy.sim.occupancy import CELL_M, occupancy
from go2_deploy.sim.scene import load_scene
from go2_deploy.sim.sites import placing
from go2_deploy.sim.sites.scan.polygons import convex_cover

YAW_RAD = 0.5


def flight():
    solid = block((-1, -0.7, -0.1), (3.7, 0.7, 0))
    for step in range(6):
        solid += block((1 + 0.28 * step, -0.7, 0), (3.7, 0.7, 0.16 * (step + 1)))
    return solid


def runs(path, goal_m, count=2, **more):
    return run_trial(str(path), seeds=range(count), route={"goal_m": goal_m}, **more)["runs"]


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    """With specks in the air, and a hole in the upper floor where nothing was seen."""
    points = cloud_of(building(), 100_000, 0.005)
    points = points[np.linalg.norm(points - [5.5, 1, UPSTAIRS_M], axis=1) > 0.08]
    specks = np.random.default_rng(0).uniform((-1, -1, 0.1), (1, 1, 1), (20, 3))
    folder = tmp_path_factory.mktemp("scan")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        return load_scene(write_pcd(folder / "house.pcd", turned(np.vstack([points, specks]), YAW_RAD)))


def test_a_cloud_of_two_storeys_keeps_its_ground_to_a_centimetre(house):
    assert np.mean(np.abs(ground_errors_m(house, building(), YAW_RAD)) < 0.01) > 0.99
    places = [(5.5, 1, 3), (5.5, 1, 1), (4.75, 0, 1), (2.2, 0, 3), (2, -2.2, 1)]
    assert house.ground_under(turned(places, YAW_RAD)) == pytest.approx([UPSTAIRS_M, 0, 0.03, 0.8, 0.267], abs=0.01)


def test_a_cloud_has_its_walls_and_its_door_on_the_map_and_in_a_recording(house):
    cells, corner = occupancy(house, 0.25)

    def blocked(x, ys):
        columns, rows = ((turned([(x, y, 0) for y in ys], YAW_RAD)[:, :2] - corner) / CELL_M).astype(int).T
        return cells[rows, columns].any()

    assert blocked(0.8, np.arange(1.9, 2.2, 0.02))
    assert not any(blocked(x, np.arange(-1.5, 2.7, 0.05)) for x in (-0.25, 0, 0.25))
    assert scenery.of(house).ngeom == len(house.terrain_geoms())


def test_noisy_stairs_are_crossed_much_as_exact_ones_are(tmp_path):
    as_mesh(flight()).export(tmp_path / "exact.stl")
    scanned_mesh(flight(), 0.06, 0.005).export(tmp_path / "scanned.stl")
    exact, scanned = (runs(tmp_path / f"{name}.stl", (3.2, 0)) for name in ("exact", "scanned"))
    assert all(run["passed"] for run in scanned)
    assert sum(run["kicks"] for run in scanned) <= sum(run["kicks"] for run in exact) + 6


def test_a_scanned_mesh_in_an_mjcf_is_simplified_too(tmp_path):
    scanned_mesh(flight(), 0.06, 0.005).export(tmp_path / "a.obj")
    (tmp_path / "a.xml").write_text(
        '<mujoco><asset><mesh file="a.obj" inertia="shell"/></asset>'
        '<worldbody><geom type="mesh" mesh="a"/></worldbody></mujoco>'
    )
    scene = load_scene(str(tmp_path / "a.xml"))
    assert len(scene.terrain_geoms()) < 200
    assert np.mean(np.abs(ground_errors_m(scene, flight(), margin_m=0.04)) < 0.01) > 0.99


def test_a_cloud_is_climbed_in_physx_and_then_comes_from_the_cache(tmp_path, monkeypatch):
    pytest.importorskip("sapien")
    path = write_pcd(tmp_path / "a.pcd", cloud_of(flight(), 20_000, 0.005))
    first = load_scene(path)
    monkeypatch.setattr(placing, "_made", None)
    assert load_scene(path).sha256() == first.sha256()
    assert runs(path, (3.2, 0), 1, config={"sim": {"engine": "physx"}})[0]["outcome"] == "crossed"


def test_uneven_ground_is_kept_to_a_centimetre(tmp_path):
    def height_m(places):
        return 0.04 * np.sin(3 * places[:, 0]) * np.cos(2.5 * places[:, 1]) + 0.1 * places[:, 0]

    rng = np.random.default_rng(0)
    places = rng.uniform(-1.5, 1.5, (20_000, 2))
    points = np.column_stack([places, height_m(places)]) + rng.normal(0, 0.003, (len(places), 3))
    scene = load_scene(write_pcd(tmp_path / "a.pcd", points))
    probes = 0.9 * places[:1000]
    errors_m = np.array(scene.ground_under((x, y, 1) for x, y in probes)) - height_m(probes)
    assert np.mean(np.abs(errors_m) < 0.01) > 0.99


def test_a_cloud_that_is_too_sparse_is_refused(tmp_path):
    with pytest.raises(InputError, match="too sparse, or not in metres"):
        load_scene(write_pcd(tmp_path / "a.pcd", 10 * cloud_of(flight(), 2000, 0)))


@pytest.mark.parametrize("seed", range(10))
def test_convex_polygons_cover_a_shape_and_no_more(seed):
    angles_rad = np.linspace(0, 2 * np.pi, 25)[:-1]
    circle = np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])
    radii_m = np.random.default_rng(seed).uniform(1, 2, (24, 1))
    rings = [circle * radii_m, circle * radii_m / 3]
    shape = CrossSection.even_odd(rings)
    pieces = [CrossSection.even_odd([polygon]) for polygon in convex_cover(rings, rings)]
    assert all(piece.hull().area() == pytest.approx(piece.area(), abs=1e-6) for piece in pieces)
    union = sum(pieces[1:], pieces[0])
    assert (union - shape).area() < 1e-4 and (shape.offset(-0.04) - union).area() < 1e-3


def test_a_recording_is_tried_again_on_the_ground_that_the_robot_saw(go2):
    assert go2("trial", "--scene=stairs_up", "--runs=1", "--record=walk.mcap").status == 0
    scene = load_scene("walk.mcap").routed(parse_route())
    start = np.array([scene.origin.x_m, scene.origin.y_m])
    places = np.linspace(start, scene.route_m()[-1], 400)
    heights_m = np.array(scene.ground_under((x, y, 3) for x, y in places))
    rises_m = np.diff(heights_m)
    assert rises_m[np.abs(rises_m) > 0.08] == pytest.approx([0.15] * 8, abs=0.04)
    assert heights_m[-1] - heights_m[0] == pytest.approx(1.2, abs=0.05)
    assert go2("trial", "--scene=walk.mcap", "--runs=1").status == 0


def test_a_recording_with_no_map_is_refused(go2):
    go2("trial", "--scene=flat", "--goal=0.5,0", "--policy=blind", "--runs=1", "--record=walk.mcap")
    go2("trial", "--scene=walk.mcap").refused("walk.mcap", "no map")


MEASURE = """
import json, sys, time
from go2_deploy.evaluation.trials.trial import load_scene, run_trial
began_s = time.process_time()
load_scene(sys.argv[1])
load_s = time.process_time() - began_s
[peak_kb] = [line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")]
[run] = run_trial(sys.argv[1], seeds=[0], route={"goal_m": (5.2, 0)})["runs"] if sys.argv[2:] else [{}]
trial_s = time.process_time() - began_s - load_s
print(json.dumps(run | {"load_s": load_s, "peak_gb": int(peak_kb) / 1e6, "trial_s": trial_s}))
"""


@pytest.mark.long
@pytest.mark.parametrize("kind", ["points", "triangles"])
def test_a_scan_of_two_million_loads_in_bounds_and_keeps_real_time(tmp_path, kind):
    """By CPU time, in processes of their own."""
    if kind == "points":
        path = write_pcd(tmp_path / "a.pcd", cloud_of(estate(), 2_000_000, 0.005))
    else:
        mesh = scanned_mesh(estate(), 0.041, 0.005)
        assert len(mesh.faces) >= 2_000_000
        mesh.export(path := str(tmp_path / "a.ply"))
        print(len(mesh.faces), "triangles")
    first, again = (
        json.loads(subprocess.check_output([sys.executable, "-c", MEASURE, path, *more])) for more in ([], ["run"])
    )
    print(first, {key: again[key] for key in ("load_s", "trial_s", "duration_s", "kicks")})
    assert first["load_s"] < 120 and first["peak_gb"] < 3 and again["load_s"] < 2
    assert again["outcome"] == "crossed" and again["trial_s"] - again["load_s"] < again["duration_s"]
    assert np.mean(np.abs(ground_errors_m(load_scene(path), estate())) < 0.01) > 0.99
