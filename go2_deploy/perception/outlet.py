"""Sends each grid to the controller, and with its cloud to whoever watches."""

from go2_deploy import _core
from go2_deploy.control.client import Controller


class Outlet:
    def __init__(self, controller: Controller, domain: int) -> None:
        self._controller, self._watchers, self.grids = controller, _core.Endpoint(_core.map_port(domain)), 0

    def send(self, update: _core.MapUpdate, cloud: _core.Cloud) -> None:
        self._controller.send(update)
        self._watchers.receive()  # takes in subscriptions
        self._watchers.publish(update)
        self._watchers.publish(cloud)
        self.grids += 1
