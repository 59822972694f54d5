"""What can be tested of examples/floors without Nav2. test_nav2.py runs the node itself."""

import math
import runpy

import numpy as np
import pytest
from support import ROOT

from go2_deploy.base.settings import load_settings
from go2_deploy.sim.scene import load_scene

EXAMPLE = ROOT / "examples/floors"
Building = runpy.run_path(str(EXAMPLE / "building.py"))["Building"]


def test_the_way_between_floors_keeps_to_the_scenes_stairs(go2, tmp_path):
    assert go2("scene", "maps", "storeys").status == 0
    building = Building(tmp_path / "maps/floors.yaml")
    scene = load_scene("storeys")
    assert all(path.exists() for path in building.maps.values())
    assert building.way("floor_1", "floor_1") == []
    for z_m, to_z_m in (0, 6.12), (6.12, 0), (3.06, 0):
        for stairs in building.way(building.floor_at(z_m), building.floor_at(to_z_m)):
            assert stairs.from_floor == building.floor_at(z_m)
            for place, onward in zip(stairs.path, stairs.path[1:], strict=False):
                (ground_m,) = scene.ground_under(np.array([[place.x_m, place.y_m, z_m + 0.5]]))
                assert abs(ground_m - z_m) < 0.18
                assert place.yaw_rad == pytest.approx(math.atan2(onward.y_m - place.y_m, onward.x_m - place.x_m))
                z_m = ground_m
        assert z_m == pytest.approx(to_z_m, abs=0.01)


def test_a_goal_that_no_stairs_lead_to_is_refused(tmp_path):
    floors = "[{name: low, z_m: 0, map: a.yaml}, {name: high, z_m: 3, map: b.yaml}]"
    (tmp_path / "floors.yaml").write_text(f"floors: {floors}\nlinks: []")
    building = Building(tmp_path / "floors.yaml")
    with pytest.raises(LookupError, match="no stairs lead from low to high"):
        building.way("low", "high")
    for z_m in 1.5, math.nan:
        with pytest.raises(LookupError, match="no floor is at a height"):
            building.floor_at(z_m)


def test_the_examples_settings_are_those_of_a_real_robot():
    """But for two, since the simulated one has no remote, and nobody declares its damage."""
    ours = load_settings(EXAMPLE / "like_the_robot.yaml")
    real = load_settings({"hardware": {"max_speed": 0.5}}).on_hardware().of_a_real_robot()
    apart = {"require_remote", "damage"}
    assert ours.controller.model_dump(exclude=apart) == real.controller.model_dump(exclude=apart)
    assert (ours.sim, ours.lidar) == (real.sim, real.lidar)
