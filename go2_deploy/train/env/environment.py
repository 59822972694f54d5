"""Many robots' episodes: it puts the terrain, the commands, the physics and the rewards together."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.sim import _sim
from go2_deploy.train import contract
from go2_deploy.train.backends.machine import ON_THE_CPU, Machine
from go2_deploy.train.backends.physics import FixedContacts, Physics
from go2_deploy.train.contract import Contract
from go2_deploy.train.env import courses, dynamics, rewards
from go2_deploy.train.env.curriculum import Curriculum, Levels
from go2_deploy.train.env.driver import Driver
from go2_deploy.train.env.gait_clock import GaitClock
from go2_deploy.train.env.geometry import STANDING_HEIGHT_M, gravity_in_body, over_the_ground, turned, yaw_rad
from go2_deploy.train.env.injuries import Injuries
from go2_deploy.train.env.motion import Motion
from go2_deploy.train.env.pushes import Pushes
from go2_deploy.train.env.senses import Lidars, Proprioception
from go2_deploy.train.recipe import ActorKind, World

Observation = dict[str, Floats | Bools]

_FALLEN_GRAVITY_Z = -np.cos(np.radians(62))
_MEAN_ERROR_TIME_S = 0.3
_CROUCH_RAD, _CROUCHED_Z_M = np.array([0, 1.36, -2.65] * 4), 0.125
_CROUCHED_SHARE, _RISING_S = 0.2, 1.2
"""Of the episodes of a policy that knows damage, and so must stand the robot up."""


@dataclass
class Transition:
    reward: Floats
    fell: Bools
    cut: Bools
    """What follows is none of the policy's doing: the episode ran out, or a push came."""


class Env:
    def __init__(
        self,
        world: World,
        policy: Contract,
        count: int,
        actor: ActorKind,
        seed: int,
        threads: int,
        with_history: bool = False,
        machine: Machine = ON_THE_CPU,
    ) -> None:
        self.world, self.policy, self.count = world, policy, count
        self._with_history = with_history or actor == "blind"
        self._rng = rng = np.random.default_rng(seed)
        self.robots: Physics = machine.physics(count, threads, policy, world)
        self.device, self.fixed_contacts = machine.device, self.robots.fixed_contacts
        self.terrain = _sim.TerrainBatch(count, threads)
        shares = np.cumsum([task.share for task in world.tasks])
        self.task_index = np.searchsorted(shares / shares[-1], (np.arange(count) + 0.5) / count)
        self._tasks = tasks = [world.tasks[i] for i in self.task_index]
        self._task_names = [
            "-".join(filter(None, (str(i), Path(task.terrain).stem, task.drive, task.damage)))
            for i, task in enumerate(world.tasks)
        ]
        self.injuries, self._rising_s = Injuries(tasks, rng), np.zeros(count)
        self.curriculum, self.pushes = Curriculum(tasks, rng), Pushes(tasks, world.recovery_s, rng)
        self.driver, self.clock = Driver(tasks, policy, rng), GaitClock(count, policy.gait, world.wake_speed)
        self._senses = Proprioception(count, world.randomise.sensor_noise, rng)
        self.lidars = Lidars(count, world.randomise, threads, rng) if actor == "student" else None
        self.strictness = 1.0
        """The factor on the penalties."""
        self.steps_left, self._extra_delay = np.zeros((2, count), dtype=int)
        self._dynamics, self._mean_error = np.zeros((count, 4)), np.zeros((count, 3))
        self._actions, self._residuals = np.zeros((2, 3, count, 12))
        self._foot_force_n, self._kicked = np.zeros((count, 4)), np.zeros((count, 4), dtype=bool)
        self._other_contacts = np.zeros(count)
        self._ground: tuple[Floats, Floats] | None = None
        """From the last step, unless a robot has been placed since."""
        self.fresh = np.ones(count, dtype=bool)
        """Robots whose next observation is the first of an episode."""
        self._log: dict[str, list[float]] = defaultdict(list)
        self.divergences = 0

    def start(self, levels: Levels) -> Observation:
        """Begins every robot's first episode, at levels drawn from an earlier curriculum's."""
        self.curriculum.draw_from(levels)
        self._reset(np.arange(self.count))
        self.steps_left = self._rng.integers(1, self.steps_left + 1)  # so that episodes end at different times
        return self.observe()

    def take_log(self) -> dict[str, float]:
        means = {name: float(np.mean(values)) for name, values in self._log.items() if values}
        self._log.clear()
        return means | {f"level/{task}": float(np.mean(v)) for task, v in self.curriculum.saved().items()}

    def _reset(self, ids: Indices) -> None:
        rng, count = self._rng, len(ids)
        self.curriculum.begin(ids)
        position = np.column_stack([rng.uniform(-0.1, 0.1, (count, 2)), np.full(count, 0.335)])
        for row, i in enumerate(ids):
            level = self.curriculum.difficulty[i]
            boxes, ground_z = courses.generate(self._tasks[i].terrain, level, self.driver.in_lane[i], rng)
            self.terrain.assign(i, boxes)
            position[row, 2] += ground_z
            if self.lidars:
                self.lidars.reset(i)
        self.driver.reset(ids, self.curriculum.difficulty[ids])
        fixed = self.fixed_contacts and FixedContacts(
            self.fixed_contacts.elliptic[ids], self.fixed_contacts.spinning[ids]
        )
        drawn, self._dynamics[ids] = dynamics.draw(self.world, self.robots.nominal_joints, count, rng, fixed)
        self.robots.set_dynamics(ids, drawn)
        pose = contract.DEFAULT_POSE_RAD + rng.uniform(-0.08, 0.08, (count, 12))
        if self.policy.knows_damage:
            crouched = rng.random(count) < _CROUCHED_SHARE
            pose[crouched] += _CROUCH_RAD - contract.DEFAULT_POSE_RAD
            position[crouched, 2] += _CROUCHED_Z_M - 0.335
            self._rising_s[ids] = _RISING_S * crouched
            self.driver.wait(ids[crouched], _RISING_S)
        self.robots.place(ids, position, self.driver.heading_rad[ids] + rng.uniform(-0.2, 0.2, count), pose)
        if self.injuries.any:
            self.injuries.reset(ids, self.robots)
        shares = np.array(self.world.randomise.extra_delay_shares) + 1e-9
        self._extra_delay[ids] = rng.choice(3, count, p=shares / shares.sum())
        self._senses.reset(ids)
        self.pushes.reset(ids)
        self.clock.reset(ids, rng.uniform(0, self.policy.gait.period_s, count))
        self.steps_left[ids] = round(self.world.episode_s / contract.PERIOD_S)
        self._actions[:, ids] = self._residuals[:, ids] = 0
        for values in (self._mean_error, self._foot_force_n, self._kicked, self._other_contacts):
            values[ids] = 0
        self.fresh[ids], self._ground = True, None

    def _log_tasks(self, fell: Bools) -> None:
        figures = {"falls": fell, "touching": self._other_contacts > 0, "kicking": self._kicked.any(axis=1)}
        robots = np.bincount(self.task_index).tolist()
        for name, values in figures.items():
            for i, total in enumerate(np.bincount(self.task_index, values).tolist()):
                if robots[i]:
                    self._log[f"{name}/{self._task_names[i]}"].append(total / robots[i])

    def _move(self) -> Motion:
        """One period in two halves, since an action takes effect a half period late, or more."""
        robots = self.robots
        feet_before, yaw_before = robots.foot_position, yaw_rad(robots.quaternion)
        actions = [self._actions[(self._extra_delay + 2 - half) // 2, np.arange(self.count)] for half in (0, 1)]
        targets_rad = [contract.DEFAULT_POSE_RAD + self.policy.action_scale * action for action in actions]
        halves = robots.step(self.terrain, targets_rad)
        self.clock.advance()

        forces = np.stack([half.foot_force_n for half in halves])
        # No friction in the recipes can push sideways this hard, so it is a face that does.
        sideways_n = np.linalg.norm(forces[..., :2], axis=-1)
        self._kicked = (sideways_n > 1.3 * np.abs(forces[..., 2]) + 2).any(axis=0)
        self._foot_force_n = np.linalg.norm(forces, axis=-1).mean(axis=0)
        self._other_contacts[:] = (halves[0].other + halves[1].other) / 2
        feet, yaw = robots.foot_position, yaw_rad(robots.quaternion)
        yaw_rate = ((yaw - yaw_before + np.pi) % (2 * np.pi) - np.pi) / contract.PERIOD_S
        twist = np.column_stack([turned(robots.velocity[:, :2], -yaw), yaw_rate])
        self._mean_error += (twist - self.driver.command - self._mean_error) * contract.PERIOD_S / _MEAN_ERROR_TIME_S
        self._ground = height_m, scan_m = over_the_ground(robots, self.terrain)
        return Motion(
            command=self.driver.command,
            twist=twist,
            vertical_speed=robots.velocity[:, 2],
            gyro=robots.gyro,
            gravity=gravity_in_body(robots.quaternion),
            height_m=height_m,
            joint_pos=robots.joint_pos,
            joint_vel=robots.joint_vel,
            torque=robots.torque,
            foot_force_n=self._foot_force_n,
            foot_velocity=(feet - feet_before) / contract.PERIOD_S,
            foot_offset_m=turned(feet[:, :, :2] - robots.position[:, None, :2], -yaw[:, None]),
            recovering=self.pushes.recovering,
            robots=robots,
            terrain=self.terrain,
            clock=self.clock,
            swing_height_m=self.driver.swing_height_m,
            mean_twist_error=self._mean_error,
            residuals=self._residuals,
            foot_level_force_n=sideways_n.mean(axis=0),
            scan_m=scan_m,
            kicked=self._kicked,
            other_contacts=self._other_contacts,
            sound=self.injuries.sound,
            lost=self.injuries.lost,
        )

    def _hand_over(self, ids: Indices) -> None:
        """As when the controller starts this policy on a robot that another was walking."""
        self.clock.reset(ids, np.zeros(len(ids)))
        self.fresh[ids] = True

    def step(self, action: Floats, lift: Floats) -> Transition:
        self._actions[1:], self._residuals[1:] = self._actions[:-1].copy(), self._residuals[:-1].copy()
        self._actions[0] = np.clip(action, -contract.ACTION_CLIP, contract.ACTION_CLIP)
        self._residuals[0] = self._actions[0] - lift
        pushed = self.pushes.apply(self.robots, self.curriculum.difficulty)
        noticed = self.injuries.advance(self.robots)
        motion = self._move()
        self.steps_left -= 1
        self._rising_s -= contract.PERIOD_S
        self.fresh[:] = False
        if len(noticed):
            self._hand_over(noticed[self._rng.random(len(noticed)) < 0.7])

        diverged = self.robots.diverged()
        self.divergences += int(diverged.sum())
        reward = np.zeros(self.count)
        for name, values in rewards.weighted(motion, self.world.rewards, self.strictness, diverged):
            reward += values
            self._log[f"reward/{name}"].append(values.sum() / self.count)

        self.curriculum.count_step(motion.command, motion.twist)
        low = (motion.height_m < 0.09) & (self._rising_s <= 0)
        fell = (motion.gravity[:, 2] > _FALLEN_GRAVITY_Z) | low | (motion.vertical_speed < -3.5) | diverged
        timed_out = (self.steps_left <= 0) & ~fell
        self._log_tasks(fell)
        if len(ended := np.flatnonzero(fell | timed_out)):
            self._log["episode/falls"] += fell[ended].tolist()
            self._log["episode/distance_share"] += self.curriculum.judge(ended, fell).tolist()
            self._reset(ended)
        return Transition(np.maximum(reward, 0) * ~fell, fell, (timed_out | pushed) & ~fell)

    def _ground_truth(self, yaw: Floats) -> Observation:
        """For the teacher and the critic, neither of which can be exported."""
        height_m, scan_m = self._ground or over_the_ground(self.robots, self.terrain)
        privileged = [
            turned(self.robots.velocity[:, :2], -yaw) * 2,
            self.robots.velocity[:, 2] * 2,
            (height_m - STANDING_HEIGHT_M) * 10,
            self._foot_force_n > 2,
            self._kicked,
            np.clip(scan_m, -0.45, 0.45).reshape(self.count, -1) * 6,
        ]
        extra = [
            self._dynamics,
            self._extra_delay,
            self._mean_error * 4,
            np.minimum(self._other_contacts, 2),
            self.curriculum.difficulty,
            *((self.injuries.told, self.injuries.hidden) if self.policy.knows_damage else ()),
        ]
        return {
            "privileged": np.concatenate([each.reshape(self.count, -1) for each in privileged], 1, dtype=np.float32),
            "critic_extra": np.column_stack(extra).astype(np.float32),
        }

    def observe(self) -> Observation:
        """Call once after each step: it moves the commands, the history and the lidar on."""
        robots, driver = self.robots, self.driver
        yaw = yaw_rad(robots.quaternion)
        driver.update(robots.position, yaw)
        self.clock.update(driver.command, self._senses.felt_speed(robots))
        frame = self._senses.frame(
            robots, driver, self._actions[0] * ~self.fresh[:, None], self.clock.phase(), self.injuries.lost
        )
        observation: Observation = self._ground_truth(yaw) | {
            "proprio": frame,
            "standing": ~self.clock.running,
            "recovering": self.pushes.recovering,
        }
        if self._with_history:
            observation["history"] = self._senses.history(frame, self.fresh)
        if self.policy.knows_damage:
            observation["damage"] = self.injuries.told
        if self.lidars:
            observation["map"] = self.lidars.sweep(robots, self.terrain)
        return observation
