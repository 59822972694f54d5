"""Puts the subcommands together."""

from typing import Annotated

import typer

from go2_deploy import __version__
from go2_deploy.cli import (
    bench,
    compare,
    export,
    hardware,
    identify,
    launching,
    operate,
    policy,
    processes,
    scene,
    suite,
    train,
    trial,
    view,
    whole_stack,
)
from go2_deploy.cli.console import results
from go2_deploy.cli.options import WITH_ROS_ARGS, expand_paths

app = processes.new_app()


def _print_version(asked: bool) -> None:
    if asked:
        results.print(f"go2 {__version__}")
        raise typer.Exit


@app.callback()
def _go2(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Run learned locomotion on a Unitree Go2, in simulation, in trials and on the robot."""


app.command()(whole_stack.demo)
app.command(context_settings=WITH_ROS_ARGS)(whole_stack.up)
app.command()(view.view)
app.command()(operate.teleop)
app.command()(operate.mode)
app.command()(operate.health)
app.command()(operate.relay)
app.command()(hardware.doctor)
app.command()(hardware.check_joints)
app.command()(hardware.excite)
app.command()(identify.identify)
app.command()(compare.compare)
app.command()(hardware.hand_back)
app.command()(hardware.fault)
app.command()(trial.trial)
app.command()(suite.suite)
app.command()(trial.replay)
app.command()(export.export)
app.command()(view.render)
app.command()(bench.bench)
app.add_typer(policy.app, name="policy")
app.add_typer(scene.app, name="scene")
app.command()(train.train)
processes.add_to(app)
app.command(hidden=True)(launching.launch_needs)
expand_paths(app)  # after the last command
