"""Follows a process's stream over UDP, and commands the controller."""

import math
import select
import time
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from go2_deploy import _core
from go2_deploy.base.places import Origin
from go2_deploy.base.settings.sim import FAULTS
from go2_deploy.errors import Go2Error, InputError, SetupError

T = TypeVar("T")

_RENEW_S = 1.0
_RETRY_S = 0.05
_RECENT_TRUTHS = 8
_Unanswered = _core.VelocityCommand | _core.Posture | _core.MapUpdate | _core.StopButton | _core.OperatorHeartbeat


def _text(padded: list[int]) -> str:
    return bytes(padded).rstrip(b"\0").decode(errors="ignore")


def policy_names(telemetry: _core.Telemetry) -> list[str]:
    """Of those that the controller can switch between, in its order."""
    return [name for name in map(_text, telemetry.policies) if name]


def present_policy(telemetry: _core.Telemetry) -> str:
    return _text(telemetry.policies[telemetry.status.policy])


class Stream(Generic[T]):
    """The latest message of one kind from the process at `port`, which may come and go."""

    def __init__(self, port: int, kind: type[T]) -> None:
        self.endpoint = _core.Endpoint()
        self.port = port
        self._kind = kind
        self.latest: T | None = None
        self._heard_s = self._subscribed_s = -math.inf

    @property
    def silent_s(self) -> float:
        return time.monotonic() - self._heard_s

    def _heard(self, message: T) -> None:
        """Called with each message of its kind, even one that a newer one overtakes."""

    def _other(self, message: object) -> None:
        """Called with whatever else arrives."""

    def poll(self, timeout_s: float = 0.0) -> T | None:
        """The newest message since the last call, waiting up to `timeout_s` for anything to come."""
        now_s = time.monotonic()
        if now_s - self._subscribed_s > (_RENEW_S if self.silent_s < _RENEW_S / 4 else _RETRY_S):
            self.endpoint.send(self.port, _core.Subscribe())
            self._subscribed_s = now_s
        if timeout_s > 0:
            select.select([self.endpoint], [], [], timeout_s)
        fresh = None
        while (message := self.endpoint.receive()) is not None:
            if isinstance(message, self._kind):
                fresh = self.latest = message
                self._heard_s = time.monotonic()
                self._heard(message)
            else:
                self._other(message)
        return fresh

    def wait_for(self, condition: Callable[[T], object], timeout_s: float) -> T | None:
        """The first new message that meets `condition`, or None if the time runs out."""
        self.poll()
        deadline_s = time.monotonic() + timeout_s
        while time.monotonic() < deadline_s:
            message = self.poll(_RETRY_S)
            if message is not None and condition(message):
                return message
        return None


class Client(Stream[T]):
    """A process that also answers requests."""

    def __init__(self, port: int, kind: type[T], name: str) -> None:
        super().__init__(port, kind)
        self._name = name
        self._request_id = 0
        self._verdict: _core.Verdict | None = None

    def _other(self, message: object) -> None:
        if isinstance(message, _core.ModeAnswer) and message.id == self._request_id:
            self._verdict = message.verdict
        elif isinstance(message, _core.Refusal) and message.id == self._request_id:
            raise InputError(_text(message.cause))

    def _ask(
        self, request: _core.ModeRequest | _core.PolicyRequest | _core.SimRequest, what: str, timeout_s: float
    ) -> _core.Verdict:
        """Asks again and again until there is an answer."""
        request.id = self._request_id = self._request_id + 1
        self._verdict = None
        deadline_s = time.monotonic() + timeout_s
        while time.monotonic() < deadline_s:
            self.endpoint.send(self.port, request)
            self.poll(_RETRY_S)
            if self._verdict is not None:
                return self._verdict
        raise SetupError(f"No {self._name} answered '{what}' within {timeout_s:g} s")


class Controller(Client[_core.Telemetry]):
    def __init__(self, domain: int) -> None:
        super().__init__(_core.controller_port(domain), _core.Telemetry, f"controller on domain {domain}")
        self._simulator_port = _core.simulator_port(domain)

    @property
    def now_s(self) -> float:
        """On the controller's clock. Simulated time is known only as of the latest report."""
        latest = self.latest
        return latest.time_s if latest and latest.sim_time else time.monotonic()

    def keep_pace(self, report: _core.Telemetry) -> None:
        """Call it after dealing with each report. Simulated time then waits for this process."""
        if report.sim_time:
            self.endpoint.send(self._simulator_port, _core.Progress(report.time_s))

    def send(self, message: _Unanswered) -> None:
        self.endpoint.send(self.port, message)

    def request(self, request: _core.Request, timeout_s: float = 2.0) -> _core.Verdict:
        return self._ask(_core.ModeRequest(request=request), request.name, timeout_s)

    def choose_policy(self, place: int, timeout_s: float = 2.0) -> _core.Verdict:
        return self._ask(_core.PolicyRequest(place=place), "policy", timeout_s)


class Simulator(Client[_core.Truth]):
    """`go2 sim`'s ground truth. Nothing from here may go to the controller."""

    def __init__(self, domain: int) -> None:
        super().__init__(_core.simulator_port(domain), _core.Truth, f"`go2 sim` on domain {domain}")
        self.tally = _core.Tally()
        self._recent = deque[_core.Truth](maxlen=_RECENT_TRUTHS)
        self.bodies: _core.Bodies | None = None

    def _heard(self, message: _core.Truth) -> None:
        self._recent.append(message)

    def nearest(self, sim_time_s: float) -> _core.Truth | None:
        """Of those that have lately been polled."""
        return min(reversed(self._recent), key=lambda truth: abs(truth.sim_time_s - sim_time_s), default=None)

    def _other(self, message: object) -> None:
        super()._other(message)
        if isinstance(message, _core.Tally):
            self.tally = message
        elif isinstance(message, _core.Bodies):
            self.bodies = message

    def inject(self, fault: str, duration_s: float, timeout_s: float = 2.0) -> None:
        """A duration of zero ends the fault."""
        request = _core.SimRequest(action=_core.SimAction.fault, fault=FAULTS.index(fault), duration_s=duration_s)
        if self._ask(request, fault, timeout_s) != _core.Verdict.accepted:
            raise Go2Error("Faults need `go2 sim --like-hardware`")

    def request(self, action: _core.SimAction, push: _core.Vec3 | None = None, timeout_s: float = 2.0) -> None:
        self._ask(_core.SimRequest(action=action, velocity_change=push or _core.Vec3()), action.name, timeout_s)

    def drop(self, seed: int, timeout_s: float = 2.0) -> None:
        self._ask(_core.SimRequest(action=_core.SimAction.drop, seed=seed), "drop", timeout_s)

    def place(self, action: _core.SimAction, start: Origin | None, timeout_s: float = 10.0) -> None:
        """Raises `InputError` with the cause if the robot has no room there."""
        request = _core.SimRequest(action=action, placed=start is not None)
        if start:
            request.place_m = _core.Vec3(start.x_m, start.y_m, math.nan if start.z_m is None else start.z_m)
            request.yaw_deg = start.yaw_deg or 0
        self._ask(request, action.name, timeout_s)


class Mapper(Client[_core.MapUpdate]):
    def __init__(self, domain: int) -> None:
        super().__init__(_core.map_port(domain), _core.MapUpdate, f"map emulator on domain {domain}")
        self.cloud: _core.Cloud | None = None

    def _other(self, message: object) -> None:
        super()._other(message)
        if isinstance(message, _core.Cloud):
            self.cloud = message

    def delay(self, delay_s: float, timeout_s: float = 2.0) -> None:
        """An endless delay cuts the map off."""
        self._ask(_core.SimRequest(action=_core.SimAction.delay_map, duration_s=delay_s), "delay_map", timeout_s)
