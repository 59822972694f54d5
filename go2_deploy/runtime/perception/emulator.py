"""`go2 map`: casts the L1's rays in the scene, and sends the mapper's grids to the controller."""

import logging
import time
from typing import Any

from go2_deploy import _core
from go2_deploy.base import process
from go2_deploy.base.client import Controller
from go2_deploy.base.network import dds_settings
from go2_deploy.base.settings import Settings
from go2_deploy.errors import InputError, SetupError
from go2_deploy.runtime.perception.outlet import Outlet
from go2_deploy.runtime.perception.true_pose import FromOurSimulator, FromSportModeState, TruePose
from go2_deploy.sim import _sim, fleet, sensors, tracks
from go2_deploy.sim.scene import Scene

log = logging.getLogger("map")


def _require_visible(scene: Scene, external_sim: bool) -> None:
    moving = tracks.moving_bodies(scene.model, scene.parts.base_body)
    if external_sim and (movers := tracks.named(scene.model)):
        raise InputError(f"{scene.source}: --external-sim cannot move {movers[0]}")
    if external_sim and len(moving):
        log.warning("Another simulator does not say where its bodies are, so the lidar sees each where it starts")
    elif len(moving) > _core.Bodies.CAPACITY:
        raise InputError(
            f"{scene.source}: {len(moving)} bodies move, and the live lidar follows {_core.Bodies.CAPACITY}"
        )


def run(scene: Scene, settings: Settings, domain: int, interface: str, seed: int, external_sim: bool) -> dict[str, Any]:
    _require_visible(scene, external_sim)
    dds = dds_settings(domain, interface)
    stop = process.StopSignals()
    with process.claiming("map emulator", domain):
        true_pose: TruePose = FromSportModeState(dds) if external_sim else FromOurSimulator(domain)
        controller = Controller(domain)
        outlet = Outlet(controller, domain, simulated=True)
    puppet = _sim.Plant(scene.model, scene.at_rest(), scene.parts, _sim.Flaws(), 0)
    lidar_settings = sensors.lidar_settings(fleet.one_robot(scene, settings, seed))
    lidar = _sim.L1Emulator(lidar_settings, seed)
    epoch = (0, 0)
    traits = lidar.traits
    log.info(
        "Emulating an L1 in %s: %.0f points/s, %.1f Hz, %.0f ms late",
        *(scene.source.stem, 21600 * traits.point_share, traits.frame_rate_hz, traits.latency_s * 1e3),
    )
    process.announce(process.Phase.checked)
    unplaced_since_s = None
    while not stop:
        # One sweep for each report, which the controller sends at the sweeps' own rate.
        telemetry = controller.poll(0.05)
        outlet.listen()
        if telemetry is None or not telemetry.status.has_state:
            continue
        status = telemetry.status
        now_s = time.monotonic()
        # A restarted controller has a new origin, and a robot that was moved has new surroundings.
        if epoch != (telemetry.odometry_frame, true_pose.resets):
            lidar = _sim.L1Emulator(lidar_settings, seed)
            epoch = (telemetry.odometry_frame, true_pose.resets)
        pose = true_pose.at(status)
        if pose:
            unplaced_since_s = None
            puppet.pose(pose, status.state.q)
            bodies = true_pose.bodies()
            if bodies:
                puppet.show(bodies)
            lidar.sweep(status.state_time_s, puppet, status.odometry.pose, status.state.q)
        elif now_s - (unplaced_since_s := unplaced_since_s or now_s) > settings.controller.connect_timeout_s:
            raise SetupError(
                f"No true pose on interface '{interface}', domain {domain}. It should come from {true_pose.source}."
            )
        grid = lidar.deliver(controller.now_s)
        if grid:
            outlet.send(_core.MapUpdate(telemetry.odometry_frame, grid), lidar.cloud())
        controller.keep_pace(telemetry)
        if outlet.grids or settings.lidar.lost_after_m == 0:
            process.announce(process.Phase.ready)
    log.info("Stopped after %d grids", outlet.grids)
    return {"grids": outlet.grids}
