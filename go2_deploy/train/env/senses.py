"""What a real robot could know: noisy proprioception, its history, and the lidar's map."""

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.base.settings import load_settings
from go2_deploy.policy.for_core import map_layout
from go2_deploy.sim import _sim
from go2_deploy.train import contract
from go2_deploy.train.backends.physics import Physics
from go2_deploy.train.env.driver import Driver
from go2_deploy.train.env.geometry import gravity_in_body
from go2_deploy.train.recipe import Randomisation

_FELT_TIME_S = 0.08


class Proprioception:
    def __init__(self, count: int, noise_scale: float, rng: np.random.Generator) -> None:
        self._count, self._noise_scale, self._rng = count, noise_scale, rng
        self._joint_bias, self._gravity_bias = np.zeros((count, 12)), np.zeros((count, 3))
        self._felt_velocity = np.zeros((count, 2))
        self._history: Floats = np.zeros((count, contract.HISTORY, contract.PROPRIO_SIZE), dtype=np.float32)

    def reset(self, ids: Indices) -> None:
        self._joint_bias[ids] = self._rng.normal(0, 0.008, (len(ids), 12))
        self._gravity_bias[ids] = self._rng.normal(0, 0.01, (len(ids), 3))
        self._felt_velocity[ids] = 0

    def _noise(self, size: int, deviation: float, bias: Floats | float = 0.0) -> Floats:
        return (self._rng.normal(0, deviation, (self._count, size)) + bias) * self._noise_scale

    def felt_speed(self, robots: Physics) -> Floats:
        """Stands for the controller's estimate, which is late and noisy. Call it once a step."""
        self._felt_velocity += (robots.velocity[:, :2] - self._felt_velocity) * contract.PERIOD_S / _FELT_TIME_S
        return np.asarray(np.linalg.norm(self._felt_velocity + self._noise(2, 0.03), axis=1))

    def frame(self, robots: Physics, driver: Driver, last_action: Floats, gait_phase: Floats, lost: Bools) -> Floats:
        return contract.proprioception(
            base_ang_vel=robots.gyro + self._noise(3, 0.05),
            projected_gravity=gravity_in_body(robots.quaternion) + self._noise(3, 0.01, self._gravity_bias),
            velocity_command=driver.command,
            joint_pos=(robots.joint_pos - contract.DEFAULT_POSE_RAD + self._noise(12, 0.004, self._joint_bias)) * ~lost,
            joint_vel=(robots.joint_vel + self._noise(12, 0.3)) * ~lost,
            last_action=last_action,
            gait_phase=gait_phase,
            swing_height=driver.swing_height_m[:, None],
        )

    def history(self, frame: Floats, fresh: Bools) -> Floats:
        self._history = np.concatenate([self._history[:, 1:], frame[:, None]], axis=1)
        self._history[fresh] = frame[fresh, None]
        return self._history.reshape(self._count, -1)


class Lidars:
    """The trials' own L1 emulator and mapper, one for each robot."""

    def __init__(self, count: int, ranges: Randomisation, threads: int, rng: np.random.Generator) -> None:
        self._ranges, self._threads, self._rng = ranges, threads, rng
        settings = load_settings().lidar.fields() | {"drift_per_m": ranges.map_drift_per_m}
        self.batch = _sim.LidarBatch(count, _sim.L1Settings(**settings), map_layout(contract.MAP))

    def reset(self, robot: int) -> None:
        rng, ranges = self._rng, self._ranges
        seed, working = int(rng.integers(2**63)), rng.random() >= ranges.no_map_share
        shifted = ranges.map_offset_m and rng.random() < 0.5
        self.batch.reset(robot, seed, working, rng.uniform(-1, 1) * ranges.map_offset_m if shifted else 0.0)

    def sweep(self, robots: Physics, terrain: _sim.TerrainBatch) -> Floats:
        poses, legs = np.hstack([robots.position, robots.quaternion]), robots.capsules[:, robots.is_leg_shape]
        return self.batch.step(terrain, poses, robots.joint_pos, legs, self._threads).reshape(-1, *contract.MAP_SHAPE)
