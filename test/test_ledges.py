"""The ledge stop, on the real lidar and mapper."""

import pytest
from support import ready_rig

from go2_deploy import _core
from go2_deploy.base.settings import load_settings
from go2_deploy.runtime.control.explain import LIMITS

BRINK_M = 1.5


def rig_before(tmp_path, segment, seed=0, ledge_stop=True):
    path = tmp_path / "s.yaml"
    path.write_text(f"segments: [{{type: flat, length_m: {BRINK_M}}}, {segment}, {{type: flat, length_m: 4}}]")
    return ready_rig("student", path, seed, controller={"ledge_stop": ledge_stop})


def drive(rig, vx, seconds):
    """The limits that were met, and the farthest that the base came."""
    limits, farthest_m, until_s = set(), 0, rig.status().state_time_s + seconds
    while rig.status().state_time_s < until_s:
        rig.drive(_core.VelocityCommand(_core.Twist(vx)))
        limits.add(rig.status().command.limit)
        farthest_m = max(farthest_m, rig.truth().base.position.x)
    return limits, farthest_m


@pytest.mark.parametrize(("seed", "drop_m"), [(0, 0.5), (1, 0.5), (2, 1)])
def test_it_stops_at_the_brink_says_why_and_backs_away(tmp_path, seed, drop_m):
    rig = rig_before(tmp_path, f"{{type: trench, length_m: 5, depth_m: {drop_m}}}", seed)
    _, farthest_m = drive(rig, 0.5, 6)
    assert BRINK_M - 0.7 < farthest_m < BRINK_M - 0.25
    assert "ledge" in LIMITS[rig.status().command.limit]
    drive(rig, -0.4, 2)
    assert rig.truth().base.position.x < farthest_m - 0.5 and rig.status().mode == _core.Mode.walking


def test_it_is_a_setting_that_a_real_robot_has(tmp_path):
    rig = rig_before(tmp_path, "{type: trench, length_m: 5, depth_m: 0.5}", ledge_stop=False)
    assert drive(rig, 0.5, 4)[1] > BRINK_M
    assert not load_settings().controller.ledge_stop and load_settings().on_hardware().controller.ledge_stop


@pytest.mark.parametrize("rise_m", [-0.18, 0.15])
def test_stairs_are_no_ledge(tmp_path, rise_m):
    limits, farthest_m = drive(rig_before(tmp_path, f"{{type: stairs, steps: 4, rise_m: {rise_m}}}"), 0.5, 8)
    assert _core.Limit.ledge not in limits and farthest_m > 3.2
