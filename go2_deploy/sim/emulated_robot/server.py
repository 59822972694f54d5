"""`go2 sim`: a headless stand-in for the robot, in real time."""

import logging
import time
from collections import deque
from typing import Any

from go2_deploy import _core
from go2_deploy.base import process
from go2_deploy.base.network import dds_settings
from go2_deploy.base.settings import FAULTS, Settings
from go2_deploy.errors import Go2Error, InputError
from go2_deploy.recording import scenery_socket
from go2_deploy.sim import scenery
from go2_deploy.sim.emulated_robot.like_hardware import LikeHardware
from go2_deploy.sim.emulated_robot.live_scorer import LiveScorer
from go2_deploy.sim.harness import Harness
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import Scene

log = logging.getLogger("sim")

_TRUTH_EVERY_STEPS = 5
_SHORTEST_SLEEP_S = 1e-4
_MAX_BACKLOG_S = 0.02
"""After a longer stall, time is given up: a burst of steps would run without the controller."""


class _Session:
    """The robot, and what others have asked of the simulation."""

    def __init__(
        self, scene: Scene, settings: Settings, dds: _core.DdsSettings, seed: int, like_hardware: bool
    ) -> None:
        self._scene, self._sim, self._seed, self._domain = scene, settings.sim, seed, dds.domain
        self._put_at_start()
        self._channel = _core.Endpoint(_core.simulator_port(dds.domain))
        self._hardware = LikeHardware(dds, settings, seed) if like_hardware else None
        self._scoring: LiveScorer | None = None
        self._done: deque[tuple[int, int]] = deque(maxlen=64)

    def _put_at_start(self) -> None:
        self.plant, data = plant_and_data(self._scene, self._sim, self._seed)
        weight_n = -self.plant.mass_kg() * self._scene.model.opt.gravity[2]
        self._harness = Harness(data, self._scene.parts.base_body, weight_n)

    def step(self, command: _core.MotorCommand) -> _core.RobotState | None:
        self._listen()
        self._harness.step(self._sim.hung or bool(self._hardware and "lifted" in self._hardware.faults.active))
        self.plant.step(command)
        if self._scoring:
            self._scoring.add(self.plant)
        return self._hardware.step(self.plant, self.plant.sense()) if self._hardware else self.plant.sense()

    def _do(self, request: _core.SimRequest) -> None:
        if request.action == _core.SimAction.reset:
            self._put_at_start()
        elif request.action == _core.SimAction.push:
            self.plant.push(request.velocity_change)
        elif request.action == _core.SimAction.score:
            self._scoring = LiveScorer(self._domain)
        elif self._hardware and request.action == _core.SimAction.fault and request.fault < len(FAULTS):
            self._hardware.faults.inject(FAULTS[request.fault], request.duration_s)

    def _listen(self) -> None:
        channel = self._channel
        while (request := channel.receive()) is not None:
            if isinstance(request, _core.SimRequest):
                if (key := (channel.sender_boot_id(), request.id)) not in self._done:
                    self._done.append(key)
                    self._do(request)
                able = self._hardware or request.action != _core.SimAction.fault
                verdict = _core.Verdict.accepted if able else _core.Verdict.wrong_mode
                channel.send(channel.sender_port(), _core.ModeAnswer(request.id, verdict))

    def report(self, rejected_commands: int) -> None:
        if self._scoring:
            self._channel.publish(self._scoring.tally())
        truth = self.plant.truth()
        truth.time_s, truth.rejected_commands = time.monotonic(), rejected_commands
        self._channel.publish(truth)


def run(
    scene: Scene, settings: Settings, domain: int, interface: str, seed: int, like_hardware: bool
) -> dict[str, Any]:
    if settings.sim.faults and not like_hardware:
        raise InputError("sim.faults needs `go2 sim --like-hardware`")
    dds, stop = dds_settings(domain, interface), process.StopSignals()
    with process.claiming("simulator", domain):
        scenery_socket.serve(domain, scenery.pack(scene))  # first, so that its thread has no real-time priority
    process.try_realtime(settings.realtime_priority)
    with process.claiming("simulator", domain):
        session, robot = _Session(scene, settings, dds, seed, like_hardware), _core.RobotEnd(dds)
    process.try_locking_memory()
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
            session.report(robot.rejected)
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
