"""Decodes stored steps by the layout that their recording states, with no help from this build's core."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

_HAS_STATE = 1
_HAS_POSTURE = 2
_HAS_POLICY = 4


def _dtype(fields: list[list[Any]]) -> np.dtype[np.void]:
    return np.dtype(
        [(name, kind if isinstance(kind, str) else _dtype(kind), tuple(count)) for name, kind, *count in fields]
    )


def begins_with_snapshot(steps: bytes) -> bool:
    """A replay can start from such steps."""
    return any(steps[:4])


def first_time_s(steps: bytes) -> float:
    return struct.unpack_from("<d", steps, 4 + int.from_bytes(steps[:4], "little"))[0]


@dataclass(frozen=True)
class Step:
    time_s: float
    state: np.void | None
    grid: np.void | None
    ownership: str
    motors: np.void
    mode: str
    trip: str


class StepDecoder:
    """The order of a step's parts is that of `controller_cpp/recording/step_log.cpp`, in every format."""

    def __init__(self, layout: dict[str, Any]) -> None:
        self.types = {name: _dtype(fields) for name, fields in layout["types"].items()}
        self._enums: dict[str, list[str]] = layout["enums"]

    def decode(self, data: bytes) -> Iterator[Step]:
        """Raises `ValueError` if the steps do not fit the layout."""
        at = 0

        def number(code: str) -> Any:
            nonlocal at
            at += struct.calcsize(code)
            return struct.unpack_from(code, data, at - struct.calcsize(code))[0]

        def skip(size: int) -> None:
            nonlocal at
            at += size

        def record(name: str) -> np.void:
            start = at
            skip(self.types[name].itemsize)
            return np.frombuffer(data, self.types[name], 1, start)[0]

        try:
            while at < len(data):
                skip(number("<I"))  # a snapshot
                time_s = number("<d")
                parts = number("B")
                if parts & _HAS_POSTURE:
                    record("posture")
                if parts & _HAS_POLICY:
                    skip(1)
                state = record("state") if parts & _HAS_STATE else None
                grid = record("grid") if number("?") else None
                number("<Q")  # the result of an inference
                skip(number("B") * self.types["velocity"].itemsize)
                skip(number("B"))  # requests
                ownership = self._enums["Ownership"][number("B")]
                motors = record("motors")
                mode, trip = (self._enums[name][number("B")] for name in ("Mode", "Trip"))
                yield Step(time_s, state, grid, ownership, motors, mode, trip)
        except (struct.error, LookupError):
            raise ValueError("a step is damaged") from None
