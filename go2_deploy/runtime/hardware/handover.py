"""Takes rt/lowcmd over from the sport controller, and hands it back. Any doubt is a refusal."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.errors import Go2Error, SetupError
from go2_deploy.robots.go2 import unitree_api
from go2_deploy.runtime.hardware.services import Services

_FOLDED_CALF_RAD = -2.3
_STILL_RAD = 0.03
_LOOK_S = 0.5
_MODE_FILE = "sport_mode"


@dataclass(frozen=True)
class Operator:
    tell: Callable[[str], None]
    confirm: Callable[[str, str], None]
    """Given what will happen and a word to type. Raises unless the operator agrees."""


class Handover:
    def __init__(self, dds: _core.DdsSettings, timeout_s: float) -> None:
        self._listener = _core.Listener(dds)
        self._services = Services(dds, timeout_s)
        self._timeout_s = timeout_s

    def _await(self, condition: Callable[[], object], otherwise: str) -> None:
        deadline_s = time.monotonic() + self._timeout_s
        while not condition():
            if time.monotonic() > deadline_s:
                raise SetupError(otherwise)
            time.sleep(0.05)

    def _lying(self) -> bool:
        import numpy as np  # here, since every process of the stack imports this module

        q = np.array([state.q for state in self._listener.listen(_LOOK_S).states])
        return len(q) > 1 and bool(q[:, 2::3].max() < _FOLDED_CALF_RAD and np.ptp(q, axis=0).max() < _STILL_RAD)

    def _silent(self) -> bool:
        """Silence on rt/lowcmd counts only while LowState arrives, since a dead link is silent too."""
        heard = self._listener.listen(_LOOK_S)
        return bool(heard.states) and not heard.commands_by_writer

    def require_released(self) -> None:
        mode = self._services.mode()
        if mode:
            raise SetupError(f"The sport controller is running, in mode {mode!r}, so nothing was sent")

    def take_over(self, operator: Operator) -> None:
        operator.confirm(
            "The robot will lie down, and its own controller will be switched off. "
            "Clear the floor around it, and keep the remote in your hand: L2+B damps the motors.",
            "release",
        )
        mode = self._services.mode()
        if mode:
            if not self._lying():
                operator.tell("lying down")
                self._services.stand_down()
                self._await(
                    self._lying, "The robot did not lie down, so it was not released. Lay it down with the remote."
                )
            with contextlib.suppress(OSError):
                resources.state_folder().mkdir(parents=True, exist_ok=True)
                (resources.state_folder() / _MODE_FILE).write_text(mode)
            operator.tell(f"releasing the sport controller ({mode})")
            self._services.release()
            self._await(lambda: not self._services.mode(), "The sport controller was not released, so nothing was sent")
        self._await(
            self._silent, "rt/lowcmd did not fall silent after the release, so nothing was sent. Restart the robot."
        )

    def hand_back(self, operator: Operator) -> str:
        """Returns the mode that now runs."""
        mode = self._services.mode()
        if mode:
            return mode
        if not self._silent():
            raise Go2Error("rt/lowcmd is not silent. Stop `go2 up` first, which lays the robot down.")
        if not self._lying():
            raise Go2Error("The robot is not lying still with its legs folded. Lay it on a level floor first.")
        operator.confirm("The robot's own controller will start, and may stand it up at once. Stand clear.", "return")
        names = list(unitree_api.MODE_NAMES)
        with contextlib.suppress(OSError, ValueError):
            names.insert(0, (resources.state_folder() / _MODE_FILE).read_text().strip())
        # Its error codes are not dependable, so CheckMode decides.
        any(self._services.select(name) or self._services.mode() for name in dict.fromkeys(names))
        self._await(self._services.mode, "The sport controller did not start. Restart the robot.")
        return self._services.mode()
