"""The flags that commands share."""

import contextlib
import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from go2_deploy.base import plugins, reading
from go2_deploy.base.places import GOAL_FORM, START_FORM
from go2_deploy.base.settings import load_settings
from go2_deploy.errors import InputError, choices_hint, warn
from go2_deploy.robots import catalogue

_SLOWEST = 0.5
USUAL_POLICY = "student"


def _at_home(value: Any) -> Any:
    if isinstance(value, list):
        return [_at_home(each) for each in value]
    return reading.at_home(value) if isinstance(value, Path) else value


def _expanding(command: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(command)
    def run(**values: Any) -> Any:
        return command(**{name: _at_home(value) for name, value in values.items()})

    return run


def expand_paths(app: typer.Typer) -> None:
    """In every command, expands the `~` that a shell leaves in `--out=~/results`."""
    for command in app.registered_commands:
        if command.callback:
            command.callback = _expanding(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            expand_paths(group.typer_instance)


def refuse_a_second_config(arguments: list[str]) -> None:
    """The parser would keep only the last, and so drop a limit that the first has set."""
    if sum(each.partition("=")[0] == "--config" for each in arguments) > 1:
        raise InputError("--config takes one file, and was given more than once. Put all the settings in one file.")


def given(context: typer.Context, *names: str) -> list[str]:
    """Those of these parameters that the user typed, as flags."""
    sources = {name: context.get_parameter_source(name) for name in names}
    return [
        f"--{name}".replace("_", "-") for name, source in sources.items() if source and source.name == "COMMANDLINE"
    ]


def warn_unused(context: typer.Context, when: str, *names: str) -> None:
    for flag in given(context, *names):
        warn(f"{flag} has no effect {when}.")


def refuse_unused(context: typer.Context, when: str, *names: str) -> None:
    """For flags that say what is to be run or shown, so that going on would give a result of something else."""
    flags = given(context, *names)
    if flags:
        raise InputError(f"{', '.join(flags)} cannot be used {when}")


def robot_named(name: str) -> catalogue.Robot:
    if name.lower() not in catalogue.ROBOTS:
        raise InputError(f"--robot: '{name}' is not known. {choices_hint(name, catalogue.ROBOTS)}")
    return catalogue.ROBOTS[name.lower()]


def policy_for(context: typer.Context, policy: str, config: Path | None, robot: Path | None) -> str:
    """Unless one was typed, the usual one of the built-in robot that was asked for."""
    named = None if given(context, "policy") else load_settings(config, robot).sim.named_robot
    return named.usual_policy if named else policy


def scene_for(context: typer.Context, scene: str, policy: str) -> str:
    """The usual scenes have stairs, which no biped here climbs."""
    from go2_deploy.policy.bundle import robot_for

    return scene if given(context, "scene") or not robot_for(policy).spec.must_balance else "flat"


def _walking_speed(vx: float) -> float:
    if not (math.isfinite(vx) and 0.01 <= abs(vx) <= 10):
        raise InputError(f"--vx {vx:g}: a crossing needs a speed of 0.01 to 10 m/s, forward or backward")
    return vx


def speed_of(text: str | None) -> float | None:
    if text is None:
        return None
    with contextlib.suppress(ValueError):
        speed = math.inf if text.lower() == "max" else float(text)
        if speed >= _SLOWEST:
            return speed
    raise InputError(f"--speed '{text}': expected a number from {_SLOWEST:g} up, or max")


def require_real_time(sim_time: bool, hardware: bool) -> None:
    if sim_time and hardware:
        raise InputError("--sim-time is refused with --hardware, since a real robot keeps real time")


def _load_plugins(paths: list[Path] | None) -> list[Path] | None:
    plugins.load(map(reading.at_home, paths or []))
    return paths


def ros_args(context: typer.Context) -> tuple[str, ...]:
    if context.args and context.args[0] != "--ros-args":
        raise InputError(
            f"{context.command_path}: no such option: {context.args[0]}. See `{context.command_path} --help`."
        )
    return tuple(context.args)


def domain_for(given: int | None, hardware: bool) -> int:
    return given if given is not None else 0 if hardware else 1


WITH_ROS_ARGS = {"allow_extra_args": True, "ignore_unknown_options": True}
_DOMAIN_HELP = "SDK2's DDS domain. It also sets our UDP ports."
SCENE_HELP = "A shipped scene's name, or a file: YAML, a ROS map, a mesh, a point cloud, SDF, MJCF or a recording."

Policy = Annotated[str, typer.Option(metavar="NAME|DIR", help="A shipped policy's name, or a bundle's folder.")]
Policies = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME|DIR",
        help="A shipped policy's name, or a bundle's folder. Repeat it to switch between several; the first starts.",
        show_default=USUAL_POLICY,
    ),
]
Scene = Annotated[str, typer.Option(metavar="NAME|FILE", help=SCENE_HELP)]
Robot = Annotated[
    Path | None,
    typer.Option(metavar="NAME|FILE", help="go2, g1, or your own MJCF of either.", show_default="the policy's"),
]
RobotKind = Annotated[str, typer.Option("--robot", metavar="NAME", help="go2 or g1.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings that differ from the defaults.")]
Plugin = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="FILE",
        callback=_load_plugins,
        help="A Python file with your own segments, tasks, planners, rewards or observations; repeatable.",
    ),
]
"""A command has only to take it: the files are loaded before it runs."""
Domain = Annotated[int, typer.Option(min=0, max=231, help=_DOMAIN_HELP)]
RobotDomain = Annotated[
    int | None,
    typer.Option("--domain", min=0, max=231, help=_DOMAIN_HELP, show_default="1, or 0 with --hardware"),
]
Hardware = Annotated[bool, typer.Option("--hardware", help="The robot is a real Go2. See docs/hardware.md.")]
LikeHardware = Annotated[
    bool, typer.Option("--like-hardware", help="Run with a real Go2's settings, and make the map as it does.")
]
Shadow = Annotated[bool, typer.Option("--shadow", help="With --hardware: run the policy, and send nothing.")]
ShareDomain = Annotated[bool, typer.Option("--share-domain", help="With --hardware: let ROS use the robot's domain.")]
Confirmed = Annotated[bool, typer.Option("--confirmed", help="You have seen that the robot is clear, so do not ask.")]
Unchecked = Annotated[
    bool, typer.Option("--unchecked", help="With --hardware: run a policy that has not passed `go2 policy check`.")
]
Interface = Annotated[str, typer.Option(metavar="NAME", help="SDK2's network interface.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="Fixes everything that is drawn at random.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Record = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Record every step as MCAP, to replay, view and export.")
]
Namespace = Annotated[str, typer.Option(metavar="NAME", help="The ROS namespace of the bridge's topics and services.")]
NoRos = Annotated[bool, typer.Option("--no-ros", help="Run without the ROS 2 bridge.")]
ExternalSim = Annotated[
    bool, typer.Option("--external-sim", help="The robot is another simulator's, such as unitree_mujoco.")
]
Vx = Annotated[float, typer.Option(callback=_walking_speed, help="Commanded speed in m/s; negative walks backward.")]
Start = Annotated[
    str | None, typer.Option(metavar=START_FORM, help="Where the robot starts, in m and degrees. Z chooses a floor.")
]
Goal = Annotated[
    list[str] | None,
    typer.Option(metavar=GOAL_FORM, help="In place of the scene's goal. Z chooses a floor. Repeat it to give a route."),
]
Speed = Annotated[
    str | None, typer.Option(metavar="N|max", help="Run on simulated time, this many times as fast as real time.")
]
SimTime = Annotated[bool, typer.Option("--sim-time", help="Follow the clock of `go2 sim --speed`.")]
Backend = Annotated[Literal["mujoco", "warp"], typer.Option(help="The physics. warp is MuJoCo Warp, for a GPU.")]
Device = Annotated[
    Literal["cpu", "cuda"] | None, typer.Option(help="For the physics and the networks.", show_default="cuda for warp")
]
Worlds = Annotated[
    int | None,
    typer.Option(min=1, max=2**17, help="Robots at once. Minibatches keep their size.", show_default="the recipe's"),
]
Camera = Annotated[bool, typer.Option("--camera", help="Publish a simulated front camera's image and depth.")]
