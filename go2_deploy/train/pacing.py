"""What to command a bundle so that it really goes at a wanted velocity. A short walk in training's world finds out."""

import numpy as np

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.policy.bundle import Learned
from go2_deploy.policy.description import AXES
from go2_deploy.train.borrowed import BorrowedContract
from go2_deploy.train.contract import PERIOD_S, Contract
from go2_deploy.train.env.environment import Env
from go2_deploy.train.env.geometry import turned, yaw_rad
from go2_deploy.train.env.tutor import Asking, Teaching
from go2_deploy.train.stage import ActorKind
from go2_deploy.train.world import Task, World

_REACH = np.array([0.4, 0.4, 0.6])
"""How far beyond its range a bundle is ever commanded. Much farther, and its gait breaks down."""
_MOST = np.array([2.0, 1.2, 2.2])
"""The fastest commands that are tried."""
_SLIGHT = np.array([0.1, 0.05, 0.1])
"""A velocity that takes a sluggish policy a much larger command."""
_MOVING = 0.3
_WALKS_PER_ROBOT = 4
_SETTLING_S = 0.8
_MEASURING_S = 1.2
_FEEDBACK = 0.7
"""The share of a robot's own error that is asked for on top, so that its pupil learns to make up for its flaws."""


def _features(velocity: Floats, axis: int) -> Floats:
    """A gain and a dead band in each direction. Both differ once the robot steps for the sake of another axis."""
    own = velocity[:, axis]
    stepping = 1 - np.exp(-np.linalg.norm(np.delete(velocity, axis, 1), axis=1) / _MOVING)
    beyond_the_band = np.tanh(own / _SLIGHT[axis])
    by_direction = [side(each, 0) for each in (own, beyond_the_band) for side in (np.maximum, np.minimum)]
    return np.column_stack([*by_direction, own * stepping, beyond_the_band * stepping])


def _walks(env: Env) -> tuple[Floats, Indices]:
    """The mean velocities, while the teacher drives, of the robots that stay up, and which those are."""
    seen = env.start({})
    settling = round(_SETTLING_S / PERIOD_S)
    steps = settling + round(_MEASURING_S / PERIOD_S)
    env.steps_left[:] = steps + 1
    total = np.zeros((env.count, len(AXES)))
    upright = np.ones(env.count, dtype=bool)
    for step in range(steps):
        lesson = np.asarray(seen["lesson"], dtype=np.float32)
        upright &= ~env.step(lesson, 0 * lesson).fell
        seen = env.observe()
        if step >= settling:
            level = turned(env.robots.velocity[:, :2], -yaw_rad(env.robots.quaternion))
            total += np.column_stack([level, env.robots.gyro[:, 2]])
    return total[upright] / (steps - settling), np.flatnonzero(upright)


def paced(bundle: Learned, pupil: Contract, world: World, robots: int, threads: int) -> Asking:
    rng = np.random.default_rng(0)
    count = robots * _WALKS_PER_ROBOT
    low, high = np.array([getattr(bundle.description.commands, axis) for axis in AXES]).T
    low = low - _REACH * (low < 0)
    high = high + _REACH * (high > 0)
    # Most walks are along one axis. The others mix all three, more gently.
    mixtures = np.vstack([np.eye(len(AXES)), np.full(len(AXES), 0.6)])
    tried = rng.uniform(np.maximum(low, -_MOST), np.minimum(high, _MOST), (count, len(AXES)))
    tried *= mixtures[np.arange(count) % len(mixtures)]
    prompt = world.randomise.model_copy(update={"delay_s": (0.0, 0.0)})
    level = world.model_copy(
        update={"tasks": [Task(terrain="flat", drive="free", max_push_m_s=0)], "randomise": prompt}
    )
    teaching = Teaching(bundle, lambda *_: tried, drives=True)
    actor: ActorKind = "bundle" if isinstance(pupil, BorrowedContract) else "blind"
    reached, upright = _walks(Env(level, pupil, count, actor, 0, threads, teacher=teaching))
    weights = []
    for axis in range(len(AXES)):
        driven = tried[upright, axis] != 0
        features = _features(reached[driven], axis)
        lacking = (tried[upright] - reached)[driven, axis]
        # The ridge leaves a command as it is wherever the walks say nothing.
        weights.append(np.linalg.solve(features.T @ features + 0.1 * np.eye(features.shape[1]), features.T @ lacking))

    def asking(command: Floats, error: Floats) -> Floats:
        boost = np.column_stack([_features(command, axis) @ each for axis, each in enumerate(weights)])
        is_moving = np.tanh(np.linalg.norm(command / _SLIGHT, axis=1, keepdims=True))
        return np.asarray(np.clip(command + boost - _FEEDBACK * error * is_moving, low, high))

    return asking
