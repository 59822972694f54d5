"""The training environment: episodes, curriculum, pushes and observations."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.base.settings import load_settings
from go2_deploy.policy.for_core import map_layout
from go2_deploy.robots.go2.joints import FOOT_RADIUS_M
from go2_deploy.sim import _sim
from go2_deploy.train import contract, courses, layout, rewards
from go2_deploy.train.driver import Driver
from go2_deploy.train.physics import Contacts, Robots
from go2_deploy.train.recipe import ActorKind, World

Observation = dict[str, Floats | Bools]

_FALLEN_GRAVITY_Z = -np.cos(np.radians(62))
_MEAN_ERROR_TIME_S = 0.3
_FELT_TIME_S = 0.08
_HARD_PUSH_M_S = 1.0
_LEVEL_UP, _LEVEL_DOWN = 0.09, 0.07


@dataclass
class Transition:
    reward: Floats
    fell: Bools
    cut: Bools
    """What follows is none of the policy's doing: the episode ran out, or a push came."""


def gravity_in_body(quaternion: Floats) -> Floats:
    w, x, y, z = quaternion.T
    return np.column_stack([2 * (w * y - x * z), -2 * (y * z + w * x), 2 * (x * x + y * y) - 1])


def _yaw_rad(quaternion: Floats) -> Floats:
    w, x, y, z = quaternion.T
    return np.asarray(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))


def _turned(xy: Floats, yaw_rad: Floats) -> Floats:
    cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
    return np.stack([cos * xy[..., 0] - sin * xy[..., 1], sin * xy[..., 0] + cos * xy[..., 1]], axis=-1)


class Env:
    def __init__(
        self, world: World, count: int, actor: ActorKind, seed: int, threads: int, with_history: bool = False
    ) -> None:
        self.world, self.count, self._threads = world, count, threads
        self._with_history = with_history or actor == "blind"
        self._rng = rng = np.random.default_rng(seed)
        self.robots = Robots(count, threads, world.motors, world.randomise)
        shares = np.cumsum([task.share for task in world.tasks])
        self.task_index = np.searchsorted(shares / shares[-1], (np.arange(count) + 0.5) / count)
        self._tasks = [world.tasks[i] for i in self.task_index]
        self._task_names = [f"{i}-{Path(task.terrain).stem}-{task.drive}" for i, task in enumerate(world.tasks)]
        self._level_range = np.array([(task.min_level, task.max_level) for task in self._tasks])
        self._push_range_m_s = np.array([(task.min_push_m_s, task.max_push_m_s) for task in self._tasks])
        self._push_chance = contract.PERIOD_S / np.array([task.push_every_s for task in self._tasks])
        self.driver, self.clock = Driver(self._tasks, rng), contract.GaitClock(count, world.wake_speed)
        self.lidars = self._make_lidars() if actor == "student" else None
        self.levels = np.zeros(count)
        self._recovery_left_s = np.zeros(count)
        self._felt_velocity = np.zeros((count, 2))
        self._steps_left = np.zeros(count, dtype=int)
        self._difficulty, self._wanted_m, self._covered_m = np.zeros((3, count))
        self._extra_delay = np.zeros(count, dtype=int)
        self._dynamics, self._mean_error = np.zeros((count, 4)), np.zeros((count, 3))
        self._actions, self._residuals = np.zeros((2, 3, count, 12))
        self._joint_bias, self._gravity_bias = np.zeros((count, 12)), np.zeros((count, 3))
        self._foot_force_n, self._kicked = np.zeros((count, 4)), np.zeros((count, 4), dtype=bool)
        self._other_contacts = np.zeros(count)
        self._history: Floats = np.zeros((count, contract.HISTORY, contract.PROPRIO_SIZE), dtype=np.float32)
        self.fresh = np.ones(count, dtype=bool)
        """Robots whose next observation is the first of an episode."""
        self._log: dict[str, list[float]] = defaultdict(list)
        self.divergences = 0

    def _make_lidars(self) -> _sim.LidarBatch:
        lidar = load_settings().lidar.fields() | {"drift_per_m": self.world.randomise.map_drift_per_m}
        return _sim.LidarBatch(self.count, _sim.L1Settings(**lidar), map_layout(contract.MAP))

    @property
    def recovering(self) -> Bools:
        return self._recovery_left_s > 0

    def task_levels(self) -> dict[str, list[float]]:
        levels = defaultdict(list)
        for task, level in zip(self._tasks, self.levels, strict=True):
            levels[f"{task.terrain}-{task.drive}"].append(float(level))
        return dict(levels)

    def start(self, levels: dict[str, list[float]]) -> Observation:
        """Begins every robot's first episode, at levels drawn from an earlier `task_levels`."""
        for i, task in enumerate(self._tasks):
            self.levels[i] = self._rng.choice(levels.get(f"{task.terrain}-{task.drive}", [0.0]))
        self.levels = np.clip(self.levels, *self._level_range.T)
        self._reset(np.arange(self.count))
        self._steps_left = self._rng.integers(1, self._steps_left + 1)  # so that episodes end at different times
        return self.observe()

    def take_log(self) -> dict[str, float]:
        means = {name: float(np.mean(values)) for name, values in self._log.items() if values}
        self._log.clear()
        return means | {f"level/{task}": float(np.mean(v)) for task, v in self.task_levels().items()}

    def _reset(self, ids: Indices) -> None:
        rng, count, ranges = self._rng, len(ids), self.world.randomise
        # Robots that have come far also revisit the easier ground.
        revisit = (self.levels[ids] > 0.55) & (rng.random(count) < 0.55)
        difficulty = self.levels[ids] * np.where(revisit, rng.uniform(0.3, 1, count), 1)
        self._difficulty[ids] = np.maximum(difficulty, self._level_range[ids, 0])
        position = np.column_stack([rng.uniform(-0.1, 0.1, (count, 2)), np.full(count, 0.335)])
        for row, i in enumerate(ids):
            boxes, ground_z = courses.generate(self._tasks[i].terrain, self._difficulty[i], self.driver.in_lane[i], rng)
            self.robots.terrain.assign(i, boxes)
            position[row, 2] += ground_z
            if self.lidars:
                seed, working = int(rng.integers(2**63)), rng.random() >= ranges.no_map_share
                shifted = ranges.map_offset_m and rng.random() < 0.5
                self.lidars.reset(i, seed, working, rng.uniform(-1, 1) * ranges.map_offset_m if shifted else 0.0)
        self.driver.reset(ids)
        self._dynamics[ids] = self.robots.randomise(ids, ranges, rng)
        pose = contract.DEFAULT_POSE_RAD + rng.uniform(-0.08, 0.08, (count, 12))
        self.robots.place(ids, position, self.driver.heading_rad[ids] + rng.uniform(-0.2, 0.2, count), pose)
        shares = np.array(ranges.extra_delay_shares) + 1e-9
        self._extra_delay[ids] = rng.choice(3, count, p=shares / shares.sum())
        self._joint_bias[ids] = rng.normal(0, 0.008, (count, 12))
        self._gravity_bias[ids] = rng.normal(0, 0.01, (count, 3))
        self.clock.reset(ids, rng.uniform(0, contract.GAIT_PERIOD_S, count))
        self._steps_left[ids] = round(self.world.episode_s / contract.PERIOD_S)
        self._actions[:, ids] = self._residuals[:, ids] = 0
        for values in (
            self._wanted_m,
            self._covered_m,
            self._mean_error,
            self._felt_velocity,
            self._recovery_left_s,
            self._foot_force_n,
            self._kicked,
            self._other_contacts,
        ):
            values[ids] = 0
        self.fresh[ids] = True

    def _end_episodes(self, ids: Indices, fell: Bools) -> None:
        judged = (self._difficulty[ids] == self.levels[ids]) & (fell[ids] | (self._wanted_m[ids] > 1))
        share = self._covered_m[ids] / np.maximum(self._wanted_m[ids], 1e-6)
        change = np.where(fell[ids] | (share < 0.55), -_LEVEL_DOWN, _LEVEL_UP * (share > 0.75))
        self.levels[ids] = np.clip(self.levels[ids] + change * judged, *self._level_range[ids].T)
        self._log["episode/falls"] += fell[ids].tolist()
        self._log["episode/distance_share"] += share[self._wanted_m[ids] > 1].tolist()
        self._reset(ids)

    def _log_tasks(self, fell: Bools) -> None:
        figures = {"falls": fell, "touching": self._other_contacts > 0, "kicking": self._kicked.any(axis=1)}
        robots = np.bincount(self.task_index).tolist()
        for name, values in figures.items():
            for i, total in enumerate(np.bincount(self.task_index, values).tolist()):
                if robots[i]:
                    self._log[f"{name}/{self._task_names[i]}"].append(total / robots[i])

    def _push(self) -> Bools:
        # Two hard pushes at once are a fall whatever the policy does, so they teach nothing.
        pushed = (self._rng.random(self.count) < self._push_chance) & ~self.recovering
        ids = np.flatnonzero(pushed)
        speed = self._rng.uniform(*self._push_range_m_s[ids].T) * (0.2 + 0.8 * self._difficulty[ids])
        angle = self._rng.uniform(-np.pi, np.pi, len(ids))
        self.robots.velocity[ids, :2] += speed[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
        self._recovery_left_s -= contract.PERIOD_S
        self._recovery_left_s[ids[speed > _HARD_PUSH_M_S]] = self.world.recovery_s
        return np.asarray(pushed)

    def _simulate(self) -> list[Contacts]:
        """One period in two halves, since an action takes effect a half period late, or more."""
        actions = [self._actions[(self._extra_delay + 2 - half) // 2, np.arange(self.count)] for half in (0, 1)]
        return self.robots.step([contract.DEFAULT_POSE_RAD + contract.ACTION_SCALE * action for action in actions])

    def _ground(self) -> tuple[Floats, Floats]:
        """The base's height over the ground around the feet, and each foot's over its scan."""
        robots = self.robots
        feet = robots.foot_position
        offsets = _turned(layout.FOOT_SCAN_M, _yaw_rad(robots.quaternion)[:, None])
        points = feet[:, :, None, :2] + offsets[:, None]
        heights = robots.terrain.heights(points.reshape(self.count, -1, 2))
        soles = feet[:, :, 2:] - FOOT_RADIUS_M
        # A drop beside the course is not the ground.
        ground = np.maximum(heights.reshape(self.count, 4, -1), soles - 0.5)
        return robots.position[:, 2] - ground[:, :, :7].mean(axis=(1, 2)), soles - ground

    def step(self, action: Floats, lift: Floats) -> Transition:
        robots, command = self.robots, self.driver.command
        self._actions[1:], self._residuals[1:] = self._actions[:-1].copy(), self._residuals[:-1].copy()
        self._actions[0] = np.clip(action, -contract.ACTION_CLIP, contract.ACTION_CLIP)
        self._residuals[0] = self._actions[0] - lift
        pushed = self._push()
        feet_before, yaw_before = robots.foot_position, _yaw_rad(robots.quaternion)
        halves = self._simulate()
        self.clock.time_s += contract.PERIOD_S
        self._steps_left -= 1
        self.fresh[:] = False

        forces = np.stack([half.foot_force_n for half in halves])
        # No friction in the recipes can push sideways this hard, so it is a face that does.
        sideways_n = np.linalg.norm(forces[..., :2], axis=-1)
        self._kicked = (sideways_n > 1.3 * np.abs(forces[..., 2]) + 2).any(axis=0)
        self._foot_force_n = np.linalg.norm(forces, axis=-1).mean(axis=0)
        self._other_contacts[:] = (halves[0].other + halves[1].other) / 2
        yaw, gravity = _yaw_rad(robots.quaternion), gravity_in_body(robots.quaternion)
        yaw_rate = ((yaw - yaw_before + np.pi) % (2 * np.pi) - np.pi) / contract.PERIOD_S
        twist = np.column_stack([_turned(robots.velocity[:, :2], -yaw), yaw_rate])
        self._mean_error += (twist - command - self._mean_error) * contract.PERIOD_S / _MEAN_ERROR_TIME_S
        height_m, scan_m = self._ground()
        terms = rewards.terms(
            rewards.Motion(
                clock=self.clock,
                command=command,
                swing_height_m=self.driver.swing_height_m,
                twist=twist,
                mean_twist_error=self._mean_error,
                vertical_speed=robots.velocity[:, 2],
                gyro=robots.gyro,
                gravity=gravity,
                height_m=height_m,
                joint_pos=robots.joint_pos,
                joint_vel=robots.joint_vel,
                joint_margin_rad=np.minimum(
                    robots.joint_pos - robots.joint_range[:, 0], robots.joint_range[:, 1] - robots.joint_pos
                ),
                torque=robots.torque,
                residuals=self._residuals,
                foot_force_n=self._foot_force_n,
                foot_level_force_n=sideways_n.mean(axis=0),
                foot_velocity=(robots.foot_position - feet_before) / contract.PERIOD_S,
                foot_clearance_m=scan_m[:, :, layout.FOOT_SCAN_NEAR].min(axis=2),
                foot_excess_m=scan_m[:, :, layout.FOOT_SCAN_STEP].min(axis=2),
                step_behind_m=-scan_m[:, :, layout.FOOT_SCAN_BEHIND].min(axis=2),
                foot_offset_m=_turned(robots.foot_position[:, :, :2] - robots.position[:, None, :2], -yaw[:, None]),
                kicked=self._kicked,
                other_contacts=self._other_contacts,
                body_gaps_m=robots.body_gaps_m(rewards.BODY_MARGIN_M),
                face_gaps_m=robots.face_gaps_m(rewards.FACE_MARGIN_M),
                recovering=self.recovering,
            )
        )
        diverged = robots.diverged()
        self.divergences += int(diverged.sum())
        weights = dict(self.world.rewards)
        weighted = np.where(diverged, 0, [weight * terms[name] for name, weight in weights.items()])
        reward = weighted.sum(axis=0)
        for name, mean in zip(weights, weighted.mean(axis=1).tolist(), strict=True):
            self._log[f"reward/{name}"].append(mean)

        speed = np.linalg.norm(command[:, :2], axis=1)
        self._wanted_m += speed * contract.PERIOD_S
        self._covered_m += (twist * command)[:, :2].sum(axis=1) / np.maximum(speed, 1e-6) * contract.PERIOD_S
        fell = (gravity[:, 2] > _FALLEN_GRAVITY_Z) | (height_m < 0.09) | (robots.velocity[:, 2] < -3.5) | diverged
        timed_out = (self._steps_left <= 0) & ~fell
        self._log_tasks(fell)
        if (fell | timed_out).any():
            self._end_episodes(np.flatnonzero(fell | timed_out), fell)
        return Transition(np.maximum(reward, 0) * ~fell, fell, (timed_out | pushed) & ~fell)

    def _noise(self, size: int, deviation: float, bias: Floats | float = 0.0) -> Floats:
        return (self._rng.normal(0, deviation, (self.count, size)) + bias) * self.world.randomise.sensor_noise

    def observe(self) -> Observation:
        """Call once after each step: it moves the commands, the history and the lidar on."""
        robots, driver = self.robots, self.driver
        yaw = _yaw_rad(robots.quaternion)
        driver.update(robots.position, yaw)
        # Stands for the controller's estimate, which is late and noisy.
        self._felt_velocity += (robots.velocity[:, :2] - self._felt_velocity) * contract.PERIOD_S / _FELT_TIME_S
        self.clock.update(driver.command, np.linalg.norm(self._felt_velocity + self._noise(2, 0.03), axis=1))
        proprio = contract.proprioception(
            base_ang_vel=robots.gyro + self._noise(3, 0.05),
            projected_gravity=gravity_in_body(robots.quaternion) + self._noise(3, 0.01, self._gravity_bias),
            velocity_command=driver.command,
            joint_pos=robots.joint_pos - contract.DEFAULT_POSE_RAD + self._noise(12, 0.004, self._joint_bias),
            joint_vel=robots.joint_vel + self._noise(12, 0.3),
            last_action=self._actions[0],
            gait_phase=self.clock.phase(),
            swing_height=driver.swing_height_m[:, None],
        )
        height_m, scan_m = self._ground()
        privileged = [
            _turned(robots.velocity[:, :2], -yaw) * 2,
            robots.velocity[:, 2] * 2,
            (height_m - rewards.STANDING_HEIGHT_M) * 10,
            self._foot_force_n > 2,
            self._kicked,
            np.clip(scan_m, -0.45, 0.45).reshape(self.count, -1) * 6,
        ]
        extra = [
            self._dynamics,
            self._extra_delay,
            self._mean_error * 4,
            np.minimum(self._other_contacts, 2),
            self._difficulty,
        ]
        observation: Observation = {
            "proprio": proprio,
            "privileged": np.column_stack(privileged).astype(np.float32),
            "critic_extra": np.column_stack(extra).astype(np.float32),
            "standing": np.linalg.norm(driver.command, axis=1) < contract.STILL_BELOW,
            "recovering": self.recovering,
        }
        if self._with_history:
            self._history = np.concatenate([self._history[:, 1:], proprio[:, None]], axis=1)
            self._history[self.fresh] = proprio[self.fresh, None]
            observation["history"] = self._history.reshape(self.count, -1)
        if self.lidars:
            legs = robots.capsules()[:, robots.is_leg_shape]
            poses = np.hstack([robots.position, robots.quaternion])
            windows = self.lidars.step(robots.terrain, poses, robots.joint_pos, legs, self._threads)
            observation["map"] = windows.reshape(self.count, *contract.MAP_SHAPE)
        return observation
