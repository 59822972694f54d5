"""Carries out what the viewer's buttons and stick ask of a running stack."""

import math
import threading
import time
from collections.abc import Callable
from functools import partial

from go2_deploy import _core
from go2_deploy._core import Mode, Request
from go2_deploy.base.client import Controller, Mapper, Simulator
from go2_deploy.errors import Go2Error
from go2_deploy.runtime.control.operate import NotDone, carry_out, restart_simulation, switch_policy
from go2_deploy.viewer.guidance import STOPS
from go2_deploy.viewer.overlay import MapDelay, Word

REQUESTS = ("walk", "stand", "lie_down", "get_up", "resume", "reset", "policy")
_NOTICE_S = 6.0
_TURN_PER_SPEED = 2.0
_MAP_DELAYS_S = {"on time": 0.0, "0.3 s late": 0.3, "1 s late": 1.0, "never": math.inf}


class Actions:
    """One runs at a time, but a stop never waits, and it calls off what was under way."""

    def __init__(self, domain: int, allowed: list[str]) -> None:
        self._domain = domain
        self._sender = Controller(domain)
        self.allowed = allowed
        self._refusal = ""
        self._refused_s = -math.inf
        self._called_off = threading.Event()
        self._under_way = ""

    @property
    def notice(self) -> str:
        return self._refusal if time.monotonic() - self._refused_s < _NOTICE_S else ""

    @property
    def under_way(self) -> str:
        return "" if self._called_off.is_set() else self._under_way

    def drive(self, word: Word, lifetime_s: float) -> None:
        vx, vy, wz = (word.speed * min(max(share, -1), 1) for share in word.drive or (0, 0, 0))
        twist = _core.Twist(vx, vy, wz * _TURN_PER_SPEED)
        self._sender.send(_core.VelocityCommand(twist, lifetime_s, source=_core.Source.teleop))

    def delay_map(self, delay: MapDelay) -> None:
        self._start(partial(Mapper(self._domain).delay, _MAP_DELAYS_S[delay]), threading.Event())

    def take(self, word: Word) -> None:
        if word.action not in self.allowed or word.action == self.under_way:
            return
        if word.action in STOPS:
            self._called_off.set()
            self._refusal = ""
            self._start(partial(carry_out, self._domain, Request[word.action]), threading.Event())
        elif word.action == "push":
            self._start(partial(self._push, word.push_m_s), threading.Event())
        elif self.under_way:
            self._refuse("Refused: the last request is still under way.")
        else:
            self._refusal = ""
            self._under_way = word.action
            self._called_off = threading.Event()
            self._start(partial(self._carry_out, word, self._called_off), self._called_off)

    def _refuse(self, cause: str) -> None:
        self._refusal = cause
        self._refused_s = time.monotonic()

    def _start(self, work: Callable[[], object], called_off: threading.Event) -> None:
        def attempt() -> None:
            try:
                work()
            except Go2Error as error:
                if not called_off.is_set():  # the banner has the state, which the whole message would let go stale
                    self._refuse(error.cause if isinstance(error, NotDone) else str(error))
            finally:
                called_off.set()

        threading.Thread(target=attempt, daemon=True).start()

    def _carry_out(self, word: Word, called_off: threading.Event) -> None:
        action = word.action or ""
        if action == "policy":
            switch_policy(self._domain, word.policy, called_off.is_set)
            return
        if action == "restart":
            restart_simulation(self._domain, interrupted=called_off.is_set)
            return
        requests = [Request[action]]
        if action in ("walk", "get_up") and (telemetry := Controller(self._domain).wait_for(bool, 1)):
            lying = telemetry.status.mode == Mode.passive
            halted = telemetry.status.halted
            rise = [Request.get_up] if action == "get_up" else [Request.stand] * lying
            requests = [*[Request.resume] * halted, *rise, Request.walk]
        for request in requests:
            if not called_off.is_set():
                carry_out(self._domain, request)

    def _push(self, speed_m_s: float) -> None:
        simulator = Simulator(self._domain)
        truth = simulator.wait_for(bool, 1)
        yaw_rad = truth.base.orientation.yaw() if truth else 0
        sideways = _core.Vec3(-math.sin(yaw_rad) * speed_m_s, math.cos(yaw_rad) * speed_m_s, 0)
        simulator.request(_core.SimAction.push, sideways)
