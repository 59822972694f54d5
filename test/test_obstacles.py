"""The scan leaves out what the robot can climb, and marks walls and brinks."""

import numpy as np
import pytest
from support import ready_rig

from go2_deploy import _core
from go2_deploy.runtime.perception.obstacles import BEARINGS_RAD, scan_ranges


def ranges_ahead(tmp_path, segment, stop_at_m):
    """Straight ahead, at each moment of walking up to `stop_at_m`, on the real lidar and mapper."""
    (tmp_path / "s.yaml").write_text(
        f"segments: [{{type: flat, length_m: 1.5}}, {segment}, {{type: flat, length_m: 1}}]"
    )
    rig, seen = ready_rig("student", tmp_path / "s.yaml", lidar={"outage_s": [0, 0]}), []
    while (x := rig.truth().base.position.x) < stop_at_m:
        rig.drive(_core.VelocityCommand(_core.Twist(0.5)))
        seen.append(
            x + scan_ranges(rig.lockstep.grid(), rig.status().odometry, _core.Abilities())[np.abs(BEARINGS_RAD) < 0.2]
        )
    return np.array(seen)


@pytest.mark.parametrize(
    "segment",
    [
        "{type: stairs}",
        "{type: stairs, rise_m: -0.18, tread_m: 0.28}",
        "{type: ramp}",
        "{type: bar, height_m: 0.2, length_m: 1}",
    ],
)
def test_what_it_can_take_is_clear(tmp_path, segment):
    assert np.isfinite(ranges_ahead(tmp_path, segment, 2.2)).mean() < 0.01


@pytest.mark.parametrize(
    ("segment", "from_m"),
    [("{type: bar, height_m: 0.5, length_m: 1}", 0.6), ("{type: stairs, steps: 1, rise_m: -0.8}", 1.05)],
)
def test_a_wall_and_a_brink_are_marked_where_they_are(tmp_path, segment, from_m):
    beams = ranges_ahead(tmp_path, segment, from_m)[-1]
    assert np.isfinite(beams).mean() > 0.8
    assert beams[np.isfinite(beams)] == pytest.approx(1.5, abs=0.15)


@pytest.mark.parametrize("flight", ["rise_m: 0.18, tread_m: 0.28", "rise_m: -0.2, tread_m: 0.25"])
def test_no_beam_marks_a_flight_that_the_robot_is_on(tmp_path, flight):
    (tmp_path / "s.yaml").write_text(f"segments: [{{type: flat, length_m: 1}}, {{type: stairs, steps: 10, {flight}}}]")
    rig = ready_rig("student", tmp_path / "s.yaml")
    for _ in range(130):
        rig.drive(_core.VelocityCommand(_core.Twist(0.5)))
        base = rig.truth().base
        ranges_m = scan_ranges(rig.lockstep.grid(), rig.status().odometry, _core.Abilities(gap_m=0.2))
        marked = np.isfinite(ranges_m)
        aside_m = base.position.y + ranges_m[marked] * np.sin(base.orientation.yaw() + BEARINGS_RAD[marked])
        assert (np.abs(aside_m) > 1.1).all()  # its sides are at 1.5 m
    assert base.position.x > 3


@pytest.mark.parametrize("depth_m", [0.2, 0.5])
def test_a_trench_is_not_taken_for_stairs(tmp_path, depth_m):
    beams = ranges_ahead(tmp_path, f"{{type: trench, length_m: 0.3, depth_m: {depth_m}}}", 0.95)[-1]
    assert beams == pytest.approx(1.5, abs=0.15)


def test_the_top_of_a_flight_is_no_obstacle(tmp_path):
    assert not np.isfinite(ranges_ahead(tmp_path, "{type: stairs, steps: 4}, {type: flat, length_m: 2}", 3)).any()


def test_level_ground_is_clear_and_ground_that_was_not_seen_is_not(tmp_path):
    assert np.isinf(ranges_ahead(tmp_path, "{type: flat, length_m: 3}", 1)[-20:]).mean() > 0.9
    (tmp_path / "s.yaml").write_text(
        "rows: [{from_m: [-2, 0], floor_m: 0.6, width_m: 1.6, segments: [{type: flat, length_m: 9}]}]"
    )
    rig = ready_rig("student", tmp_path / "s.yaml")
    while rig.truth().base.position.x < 1:
        rig.drive(_core.VelocityCommand(_core.Twist(0.5)))
        ranges_m = scan_ranges(rig.lockstep.grid(), rig.status().odometry, _core.Abilities())
        assert not np.isinf(ranges_m[np.abs(np.sin(BEARINGS_RAD)) > 0.8]).any()


def test_a_wall_from_an_earlier_visit_is_not_marked():
    heights, grid = np.zeros((64, 64, 3), np.int16), _core.Grid(_core.Vec3(-1.6, -1.6, 0))
    heights[:, 52] = 500

    def ahead(wall_age_ms):
        grid.set_cells(heights.reshape(-1, 3), np.where(heights[..., 0], wall_age_ms, 0).astype(np.uint16).ravel())
        return scan_ranges(grid, _core.Odometry(_core.Pose(_core.Vec3(0, 0, 0.3))), _core.Abilities())[
            len(BEARINGS_RAD) // 2
        ]

    assert ahead(2_000) == pytest.approx(1, abs=0.05) and not np.isfinite(ahead(20_000))
