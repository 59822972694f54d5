import math

import numpy as np
import pytest
from support import SHARED, needs_shared

from go2_deploy.base import resources
from go2_deploy.sim.occupancy import CELL_M, occupancy
from go2_deploy.sim.scene import build_scene, load_scene
from go2_deploy.sim.terrain import Terrain


def heights(scene, xs, y=0.0):
    return np.array(scene.ground_under((x, y, 50) for x in xs))


def built(*segments, **keys):
    return build_scene(Terrain.model_validate({"segments": list(segments)} | keys).spec(), resources.CONFIG_DIR)


@pytest.mark.parametrize("name", resources.shipped("scenes"))
def test_every_shipped_scene_has_a_start_and_a_goal(name):
    scene = load_scene(name)
    assert scene.ground_under([(0, 0, 2)]) == pytest.approx([0])
    assert math.hypot(*scene.route_m()[-1]) > 0.5


def test_generated_terrain_has_its_stated_sizes():
    treads = 1.625 + 0.25 * np.arange(8)
    assert heights(load_scene("stairs_up"), treads) == pytest.approx(0.15 * np.arange(1, 9))
    assert heights(load_scene("stairs_down"), treads) == pytest.approx(-0.15 * np.arange(1, 9))
    along = np.arange(0, 6, 0.01)
    assert heights(load_scene("kerb"), along).max() == pytest.approx(0.12)
    assert heights(load_scene("thresholds"), along).max() == pytest.approx(0.05)
    assert np.diff(heights(load_scene("ramp"), along)).max() == pytest.approx(0.01 * math.tan(math.radians(20)))
    assert 0.035 < np.abs(heights(load_scene("rough"), along)).max() <= 0.05
    assert load_scene("route").route_m() == [pytest.approx((34.5, 0))]


def test_nosings_open_risers_and_turns():
    flat = {"type": "flat", "length_m": 1}
    scene = built(
        flat, {"type": "stairs", "steps": 3, "nosing_m": 0.03, "open_risers": True}, {"type": "turn"}, flat, width_m=1
    )
    assert heights(scene, [0.96, 0.98]) == pytest.approx([0, 0.15])
    assert scene.ground_under([(1.4, 0, 0.2)]) == pytest.approx([0])
    assert scene.route_m() == [pytest.approx((2, 0)), pytest.approx((2, 1.5))]
    assert heights(scene, [2, 2.6], y=1.2) == pytest.approx([0.45, 0])


def test_a_users_mesh_and_height_field_are_solid(tmp_path):
    (tmp_path / "my scene.xml").write_text("""<mujoco><asset>
      <mesh name="m" vertex="0 -1 0  0 1 0  1 -1 0  1 1 0  1 -1 .2  1 1 .2"/>
      <hfield name="h" nrow="2" ncol="2" size=".5 1 .1 .1" elevation="0 1 0 1"/></asset><worldbody>
      <geom type="plane" size="0 0 1"/><geom type="mesh" mesh="m" pos="1 0 0" group="4"/>
      <geom type="hfield" hfield="h" pos="3.5 0 0"/></worldbody></mujoco>""")
    assert heights(load_scene(str(tmp_path / "my scene.xml")), [1.5, 3.5]) == pytest.approx([0.1, 0.05], abs=1e-6)


@needs_shared
@pytest.mark.parametrize("name", ["scene.xml", "scene_terrain.xml"])
def test_unitrees_scenes_bring_their_own_robot(name):
    scene = load_scene(str(SHARED / "unitree_go2" / name))
    assert scene.model.njnt == 13
    assert heights(scene, [1.2])[0] > 0.05


def test_the_occupancy_map_has_walls_and_brinks_but_no_stairs():
    cells, corner = occupancy(load_scene("building"), 0.25)

    def blocked(x, y):
        column, row = int((x - corner[0]) / CELL_M), int((y - corner[1]) / CELL_M)
        return cells[row - 1 : row + 2, column - 1 : column + 2].any()

    assert blocked(1.7, 1.5) and blocked(6.5, -0.8)
    assert not any(blocked(x, y) for x, y in [(1.7, 0), (4.45, 0), (5.05, 0), (4.5, 2.4), (6.3, 1)])
