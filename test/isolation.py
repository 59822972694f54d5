"""Gives this process a network of its own, with only loopback, so that no DDS traffic can leave."""

import ctypes
import fcntl
import os
import socket
import struct
from pathlib import Path

_NEW_USER, _NEW_NETWORK, _SET_FLAGS, _UP = 0x10000000, 0x40000000, 0x8914, 0x1


def isolate():
    """False where the system allows no namespace. Call it before any thread starts."""
    uid, gid = os.getuid(), os.getgid()
    # Ubuntu lets a user make a namespace, but not bring its loopback up.
    restricted = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
    if uid and restricted.exists() and restricted.read_text().strip() == "1":
        return False
    if ctypes.CDLL(None).unshare(_NEW_NETWORK | (_NEW_USER if uid else 0)):
        return False
    if uid:
        for name, text in (("setgroups", "deny"), ("uid_map", f"{uid} {uid} 1"), ("gid_map", f"{gid} {gid} 1")):
            Path("/proc/self", name).write_text(text)
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    return True
