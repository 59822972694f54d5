"""Starts child processes, knows when they are ready and why they died, and leaves none behind."""

import contextlib
import logging
import math
import os
import re
import select
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from go2_deploy.base import process
from go2_deploy.errors import Go2Error, InputError, SetupError

log = logging.getLogger("go2")

_LAST_LINES = 6
_HURRY_S = 1.0
_GUARDIAN_PATIENCE_S = 15.0
"""Longer than its longest timeout and the robot's sinking together."""
_FOR_THE_USER = re.compile(r"(?:\S+ WARNING |(?=Viewer: ))(.*)")


class Child:
    """Runs `go2 <arguments>`. It gets SIGTERM if we die, however we die."""

    def __init__(self, arguments: list[str], log_folder: Path) -> None:
        self.name = arguments[0]
        self.command_line = shlex.join(arguments)
        self.log = log_folder / f"{self.name}.log"
        self._note = self.log.with_suffix(".note")
        self._note.write_bytes(b"")
        self._ready_pipe, writing_end = os.pipe()
        self._phase = process.Phase.started
        self._log_offset = 0
        variables = {
            process.READY_FD_VARIABLE: str(writing_end),
            process.PARENT_VARIABLE: str(os.getpid()),
            process.DEATHS_VARIABLE: str(log_folder),
            process.NOTE_VARIABLE: str(self._note),
        }
        with self.log.open("w") as errors, self.log.with_suffix(".json").open("w") as summary:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "go2_deploy", self.name, "--json", *arguments[1:]],
                stdin=subprocess.DEVNULL,
                stdout=summary,
                stderr=errors,
                env=os.environ | variables,
                pass_fds=[writing_end],
                # Ctrl-C must reach only us, so that the robot lies down before its simulator ends.
                start_new_session=True,
            )
        os.close(writing_end)

    def phase(self) -> process.Phase:
        if select.select([self._ready_pipe], [], [], 0)[0]:
            self._phase = process.Phase(max([self._phase, *os.read(self._ready_pipe, 16)]))
        return self._phase

    def new_warnings(self) -> list[str]:
        """The warnings that the child has printed since the last call, and the viewer's address."""
        with self.log.open("rb") as file:
            file.seek(self._log_offset)
            lines = [line for line in file if line.endswith(b"\n")]
        self._log_offset += sum(map(len, lines))
        return [found[1] for line in lines if (found := _FOR_THE_USER.match(line.decode(errors="replace")))]

    def note(self) -> str:
        """What it wants on the status line, while it lives."""
        with contextlib.suppress(OSError):  # a cleaner of old temporary files must not end the stack
            if self.process.poll() is None:
                return self._note.read_bytes().decode()
        return ""

    def last_words(self) -> str:
        return "".join(f"\n  {line}" for line in self.log.read_text(errors="replace").splitlines()[-_LAST_LINES:])

    def death(self) -> Go2Error | None:
        status = self.process.poll()
        if status is None:
            return None
        how = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"
        kind = InputError if status == InputError.exit_status else SetupError
        sentence = f"The process '{self.name}' {how}."
        with contextlib.suppress(OSError):  # only the viewer reads it
            self.log.with_suffix(".death").write_text(sentence)
        return kind(sentence + self.last_words())

    def stop(self, patience_s: float, stop: process.StopSignals) -> None:
        """A second signal to us hurries it, so a controller drops the robot at once. A fourth kills one that hangs.

        The guardian is spared, since it is what damps the motors of a killed controller.
        """
        guardian = self.name == "guardian"
        hurried_s = math.inf
        deadline_s = time.monotonic() + (_GUARDIAN_PATIENCE_S if guardian else patience_s)
        # The controller goes by whether a person has pressed Ctrl-C.
        attended = self.name == "controller" and stop.first == signal.SIGINT and self.phase() == process.Phase.ready
        self.process.send_signal(signal.SIGINT if attended else signal.SIGTERM)
        self.process.send_signal(signal.SIGCONT)
        while self.process.poll() is None:
            if stop.count > 1 and hurried_s == math.inf:
                hurried_s = time.monotonic()
                self.process.send_signal(process.HURRY_SIGNAL)
            if stop.count > 3 and not guardian:
                deadline_s = min(deadline_s, hurried_s + _HURRY_S)
            if time.monotonic() > deadline_s:
                self.process.kill()
            time.sleep(0.01)
            for warning in self.new_warnings():
                log.warning(warning)
        os.close(self._ready_pipe)


class Launcher:
    def __init__(self, stop: process.StopSignals, patience_s: float) -> None:
        self._stop = stop
        self._patience_s = patience_s
        self._folder = tempfile.TemporaryDirectory(prefix="go2-")
        self.children: dict[str, Child] = {}
        self.summaries: dict[str, str] = {}
        """What each child printed as it ended."""

    def start(self, arguments: list[str]) -> None:
        self.children[arguments[0]] = Child(arguments, Path(self._folder.name))

    def pids(self) -> dict[str, int]:
        return {name: child.process.pid for name, child in self.children.items()}

    def check(self, *names: str) -> None:
        """Raises if one of these children has died; with no names, if any has."""
        for name in names or self.children:
            if name in self.children and (error := self.children[name].death()):
                raise error

    def wait_until(self, phase: process.Phase, timeout_s: float) -> None:
        deadline_s = time.monotonic() + timeout_s
        while not self._stop and (waiting := [child for child in self.children.values() if child.phase() < phase]):
            self.check()
            if time.monotonic() > deadline_s:
                raise SetupError(
                    f"The process '{waiting[0].name}' was not ready within {timeout_s:g} s.{waiting[0].last_words()}"
                )
            time.sleep(0.02)

    def stop(self, name: str) -> int | None:
        """The child's exit status, if there is such a child."""
        child = self.children.pop(name, None)
        if child is None:
            return None
        child.stop(self._patience_s, self._stop)
        self.summaries[name] = child.log.with_suffix(".json").read_text()
        # These kill a Python process only before its work begins, or after it has ended.
        ours = (-signal.SIGTERM, -signal.SIGINT, -process.HURRY_SIGNAL)
        return 0 if child.process.returncode in ours else child.process.returncode

    def close(self, order: tuple[str, ...]) -> None:
        for name in sorted(self.children, key=order.index):
            self.stop(name)
        self._folder.cleanup()
