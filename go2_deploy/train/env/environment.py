"""Many robots' episodes: it puts the terrain, the commands, the physics and the rewards together."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.evaluation.trials.limits import ON_ITS_KNEES
from go2_deploy.sim import _sim
from go2_deploy.train import contract
from go2_deploy.train.backends.machine import ON_THE_CPU, Machine
from go2_deploy.train.backends.physics import FixedContacts, Physics
from go2_deploy.train.contract import Contract
from go2_deploy.train.env import courses, dynamics, rewards
from go2_deploy.train.env.curriculum import Curriculum, Levels
from go2_deploy.train.env.delays import Delays
from go2_deploy.train.env.driver import Driver
from go2_deploy.train.env.geometry import STANDING_HEIGHT_M, gravity_in_body, over_the_ground, turned, yaw_rad
from go2_deploy.train.env.injuries import Injuries
from go2_deploy.train.env.motion import TOUCHING_N, Motion
from go2_deploy.train.env.onboard import Onboard
from go2_deploy.train.env.pushes import Pushes
from go2_deploy.train.env.roster import Roster
from go2_deploy.train.env.senses import Lidars, Proprioception
from go2_deploy.train.env.tutor import Teaching
from go2_deploy.train.stage import ActorKind
from go2_deploy.train.world import World

Observation = dict[str, Floats | Bools]

_FALLEN_GRAVITY_Z = -np.cos(np.radians(62))
_MEAN_ERROR_TIME_S = 0.3
_MEAN_TORQUE_TIME_S = 0.4
_CROUCH_RAD = np.array([0, 1.36, -2.65] * 4)
_CROUCHED_Z_M = 0.125
_CROUCHED_SHARE = 0.2
_RISING_S = 1.2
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
        teacher: Teaching | None = None,
    ) -> None:
        self.world = world
        self.policy = policy
        self.count = count
        self._rng = rng = np.random.default_rng(seed)
        self.robots: Physics = machine.physics(count, threads, policy, world)
        self.device = machine.device
        self.fixed_contacts = self.robots.fixed_contacts
        self.terrain = _sim.TerrainBatch(count, threads)
        self.roster = Roster(world, count)
        tasks = self.roster.tasks_of(np.arange(count))
        self.injuries = Injuries(tasks, rng)
        self.curriculum = Curriculum(tasks, rng)
        self.pushes = Pushes(tasks, world.recovery_s, rng)
        self.driver = Driver(tasks, policy, rng)
        self.onboard = Onboard(policy, actor, world.wake_speed, count, threads, with_history, teacher)
        self.delays = Delays(count, policy.action_delay_s, world.randomise, rng)
        self.senses = Proprioception(count, world.randomise, rng)
        self.lidars = Lidars(count, world.randomise, threads, rng) if self.onboard.needs_map else None
        self._pose_rad = np.array([joint.default_rad for joint in policy.motors])
        self._rising_s = np.zeros(count)
        self.strictness = 1.0
        """The factor on the penalties."""
        self.steps_left = np.zeros(count, dtype=int)
        self._steps_touching = np.zeros(count, dtype=int)
        """Those of the episode in which something other than a foot touched."""
        self._dynamics = np.zeros((count, 4))
        self._mean_error = np.zeros((count, 3))
        self._residuals = np.zeros((3, count, 12))
        self._mean_torque2 = np.zeros((count, 12))
        self._foot_force_n = np.zeros((count, 4))
        self._kicked = np.zeros((count, 4), dtype=bool)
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
        for name, robots in zip(self.roster.names, self.roster.robots().tolist(), strict=True):
            means[f"share/{name}"] = robots / self.count
        return means | {f"level/{task}": float(np.mean(v)) for task, v in self.curriculum.saved().items()}

    def _reset(self, ids: Indices) -> None:
        rng = self._rng
        count = len(ids)
        self.curriculum.begin(ids)
        position = np.column_stack([rng.uniform(-0.1, 0.1, (count, 2)), np.full(count, 0.335)])
        for row, (i, task) in enumerate(zip(ids.tolist(), self.roster.tasks_of(ids), strict=True)):
            level = self.curriculum.difficulty[i]
            boxes, ground_z = courses.generate(task.terrain, level, self.driver.in_lane[i], rng)
            self.terrain.assign(i, boxes)
            position[row, 2] += ground_z
            if self.lidars:
                self.lidars.reset(i)
        self.driver.reset(ids, self.curriculum.vigour[ids])
        fixed = self.fixed_contacts and FixedContacts(
            self.fixed_contacts.elliptic[ids], self.fixed_contacts.spinning[ids]
        )
        drawn, self._dynamics[ids] = dynamics.draw(self.world, self.robots.nominal_joints, count, rng, fixed)
        self.robots.set_dynamics(ids, drawn)
        pose = self._pose_rad + rng.uniform(-0.08, 0.08, (count, 12))
        if self.policy.knows_damage:
            crouched = rng.random(count) < _CROUCHED_SHARE
            pose[crouched] += _CROUCH_RAD - self._pose_rad
            position[crouched, 2] += _CROUCHED_Z_M - 0.335
            self._rising_s[ids] = _RISING_S * crouched
            self.driver.wait(ids[crouched], _RISING_S)
        self.robots.place(ids, position, self.driver.heading_rad[ids] + rng.uniform(-0.2, 0.2, count), pose)
        if self.injuries.any:
            self.injuries.reset(ids, self.robots)
        targets_rad = np.tile(self._pose_rad, (count, 1))
        self.delays.reset(ids, targets_rad)
        self.onboard.start(ids, rng.uniform(0, self.policy.gait.period_s, count), targets_rad)
        self.senses.reset(ids)
        self.pushes.reset(ids)
        self.steps_left[ids] = round(self.world.episode_s / contract.PERIOD_S)
        self._residuals[:, ids] = 0
        self._mean_torque2[ids] = 0
        for values in (self._mean_error, self._foot_force_n, self._kicked, self._other_contacts, self._steps_touching):
            values[ids] = 0
        self.fresh[ids] = True
        self._ground = None

    def _log_tasks(self, fell: Bools) -> None:
        figures = {"falls": fell, "touching": self._other_contacts > 0, "kicking": self._kicked.any(axis=1)}
        robots = self.roster.robots().tolist()
        for name, values in figures.items():
            for i, total in enumerate(np.bincount(self.roster.index, values).tolist()):
                if robots[i]:
                    self._log[f"{name}/{self.roster.names[i]}"].append(total / robots[i])

    def _move(self, targets_rad: Floats) -> Motion:
        robots = self.robots
        feet_before = robots.foot_position
        yaw_before = yaw_rad(robots.quaternion)
        parts_rad = self.delays.passed_on(targets_rad) - self.senses.gears.error_rad[:, None]
        halves = robots.step(self.terrain, list(parts_rad.swapaxes(0, 1)))[1::2]

        forces = np.stack([half.foot_force_n for half in halves])
        # No friction in the recipes can push sideways this hard, so it is a face that does.
        sideways_n = np.linalg.norm(forces[..., :2], axis=-1)
        self._kicked = (sideways_n > 1.3 * np.abs(forces[..., 2]) + 2).any(axis=0)
        self._foot_force_n = np.linalg.norm(forces, axis=-1).mean(axis=0)
        self._other_contacts[:] = (halves[0].other + halves[1].other) / 2
        feet = robots.foot_position
        yaw = yaw_rad(robots.quaternion)
        yaw_rate = ((yaw - yaw_before + np.pi) % (2 * np.pi) - np.pi) / contract.PERIOD_S
        twist = np.column_stack([turned(robots.velocity[:, :2], -yaw), yaw_rate])
        self._mean_error += (twist - self.driver.command - self._mean_error) * contract.PERIOD_S / _MEAN_ERROR_TIME_S
        self._mean_torque2 += (np.square(robots.torque) - self._mean_torque2) * contract.PERIOD_S / _MEAN_TORQUE_TIME_S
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
            stepping=self.onboard.stepping,
            swing=self.onboard.swing(),
            swing_height_m=self.driver.swing_height_m,
            mean_twist_error=self._mean_error,
            mean_torque2=self._mean_torque2,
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
        self.onboard.start(ids, np.zeros(len(ids)), self.delays.newest_rad[ids])
        self.fresh[ids] = True

    def _end(self, ids: Indices, fell: Bools) -> None:
        failed, distance_shares = self.curriculum.judge(ids, fell)
        self._log["episode/falls"] += fell[ids].tolist()
        self._log["episode/distance_share"] += distance_shares.tolist()
        leaned = self._steps_touching[ids] * contract.PERIOD_S > ON_ITS_KNEES * self.world.episode_s
        self.roster.count_episodes(ids, failed | leaned)
        moved = self.roster.deal(ids)
        if len(moved):
            for part in (self.curriculum, self.driver, self.pushes, self.injuries):
                part.assign(moved, self.roster.tasks_of(moved))
        self._reset(ids)

    def step(self, action: Floats, lift: Floats) -> Transition:
        """`lift` is the part of the action that the gait clock gives, and that the rewards do not count as change."""
        targets_rad = self.onboard.act(action)
        self._residuals[1:] = self._residuals[:-1].copy()
        self._residuals[0] = (targets_rad - self._pose_rad) / self.policy.action_scale - lift
        pushed = self.pushes.apply(self.robots, self.curriculum.vigour)
        noticed = self.injuries.advance(self.robots)
        motion = self._move(targets_rad)
        self._steps_touching += motion.other_contacts > 0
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
        fell &= ~self.robots.overflowed
        timed_out = ((self.steps_left <= 0) | self.robots.overflowed) & ~fell
        self._log_tasks(fell)
        ended = np.flatnonzero(fell | timed_out)
        if len(ended):
            self._end(ended, fell)
        return Transition(np.maximum(reward, 0) * ~fell, fell, (timed_out | pushed) & ~fell)

    def _ground_truth(self, yaw: Floats, height_m: Floats, scan_m: Floats) -> Observation:
        """For the teacher and the critic, neither of which can be exported."""
        privileged = [
            turned(self.robots.velocity[:, :2], -yaw) * 2,
            self.robots.velocity[:, 2] * 2,
            (height_m - STANDING_HEIGHT_M) * 10,
            self._foot_force_n > TOUCHING_N,
            self._kicked,
            np.clip(scan_m, -0.45, 0.45).reshape(self.count, -1) * 6,
        ]
        extra = [
            self._dynamics,
            self.delays.extra_s * 100,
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
        robots = self.robots
        yaw = yaw_rad(robots.quaternion)
        height_m, scan_m = self._ground or over_the_ground(robots, self.terrain)
        self.driver.update(robots.position, yaw)
        situations = self.senses.situations(robots, self.driver, self.injuries, self._foot_force_n > TOUCHING_N)
        if self.lidars:
            self.lidars.sweep(robots, self.terrain, self.senses.attitude(robots), height_m, situations)
        seen = self.onboard.observe(situations, self.driver.command)
        if self.onboard.tutor:
            seen |= self.onboard.tutor.teach(situations, robots, self.delays, self.driver.command, self._mean_error)
        flags = {"standing": ~self.onboard.stepping, "recovering": self.pushes.recovering}
        return {**self._ground_truth(yaw, height_m, scan_m), **seen, **flags}
