"""`go2 teleop`: driving by keyboard. It outranks navigation while a key is down."""

import math
import os
import re
import select
import sys
import termios
import time
import tty
from collections.abc import Callable

from go2_deploy import _core
from go2_deploy._core import Request
from go2_deploy.base import process
from go2_deploy.base.client import Controller
from go2_deploy.errors import InputError, SetupError
from go2_deploy.runtime.control.explain import VERDICTS, condition

HELP = """\
Hold to drive:  w s forward, back   a d turn   (or the arrows)   q e sideways   + - speed
Modes:          1 stand   2 walk   3 lie down   0 reset
Stop:           space halt   r resume   x EMERGENCY STOP (the robot drops)   Ctrl-C quit"""

# The viewer has the same keys, and a test holds the two together.
_DRIVE = {"w": (1, 0, 0), "s": (-1, 0, 0), "a": (0, 0, 1), "d": (0, 0, -1), "q": (0, 1, 0), "e": (0, -1, 0)}
_ARROWS = {"A": "w", "B": "s", "D": "a", "C": "d"}
_REQUESTS = {
    "1": Request.stand,
    "2": Request.walk,
    "3": Request.lie_down,
    "0": Request.reset,
    " ": Request.halt,
    "r": Request.resume,
    "x": Request.emergency_stop,
}
_KEY = re.compile(r"\x1b[\[O][0-9;]*([@-~])|(.)", re.DOTALL)
# A terminal never reports a key's release, only its repeats, of which the first comes late.
_FIRST_REPEAT_S = 0.6
_NEXT_REPEAT_S = 0.15
_PERIOD_S = 0.05
_TURN_PER_SPEED = 2.0


class Keyboard:
    def __init__(self, speed: float) -> None:
        self.speed = speed
        self._key = ""
        self._released_s = -math.inf

    def type(self, text: str, now_s: float) -> list[Request]:
        requests = []
        for arrow, plain in _KEY.findall(text):
            key = _ARROWS.get(arrow, plain.lower())
            if key in _DRIVE:
                repeating = key == self._key and now_s < self._released_s
                self._key = key
                self._released_s = now_s + (_NEXT_REPEAT_S if repeating else _FIRST_REPEAT_S)
            elif key in ("+", "=", "-"):
                self.speed = min(max(round(self.speed + (-0.1 if key == "-" else 0.1), 2), 0.1), 2.0)
            elif key in _REQUESTS:
                self._released_s = -math.inf
                requests.append(_REQUESTS[key])
        return requests

    def command(self, now_s: float) -> _core.VelocityCommand | None:
        """The command expires as soon as the key is no longer known to be down."""
        if now_s >= self._released_s:
            return None
        vx, vy, wz = (self.speed * sign for sign in _DRIVE[self._key])
        lifetime_s = min(self._released_s - now_s, 3 * _PERIOD_S)
        return _core.VelocityCommand(_core.Twist(vx, vy, wz * _TURN_PER_SPEED), lifetime_s, source=_core.Source.teleop)


def run(domain: int, speed: float, show: Callable[[str, str], None]) -> None:
    if not sys.stdin.isatty():
        raise InputError("go2 teleop needs a terminal. In a script, use `go2 mode` and /cmd_vel.")
    controller = Controller(domain)
    keyboard = Keyboard(speed)
    stop = process.StopSignals()
    refusal = ""
    if controller.wait_for(bool, 3.0) is None:
        raise SetupError(f"No controller is running on domain {domain}. Start `go2 up` first.")
    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal)
    try:
        while not stop:
            if select.select([terminal], [], [], _PERIOD_S)[0]:
                typed = os.read(terminal, 1024)
                if not typed:
                    return
                for request in keyboard.type(typed.decode(errors="ignore"), time.monotonic()):
                    verdict = controller.request(request)
                    refusal = (
                        "" if verdict == _core.Verdict.accepted else f" ({request.name} refused: {VERDICTS[verdict]})"
                    )
            command = keyboard.command(time.monotonic())
            if command:
                controller.send(command)
            telemetry = controller.poll()
            if telemetry:
                twist = telemetry.status.command.twist
                show(
                    condition(telemetry.status) + refusal,
                    f"speed {keyboard.speed:.1f} | cmd {twist.vx:+.2f} {twist.vy:+.2f} {twist.wz:+.2f}",
                )
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
