"""`go2 sim`, `go2 controller`, `go2 guardian`, `go2 map` and `go2 bridge`: one process each."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from go2_deploy.base import effects, process
from go2_deploy.base.network import LOOPBACK, check_interface, check_ros_apart, dds_settings
from go2_deploy.base.places import parse_route
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.base.settings.section import Place
from go2_deploy.cli import options
from go2_deploy.errors import InputError, SetupError
from go2_deploy.runtime.stack import require_allowed


def _settings(config: Path | None, hardware: bool, robot: Path | None = None) -> Settings:
    """One file serves each process of a stack, so a key counts if any of them uses it."""
    settings = load_settings(config, robot)
    place = Place.hardware if hardware else Place.live | Place.external_sim
    effects.review(settings, place, config)
    return settings


def _report(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        from go2_deploy.cli.console import print_json

        print_json(summary)


def sim(
    scene: options.Scene = "flat",
    robot: options.Robot = None,
    config: options.Config = None,
    plugin: options.Plugin = None,
    domain: Annotated[
        int | None, typer.Option(min=0, max=231, help="SDK2's DDS domain.", show_default="1, or 0 with --like-hardware")
    ] = None,
    interface: options.Interface = LOOPBACK,
    seed: options.Seed = 0,
    like_hardware: Annotated[
        bool, typer.Option("--like-hardware", help="Behave as a real Go2 does, to rehearse --hardware on loopback.")
    ] = False,
    start: options.Start = None,
    speed: options.Speed = None,
    as_json: options.Json = False,
) -> None:
    """Stand in for the robot: MuJoCo behind rt/lowcmd and rt/lowstate."""
    from go2_deploy.sim.emulated_robot import server
    from go2_deploy.sim.scene import load_scene

    settings = load_settings(config, robot)
    effects.review(settings, Place.like_hardware if like_hardware else Place.live, config)
    domain = options.domain_for(domain, like_hardware)
    world = load_scene(scene, settings.sim).routed(parse_route(start))
    summary = server.run(world, settings, domain, interface, seed, like_hardware, options.speed_of(speed))
    _report(summary, as_json)


def controller(
    context: typer.Context,
    policy: options.Policies = None,
    config: options.Config = None,
    domain: options.RobotDomain = None,
    interface: options.Interface = LOOPBACK,
    stand: Annotated[bool, typer.Option("--stand", help="Stand up and follow velocities, unasked.")] = False,
    record: options.Record = None,
    hardware: options.Hardware = False,
    shadow: options.Shadow = False,
    confirmed: options.Confirmed = False,
    unchecked: options.Unchecked = False,
    sim_time: options.SimTime = False,
    as_json: options.Json = False,
) -> None:
    """Run the policy against the robot. It starts passive, and damps the motors as it ends."""
    from go2_deploy.policy.bundle import robot_for
    from go2_deploy.runtime.control import guardian as guarding
    from go2_deploy.runtime.control import service
    from go2_deploy.runtime.control.loading import load_lineup
    from go2_deploy.runtime.hardware.handover import Handover

    options.require_real_time(sim_time, hardware)
    if stand and hardware:
        raise InputError("--stand is refused with --hardware, where `go2 mode stand` is a step of its own")
    domain = options.domain_for(domain, hardware)
    if not hardware:
        options.warn_unused(context, "without --hardware", "confirmed", "unchecked")
    policies = policy or [options.USUAL_POLICY]
    require_allowed(robot_for(policies[0]), hardware)
    dds = dds_settings(domain, interface, hardware)
    settings = _settings(config, hardware)
    settings = settings.on_hardware() if hardware else settings
    lineup = load_lineup(policies, settings)
    if hardware and not (shadow or guarding.answers(domain, settings.controller.connect_timeout_s)):
        raise SetupError(
            f"No guardian answers on domain {domain}. Start `go2 guardian --hardware` first, or use `go2 up`."
        )
    if hardware and not process.supervised():
        from go2_deploy.cli import check
        from go2_deploy.cli.hardware import take_over

        gate = partial(check.require_pass, config=config, unchecked=unchecked)
        take_over(lineup.policies(), settings, domain, interface, shadow, confirmed, gate)
    if hardware and not shadow:
        Handover(dds, settings.controller.connect_timeout_s).require_released()
    summary = service.run(
        lineup, settings, service.ControlOptions(domain, interface, stand, record, hardware, shadow, sim_time)
    )
    _report(summary, as_json)


def guardian(
    config: options.Config = None,
    domain: options.RobotDomain = None,
    interface: options.Interface = LOOPBACK,
    hardware: options.Hardware = False,
    sim_time: options.SimTime = False,
    robot: options.RobotKind = "go2",
    as_json: options.Json = False,
) -> None:
    """Damp the motors if the controller is killed or frozen while it owns them. Otherwise it sends nothing."""
    from go2_deploy.runtime.control.guardian import run

    options.require_real_time(sim_time, hardware)
    kind = options.robot_named(robot)
    require_allowed(kind, hardware)
    dds = dds_settings(options.domain_for(domain, hardware), interface, hardware)
    summary = run(dds, _settings(config, hardware), hardware, sim_time, kind)
    _report(summary, as_json)


def map_(
    context: typer.Context,
    scene: options.Scene = "flat",
    robot: options.Robot = None,
    config: options.Config = None,
    plugin: options.Plugin = None,
    domain: options.RobotDomain = None,
    interface: options.Interface = LOOPBACK,
    seed: options.Seed = 0,
    external_sim: options.ExternalSim = False,
    hardware: options.Hardware = False,
    as_json: options.Json = False,
) -> None:
    """Send elevation grids to the controller: from an L1 emulated in the scene, or with --hardware the real one."""
    if hardware:
        options.refuse_unused(context, "with --hardware, which has no simulator", "scene", "robot", "external_sim")
        options.warn_unused(context, "with --hardware", "seed", "plugin")
    settings = _settings(config, hardware, robot)
    domain = options.domain_for(domain, hardware)
    if hardware:
        from go2_deploy.runtime.perception import real

        summary = real.run(dds_settings(domain, interface, hardware), settings.hardware)
    else:
        from go2_deploy.runtime.perception import emulator
        from go2_deploy.sim.scene import load_scene

        summary = emulator.run(load_scene(scene, settings.sim), settings, domain, interface, seed, external_sim)
    _report(summary, as_json)


def bridge(
    context: typer.Context,
    policy: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="Clamp to this policy's range.", show_default="the controller's"),
    ] = None,
    config: options.Config = None,
    plugin: options.Plugin = None,
    domain: options.RobotDomain = None,
    interface: options.Interface = LOOPBACK,
    namespace: options.Namespace = "",
    scene: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Publish this scene as /map, with map -> odom from `go2 sim`."),
    ] = None,
    hardware: options.Hardware = False,
    share_domain: options.ShareDomain = False,
    start: options.Start = None,
    camera: options.Camera = False,
    robot: options.RobotKind = "go2",
    as_json: options.Json = False,
) -> None:
    """Pass /cmd_vel to the controller, and publish the robot's state. Anything from --ros-args on goes to ROS."""
    from go2_deploy.policy.bundle import read_description
    from go2_deploy.policy.for_core import command_ranges
    from go2_deploy.runtime import ros_environment

    ros_args = options.ros_args(context)
    if not scene:
        options.warn_unused(context, "without --scene", "plugin", "start")
    kind = options.robot_named(robot)
    require_allowed(kind, hardware)
    check_interface(interface, hardware)
    domain = options.domain_for(domain, hardware)
    if hardware:
        options.refuse_unused(context, "with --hardware, which has no simulator", "camera")
        check_ros_apart(domain, share_domain)
    else:
        options.warn_unused(context, "without --hardware", "share_domain")
    settings = _settings(config, hardware)
    world = None
    ranges = command_ranges(read_description(policy)[1].commands) if policy else None
    ros_environment.prepare()
    from go2_deploy.ros import bridge as node

    if scene:
        from go2_deploy.sim.scene import load_scene

        world = load_scene(scene, load_settings().for_robot(kind).sim).routed(parse_route(start))
    summary = node.run(
        settings.on_hardware() if hardware else settings,
        node.BridgeOptions(domain, kind, namespace, ros_args, ranges, world, camera),
    )
    _report(summary, as_json)


COMMANDS: dict[str, Callable[..., None]] = {
    "sim": sim,
    "controller": controller,
    "guardian": guardian,
    "map": map_,
    "bridge": bridge,
}


def new_app() -> typer.Typer:
    return typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )


def add_to(app: typer.Typer) -> None:
    for name, command in COMMANDS.items():
        app.command(name, context_settings=options.WITH_ROS_ARGS if command is bridge else None)(command)
