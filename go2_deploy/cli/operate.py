"""`go2 teleop`, `go2 mode`, `go2 health` and `go2 relay`: for a stack that is running."""

from pathlib import Path
from typing import Annotated

import typer

from go2_deploy import _core
from go2_deploy.base.client import Controller, Simulator, Stream
from go2_deploy.base.places import parse_route
from go2_deploy.cli import options
from go2_deploy.cli.console import StatusLine, messages, print_json, results
from go2_deploy.errors import Go2Error, InputError, choices_hint
from go2_deploy.runtime.control import guardian
from go2_deploy.runtime.control.operate import REQUESTS, carry_out, policies_of, restart_simulation, switch_policy

_MODES = [request.name.replace("_", "-") for request in REQUESTS] + ["policy", "reset-simulation"]
_PROCESSES = ("sim", "controller", "guardian", "map", "bridge")


def _choice(given: str, valid: list[str] | tuple[str, ...]) -> str:
    name = given.lower().replace("_", "-")
    if name not in valid:
        raise InputError(f"'{given}' is not known. {choices_hint(given, valid)}")
    return name


def teleop(
    speed: Annotated[float, typer.Option(min=0.1, max=2, help="To begin with, in m/s.")] = 0.4,
    domain: options.RobotDomain = None,
    hardware: options.Hardware = False,
) -> None:
    """Drive by keyboard. While a key is down, it outranks /cmd_vel."""
    from go2_deploy.runtime.control import teleop as keyboard

    messages.print(keyboard.HELP)
    with StatusLine() as line:
        keyboard.run(options.domain_for(domain, hardware), speed, line.show)


def _list_policies(domain: int) -> None:
    names, present = policies_of(domain)
    for name in names:
        results.print(f"{name} (has the robot)" if name == present else name)


def mode(
    context: typer.Context,
    request: Annotated[str, typer.Argument(help=f"One of: {', '.join(_MODES)}.")],
    name: Annotated[
        str | None, typer.Argument(help="After `policy`: the one to switch to. Without it, they are listed.")
    ] = None,
    domain: options.RobotDomain = None,
    hardware: options.Hardware = False,
    start: options.Start = None,
) -> None:
    """Ask the controller for a change of mode or of policy, and wait for it. Exits 1 if it does not come about."""
    domain = options.domain_for(domain, hardware)
    wanted = _choice(request, _MODES).replace("-", "_")
    if name is not None and wanted != "policy":
        raise InputError(f"'{name}' cannot follow {request}. Only `go2 mode policy` takes a name.")
    if wanted == "reset_simulation":
        results.print(restart_simulation(domain, parse_route(start).start))
        return
    options.refuse_unused(context, "with any request but reset-simulation", "start")
    if wanted != "policy":
        results.print(carry_out(domain, _core.Request[wanted]))
    elif name is None:
        _list_policies(domain)
    else:
        results.print(switch_policy(domain, name))


def _healthy(name: str, domain: int, namespace: str, timeout_s: float) -> object:
    if name == "sim":
        return Simulator(domain).wait_for(bool, timeout_s)
    if name == "controller":
        return Controller(domain).wait_for(
            lambda t: t.status.has_state and t.status.mode != _core.Mode.emergency, timeout_s
        )
    if name == "guardian":
        return guardian.answers(domain, timeout_s)
    if name == "map":
        return Stream(_core.map_port(domain), _core.MapUpdate).wait_for(bool, timeout_s)
    from go2_deploy.runtime import ros_environment

    ros_environment.prepare()
    from go2_deploy.ros.health import odometry_arrives

    return odometry_arrives(namespace, timeout_s)


def health(
    context: typer.Context,
    process: Annotated[str, typer.Argument(help=f"One of: {', '.join(_PROCESSES)}.")],
    timeout: Annotated[float, typer.Option(min=0.1, metavar="S")] = 5.0,
    domain: options.RobotDomain = None,
    hardware: options.Hardware = False,
    namespace: options.Namespace = "",
) -> None:
    """Wait for a real message from one process. Exits 1 if none comes, or the controller is in emergency."""
    domain = options.domain_for(domain, hardware)
    name = _choice(process, _PROCESSES)
    if name != "bridge":
        options.warn_unused(context, "on any process but the bridge", "namespace")
    if not _healthy(name, domain, namespace, timeout):
        raise Go2Error(f"{process}: no sign of health on domain {domain} within {timeout:g} s")
    results.print(f"{process}: healthy")


def relay(
    key_file: Annotated[Path, typer.Option(metavar="FILE", help="A secret that both computers have.")],
    listen: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="On the controller's computer.")] = None,
    to: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="On the other one.")] = None,
    domain: options.RobotDomain = None,
    hardware: options.Hardware = False,
    as_json: options.Json = False,
) -> None:
    """Let `go2 teleop`, `go2 mode` and `go2 bridge` on another computer reach the controller."""
    from go2_deploy.runtime.control.relay import parse_address, read_key, run

    if bool(listen) == bool(to):
        raise InputError("Give --listen on the controller's computer, or --to on the other one")
    counts = run(
        read_key(key_file), parse_address(listen or to or ""), bool(listen), options.domain_for(domain, hardware)
    )
    if as_json:
        print_json(counts)
