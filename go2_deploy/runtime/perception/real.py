"""`go2 map --hardware`: the core's grid from the lidar's raw clouds, or from another program's elevation map."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from go2_deploy import _core
from go2_deploy.base import process
from go2_deploy.base.client import Controller
from go2_deploy.base.network import LOOPBACK, dds_settings, ros_domain
from go2_deploy.base.settings.controller import Hardware
from go2_deploy.runtime.perception.outlet import Outlet

log = logging.getLogger("map")
T = TypeVar("T")

_POLL_S = 0.005
_SAME_CLOCK_S = 60.0
_PATIENCE_S = 3.0


def _dds_topic(ros_topic: str) -> str:
    return "rt/" + ros_topic.strip().removeprefix("rt/").lstrip("/")


class _Sources:
    """The source of the clouds. It is kept when a restart of the controller begins a new map."""

    def __init__(self, dds: _core.DdsSettings, settings: Hardware) -> None:
        self._settings = settings
        self._warned = set[str]()
        self._clouds = _core.CloudSource(dds, _core.CLOUD_TOPIC, 8)
        ros = dds if ros_domain() == dds.domain else dds_settings(ros_domain(), LOOPBACK)
        pose_topic = settings.pose_topic
        gridmap_topic = settings.gridmap_topic
        self._poses = _core.OdometrySource(ros, _dds_topic(pose_topic), 1) if pose_topic else None
        self._images = _core.GridMapSource(ros, _dds_topic(gridmap_topic), 1) if gridmap_topic else None
        self.restart()

    def restart(self) -> None:
        settings = self._settings
        self.map = _core.RealMap(_core.Mounting[settings.mounting], settings.cloud_latency_s, settings.payload_top_m)
        self._pose: _core.StampedPose | None = None
        self._frame: str | None = None

    def _warn_once(self, problem: str) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            log.warning(problem)

    def _each(self, take: Callable[[], T | None], what: str) -> Iterator[T]:
        try:
            yield from iter(take, None)
        except ValueError as error:
            self._warn_once(f"Ignoring {what}: {error}")

    def _host_time_s(self, stamp_s: float) -> float:
        """Programs stamp with this computer's time, or pass on the lidar's."""
        age_s = time.time() - stamp_s
        return time.monotonic() - age_s if abs(age_s) < _SAME_CLOCK_S else self.map.host_time_s(stamp_s)

    def _align(self, poses: _core.OdometrySource, state_time_s: float) -> None:
        """A pose waits until the core's own has caught up with it."""
        pose = self._pose = self._pose or next(self._each(poses.take, "an Odometry"), None)
        if not pose or state_time_s < (time_s := self._host_time_s(pose.stamp_s)) <= time.monotonic():
            return
        base = pose.pose
        self._pose = None
        if self._settings.pose_of == "lidar":
            lidar = _core.lidar_mounting(_core.Mounting[self._settings.mounting])
            turned = _core.Pose(base.position, base.orientation * lidar.orientation.inverse())
            base = _core.Pose(
                turned.apply(_core.Vec3(-lidar.position.x, -lidar.position.y, -lidar.position.z)), turned.orientation
            )
        if self.map.align(time_s, base):
            self._frame = pose.frame

    def _adapt(self, image: _core.ElevationImage) -> _core.Grid | None:
        expected = self._frame if self._poses else "odom"
        if image.frame.rpartition("/")[2] != (expected or "").rpartition("/")[2]:
            self._warn_once(
                f"Ignoring GridMaps in the frame {image.frame!r}, since the robot's pose is in {expected!r}"
            )
        elif not -_PATIENCE_S < (age_s := time.monotonic() - self._host_time_s(image.stamp_s)) < _SAME_CLOCK_S:
            self._warn_once("Ignoring GridMaps whose stamp is on neither this computer's clock nor the lidar's")
        else:
            return self.map.adapt(image, max(age_s, 0))
        return None

    def grid(self, state_time_s: float) -> _core.Grid | None:
        for cloud in self._each(self._clouds.take, "a cloud"):
            self.map.add(cloud, time.monotonic())
        if self._poses:
            self._align(self._poses, state_time_s)
            if not self.map.aligned():
                return None
        if self._images:
            image = next(self._each(self._images.take, "a GridMap"), None)
            return self._adapt(image) if image else None
        return self.map.fuse(time.monotonic())


def run(dds: _core.DdsSettings, settings: Hardware) -> dict[str, Any]:
    stop = process.StopSignals()
    topics = [settings.gridmap_topic or _core.CLOUD_TOPIC, settings.pose_topic]
    with process.claiming("mapper", dds.domain):
        sources = _Sources(dds, settings)
        controller = Controller(dds.domain)
        outlet = Outlet(controller, dds.domain, simulated=False)
    named = " and ".join(filter(None, topics))
    log.info("Mapping from %s", named)
    process.announce(process.Phase.ready)
    frame = 0
    sent_s = time.monotonic()
    while not stop:
        telemetry = controller.poll(_POLL_S)
        if telemetry and telemetry.status.has_state:
            if telemetry.odometry_frame != frame:
                frame = telemetry.odometry_frame
                sent_s = time.monotonic()
                sources.restart()
            sources.map.follow(telemetry.status)
        if not (frame and controller.latest):
            continue
        grid = sources.grid(controller.latest.status.state_time_s)
        if grid:
            outlet.send(_core.MapUpdate(frame, grid), sources.map.cloud())
            sent_s = time.monotonic()
        elif time.monotonic() - sent_s > _PATIENCE_S and controller.silent_s < 1:
            log.warning("No map for %g s. It should come from %s.", _PATIENCE_S, named)
            sent_s = math.inf
    log.info("Stopped after %d grids", outlet.grids)
    return {"grids": outlet.grids}
