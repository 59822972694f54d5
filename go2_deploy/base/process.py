"""What each of the stack's long-running processes needs."""

import contextlib
import ctypes
import enum
import errno
import functools
import os
import signal
from collections.abc import Iterator
from pathlib import Path

from go2_deploy import _core
from go2_deploy.errors import Go2Error, SetupError

READY_FD_VARIABLE = "GO2_READY_FD"
PARENT_VARIABLE = "GO2_LAUNCHER_PID"
DEATHS_VARIABLE = "GO2_DEATHS"
NOTE_VARIABLE = "GO2_NOTE"
_PR_SET_PDEATHSIG = 1
_MCL_CURRENT = 1
_MCL_ONFAULT = 4
HURRY_SIGNAL = signal.SIGUSR1
"""Stands for a second request to stop. Two equal signals in quick succession would arrive as one."""
_STOP_SIGNALS = (HURRY_SIGNAL, signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


def die_with(parent: int, number: signal.Signals) -> bool:
    """Asks for a signal when the parent dies. False if it is already dead."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, number)
    return os.getppid() == parent


def deaths() -> list[str]:
    """A sentence on each process of our stack that its launcher has found dead."""
    folder = os.environ.get(DEATHS_VARIABLE)
    return [path.read_text() for path in sorted(Path(folder).glob("*.death"))] if folder else []


class StopSignals:
    """Counts requests to stop, instead of dying of them. The launcher's death is one too."""

    def __init__(self) -> None:
        self.count = 0
        self.first: int | None = None
        self._raising = False
        for number in _STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # under nohup
                signal.signal(number, self._note)
        parent = os.environ.pop(PARENT_VARIABLE, None)
        if parent:
            self.count += not die_with(int(parent), signal.SIGTERM)

    def _note(self, number: int, _: object) -> None:
        self.first = self.first or number
        self.count = max(self.count + 1, 2 if number == HURRY_SIGNAL else 1)
        if self._raising:
            raise Go2Error("Interrupted")

    @contextlib.contextmanager
    def interrupting(self) -> Iterator[None]:
        """Within this block a stop signal raises `Go2Error`, for work that must not go on after one."""
        self._raising = True
        try:
            yield
        finally:
            self._raising = False

    def __bool__(self) -> bool:
        return self.count > 0


class Phase(enum.IntEnum):
    started = 0
    checked = 1
    """Its files and names are sound."""
    ready = 2
    """It is doing its job."""


@functools.cache
def announce(phase: Phase) -> None:
    """Tells the launcher, if there is one, that this process has reached `phase`. Each is sent once."""
    descriptor = os.environ.get(READY_FD_VARIABLE)
    if descriptor:
        with contextlib.suppress(OSError):
            os.write(int(descriptor), bytes([phase]))


@functools.lru_cache(maxsize=1)
def set_note(text: str) -> None:
    """Gives the launcher, if there is one, a few words for its status line. They stay until the next."""
    path = os.environ.get(NOTE_VARIABLE)
    if path:
        draft = Path(f"{path}.new")
        with contextlib.suppress(OSError):
            draft.write_bytes(text.encode())
            draft.replace(path)


def supervised() -> bool:
    return READY_FD_VARIABLE in os.environ


def threads() -> list[int]:
    """This process's, with those that libraries have started."""
    return [int(each.name) for each in Path("/proc/self/task").iterdir()]


def try_realtime(priority: int, thread: int = 0) -> bool:
    """Asks for real-time priority for a thread, this one by default, and those that it starts. True if it was given."""
    try:
        if priority:
            os.sched_setscheduler(thread, os.SCHED_FIFO, os.sched_param(priority))
    except (PermissionError, ProcessLookupError):
        return False
    return priority > 0


def try_locking_memory() -> None:
    """Locks memory if the limit allows, since a page that the kernel drops costs the loop a read from disk."""
    ctypes.CDLL(None).mlockall(_MCL_CURRENT | _MCL_ONFAULT)


@contextlib.contextmanager
def claiming(role: str, domain: int) -> Iterator[None]:
    """Explains a failure to open the role's UDP port or its DDS endpoints."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Another {role} is running on domain {domain} ({error.strerror}). Stop it, or choose another --domain."
            ) from None
        raise SetupError(f"The {role} cannot use the loopback interface ({error.strerror})") from None
    except RuntimeError as error:
        raise SetupError(f"The {role} cannot start on domain {domain}: {error}") from None


def describe_drops(counts: _core.DatagramCounts) -> str:
    kinds = ("malformed", "foreign", "repeated", "out_of_order")
    return ", ".join(f"{getattr(counts, kind)} {kind.replace('_', ' ')}" for kind in kinds if getattr(counts, kind))
