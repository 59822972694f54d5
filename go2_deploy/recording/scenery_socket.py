"""How `go2 sim` hands its scenery to a recorder, whose process has no MuJoCo. It is too large for a datagram."""

import contextlib
import socket
import threading

_TIMEOUT_S = 2.0


def _address(domain: int) -> str:
    """An abstract name, which like a port belongs to one network namespace, and leaves no file behind."""
    return f"\0go2_deploy/scenery/{domain}"


def serve(domain: int, packed: bytes) -> None:
    """For as long as the process lives."""
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(_address(domain))
    listener.listen()

    def answer() -> None:
        while True:
            with listener.accept()[0] as connection, contextlib.suppress(OSError):
                connection.settimeout(_TIMEOUT_S)
                connection.sendall(packed)

    threading.Thread(target=answer, daemon=True).start()


def fetch(domain: int) -> bytes | None:
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_TIMEOUT_S)
        connection.connect(_address(domain))
        return b"".join(iter(lambda: connection.recv(2**20), b""))
    return None
