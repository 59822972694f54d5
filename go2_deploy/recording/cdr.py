"""CDR, the encoding of ROS 2 messages: each field in order, little-endian, and aligned to its own size."""

import functools
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ENCAPSULATION = b"\0\1\0\0"
"""It comes first, and does not count towards the alignment."""


@functools.lru_cache(256)
def _packer(code: str, count: int, offset: int) -> Callable[..., bytes]:
    return struct.Struct(f"<{-offset % struct.calcsize(code)}x{count}{code}").pack


@functools.lru_cache(256)
def _texts(values: tuple[str, ...], offset: int) -> bytes:
    content = b""
    for encoded in (value.encode() + b"\0" for value in values):
        content += _packer("I", 1, (offset + len(content)) % 4)(len(encoded)) + encoded
    return content


class Writer:
    """A `code` is one of the `struct` module's."""

    def __init__(self) -> None:
        self._bytes = b""

    def put(self, code: str, *values: float) -> "Writer":
        self._bytes += _packer(code, len(values), len(self._bytes) % 8)(*values)
        return self

    def sequence(self, code: str, values: Sequence[float]) -> "Writer":
        return self.put("I", len(values)).put(code, *values)

    def block(self, count: int, content: bytes) -> "Writer":
        """A sequence that is encoded already, of elements of at most four bytes."""
        self.put("I", count)._bytes += content
        return self

    def text(self, *values: str) -> "Writer":
        self._bytes += _texts(values, len(self._bytes) % 4)
        return self

    def done(self) -> bytes:
        return _ENCAPSULATION + self._bytes


class Reader:
    """Raises `ValueError` past the message's end."""

    def __init__(self, message: bytes) -> None:
        self._bytes = memoryview(message)[len(_ENCAPSULATION) :]
        self._at = 0

    def take(self, code: str, count: int) -> NDArray[Any]:
        self._at += -self._at % struct.calcsize(code)
        values = np.frombuffer(self._bytes, f"<{code}", count, self._at)
        self._at += values.nbytes
        return values

    def sequence(self, code: str) -> NDArray[Any]:
        return self.take(code, int(self.take("I", 1)[0]))

    def text(self) -> str:
        return self.sequence("B")[:-1].tobytes().decode()
