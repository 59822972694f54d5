"""Two domains on loopback stand for the two computers."""

import random

from support import DOMAIN, awaited

from go2_deploy import _core
from go2_deploy.base.client import Controller
from go2_deploy.runtime.control.relay import Seal

ADDRESS = f"127.0.0.1:{_core.controller_port(DOMAIN + 3)}"


def test_only_the_holder_of_the_key_reaches_the_controller(spawn, go2, tmp_path):
    (tmp_path / "key").write_text("correct horse battery staple\n")
    (tmp_path / "copy").write_bytes(b"\xef\xbb\xbfcorrect horse battery staple\r\n")
    (tmp_path / "other").write_text("another key, just as long")
    (tmp_path / "short").write_text("1234")
    go2("relay", "--key-file=short", f"--listen={ADDRESS}").refused("short", "16 characters")
    spawn("controller", "--policy=blind")
    near = spawn("relay", "--key-file=key", f"--listen={ADDRESS}", config=None)
    spawn("relay", "--key-file=other", f"--to={ADDRESS}", domain=DOMAIN + 2, config=None)
    spawn("relay", "--key-file=copy", f"--to={ADDRESS}", domain=DOMAIN + 1, config=None)
    near.says("not signed")
    far = Controller(DOMAIN + 1)
    assert far.request(_core.Request.halt, 60) == _core.Verdict.accepted
    awaited(far, lambda telemetry: telemetry.status.halted)
    assert Controller(DOMAIN + 2).wait_for(bool, 0.5) is None


def test_old_reflected_and_damaged_packets_do_not_count(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 5.0)
    robot, laptop = Seal(b"k" * 16, True), Seal(b"k" * 16, False)
    token, fresh, *_ = laptop.open(robot.close((bytes(8), 0.0)))
    packet = laptop.close(token, 7, b"walk")
    assert not fresh and robot.open(packet)[1:] == (True, 7, b"walk")
    assert laptop.open(packet) is None
    assert not Seal(b"k" * 16, True).open(packet)[1]
    rng = random.Random(0)
    for at in range(len(packet)):
        assert robot.open(packet[:at]) is None
        assert robot.open(packet[:at] + bytes([packet[at] ^ rng.randrange(1, 256)]) + packet[at + 1 :]) is None
    monkeypatch.setattr("time.monotonic", lambda: 5.4)
    assert not robot.open(packet)[1]
