"""The lidar's whole cloud, and what can be made of it."""

import math

import numpy as np
import pytest
from kiss_icp.config import KISSConfig
from kiss_icp.kiss_icp import KissICP
from support import xyz

from go2_deploy import _core
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import Lineup
from go2_deploy.runtime.perception import far_scan
from go2_deploy.sim import _sim
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import load_scene

HALL = "rooms: [{x_m: [-3, 9], y_m: [-3, 9], height_m: 3}]"


def clouds(scene, seed=0, steer=lambda _: _core.Twist(), **lidar):
    """Each cloud as the bridge gets it, with the robot, until `steer` gives nothing."""
    settings = load_settings({"lidar": {"outage_s": [0, 0]} | lidar})
    plant = make_plant(load_scene(str(scene)), settings.sim, seed)
    rig = LockstepRig(plant, Lineup(load_bundle("blind")), settings, seed)
    rig.bring_up()
    sensor = _sim.L1Emulator(_sim.L1Settings(**settings.lidar.fields() | {"latency_s": _core.Interval(0, 0)}), seed)
    while twist := steer(rig.truth().base):
        rig.lockstep.command(_core.VelocityCommand(twist))
        rig.advance(0.02)
        status = rig.status()
        sensor.sweep(status.state_time_s, plant, status.odometry.pose, status.state.q)
        if sensor.deliver(status.state_time_s):
            yield sensor.cloud(), rig


def gathered(scene, count=15, **lidar):
    return np.vstack(
        [_core.raw_cloud(c).points() for (c, _), _ in zip(clouds(scene, **lidar), range(count), strict=False)]
    )


@pytest.mark.parametrize(
    ("away_m", "shade", "range_m", "seen"),
    [(18, 1, 20, True), (18, 0.1, 20, False), (9, 0.1, 20, True), (25, 1, 20, False), (25, 1, 30, True)],
)
def test_a_wall_is_seen_as_far_as_the_manual_says(tmp_path, away_m, shade, range_m, seen):
    wall = f'<geom type="box" pos="{away_m + 0.4} 0 0" size="0.1 9 9" rgba="{shade} {shade} {shade} 1"/>'
    (tmp_path / "s.xml").write_text(f'<mujoco><worldbody><geom type="plane" size="0 0 1"/>{wall}</worldbody></mujoco>')
    points = gathered(tmp_path / "s.xml", 6, range_m=range_m)
    on_wall = points[np.linalg.norm(points[:, :3], axis=1) > away_m - 0.1]
    assert (len(on_wall) > 10) == seen
    assert not seen or on_wall[:, 4].max() == pytest.approx(255 * shade, rel=0.1)


def test_the_raw_cloud_is_skewed_by_a_turn_and_has_the_times_to_undo_it(tmp_path):
    (tmp_path / "s.yaml").write_text(HALL)
    turning = clouds(tmp_path / "s.yaml", steer=lambda _: _core.Twist(0, 0, 1))
    cloud = next(cloud for number, (cloud, _) in enumerate(turning) if number == 21)
    raw, straight = _core.raw_cloud(cloud), cloud.points()
    points = raw.points()
    assert (
        points[0, 3] == 0
        and (np.diff(points[:, 3]) >= 0).all()
        and raw.stamp_s + points[-1, 3] == pytest.approx(cloud.time_s, abs=1e-3)
    )
    far = np.linalg.norm(straight, axis=1) > 2.5
    skew_rad = np.linalg.norm(points[far, :3] - straight[far], axis=1) / np.linalg.norm(straight[far], axis=1)
    assert skew_rad == pytest.approx(points[-1, 3] - points[far, 3], abs=0.035) and skew_rad.max() > 0.03


def test_the_far_scan_has_the_walls_and_neither_the_floor_nor_the_stairs(tmp_path):
    (tmp_path / "s.yaml").write_text(HALL + "\nrows: [{from_m: [1.5, 0], segments: [{type: stairs, steps: 2}]}]")
    scan = far_scan.FarScan()
    for (cloud, rig), _ in zip(clouds(tmp_path / "s.yaml"), range(8), strict=False):
        scan.follow(rig.status())
        scan.add(cloud, rig.status().odometry.ground_z)
    ranges_m, base = scan.ranges(rig.status().odometry.pose), rig.truth().base
    seen, angles = np.isfinite(ranges_m), far_scan.BEARINGS_RAD + base.orientation.yaw()
    ends = (np.array(xyz(base.position)[:2]) + (ranges_m * [np.cos(angles), np.sin(angles)]).T)[seen]
    assert seen.sum() > 80 and ranges_m[seen].max() > 9
    assert np.mean(np.abs(np.abs(ends - 3).max(axis=1) - 5.95) < 0.15) > 0.93


def lap_errors(folder, seed, radius_m=3.5, speed=0.6):
    """The greatest level and vertical errors of kiss-icp, as shares of the lap. It gets nothing but the raw cloud."""
    (folder / "s.yaml").write_text("rooms: [{x_m: [-6, 6], y_m: [-2.5, 9.5], height_m: 3}]")
    config, lap_m = KISSConfig(), math.tau * radius_m
    config.data.min_range, config.data.max_range, config.mapping.voxel_size = 1.2, 20, 0.3
    config.adaptive_threshold.initial_threshold, config.registration.max_num_threads = 0.3, 1
    odometry, first, errors_m, waiting = KissICP(config), None, [], []
    speeds = (speed * min(step / 150, 1) for step in range(1, 75 + round(lap_m / speed / 0.02)))
    twists = (_core.Twist(each, 0, each / radius_m) for each in speeds)
    for cloud, rig in clouds(folder / "s.yaml", seed, lambda _: next(twists, None)):
        raw, base, mounting = _core.raw_cloud(cloud), rig.truth().base, _core.LIDAR_MOUNTING
        waiting.append(raw.points()[:, :4] + np.array([0, 0, 0, raw.stamp_s]))
        if len(waiting) == 10:  # one cloud has too few points on the walls
            points, waiting = np.vstack(waiting), []
            odometry.register_frame(points[:, :3].copy(), points[:, 3].copy())
            true = _core.Pose(base.apply(mounting.position), base.orientation * mounting.orientation)
            first = first or true
            errors_m.append(np.subtract(xyz(first.apply(_core.Vec3(*odometry.last_pose[:3, 3]))), xyz(true.position)))
    x, y, z = np.array(errors_m).T
    return np.hypot(x, y).max() / lap_m, np.abs(z).max() / lap_m


def test_kiss_icp_tracks_a_lap_of_a_hall(tmp_path):
    assert lap_errors(tmp_path, 0)[0] < 0.02
