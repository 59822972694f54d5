"""`go2 sim`: a headless stand-in for the robot, in real time."""

import logging
import time
from typing import Any

from go2_deploy import _core, process
from go2_deploy.errors import Go2Error
from go2_deploy.libraries import dds_settings
from go2_deploy.settings import Settings
from go2_deploy.sim import _sim
from go2_deploy.sim.scene import Scene

log = logging.getLogger("sim")

_TRUTH_EVERY_STEPS = 5
_MAX_BACKLOG_S = 0.02
"""After a longer stall, time is given up: a burst of steps would run without the controller."""


def run(scene: Scene, settings: Settings, domain: int, interface: str, seed: int) -> dict[str, Any]:
    dds, stop = dds_settings(domain, interface), process.StopSignals()
    scene = scene.with_foot_friction(settings.sim.foot_friction)
    plant = _sim.Plant(scene.model, scene.start(), scene.parts, settings.sim.sensor_noise, seed)
    process.try_realtime(settings.realtime_priority)
    with process.claiming("simulator", domain):
        truth_channel = _core.Endpoint(_core.simulator_port(domain))
        robot = _core.RobotEnd(dds)
    log.info("Simulating %s on interface '%s', domain %d", scene.source.stem, interface, domain)
    process.announce(process.Phase.ready)

    steps, warned = 0, False
    started_s = deadline_s = time.monotonic()
    while not stop:
        plant.step(robot.command())
        robot.publish(plant.sense())
        steps += 1
        if steps % _TRUTH_EVERY_STEPS == 0:
            if plant.diverged():
                raise Go2Error(f"{scene.source}: the simulation blew up. Check the gains in LowCmd, and the scene.")
            truth = plant.truth()
            truth.time_s, truth.rejected_commands = time.monotonic(), robot.rejected
            truth_channel.receive()  # takes in subscriptions
            truth_channel.publish(truth)
            if robot.rejected and not warned:
                warned = True
                log.warning("Ignoring LowCmd with a wrong CRC or a value that is not finite")
        now_s = time.monotonic()
        deadline_s = max(deadline_s + _core.STEP_S, now_s - _MAX_BACKLOG_S)
        if deadline_s > now_s:
            time.sleep(deadline_s - now_s)
    factor = steps * _core.STEP_S / (time.monotonic() - started_s)
    log.info("Stopped. Real-time factor %.3f; %d LowCmds accepted, %d rejected", factor, robot.accepted, robot.rejected)
    return {"real_time_factor": factor, "accepted_commands": robot.accepted, "rejected_commands": robot.rejected}
