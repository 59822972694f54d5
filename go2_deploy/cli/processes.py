"""`go2 sim`, `go2 controller`, `go2 map` and `go2 bridge`: one process each."""

from typing import Annotated

import typer

from go2_deploy.cli import options
from go2_deploy.cli.console import print_json
from go2_deploy.libraries import LOOPBACK, require_loopback
from go2_deploy.settings import load_settings


def sim(
    scene: options.Scene = "flat",
    robot: options.Robot = None,
    config: options.Config = None,
    domain: options.Domain = 1,
    interface: options.Interface = LOOPBACK,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Stand in for the robot: MuJoCo behind rt/lowcmd and rt/lowstate, in real time."""
    from go2_deploy.sim import server
    from go2_deploy.sim.scene import load_scene

    settings = load_settings(config, robot)
    summary = server.run(load_scene(scene, settings.sim), settings, domain, interface, seed)
    if as_json:
        print_json(summary)


def controller(
    policy: options.Policy = "student",
    config: options.Config = None,
    domain: options.Domain = 1,
    interface: options.Interface = LOOPBACK,
    stand: Annotated[bool, typer.Option("--stand", help="Stand up and follow velocities, unasked.")] = False,
    record: options.Record = None,
    as_json: options.Json = False,
) -> None:
    """Run the policy against the robot. It starts passive, and damps the motors as it ends."""
    from go2_deploy.control import service
    from go2_deploy.policy.bundle import load_bundle, with_fallback

    settings = load_settings(config)
    policies = with_fallback(load_bundle(policy), settings.controller.fallback)
    summary = service.run(policies, settings, domain, interface, stand, record)
    if as_json:
        print_json(summary)


def map_(
    scene: options.Scene = "flat",
    robot: options.Robot = None,
    config: options.Config = None,
    domain: options.Domain = 1,
    interface: options.Interface = LOOPBACK,
    seed: options.Seed = 0,
    external_sim: options.ExternalSim = False,
    as_json: options.Json = False,
) -> None:
    """Emulate the L1 lidar in the simulator's scene, and send elevation grids to the controller."""
    from go2_deploy.perception import emulator
    from go2_deploy.sim.scene import load_scene

    settings = load_settings(config, robot)
    summary = emulator.run(load_scene(scene, settings.sim), settings, domain, interface, seed, external_sim)
    if as_json:
        print_json(summary)


def bridge(
    context: typer.Context,
    policy: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="Clamp to this policy's range.", show_default="the controller's"),
    ] = None,
    config: options.Config = None,
    domain: options.Domain = 1,
    interface: options.Interface = LOOPBACK,
    namespace: options.Namespace = "",
    scene: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Publish this scene as /map, with map -> odom from `go2 sim`."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Pass /cmd_vel to the controller, and publish the robot's state. Anything from --ros-args on goes to ROS."""
    from go2_deploy.policy.bundle import read_description
    from go2_deploy.policy.spec import command_ranges
    from go2_deploy.ros import environment

    ros_args = options.ros_args(context)
    require_loopback(interface)
    timeout_s = load_settings(config).controller.command_timeout_s
    ranges = command_ranges(read_description(policy)[1].commands) if policy else None
    environment.prepare()
    from go2_deploy.ros import bridge as node

    summary = node.run(domain, timeout_s, ranges, namespace, scene, ros_args)
    if as_json:
        print_json(summary)
