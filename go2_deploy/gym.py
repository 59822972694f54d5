"""Gymnasium's environments `Go2Locomotion-v0` and `Go2Navigation-v0`. See docs/python.md."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from go2_deploy.api.names import Config, Name, PolicyName
from go2_deploy.api.python_policy import PythonPolicy
from go2_deploy.api.simulation import Simulation
from go2_deploy.base.arguments import File, checked, vector
from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError, SetupError, choices_hint
from go2_deploy.evaluation.trials.navigation import left_m, odometry_origin, seen_from
from go2_deploy.evaluation.trials.state import Sensors, State
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.runtime.perception.obstacles import MAX_RANGE_M

try:
    import gymnasium
except ModuleNotFoundError:
    raise SetupError("The environments need Gymnasium. Install the 'gym' extra.") from None

Values = NDArray[np.float32]
Info = dict[str, Any]

_LIMIT = 10.0
"""Of each observed value."""
_TRAINED_COMMANDS = (1.0, 0.5, 1.0)
_DECISION_S = 0.2
_ARRIVED_M = 0.3
_ARRIVAL_REWARD = 5.0
_FALL_REWARD = -5.0


def _coarse_map(sensors: Sensors) -> Floats:
    """Every second cell, in m above the ground under a standing robot. Unknown ground counts as level."""
    return np.nan_to_num(sensors.height_map[::2, ::2] + 0.3).ravel()


def _finite_scan(sensors: Sensors) -> Floats:
    """A clear beam has the scan's reach, and an unseen one has 0, which no obstacle has."""
    return np.nan_to_num(sensors.scan, nan=0.0, posinf=MAX_RANGE_M)


class _Go2Env(gymnasium.Env[Values, Values]):
    """Observations hold only what the robot itself knows. Rewards use the ground truth.

    Actions run from -1 to 1. An observation is the environment's own terms, the last action, `_coarse_map` if the lidar
    is used, and `_finite_scan` with `scan=True`. `info` has `true_position`, `fallen` and `guard`.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 50}
    _has_scan = False

    def __init__(self, simulation: Simulation, actions: int, step_s: float, render_mode: str | None) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode: '{render_mode}' is not known. {choices_hint(render_mode, ['rgb_array'])}")
        self.simulation = simulation
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": round(1 / step_s)}
        self._action: Floats = np.zeros(actions)
        self._has_map = simulation.policy.spec.needs_map()
        self.action_space = gymnasium.spaces.Box(-1, 1, (actions,), np.float32)
        self.observation_space = gymnasium.spaces.Box(-_LIMIT, _LIMIT, self._observation().shape, np.float32)

    def _terms(self, sensors: Sensors) -> list[Floats]:
        raise NotImplementedError

    def _begin(self, seed: int, options: Info) -> None:
        raise NotImplementedError

    def _act(self) -> tuple[float, bool]:
        """The reward, and whether the episode is over."""
        raise NotImplementedError

    def _observation(self) -> Values:
        sensors = self.simulation.state
        terms = [*self._terms(sensors), self._action, *([_coarse_map(sensors)] if self._has_map else [])]
        if self._has_scan:
            terms.append(_finite_scan(sensors))
        return np.concatenate(terms, dtype=np.float32).clip(-_LIMIT, _LIMIT)

    def _info(self) -> Info:
        state = self.simulation.state
        return {"true_position": state.true_position, "fallen": state.fallen, "guard": state.guard}

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Values, Info]:
        super().reset(seed=seed)
        self._action = np.zeros_like(self._action)
        options = dict(options or {})
        self._begin(int(self.np_random.integers(2**32)), options)
        for name in options:
            raise InputError(f"{type(self).__name__} has no option {name!r}")
        return self._observation(), self._info()

    def step(self, action: Values) -> tuple[Values, float, bool, bool, Info]:
        self._action = vector("An action", action, len(self._action)).clip(-1, 1)
        reward, over = self._act()
        return self._observation(), reward, over, False, self._info()

    def render(self) -> Any:
        return self.simulation.render() if self.render_mode else None

    def close(self) -> None:
        self.simulation.close()


class Go2Locomotion(_Go2Env):
    """Follow a velocity command. The joint targets are the standing pose plus `action_scale` times the action.

    It observes `velocity`, `gyro`, `gravity`, `command`, `joint_pos` less that pose, and a tenth of `joint_vel`. A step
    is 0.02 s, and an episode ends at a fall or after 20 s. `reset` draws the command, unless its options have one.
    """

    @checked
    def __init__(
        self,
        scene: Name = "flat",
        config: Config | None = None,
        robot: File | None = None,
        lidar: bool = False,
        action_scale: Annotated[float, Field(gt=0, le=3)] = 0.5,
        render_mode: str | None = None,
    ) -> None:
        policy = PythonPolicy(lambda _: self._pose + action_scale * self._action, lidar=lidar)
        self._pose = policy.standing_pose
        self._command: Floats = np.zeros(3)
        simulation = Simulation(scene, policy, config=config, robot=robot)
        super().__init__(simulation, len(JOINTS), simulation.period_s, render_mode)

    def _terms(self, sensors: Sensors) -> list[Floats]:
        joints = [sensors.joint_pos - self._pose, sensors.joint_vel / 10]
        return [sensors.velocity, sensors.gyro, sensors.gravity, sensors.command, *joints]

    def _begin(self, seed: int, options: Info) -> None:
        drawn = self.np_random.uniform(-1, 1, 3) * _TRAINED_COMMANDS
        self._command = vector("The command", options.pop("command", drawn), 3)
        self.simulation.reset(seed)

    def _act(self) -> tuple[float, bool]:
        state = self.simulation.step(*self._command)
        return (0.0 if state.fallen else self.reward(state)), state.fallen

    def reward(self, state: State) -> float:
        """From 0 to 1, for following the command. A subclass can give another."""
        command = state.command
        moving = np.sum((state.true_velocity[:2] - command[:2]) ** 2)
        turning = (state.true_gyro[2] - command[2]) ** 2
        return (2 * math.exp(-moving / 0.25) + math.exp(-turning / 0.25)) / 3


class Go2Navigation(_Go2Env):
    """Reach the scene's goal from any heading. An action is vx, vy and wz, as shares of the policy's range.

    It observes the goal's direction and a fifth of its distance by its own estimate, `velocity`, `gyro` and `gravity`.
    The reward is the metres gained, plus 5 for arriving, or -5 for a fall. A step is 0.2 s, and an episode ends at a
    fall, at the goal or after 60 s. `reset` draws the heading, unless its options have `yaw_deg`.
    """

    @checked
    def __init__(
        self,
        scene: Name = "flat",
        policy: PolicyName = "student",
        config: Config | None = None,
        robot: File | None = None,
        render_mode: str | None = None,
        scan: bool = False,
    ) -> None:
        self._has_scan = scan
        simulation = Simulation(scene, policy, config=config, robot=robot)
        commands = simulation.policy.description.commands
        self._lowest, self._highest = np.array([commands.vx, commands.vy, commands.wz]).T
        self._periods = max(round(_DECISION_S / simulation.period_s), 1)
        self._goal = self._believed_goal = simulation.goal
        super().__init__(simulation, 3, self._periods * simulation.period_s, render_mode)

    def _terms(self, sensors: Sensors) -> list[Floats]:
        to_goal = seen_from(sensors.position, sensors.yaw, self._believed_goal[:2])
        distance_m = max(math.hypot(*to_goal), 1e-6)
        return [to_goal / distance_m, np.array([distance_m / 5]), sensors.velocity, sensors.gyro, sensors.gravity]

    def _begin(self, seed: int, options: Info) -> None:
        drawn = self.np_random.uniform(-180, 180)
        state = self.simulation.reset(seed, start={"yaw_deg": options.pop("yaw_deg", drawn)})
        # The robot is told once where the goal lies, and has only its odometry from then on.
        self._believed_goal = seen_from(*odometry_origin(state), self._goal)

    def _left_m(self) -> float:
        return left_m(self._goal, self.simulation.state.true_position)

    def _has_arrived(self) -> bool:
        return self._left_m() < _ARRIVED_M and self.simulation.on_goal_floor

    def _act(self) -> tuple[float, bool]:
        before_m = self._left_m()
        velocity = self._action * np.where(self._action > 0, self._highest, -self._lowest)
        for _ in range(self._periods):
            if self.simulation.step(*velocity).fallen:
                return _FALL_REWARD, True
        arrived = self._has_arrived()
        return before_m - self._left_m() + _ARRIVAL_REWARD * arrived, arrived

    def _info(self) -> Info:
        return super()._info() | {"is_success": self._has_arrived() and not self.simulation.state.fallen}
