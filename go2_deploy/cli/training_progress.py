"""What `go2 train` and `go2 policy tune` share: loading the trainer, its progress bars, and Ctrl-C."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import util
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from go2_deploy.cli import ending
from go2_deploy.cli.console import messages
from go2_deploy.errors import Interrupted, SetupError

if TYPE_CHECKING:
    from go2_deploy.train.checkpoint import Checkpoint
    from go2_deploy.train.run import Report
    from go2_deploy.train.stage import Stage

Threads = Annotated[int | None, typer.Option(min=1, show_default="all cores")]
_UPDATES_PER_LINE = 20
"""Where there is no terminal."""


def require_trainer() -> None:
    """Call it before importing the trainer."""
    # Spinning threads would take the cores from the physics.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    for name in ("torch", "mjbatch", "tensorboard"):
        if not util.find_spec(name):
            raise SetupError(f"Training needs {name}. Run `make install-train`, or install the 'train' extra.")


def threads_for(given: int | None) -> int:
    return given or len(os.sched_getaffinity(0))


class _Bars:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._bars: dict[str, TaskID] = {}
        self._updates = 0

    def report(self, stage: "Stage", state: "Checkpoint", figures: dict[str, float]) -> None:
        line = f"{state.transitions:,} of {stage.transitions:,}"
        if stage.cpu_minutes:
            line = f"{state.transitions:,} in {state.cpu_s / 60:.1f} of {stage.cpu_minutes:g} CPU minutes"
        if figures:
            levels = [value for name, value in figures.items() if name.startswith("level/")]
            line += f", reward {figures['train/reward']:.2f}, level {sum(levels) / len(levels):.2f}"
        if stage.name not in self._bars:
            self._bars[stage.name] = self._progress.add_task(stage.name, total=1, line="")
            self._updates = 0
        done = stage.share_done(state.transitions, state.cpu_s)
        self._progress.update(self._bars[stage.name], completed=done, line=line)
        if "trial/crossed" in figures:
            messages.print(f"{stage.name}: {line}; crossed {figures['trial/crossed']:.0%} of its trials")
        elif "trial/score" in figures:
            messages.print(f"{stage.name}: {line}; scored {figures['trial/score']:.2f} in its trials")
        elif not messages.is_terminal and self._updates % _UPDATES_PER_LINE == 0:
            messages.print(f"{stage.name}: {line}")
        self._updates += 1


@contextmanager
def reporting(folder: Path) -> Iterator["Report"]:
    columns = (TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[line]}"), TimeRemainingColumn())
    with ending.resumable():
        try:
            with Progress(*columns, console=messages, speed_estimate_period=120) as progress:
                yield _Bars(progress).report
        except KeyboardInterrupt:
            raise Interrupted(f"{folder} keeps what has been learned") from None
