"""What processes cost, in CPU time and memory."""

import time
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Usage:
    cores: float
    resident_mb: float


class Meter:
    """Measures from its creation."""

    def __init__(self, pids: dict[str, int]) -> None:
        self._processes = {name: psutil.Process(pid) for name, pid in pids.items()}
        self._started_s = time.monotonic()
        self._cpu_s = self._read_cpu_s()

    def _read_cpu_s(self) -> dict[str, float]:
        # The scheduler's own clock: the usual tick counts miss most of a loop that wakes briefly.
        return {name: time.clock_gettime((~each.pid << 3) | 2) for name, each in self._processes.items()}

    def read(self) -> dict[str, Usage]:
        elapsed_s = time.monotonic() - self._started_s
        cpu_s = self._read_cpu_s()
        return {
            name: Usage((cpu_s[name] - self._cpu_s[name]) / elapsed_s, each.memory_info().rss / 1e6)
            for name, each in self._processes.items()
        }
