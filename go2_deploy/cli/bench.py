"""`go2 bench`."""

import os
import platform
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

from go2_deploy.base.provenance import provenance
from go2_deploy.bench.figure import Figure
from go2_deploy.cli import options
from go2_deploy.cli.console import messages, print_json, print_table
from go2_deploy.errors import InputError, choices_hint
from go2_deploy.runtime.apart import run_apart
from go2_deploy.runtime.stack import Plan

_SLOW = ("mpc", "estimator", "training", "learning", "scaling", "memory", "viewer", "faults", "soak")
_PARTS = ("tick", "live", "bridge", "lockstep", "planner", "speed", "mapper", *_SLOW)


def _part(module: str) -> ModuleType:
    """Each is loaded at its turn, since this process counts in the memory of the stack that it supervises."""
    return import_module(f"go2_deploy.bench.{module}")


def _tick(policy: str) -> list[Figure]:
    return _part("tick").measure(policy)


def bench(
    context: typer.Context,
    parts: Annotated[
        list[str] | None,
        typer.Argument(help=f"Any of: {', '.join(_PARTS)}.", show_default="the first seven; the others take minutes"),
    ] = None,
    policy: options.Policy = "student",
    sdk2_python: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A Python with the stock unitree_sdk2py.", show_default=".venv-sdk2's"),
    ] = None,
    seconds: Annotated[float, typer.Option(min=1, help="The length of each live measurement.")] = 15.0,
    soak_seconds: Annotated[float, typer.Option(min=10, help="The length of the soak.")] = 1800.0,
    domain: options.Domain = 1,
    no_ros: options.NoRos = False,
    backend: options.Backend = "mujoco",
    device: options.Device = None,
    worlds: options.Worlds = None,
    as_json: options.Json = False,
) -> None:
    """Measure speeds side by side, on an otherwise idle machine. Exits 1 if a target is missed."""
    for part in parts or []:
        if part not in _PARTS:
            raise InputError(f"No benchmark '{part}'. {choices_hint(part, _PARTS)}")
    parts = parts or [part for part in _PARTS if part not in _SLOW and not (no_ros and part == "bridge")]
    if "training" not in parts:
        options.warn_unused(context, "on any part but training", "backend", "device", "worlds")
    if sdk2_python is None and Path(".venv-sdk2/bin/python").exists():
        sdk2_python = Path(".venv-sdk2/bin/python")
    if sdk2_python is None and "live" in parts:
        messages.print(
            "Leaving out the Python loop, which needs the stock SDK: run `make bench`, or give --sdk2-python."
        )
    plan = Plan(policy, domain=domain, ros=not no_ros, namespace=f"go2_bench_{os.getpid()}")
    measures: dict[str, Callable[[], list[Figure]]] = {
        "tick": lambda: run_apart(partial(_tick, policy), "timing a tick"),
        "live": lambda: _part("stack_cost").measure(plan, seconds, sdk2_python),
        "bridge": lambda: _part("bridge").measure(replace(plan, ros=True), seconds),
        "lockstep": lambda: _part("trials").lockstep(),
        "planner": lambda: _part("planner").measure(),
        "speed": lambda: _part("simulated_time").measure(plan, seconds),
        "mapper": lambda: _part("mapper").measure(domain),
        "viewer": lambda: _part("viewer").measure(plan, seconds),
        "faults": lambda: _part("rehearsal").faults(plan),
        "soak": lambda: _part("rehearsal").soak(plan, soak_seconds),
        "estimator": lambda: _part("estimator").measure(policy),
        "mpc": lambda: _part("mpc").measure(),
        "training": lambda: _part("training").measure(backend, device, worlds),
        "learning": lambda: _part("training").learning(),
        "scaling": lambda: _part("trials").scaling(),
        "memory": lambda: _part("trials").memory(),
    }
    figures = []
    for part in parts:
        messages.print(f"Measuring: {part}")
        figures += measures[part]()
    if as_json:
        machine = {"machine": platform.machine(), "cores": len(os.sched_getaffinity(0))}
        print_json(
            {"format": 1, "figures": [asdict(each) | {"met": each.met} for each in figures]} | machine | provenance()
        )
    else:
        print_table(
            ["", "measured", "target", ""],
            ([f.name, f"{float(f'{f.value:.3g}'):g} {f.unit}", f.target, "" if f.met else "MISSED"] for f in figures),
        )
    if not all(each.met for each in figures):
        raise typer.Exit(1)
