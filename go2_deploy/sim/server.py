"""`go2 sim`: a headless stand-in for the robot, in real time."""

import functools
import logging
import time
from collections import deque
from typing import Any

from go2_deploy import _core, process
from go2_deploy.control.client import Controller
from go2_deploy.errors import Go2Error
from go2_deploy.libraries import dds_settings
from go2_deploy.settings import Settings
from go2_deploy.sim import _sim
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import Scene

log = logging.getLogger("sim")

_TRUTH_EVERY_STEPS = 5
_SHORTEST_SLEEP_S = 1e-4
_MAX_BACKLOG_S = 0.02
"""After a longer stall, time is given up: a burst of steps would run without the controller."""


class _Session:
    """The robot, and what others have asked of the simulation."""

    def __init__(self, scene: Scene, settings: Settings, domain: int, seed: int) -> None:
        self._new_plant = functools.partial(make_plant, scene, settings.sim, seed)
        self.plant, self._domain = self._new_plant(), domain
        self._channel = _core.Endpoint(_core.simulator_port(domain))
        self._scoring: tuple[_sim.Scorer, Controller] | None = None
        self._done: deque[tuple[int, int]] = deque(maxlen=64)

    def step(self, command: _core.MotorCommand) -> _core.RobotState | None:
        self.plant.step(command)
        if self._scoring and (telemetry := self._scoring[1].latest):
            self._scoring[0].add(self.plant, telemetry.status, telemetry.torque_limit_nm)
        return self.plant.sense()

    def _do(self, request: _core.SimRequest) -> None:
        if request.action == _core.SimAction.reset:
            self.plant = self._new_plant()
        elif request.action == _core.SimAction.push:
            self.plant.push(request.velocity_change)
        else:
            self._scoring = _sim.Scorer(), Controller(self._domain)

    def converse(self, rejected_commands: int) -> None:
        channel = self._channel
        while (request := channel.receive()) is not None:
            if isinstance(request, _core.SimRequest):
                if (key := (channel.sender_boot_id(), request.id)) not in self._done:
                    self._done.append(key)
                    self._do(request)
                channel.send(channel.sender_port(), _core.ModeAnswer(request.id))
        if self._scoring:
            self._scoring[1].poll()
            channel.publish(self._scoring[0].tally())
        truth = self.plant.truth()
        truth.time_s, truth.rejected_commands = time.monotonic(), rejected_commands
        channel.publish(truth)


def run(scene: Scene, settings: Settings, domain: int, interface: str, seed: int) -> dict[str, Any]:
    dds, stop = dds_settings(domain, interface), process.StopSignals()
    process.try_realtime(settings.realtime_priority)
    with process.claiming("simulator", domain):
        session, robot = _Session(scene, settings, domain, seed), _core.RobotEnd(dds)
    log.info("Simulating %s on interface '%s', domain %d", scene.source.stem, interface, domain)
    process.announce(process.Phase.ready)

    steps, warned = 0, False
    started_s = deadline_s = time.monotonic()
    while not stop:
        if state := session.step(robot.command()):
            robot.publish(state)
        steps += 1
        if steps % _TRUTH_EVERY_STEPS == 0:
            if session.plant.diverged():
                raise Go2Error(f"{scene.source}: the simulation blew up. Check the gains in LowCmd, and the scene.")
            session.converse(robot.rejected)
            if robot.rejected and not warned:
                warned = True
                log.warning("Ignoring LowCmd with a wrong CRC or a value that is not finite")
        now_s = time.monotonic()
        deadline_s = max(deadline_s + _core.STEP_S, now_s - _MAX_BACKLOG_S)
        # Even when behind, since a real-time process that never sleeps would starve the others.
        time.sleep(max(deadline_s - now_s, _SHORTEST_SLEEP_S))
    factor = steps * _core.STEP_S / (time.monotonic() - started_s)
    log.info("Stopped. Real-time factor %.3f; %d LowCmds accepted, %d rejected", factor, robot.accepted, robot.rejected)
    return {"real_time_factor": factor, "accepted_commands": robot.accepted, "rejected_commands": robot.rejected}
