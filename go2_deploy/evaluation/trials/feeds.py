"""Brings the lidar and the battery to a user's Python, from a lockstep run or from the live processes."""

from typing import Protocol

from go2_deploy import _core
from go2_deploy.base.client import Controller, Mapper
from go2_deploy.base.settings import Settings
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.robots.catalogue import robot_of
from go2_deploy.runtime.perception import far_scan
from go2_deploy.runtime.perception.sight import Sight, scan_limits
from go2_deploy.sim.emulated_robot.battery import Battery

_BATTERY_PERIOD_S = 0.5
"""As on its topic."""


class Feed(Protocol):
    battery: _core.Health | None
    """For a status that has none."""

    def follow(self, time_s: float, status: _core.Status) -> None:
        """Call it after each command."""

    def sight(self) -> Sight | None:
        """None if no map is made."""


class LockstepFeed:
    def __init__(self, rig: LockstepRig, settings: Settings) -> None:
        self._lockstep = rig.lockstep
        self._lockstep.keeps_sightings = True
        self._limits = scan_limits(settings.controller)
        self._sightings: tuple[far_scan.Sighting, ...] = ()
        self._sight = Sight(rig.lockstep.grid(), (), self._limits) if rig.lockstep.has_map() else None
        self._cells = Battery(100) if robot_of(rig.status().robot).reports_battery else None
        self._drained_s = -_BATTERY_PERIOD_S
        self.battery: _core.Health | None = None

    def follow(self, time_s: float, status: _core.Status) -> None:
        """The battery is the live simulator's. The controller is not told of it, so it changes no result."""
        if time_s >= self._drained_s + _BATTERY_PERIOD_S and self._cells:
            self._cells.drain(status.state, time_s - self._drained_s)
            self._drained_s = time_s
            self.battery = _core.Health()
            self._cells.report(self.battery)

    def sight(self) -> Sight | None:
        if self._sight and (arrived := self._lockstep.take_sightings()):
            for each in arrived:
                self._sightings = far_scan.gathered(self._sightings, far_scan.Sighting(*each))
            self._sight = Sight(self._lockstep.grid(), self._sightings, self._limits)
        return self._sight


class _Reports(Controller):
    """Passes on every report, since a cloud is placed by the pose at its own time."""

    def __init__(self, domain: int, walls: far_scan.FarScan) -> None:
        super().__init__(domain)
        self._walls = walls

    def _heard(self, message: _core.Telemetry) -> None:
        self._walls.follow(message.status)


class LiveFeed:
    """Listens as the bridge does. Until the first frame has come, all is unseen."""

    def __init__(self, domain: int, settings: Settings) -> None:
        self._walls = far_scan.FarScan()
        self._reports = _Reports(domain, self._walls)
        self._mapper = Mapper(domain)
        self.battery: _core.Health | None = None
        self._limits = scan_limits(settings.controller)

    def follow(self, time_s: float, status: _core.Status) -> None:
        self._reports.poll()
        self._mapper.poll()
        if self._mapper.cloud and self._reports.latest:
            self._walls.add(self._mapper.cloud, self._reports.latest.status.odometry.ground_z)
        self._mapper.cloud = None

    def sight(self) -> Sight | None:
        report = self._reports.latest
        if report and report.status.map == _core.MapState.unused:
            return None
        update = self._mapper.latest
        return Sight(update.grid if update else _core.Grid(), self._walls.sightings, self._limits)
