"""Calls the robot's own services. Only a clear answer counts: silence never means "released"."""

import json
import time

from go2_deploy import _core
from go2_deploy.errors import SetupError
from go2_deploy.robots.go2 import unitree_api
from go2_deploy.robots.go2.unitree_api import Sport, Switcher

_RETRY_S = 0.5
"""A request that is written before discovery has finished is lost. All of ours can be repeated."""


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

    def _call(self, service: str, api: Switcher | Sport, **parameters: str) -> _core.Call:
        client, asked, deadline_s = self._clients[service], set(), time.monotonic() + self._timeout_s
        while time.monotonic() < deadline_s:
            asked.add(identity := time.monotonic_ns())
            client.send(_core.Call(identity, int(api), json.dumps(parameters)))
            retry_s = time.monotonic() + _RETRY_S
            while time.monotonic() < retry_s:
                if not (reply := client.take()):
                    time.sleep(0.005)
                elif reply.id in asked and reply.api_id == api:  # all clients share the topic
                    return reply
        raise SetupError(f"The robot's {service} service did not answer {api.name} within {self._timeout_s:g} s")

    def _require(self, service: str, api: Switcher | Sport) -> str:
        if (reply := self._call(service, api)).code:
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
