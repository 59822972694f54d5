"""`go2 relay`: carries the controller's UDP port to one other computer. It is the only receiver beyond loopback."""

import contextlib
import hmac
import logging
import secrets
import select
import socket
import struct
import time
from pathlib import Path
from typing import Any

from go2_deploy import _core
from go2_deploy.base import process, reading
from go2_deploy.errors import InputError, SetupError

log = logging.getLogger("relay")

Address = tuple[str, int]

_HEADER = struct.Struct("<4s?H8sd8sd")
"""Magic, whether the robot's end sent it, the client's port, the sender's token, and the last one that it heard."""
_MAGIC = b"GO2R"
_SIGNATURE_BYTES = 32
_LEAST_KEY_CHARACTERS = 16
_FRESH_S = 0.3
_GREET_S = 0.05
_MOST_CLIENTS = 16
_MOST_BYTES = 65535
_LOOPBACK = "127.0.0.1"


def read_key(path: Path) -> bytes:
    key = reading.read_text(path, 4096).strip()
    if len(key) < _LEAST_KEY_CHARACTERS:
        raise InputError(f"{path}: a key needs {_LEAST_KEY_CHARACTERS} characters. `openssl rand -hex 32` makes one.")
    return key.encode()


def parse_address(text: str) -> Address:
    host, _, port = text.rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) < 65536):
        raise InputError(f"'{text}' is not HOST:PORT")
    return host, int(port)


class Seal:
    """Signs packets. One counts only if it quotes the receiver's own recent token, so no clocks need to agree.

    Repeats within that time are dropped by the datagrams' own sequence numbers. Nothing is encrypted.
    """

    def __init__(self, key: bytes, at_robot: bool) -> None:
        self._key = key
        self._at_robot = at_robot
        self._id = secrets.token_bytes(8)

    def close(self, heard: tuple[bytes, float], client: int = 0, payload: bytes = b"") -> bytes:
        body = _HEADER.pack(_MAGIC, self._at_robot, client, self._id, time.monotonic(), *heard) + payload
        return body + hmac.digest(self._key, body, "sha256")

    def open(self, packet: bytes) -> tuple[tuple[bytes, float], bool, int, bytes] | None:
        """The sender's token, whether the packet is fresh, its client and its payload. None if it is not signed."""
        body = packet[:-_SIGNATURE_BYTES]
        signature = packet[-_SIGNATURE_BYTES:]
        if len(body) < _HEADER.size or not hmac.compare_digest(signature, hmac.digest(self._key, body, "sha256")):
            return None
        magic, from_robot, client, sender, sent_s, quoted, quoted_s = _HEADER.unpack_from(body)
        if magic != _MAGIC or from_robot == self._at_robot:
            return None
        fresh = quoted == self._id and time.monotonic() - quoted_s < _FRESH_S
        return (sender, sent_s), fresh, client, body[_HEADER.size :]


def _bound(address: Address) -> socket.socket:
    udp = socket.socket(type=socket.SOCK_DGRAM)
    try:
        udp.bind(address)
    except OSError as error:
        udp.close()
        raise SetupError(f"The relay cannot use {address[0]}:{address[1]}: {error.strerror}") from None
    return udp


class _Relay:
    def __init__(self, key: bytes, address: Address, at_robot: bool, domain: int) -> None:
        self._seal = Seal(key, at_robot)
        self._at_robot = at_robot
        self._controller = (_LOOPBACK, _core.controller_port(domain))
        self._outer = _bound(address) if at_robot else socket.socket(type=socket.SOCK_DGRAM)
        # At the robot there is a socket for each client. Away from it, one stands in for the controller.
        self._inner = {} if at_robot else {0: _bound(self._controller)}
        self._peer = address
        self._heard = (bytes(8), 0.0)
        self._greeted_s = 0.0
        self.counts = {"relayed": 0, "unsigned": 0, "stale": 0}

    def _deliver(self, client: int, payload: bytes) -> None:
        if self._at_robot:
            self._inner[client] = self._inner.pop(client) if client in self._inner else _bound((_LOOPBACK, 0))
            if len(self._inner) > _MOST_CLIENTS:
                self._inner.pop(next(iter(self._inner))).close()
            self._inner[client].sendto(payload, self._controller)
        else:
            self._inner[0].sendto(payload, (_LOOPBACK, client))

    def _take_in(self, packet: bytes, sender: Address) -> None:
        opened = self._seal.open(packet)
        if not opened:
            if not self.counts["unsigned"]:
                log.warning("Ignoring packets from %s that are not signed with this key", sender[0])
            self.counts["unsigned"] += 1
            return
        token, fresh, client, payload = opened
        if fresh:
            self._peer = sender
            self._heard = token
        if payload:
            self.counts["relayed" if fresh else "stale"] += 1
            if fresh:
                self._deliver(client, payload)
        elif self._at_robot:
            self._outer.sendto(self._seal.close(token), sender)

    def turn(self) -> None:
        if not self._at_robot and time.monotonic() - self._greeted_s > _GREET_S:
            self._greeted_s = time.monotonic()
            self._outer.sendto(self._seal.close(self._heard), self._peer)
        ready = select.select([self._outer, *self._inner.values()], [], [], _GREET_S)[0]
        for client, udp in self._inner.items():
            if udp in ready:
                payload, (_, port) = udp.recvfrom(_MOST_BYTES)
                self._outer.sendto(self._seal.close(self._heard, client or port, payload), self._peer)
        if self._outer in ready:
            self._take_in(*self._outer.recvfrom(_MOST_BYTES))


def run(key: bytes, address: Address, at_robot: bool, domain: int) -> dict[str, Any]:
    try:
        address = socket.gethostbyname(address[0]), address[1]
    except (OSError, UnicodeError):
        raise InputError(f"No host '{address[0]}' is known") from None
    stop = process.StopSignals()
    relay = _Relay(key, address, at_robot, domain)
    log.info("Relaying domain %d %s %s:%d", domain, "from" if at_robot else "to", *address)
    while not stop:
        with contextlib.suppress(OSError):  # Wi-Fi comes and goes, and the watchdog halts the robot meanwhile
            relay.turn()
    return dict(relay.counts)
