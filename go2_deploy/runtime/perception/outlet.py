"""Sends each grid to the controller, and with its cloud to whoever watches."""

from collections import deque

from go2_deploy import _core
from go2_deploy.base.client import Controller

_MOST_HELD = 100


class Outlet:
    """In simulation, it can be asked to hold the grids back."""

    def __init__(self, controller: Controller, domain: int, simulated: bool) -> None:
        self._controller = controller
        self._watchers = _core.Endpoint(_core.map_port(domain))
        self.grids = 0
        self._simulated = simulated
        self._delay_s = 0.0
        self._held: deque[tuple[float, _core.MapUpdate]] = deque(maxlen=_MOST_HELD)

    def listen(self) -> None:
        while (request := self._watchers.receive()) is not None:
            if (
                self._simulated
                and isinstance(request, _core.SimRequest)
                and request.action == _core.SimAction.delay_map
            ):
                self._delay_s = request.duration_s
                self._watchers.send(self._watchers.sender_port(), _core.ModeAnswer(request.id))

    def send(self, update: _core.MapUpdate, cloud: _core.Cloud) -> None:
        self.listen()
        now_s = self._controller.now_s
        self._held.append((now_s, update))
        while self._held and now_s - self._held[0][0] >= self._delay_s:
            made_s, update = self._held.popleft()
            update.grid.age_s += now_s - made_s
            self._controller.send(update)
            self._watchers.publish(update)
        self._watchers.publish(cloud)
        self.grids += 1
