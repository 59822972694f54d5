"""The calls to the robot's services, against a scripted switcher on simulated time, and against the emulated one."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import DOMAIN, eventually

from go2_deploy import _core
from go2_deploy.base.network import LOOPBACK, dds_settings
from go2_deploy.errors import SetupError
from go2_deploy.robots.go2.unitree_api import BUSY, SWITCHER, Switcher
from go2_deploy.runtime.hardware import services
from go2_deploy.sim.emulated_robot.sport import SportController


class Script:
    """Both the client and the clock. Each request gets the next reply: its delay and code, or None for a lost one."""

    def __init__(self, monkeypatch, *replies):
        self.now_s = 0.0
        self.sent = []
        self._replies = iter(replies)
        self._due = []
        monkeypatch.setattr(services, "time", self)
        monkeypatch.setattr(_core, "RpcClient", lambda *_: self)
        self.services = services.Services(None, 10)

    def monotonic(self):
        return self.now_s

    def monotonic_ns(self):
        return len(self.sent)

    def sleep(self, duration_s):
        self.now_s += duration_s

    def send(self, call):
        self.sent.append((Switcher(call.api_id).name, round(self.now_s, 1)))
        if reply := next(self._replies, None):
            delay_s, code = reply
            self._due.append((self.now_s + delay_s, _core.Call(call.id, call.api_id, '{"name": "mcf"}', code)))

    def take(self):
        return self._due.pop(0)[1] if self._due and self._due[0][0] <= self.now_s else None


def test_only_the_question_is_repeated_until_discovery_and_a_slow_release_is_sent_once(monkeypatch):
    script = Script(monkeypatch, None, None, (0, 0), (8, 0))
    script.services.release()
    assert script.sent == [("check_mode", 0), ("check_mode", 0.5), ("check_mode", 1), ("release_mode", 1)]


def test_a_switcher_that_was_found_gets_five_seconds_to_answer(monkeypatch):
    script = Script(monkeypatch, (0, 0), None, (0, 0))
    assert [script.services.mode(), script.services.mode()] == ["mcf", "mcf"]
    assert [time_s for _, time_s in script.sent] == [0, 0, 5]


def test_a_busy_switcher_is_asked_again_after_a_pause(monkeypatch):
    script = Script(monkeypatch, (0, 0), (0, BUSY), (0, BUSY), (0, 0))
    assert script.services.select("mcf")
    assert script.sent[1:] == [("select_mode", 0), ("select_mode", 1), ("select_mode", 2)]


@pytest.mark.parametrize(
    ("replies", "cause", "releases"),
    [([(0, BUSY)] * 20, "was busy", 10), ([(0, 7008)], "error 7008", 1), ([], "did not answer release_mode", 1)],
)
def test_a_release_that_does_not_come_about_gets_its_cause(monkeypatch, replies, cause, releases):
    script = Script(monkeypatch, (0, 0), *replies)
    with pytest.raises(SetupError, match=cause):
        script.services.release()
    assert len(script.sent) == 1 + releases


def test_the_emulated_switcher_is_busy_while_it_switches_and_our_client_waits_that_out():
    dds = dds_settings(DOMAIN, LOOPBACK)
    sport = SportController(dds, -2.88)
    other = _core.RpcClient(dds, SWITCHER)
    ours = services.Services(dds, 60)

    def served(condition):
        return eventually(lambda: sport.answer([0.0] * 12, False) or condition())

    with ThreadPoolExecutor() as pool:
        served(pool.submit(ours.mode).done)
        served(lambda: other.take() is None)
        other.send(_core.Call(1, int(Switcher.release_mode), "{}"))
        other.send(_core.Call(2, int(Switcher.check_mode), "{}"))
        refusal = served(other.take)
        assert (refusal.api_id, refusal.code, sport.mode) == (Switcher.check_mode, BUSY, "mcf")
        asked = pool.submit(ours.mode)
        served(asked.done)
    assert asked.result() == ""
