"""CDR, the encoding of ROS 2 messages: each field in order, little-endian, and aligned to its own size."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ENCAPSULATION = b"\0\1\0\0"
"""It comes first, and does not count towards the alignment."""


class Writer:
    """A `code` is one of the `struct` module's."""

    def __init__(self) -> None:
        self._bytes = bytearray()

    def put(self, code: str, *values: float) -> "Writer":
        self._bytes += struct.pack(f"<{-len(self._bytes) % struct.calcsize(code)}x{len(values)}{code}", *values)
        return self

    def sequence(self, code: str, values: Sequence[float]) -> "Writer":
        return self.put("I", len(values)).put(code, *values)

    def block(self, count: int, content: bytes) -> "Writer":
        """A sequence that is encoded already, of elements of at most four bytes."""
        self.put("I", count)._bytes.extend(content)
        return self

    def text(self, *values: str) -> "Writer":
        for value in values:
            self.block(len(encoded := value.encode() + b"\0"), encoded)
        return self

    def done(self) -> bytes:
        return _ENCAPSULATION + self._bytes


class Reader:
    """Raises `ValueError` past the message's end."""

    def __init__(self, message: bytes) -> None:
        self._bytes, self._at = memoryview(message)[len(_ENCAPSULATION) :], 0

    def take(self, code: str, count: int) -> NDArray[Any]:
        self._at += -self._at % struct.calcsize(code)
        values = np.frombuffer(self._bytes, f"<{code}", count, self._at)
        self._at += values.nbytes
        return values

    def sequence(self, code: str) -> NDArray[Any]:
        return self.take(code, int(self.take("I", 1)[0]))

    def text(self) -> str:
        return self.sequence("B")[:-1].tobytes().decode()
