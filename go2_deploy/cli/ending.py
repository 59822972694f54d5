"""What every command says of a warning, an error or Ctrl-C: one line each, and an exit status."""

import contextlib
import os
import shlex
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import typer

from go2_deploy.base import process
from go2_deploy.errors import Go2Error, Go2Warning, Interrupted, SetupError, disk_fault, explained

_INTERRUPTED_STATUS = 130


def _say(text: str) -> None:
    from go2_deploy.cli.console import messages  # here, since a process of the stack seldom needs it

    messages.print(text)


@contextlib.contextmanager
def _warning_once() -> Iterator[None]:
    """A supervised process leaves the warnings to the command that the user typed."""
    said = set[str]()
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *rest: Any, **more: Any) -> None:
        if category is not Go2Warning:
            usual(message, category, *rest, **more)
        elif str(message) not in said and not process.supervised():
            said.add(str(message))
            _say(f"Warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", Go2Warning)
        warnings.showwarning = show
        yield


@contextlib.contextmanager
def _quiet_writers() -> Iterator[None]:
    """A library's writing thread dies of a full disk. The command's own next write then reports it."""
    usual: Callable[[threading.ExceptHookArgs], object] = threading.excepthook
    threading.excepthook = lambda death: None if disk_fault(death.exc_value) else usual(death)
    try:
        yield
    finally:
        threading.excepthook = usual


def _flush_results() -> None:
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        # Python would try again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise SetupError(f"Standard output: {error.strerror}") from None


@contextlib.contextmanager
def reported() -> Iterator[None]:
    try:
        with _warning_once(), _quiet_writers():
            try:
                yield
            finally:
                _flush_results()
    except Go2Error as error:
        _say(str(error))
        sys.exit(SetupError.exit_status if disk_fault(error) else error.exit_status)
    except (OSError, MemoryError) as error:
        _say(explained(error))
        sys.exit(SetupError.exit_status)


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except Interrupted as kept:
        _say(f"Interrupted. {kept}. To resume, run the same command: {shlex.join(['go2', *sys.argv[1:]])}")
        raise typer.Exit(_INTERRUPTED_STATUS) from None
