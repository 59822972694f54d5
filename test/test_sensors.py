"""`Sensors` has what a ROS node gets."""

from types import SimpleNamespace

import numpy as np
import pytest
from support import DOMAIN, eventually, needs_ros

from go2_deploy import InputError, Simulation, _core
from go2_deploy.base.settings import load_settings
from go2_deploy.runtime.perception import far_scan, obstacles

OF_THE_LIDAR = ("scan", "scan_far", "points", "points_in_odom", "elevation_map", "height_map")
BY_A_WALL = {"start": {"x_m": 1.7, "y_m": 1.2}}


def test_a_state_that_is_read_late_has_the_values_of_its_own_moment():
    sim = Simulation("office", route=BY_A_WALL)
    at_once = [{name: getattr(state, name) for name in OF_THE_LIDAR} for state in (sim.step(wz=1) for _ in range(40))]
    sim.reset()
    kept = [sim.step(wz=1) for _ in range(40)]
    sim.reset(5)
    sim.close()
    for state, values in zip(kept[::-1], at_once[::-1], strict=True):
        for name, value in values.items():
            np.testing.assert_array_equal(getattr(state, name), value, name)
    assert not any(np.array_equal(at_once[0][name], at_once[-1][name], equal_nan=True) for name in OF_THE_LIDAR)


def test_the_scans_and_the_points_lie_on_the_wall_and_are_made_only_when_read(monkeypatch):
    with monkeypatch.context() as patch:
        for module, name in ((obstacles, "scan_ranges"), (far_scan, "ranges"), (far_scan, "_moved")):
            patch.delattr(module, name)
        sim = Simulation("office", route=BY_A_WALL)
        state = [sim.step(wz=0.8) for _ in range(30)][-1]
    wall_m = 2.95 - state.true_position[0]
    for ranges_m, angles in ((state.scan, state.scan_angles), (state.scan_far, state.scan_far_angles)):
        bearings = angles + state.true_yaw
        assert np.nanmedian((ranges_m * np.cos(bearings))[abs(bearings) < 0.3]) == pytest.approx(wall_m, abs=0.07)
    x, y, z = (state.points_in_odom - state.position).T
    assert np.median(x[(x > 0.5) & (abs(y) < 0.4) & (z > -0.1)]) == pytest.approx(wall_m, abs=0.05)


def test_the_battery_drains_as_the_live_simulators_does():
    sim = Simulation(policy="blind")
    first = sim.state
    states = [sim.step(vx=1) for _ in range(150)]
    readings = states[24::25]  # each is of the half second before it
    spent_j = sum(-each.battery_voltage * each.battery_current * 0.5 for each in readings)
    drained = (first.battery_voltage - states[-1].battery_voltage) / 7  # in volts from full to empty
    assert first.battery == 1 and spent_j / sim.time_s > 80
    assert drained * 236 * 3600 == pytest.approx(spent_j, rel=0.01)


def test_without_the_lidar_the_error_names_the_setting():
    state = Simulation(policy="blind").state
    assert state.map_state == "unused"
    for name in OF_THE_LIDAR:
        with pytest.raises(InputError, match=f"no {name} here.*always_map"):
            getattr(state, name)
    assert np.isinf(Simulation(policy="blind", config={"controller": {"always_map": True}}).state.scan).any()


@needs_ros
def test_a_state_equals_the_ros_topics(ros, tmp_path):
    """The bridge's publishers get the reports of a lockstep run, and the maps and clouds that its recording gets."""
    from sensor_msgs.msg import BatteryState, LaserScan, PointCloud2
    from std_msgs.msg import Header, String

    from go2_deploy.ros import diagnostics, messages, parameters, terrain
    from go2_deploy.ros.state import State

    config = {"controller": {"max_drop_height_m": 0.1}}
    scene = tmp_path / "drop.yaml"
    scene.write_text(
        "rooms: [{x_m: [-3, 4], y_m: [-1, 3]}]\nsegments: [{type: flat, length_m: 1}, {type: stairs, rise_m: 0.2}]"
    )
    sim = Simulation(scene, config=config, record=tmp_path / "run.mcap")
    rig = sim._rig
    rig._recording = None  # so that the clouds are left for us
    declared = parameters.Parameters(ros.node, load_settings(config).controller)
    stamps = messages.Stamps(ros.node)
    of_lidar = terrain.Terrain(ros.node, declared, stamps, DOMAIN)
    commands = SimpleNamespace(limit_of=lambda command: command.limit)
    of_robot = State(ros.node, declared, commands, stamps, {}, "")
    kinds = {"scan": LaserScan, "scan_far": LaserScan, "lidar/points": PointCloud2, "elevation_map": PointCloud2}
    kinds |= {"battery": BatteryState, "cmd_vel_limit": String}
    heard = {topic: ros.listen(kind, topic) for topic, kind in kinds.items()}
    eventually(lambda: all(each.wanted for each in (of_lidar._scan, of_lidar._far, of_lidar._points)))
    eventually(lambda: all(each.wanted for each in (of_lidar._elevation, of_robot._battery, of_robot._limit)))

    frames = 0
    for step in range(1000):
        rig.lockstep.command(_core.VelocityCommand(_core.Twist(0.3, 0, 0.8)))
        rig.advance(_core.STEP_S)
        telemetry = _core.Telemetry(status=rig.status())
        clouds = rig.lockstep.take_clouds()
        cloud = clouds[0] if clouds and step > 100 else None  # the bridge needs the poses from before a cloud
        update = _core.MapUpdate(0, rig.grid()) if cloud else None
        of_lidar._stream = SimpleNamespace(poll=lambda update=update: update, cloud=cloud)
        of_lidar.publish(telemetry)
        frames += bool(cloud)
        if frames == 10:
            break
    state = sim._observe(rig)
    sim._sensor_feed._cells.report(telemetry.status.state.health)  # as the live simulator does
    of_robot.publish(telemetry.status)
    of_robot.publish_slowly(telemetry.status)
    eventually(lambda: [len(each) for each in heard.values()] == [10, 10, 10, 10, 1, 1])

    for name in ("scan", "scan_far"):
        scan = heard[name][-1]
        assert np.isfinite(scan.ranges).sum() > 20
        np.testing.assert_allclose(scan.ranges, getattr(state, name), atol=1e-5)
        angles = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
        np.testing.assert_allclose(angles, getattr(state, f"{name}_angles"), atol=1e-5)
    for topic, points in (("lidar/points", state.points), ("elevation_map", state.elevation_map)):
        assert len(points) > 200
        np.testing.assert_array_equal(np.frombuffer(heard[topic][-1].data, "<f4"), points.astype("<f4").ravel())
    battery = heard["battery"][-1]
    ours = (state.battery, state.battery_voltage, state.battery_current)
    assert (battery.percentage, battery.voltage, battery.current) == pytest.approx(ours) and state.battery > 0
    assert heard["cmd_vel_limit"][-1].data == f"{state.limit}: {state.limit_cause}"
    report = diagnostics.diagnostics(Header(), telemetry, [], {})
    of_map, motors = report.status[1:3]
    assert of_map.message == state.map_state == "good"
    assert [float(each.value) for each in of_map.values] == pytest.approx(
        [state.map_age_s, state.map_coverage], abs=1e-3
    )
    assert [float(each.value) for each in motors.values] == state.temperatures.tolist() and state.temperatures.all()
