"""One moment of a run, as users' Python sees it. Each value is made when it is read, since most never are."""

import math
from functools import cached_property

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.run import FALLEN_TILT_RAD
from go2_deploy.robots.catalogue import Robot, robot_of
from go2_deploy.runtime.control.explain import LIMITS
from go2_deploy.runtime.perception import far_scan, obstacles
from go2_deploy.runtime.perception.sight import Sight, elevation_points

MAP_CELLS_X = 32
MAP_CELLS_Y = 20
MAP_CELL_M = 0.05
MAP_CENTRE_M = (0.2, 0.0)
_MAP = _core.MapLayout(
    MAP_CELLS_X,
    MAP_CELLS_Y,
    MAP_CELL_M,
    *MAP_CENTRE_M,
    x_fastest=False,
    channels=[_core.MapChannel(_core.Layer.mean), _core.MapChannel(_core.Layer.unknown)],
)
_DOWN = _core.Vec3(0, 0, -1)


def _xyz(vector: _core.Vec3) -> Floats:
    return np.array((vector.x, vector.y, vector.z))


def _wxyz(turn: _core.Quat) -> Floats:
    return np.array((turn.w, turn.x, turn.y, turn.z))


class Sensors:
    """What the robot itself knows. Joints are in the order of `joint_names`."""

    def __init__(self, time_s: float, status: _core.Status, sight: Sight | None, battery: _core.Health | None) -> None:
        self.time_s = time_s
        self._status = status
        self._sight = sight
        self._battery = battery

    def _seen(self, name: str) -> Sight:
        if self._sight is None:
            raise InputError(
                f"There is no {name} here, since the lidar is off. "
                "It runs for a policy that uses it, and with the setting controller.always_map."
            )
        return self._sight

    @property
    def _robot(self) -> Robot:
        return robot_of(self._status.robot)

    @property
    def joint_names(self) -> tuple[str, ...]:
        return self._robot.joints

    @property
    def joint_pos(self) -> Floats:
        """In rad."""
        return np.array(self._robot.each(self._status.state.q))

    @property
    def joint_vel(self) -> Floats:
        """In rad/s."""
        return np.array(self._robot.each(self._status.state.dq))

    @property
    def joint_torque(self) -> Floats:
        """In N m."""
        return np.array(self._robot.each(self._status.state.torque))

    @property
    def orientation(self) -> Floats:
        """The IMU's quaternion, as w, x, y, z."""
        return _wxyz(self._status.state.orientation)

    @property
    def gravity(self) -> Floats:
        """The unit vector that points down, in the base's frame."""
        return _xyz(self._status.state.orientation.unrotate(_DOWN))

    @property
    def gyro(self) -> Floats:
        """In rad/s, in the base's frame."""
        return _xyz(self._status.state.gyro)

    @property
    def accelerometer(self) -> Floats:
        """In m/s², in the base's frame."""
        return _xyz(self._status.state.accelerometer)

    @property
    def foot_force(self) -> Floats:
        """In N, for FR, FL, RR and RL. A real robot's are uncalibrated."""
        return np.array(self._status.state.foot_force)

    @property
    def position(self) -> Floats:
        """The estimate, in m from where the robot lay at first."""
        return _xyz(self._status.odometry.pose.position)

    @property
    def yaw(self) -> float:
        """The estimate, in rad to the left of how the robot lay at first."""
        return self._status.odometry.pose.orientation.yaw()

    @property
    def velocity(self) -> Floats:
        """The estimate, in m/s in the base's frame."""
        return _xyz(self._status.odometry.velocity)

    @property
    def command(self) -> Floats:
        """vx and vy in m/s and wz in rad/s, after the controller's limits."""
        twist = self._status.command.twist
        return np.array((twist.vx, twist.vy, twist.wz))

    @property
    def height_map(self) -> Floats:
        """The ground's height above the base in m, by cells ahead and to the left. NaN where it is unknown."""
        grid = self._seen("height_map").grid
        heights_m, unknown = _core.sample_window(_MAP, grid, self._status).reshape(2, MAP_CELLS_X, MAP_CELLS_Y)
        return np.where(unknown > 0, np.nan, heights_m)

    @cached_property
    def scan(self) -> Floats:
        """The range in m to what the robot cannot walk over, for each of `scan_angles`. inf is clear, NaN unseen."""
        return self._seen("scan").scan(self._status.odometry)

    @property
    def scan_angles(self) -> Floats:
        """In rad to the left of the heading."""
        return obstacles.BEARINGS_RAD.copy()

    @cached_property
    def scan_far(self) -> Floats:
        """The range in m to the walls, for each of `scan_far_angles`, or NaN."""
        return self._seen("scan_far").scan_far(self._status.odometry)

    @property
    def scan_far_angles(self) -> Floats:
        """In rad to the left of the heading."""
        return far_scan.BEARINGS_RAD.copy()

    @cached_property
    def points(self) -> Floats:
        """The lidar's latest frame, as rows of x, y and z in m in its own frame."""
        sightings = self._seen("points").sightings
        return sightings[-1].cloud.points().astype(float) if sightings else np.empty((0, 3))

    @cached_property
    def points_in_odom(self) -> Floats:
        """The same points in the frame of `position`."""
        sightings = self._seen("points_in_odom").sightings
        return sightings[-1].in_odometry() if sightings else np.empty((0, 3))

    @cached_property
    def elevation_map(self) -> Floats:
        """A row of x, y and z in m for each cell of the map that was measured, in the frame of `position`."""
        return elevation_points(self._seen("elevation_map").grid)

    @property
    def map_state(self) -> str:
        """good, stale, unseen or unused."""
        return self._status.map.name

    @property
    def map_age_s(self) -> float:
        """Of the newest measurement in the map, and so in `scan`."""
        return self._status.map_age_s

    @property
    def map_coverage(self) -> float:
        """The share of the ground ahead that the map knows."""
        return self._status.map_coverage

    def _of_the_battery(self, field: str) -> float:
        health = self._battery or self._status.state.health
        return float(getattr(health, field)) if health.battery_v > 0 else math.nan

    @property
    def battery(self) -> float:
        """The charge, from 0 to 1. This and the next two are NaN if the robot reports no battery."""
        return self._of_the_battery("battery_percent") / 100

    @property
    def battery_voltage(self) -> float:
        """In V."""
        return self._of_the_battery("battery_v")

    @property
    def battery_current(self) -> float:
        """In A."""
        return self._of_the_battery("battery_a")

    @property
    def temperatures(self) -> Floats:
        """The motors', in degrees Celsius."""
        return np.array(self._robot.each(self._status.state.health.temperature_c), float)

    @property
    def mode(self) -> str:
        """passive, standing_up, standing, walking, lying_down, getting_up or emergency."""
        return self._status.mode.name

    @property
    def guard(self) -> str | None:
        """What stopped the robot, in the mode emergency."""
        trip = self._status.trip
        return None if trip == _core.Trip.none else trip.name

    @property
    def driver(self) -> str:
        """Whose turn it is: walk, which is your policy, or fallback, limp or rescue."""
        return self._status.driver.name

    @property
    def limit(self) -> str:
        """Why `command` is not the one that was asked for, as the topic cmd_vel_limit names it, or none."""
        return self._status.command.limit.name

    @property
    def limit_cause(self) -> str:
        """The same in words, as that topic goes on."""
        return LIMITS[self._status.command.limit]

    @property
    def runaway(self) -> str | None:
        """Why the robot was rescued from its policy: speeding, shaking, rocking or straining."""
        cause = self._status.runaway
        return None if cause == _core.Runaway.none else cause.name

    @property
    def failed_joints(self) -> list[str]:
        """The motors that the controller knows to be dead."""
        return self._robot.names_in(self._status.damage.failed)


class State(Sensors):
    """The sensors, and the simulator's ground truth."""

    def __init__(
        self, time_s: float, status: _core.Status, truth: _core.Truth, sight: Sight | None, battery: _core.Health | None
    ) -> None:
        super().__init__(time_s, status, sight, battery)
        self._truth = truth

    def __repr__(self) -> str:
        return f"<State at {self.time_s:.2f} s: {self.mode}, true_position {self.true_position.round(2).tolist()}>"

    @property
    def fallen(self) -> bool:
        """It is stopped by a guard, or tilted so far that a trial would count a fall."""
        return self._status.mode == _core.Mode.emergency or self._truth.base.orientation.tilt() > FALLEN_TILT_RAD

    @property
    def true_position(self) -> Floats:
        """The base's, in m in the scene."""
        return _xyz(self._truth.base.position)

    @property
    def true_orientation(self) -> Floats:
        """The base's quaternion in the scene, as w, x, y, z."""
        return _wxyz(self._truth.base.orientation)

    @property
    def true_yaw(self) -> float:
        """The heading, in rad to the left of the scene's x."""
        return self._truth.base.orientation.yaw()

    @property
    def true_velocity(self) -> Floats:
        """In m/s, in the base's frame."""
        return _xyz(self._truth.base.orientation.unrotate(self._truth.velocity))

    @property
    def true_gyro(self) -> Floats:
        """In rad/s, in the base's frame."""
        return _xyz(self._truth.gyro)
