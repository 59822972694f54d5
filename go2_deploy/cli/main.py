"""The `go2` command."""

import io
import logging
import os
import sys

import typer

# Before NumPy loads: idle BLAS threads would only take time from the control loop.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from go2_deploy.cli import ending, processes
from go2_deploy.cli.options import expand_paths, refuse_a_second_config


def _app() -> typer.Typer:
    """A process of the stack does without the other commands, and without the library that draws their tables."""
    if sys.argv[1:] and sys.argv[1] in processes.COMMANDS:
        app = processes.new_app()
        processes.add_to(app)
        expand_paths(app)
        return app
    from go2_deploy.cli import commands

    return commands.app


def main() -> None:
    logging.basicConfig(
        level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s", datefmt="%H:%M:%S"
    )
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the locale lacks must not lose a result
    with ending.reported():
        refuse_a_second_config(sys.argv[1:])
        _app()(prog_name="go2")
