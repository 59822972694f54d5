"""`go2 excite`: has the controller sweep the joints of a hung robot, and sees that the sweep was whole."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from go2_deploy import _core
from go2_deploy._core import Mode, Request, Verdict
from go2_deploy.base.client import Controller
from go2_deploy.errors import Go2Error
from go2_deploy.recording.files import require_new
from go2_deploy.runtime.control.explain import VERDICTS, condition

_PATIENCE_S = 20.0
_UNFOLDED_BY_S = 1.5
_SLACK_S = 0.5
"""For the reports that are missed at either end."""


@contextmanager
def attempt(out: Path, tell: Callable[[str], None]) -> Iterator[Path]:
    """A new file to record to, which becomes `out` only if all goes well. So a failure never blocks the next try."""
    require_new(out)
    paths = (out.with_name(f"{out.stem}-unfinished-{number}{out.suffix}") for number in count(1))
    unfinished = next(path for path in paths if not path.exists())
    try:
        yield unfinished
        require_new(out)
        unfinished.rename(out)
    finally:
        if unfinished.exists():
            tell(f"What was recorded is kept in {unfinished}. The same command tries again.")


def sweep(controller: Controller, interrupted: Callable[[], object], show: Callable[[float], None]) -> None:
    """Raises `Go2Error`, saying why, unless the sweep ran to its end. `show` is told the seconds so far."""
    verdict = controller.request(Request.excite, _PATIENCE_S)
    if verdict != Verdict.accepted:
        raise Go2Error(f"Refused: {VERDICTS[verdict]}")
    started_s = time.monotonic()
    swept_s = None
    while not interrupted():
        telemetry = controller.poll(0.1)
        if telemetry is None:
            if controller.silent_s > _PATIENCE_S:
                raise Go2Error("The controller does not answer")
            continue
        status = telemetry.status
        if status.mode == Mode.exciting:
            swept_s = time.monotonic() - started_s
            show(swept_s)
        elif status.mode == Mode.emergency or swept_s is not None:
            if status.mode == Mode.passive and time.monotonic() - started_s > _core.SWEEP_S - _SLACK_S:
                return
            if (
                status.mode == Mode.passive
                and not (status.halted or status.remote_lost)
                and (swept_s or 0) < _UNFOLDED_BY_S
            ):
                raise Go2Error("The legs did not unfold. Hang the robot up, with its feet clear of the ground.")
            raise Go2Error(f"The sweep did not finish. Now: {condition(status)}")
    raise Go2Error("Interrupted, so the sweep did not finish")
