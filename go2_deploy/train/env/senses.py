"""What a real robot could know: the readings of its flawed and noisy sensors, and the lidar's map."""

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.base.settings import load_settings
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.sim import _sim
from go2_deploy.train.backends.physics import Physics
from go2_deploy.train.contract import PERIOD_S
from go2_deploy.train.env.driver import Driver
from go2_deploy.train.env.dynamics import drawn
from go2_deploy.train.env.gears import Gears
from go2_deploy.train.env.geometry import in_frame, tilted, tilting
from go2_deploy.train.env.injuries import Injuries
from go2_deploy.train.world import Randomisation

_FELT_TIME_S = 0.08
"""How late the controller's estimate of the velocity is taken to be."""


class Proprioception:
    def __init__(self, count: int, ranges: Randomisation, rng: np.random.Generator) -> None:
        self._count = count
        self._ranges = ranges
        self._rng = rng
        self.gears = Gears(count, ranges, rng)
        self.imu_tilt_rad = np.zeros((count, 2))
        self._joint_bias_rad = np.zeros((count, len(JOINTS)))
        self._attitude_bias_rad = np.zeros((count, 2))
        self._felt_velocity = np.zeros((count, 3))

    def reset(self, ids: Indices) -> None:
        rng = self._rng
        count = len(ids)
        self.gears.reset(ids)
        self.imu_tilt_rad[ids] = np.radians(drawn(self._ranges.imu_tilt_deg, (count, 2), rng))
        self._joint_bias_rad[ids] = rng.normal(0, 0.008, (count, len(JOINTS)))
        self._attitude_bias_rad[ids] = rng.normal(0, 0.01, (count, 2))
        self._felt_velocity[ids] = 0

    def _noise(self, size: int, deviation: float, bias: Floats | float = 0.0) -> Floats:
        return (self._rng.normal(0, deviation, (self._count, size)) + bias) * self._ranges.sensor_noise

    def attitude(self, robots: Physics) -> Floats:
        """As the tilted IMU has it, without noise."""
        return tilted(robots.quaternion, self.imu_tilt_rad)

    def situations(self, robots: Physics, driver: Driver, injuries: Injuries, feet_down: Bools) -> _sim.Situations:
        """Call it once a step."""
        self.gears.bear(robots.torque, feet_down)
        self._felt_velocity += (robots.velocity - self._felt_velocity) * PERIOD_S / _FELT_TIME_S
        attitude = tilted(robots.quaternion, self.imu_tilt_rad + self._noise(2, 0.01, self._attitude_bias_rad))
        joint_noise_rad = self._noise(len(JOINTS), 0.004, self._joint_bias_rad)
        return _sim.Situations(
            q=robots.joint_pos + self.gears.error_rad + joint_noise_rad,
            dq=robots.joint_vel + self.gears.winding_speed + self._noise(len(JOINTS), 0.3),
            orientation=attitude,
            gyro=in_frame(tilting(self.imu_tilt_rad), robots.gyro) + self._noise(3, 0.05),
            velocity=in_frame(attitude, self._felt_velocity) + self._noise(3, 0.03),
            swing_height_m=driver.swing_height_m,
            feet_down=feet_down,
            lost=injuries.lost,
            failed=injuries.failed,
        )


class Lidars:
    """The trials' own L1 emulator and mapper, one for each robot."""

    def __init__(self, count: int, ranges: Randomisation, threads: int, rng: np.random.Generator) -> None:
        self._ranges = ranges
        self._rng = rng
        self._settings = _sim.L1Settings(**load_settings().lidar.fields() | {"drift_per_m": ranges.map_drift_per_m})
        self.batch = _sim.LidarBatch(count, threads)

    def reset(self, robot: int) -> None:
        rng = self._rng
        ranges = self._ranges
        seed = int(rng.integers(2**63))
        working = rng.random() >= ranges.no_map_share
        shifted = ranges.map_offset_m and rng.random() < 0.5
        self._settings.height_offset_m = rng.uniform(-1, 1) * ranges.map_offset_m if shifted else 0.0
        turn = _core.Quat.from_angles(*np.radians(drawn(ranges.lidar_tilt_deg, (3,), rng)))
        self._settings.misplaced = _core.Pose(_core.Vec3(*drawn(ranges.lidar_shift_m, (3,), rng)), turn)
        self.batch.reset(robot, self._settings, seed, working)

    def sweep(
        self,
        robots: Physics,
        terrain: _sim.TerrainBatch,
        attitude: Floats,
        height_m: Floats,
        situations: _sim.Situations,
    ) -> None:
        """Adds the maps to the `situations`."""
        poses = np.hstack([robots.position, robots.quaternion])
        legs = robots.capsules[:, robots.is_leg_shape]
        self.batch.sweep(terrain, poses, attitude, legs, robots.position[:, 2] - height_m, situations)
