"""One `<option>` for a scene and a robot that each have their own."""

from pathlib import Path

import mujoco
import numpy as np

from go2_deploy.errors import warn
from go2_deploy.sim.mjcf import Mjcf

LONGEST_TIME_STEP_S = 0.005
SOLVER_OPTIONS = frozenset(
    ("timestep", "cone", "impratio", "integrator", "solver", "iterations", "ls_iterations", "noslip_iterations")
)
"""A robot is tuned with these, so in a conflict its own win. The rest describe the world, and the scene's win."""
_FLAGS = ("disableflags", "enableflags", "disableactuator")
_DEFAULT = mujoco.MjSpec()
_NAMES = [name for name in dir(_DEFAULT.option) if not name.startswith("_")]
_ENUMS = {
    "cone": mujoco.mjtCone,
    "integrator": mujoco.mjtIntegrator,
    "solver": mujoco.mjtSolver,
    "jacobian": mujoco.mjtJacobian,
}


def _stated(mjcf: Mjcf, name: str) -> bool:
    return name in mjcf.options or not np.array_equal(getattr(mjcf.spec.option, name), getattr(_DEFAULT.option, name))


def _shown(mjcf: Mjcf, name: str) -> str:
    value = getattr(mjcf.spec.option, name)
    if name in _ENUMS:
        return _ENUMS[name](value).name.partition("_")[2].lower()
    return " ".join(f"{each:g}" for each in np.ravel(value))


def merge_options(scene: Mjcf, robot: Mjcf, source: Path, settled: set[str]) -> None:
    """Gives the scene each option that it or the robot states. The settings replace those in `settled`."""
    for name in _NAMES:
        scenes = getattr(scene.spec.option, name)
        robots = getattr(robot.spec.option, name)
        if name in _FLAGS:
            setattr(scene.spec.option, name, scenes | robots)
        elif _stated(robot, name) and not np.array_equal(scenes, robots):
            conflict = _stated(scene, name)
            winner, loser = (scene, robot) if conflict and name not in SOLVER_OPTIONS else (robot, scene)
            if conflict and name not in settled:
                whose, others = ("robot", "scene") if winner is robot else ("scene", "robot")
                warn(
                    f"{source}: the option {name} is the {whose}'s {_shown(winner, name)}, "
                    f"and not the {others}'s {_shown(loser, name)}."
                )
            if winner is robot:
                setattr(scene.spec.option, name, robots)


def cap_time_step(model: mujoco.MjModel, source: Path | str, settled: set[str]) -> None:
    if model.opt.timestep > LONGEST_TIME_STEP_S:
        if "timestep" not in settled:
            warn(
                f"{source}: the timestep is {LONGEST_TIME_STEP_S:g} s, and not the model's {model.opt.timestep:g} s, "
                "which is too long for the motors' control."
            )
        model.opt.timestep = LONGEST_TIME_STEP_S
