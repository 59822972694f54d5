"""Calls the robot's own services. Only a clear answer counts: silence never means "released"."""

import json
import math
import time

from go2_deploy import _core
from go2_deploy.errors import SetupError
from go2_deploy.robots.go2 import unitree_api
from go2_deploy.robots.go2.unitree_api import Sport, Switcher

_DISCOVERY_RESEND_S = 0.5
"""A request that is written before discovery has finished is lost."""
_RESEND_S = 5.0
"""As long as Unitree's Python example waits for an answer."""
_BUSY_PAUSE_S = 1.0


def mode_in(reply: str) -> str:
    """The name in CheckMode's reply, which is empty when the robot is released."""
    try:
        name = json.loads(reply)["name"]
    except (ValueError, KeyError, TypeError, RecursionError):
        name = None
    if not isinstance(name, str):
        raise SetupError(f"The motion switcher's answer names no mode: {reply[:80]!r}")
    return name


class Services:
    def __init__(self, dds: _core.DdsSettings, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._clients = {name: _core.RpcClient(dds, name) for name in (unitree_api.SWITCHER, unitree_api.SPORT)}
        self._switcher_found = False

    def _patience_s(self, api: Switcher | Sport) -> float:
        """How long a request may go unanswered before it is sent again."""
        if api is Switcher.release_mode or api is Switcher.select_mode:
            return math.inf  # a switch takes its time, and is not to be started twice
        return _RESEND_S if self._switcher_found else _DISCOVERY_RESEND_S

    def _call(self, service: str, api: Switcher | Sport, **parameters: str) -> _core.Call:
        """Returns the first answer other than "busy"."""
        if not self._switcher_found and api is not Switcher.check_mode:
            self.mode()  # only a question is safe to repeat until discovery has finished
        client = self._clients[service]
        asked: set[int] = set()
        problem = f"did not answer {api.name} within {self._timeout_s:g} s"
        send_at_s = time.monotonic()
        deadline_s = send_at_s + self._timeout_s
        while (now_s := time.monotonic()) < deadline_s:
            reply = client.take()
            if not reply:
                if now_s >= send_at_s:
                    identity = time.monotonic_ns()
                    asked.add(identity)
                    client.send(_core.Call(identity, int(api), json.dumps(parameters)))
                    send_at_s = now_s + self._patience_s(api)
                time.sleep(0.005)
            elif reply.id in asked and reply.api_id == api:  # all clients share the topic
                self._switcher_found = True
                if reply.code != unitree_api.BUSY:
                    return reply
                problem = f"was busy, and did not take {api.name} within {self._timeout_s:g} s. Wait, and try again."
                send_at_s = now_s + _BUSY_PAUSE_S
        raise SetupError(f"The robot's {service} service {problem}")

    def _require(self, service: str, api: Switcher | Sport) -> str:
        reply = self._call(service, api)
        if reply.code:
            raise SetupError(f"The robot's {service} service answered {api.name} with error {reply.code}")
        return reply.json

    def mode(self) -> str:
        return mode_in(self._require(unitree_api.SWITCHER, Switcher.check_mode))

    def release(self) -> None:
        self._require(unitree_api.SWITCHER, Switcher.release_mode)

    def select(self, name: str) -> bool:
        return self._call(unitree_api.SWITCHER, Switcher.select_mode, name=name).code == 0

    def stand_down(self) -> None:
        self._require(unitree_api.SPORT, Sport.stand_down)
