"""`go2 doctor`, `go2 check-joints`, `go2 excite`, `go2 hand-back` and `go2 fault`, and the dialogue of a take-over."""

import math
import shlex
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from go2_deploy import _core
from go2_deploy.base import effects, resources
from go2_deploy.base.client import Controller, Simulator
from go2_deploy.base.network import LOOPBACK, dds_settings
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.base.settings.section import Place
from go2_deploy.base.settings.sim import FAULTS
from go2_deploy.cli import options
from go2_deploy.cli.console import StatusLine, messages, print_json, print_table, results
from go2_deploy.errors import Go2Error, InputError, SetupError, choices_hint
from go2_deploy.policy.bundle import Bundle, load_bundle
from go2_deploy.policy.lineup import Lineup, lineup_for
from go2_deploy.runtime.hardware.handover import Handover, Operator

if TYPE_CHECKING:
    from go2_deploy.runtime.hardware.doctor import Finding


def _operator(confirmed: bool) -> Operator:
    def confirm(warning: str, word: str) -> None:
        messages.print(warning if confirmed else f"{warning}\nType '{word}' to go on:")
        if not confirmed and (not sys.stdin or sys.stdin.readline().strip().lower() != word):
            raise Go2Error("Not confirmed, so nothing was done")

    return Operator(messages.print, confirm)


def _settings(config: Path | None, hardware: bool) -> Settings:
    settings = load_settings(config)
    if hardware:
        effects.review(settings, Place.hardware, config)
    return settings.on_hardware() if hardware else settings


def _require_health(findings: list["Finding"]) -> None:
    failed = [each.check for each in findings if each.level == "failed"]
    if failed:
        raise (SetupError if "network" in failed else Go2Error)(f"The doctor's checks failed: {', '.join(failed)}")


def take_over(
    lineups: list[Lineup],
    settings: Settings,
    domain: int,
    interface: str,
    shadow: bool,
    confirmed: bool,
    gate: Callable[[Bundle], None] | None,
) -> None:
    """Returns only if the controller may start. `gate` refuses a policy, and is None only where none will drive."""
    from go2_deploy.runtime.hardware.doctor import Doctor, as_lines

    dds = dds_settings(domain, interface, hardware=True)
    for lineup in lineups:
        if len(lineups) > 1:
            messages.print(f"For the policy '{lineup.name}':")
        findings = Doctor(settings, lineup, hardware=True).examine(dds, interface)
        messages.print(as_lines(findings))
        _require_health(findings)
    if not shadow:
        if gate:
            for lineup in lineups:
                gate(lineup.walk)
        Handover(dds, settings.controller.connect_timeout_s).take_over(_operator(confirmed))


def doctor(
    policy: options.Policy = "student",
    config: options.Config = None,
    domain: options.RobotDomain = None,
    interface: options.Interface = LOOPBACK,
    hardware: options.Hardware = False,
    as_json: options.Json = False,
) -> None:
    """Check the robot, the network and this computer. It moves nothing. Exits 1 on a failure, 3 with no robot."""
    from go2_deploy.runtime.hardware.doctor import Doctor, as_lines

    dds = dds_settings(options.domain_for(domain, hardware), interface, hardware)
    settings = _settings(config, hardware)
    lineup = lineup_for(load_bundle(policy), settings)
    findings = Doctor(settings, lineup, hardware).examine(dds, interface)
    if as_json:
        print_json({"format": 1, "findings": [asdict(each) for each in findings]})
    else:
        results.print(as_lines(findings))
    _require_health(findings)


def check_joints(
    domain: options.RobotDomain = None, hardware: options.Hardware = False, as_json: options.Json = False
) -> None:
    """Move each joint of a hung, passive robot a little, in turn. Watch that the named one moves."""
    from go2_deploy.runtime.hardware import joint_check

    joints = joint_check.check_joints(options.domain_for(domain, hardware), messages.print)
    if as_json:
        print_json({"format": 1, "joints": [asdict(each) for each in joints]})
    else:
        rows = ([j.joint, f"{j.asked_rad:+.2f}", f"{j.moved_rad:+.2f}", j.problem or "ok"] for j in joints)
        print_table(["joint", "asked, rad", "moved, rad", ""], rows)
    failed = [each.joint for each in joints if each.problem]
    if failed:
        raise Go2Error(f"Do not stand this robot up. Check {', '.join(failed)}.")


def excite(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The recording to write.")] = Path("sweep.mcap"),
    config: options.Config = None,
    domain: options.RobotDomain = None,
    interface: options.Interface = LOOPBACK,
    hardware: options.Hardware = False,
    confirmed: options.Confirmed = False,
    as_json: options.Json = False,
) -> None:
    """Take a hung robot over, sweep its joints with little torque, and record that for `go2 identify`."""
    from go2_deploy.runtime.hardware.excite import attempt, sweep
    from go2_deploy.runtime.stack import Plan, running

    if not hardware:
        raise InputError(
            "`go2 excite` needs --hardware. To rehearse it, start `go2 sim --like-hardware` with `sim.hung`."
        )
    domain = options.domain_for(domain, hardware)
    settings = _settings(config, hardware)
    if Controller(domain).wait_for(bool, 0.3):
        raise SetupError(
            f"A controller is running on domain {domain}. Stop `go2 up` first: `go2 excite` starts its own."
        )
    policy = f"{resources.SHIPPED}blind"

    def before_the_controller() -> None:
        with line.paused():
            messages.print("The robot must hang, with nothing in reach of its legs. They will swing, ever faster.")
            take_over([lineup_for(load_bundle(policy), settings)], settings, domain, interface, False, confirmed, None)

    with attempt(out, messages.print) as record:
        plan = Plan(policy, config=config, domain=domain, interface=interface, ros=False, record=record, hardware=True)
        with StatusLine() as line, running(plan, line.show, before_the_controller) as stack:
            if not stack.stop:
                sweep(
                    stack.controller,
                    stack.interrupted,
                    lambda s: line.show("sweeping", f"{s:.0f} of {_core.SWEEP_S:.0f} s"),
                )
        if stack.stop or not stack.summaries()["controller"]["recording_complete"]:
            raise Go2Error("The recording does not hold the whole sweep")
    if as_json:
        print_json({"format": 1, "recording": str(out), "duration_s": _core.SWEEP_S})
    else:
        results.print(f"Wrote {out}. Next: go2 identify {shlex.quote(str(out))} --out mine.yaml")


def hand_back(
    config: options.Config = None,
    domain: options.RobotDomain = None,
    interface: options.Interface = LOOPBACK,
    hardware: options.Hardware = False,
    confirmed: options.Confirmed = False,
) -> None:
    """Start the robot's own sport controller again, once `go2 up` has ended."""
    dds = dds_settings(options.domain_for(domain, hardware), interface, hardware)
    mode = Handover(dds, _settings(config, hardware).controller.connect_timeout_s).hand_back(_operator(confirmed))
    results.print(f"The sport controller is running, in mode {mode!r}")


def fault(
    name: Annotated[str, typer.Argument(help=f"One of: {', '.join(FAULTS)}.")],
    seconds: Annotated[
        float, typer.Option(min=0, help="How long it lasts; 0 ends it.", show_default="for good")
    ] = math.inf,
    domain: options.Domain = 0,
) -> None:
    """Give the robot of `go2 sim --like-hardware` a fault."""
    known = name.lower().replace("-", "_")
    if known not in FAULTS:
        raise InputError(f"'{name}' is not known. {choices_hint(name, FAULTS)}")
    if math.isnan(seconds):
        raise InputError("--seconds must be a number")
    Simulator(domain).inject(known, seconds)
