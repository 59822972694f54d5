"""`go2 sim`: a headless stand-in for the robot."""

import logging
import math
import time
from collections import deque
from dataclasses import replace
from functools import partial
from typing import Any

from go2_deploy import _core
from go2_deploy.base import process, schemas
from go2_deploy.base.network import dds_settings
from go2_deploy.base.places import Origin
from go2_deploy.base.settings import Settings
from go2_deploy.base.settings.sim import FAULTS, Sim, Start
from go2_deploy.errors import Go2Error, InputError
from go2_deploy.recording import scenery_socket
from go2_deploy.robots.catalogue import GO2
from go2_deploy.sim import fleet, scenery
from go2_deploy.sim.drop import drop
from go2_deploy.sim.emulated_robot.battery import Battery
from go2_deploy.sim.emulated_robot.like_hardware import LikeHardware, as_rehearsed
from go2_deploy.sim.emulated_robot.live_scorer import LiveScorer
from go2_deploy.sim.emulated_robot.pace import RealTime, SimulatedTime
from go2_deploy.sim.harness import Harness
from go2_deploy.sim.plant import lying_at_start, plant_and_data
from go2_deploy.sim.scene import Scene

log = logging.getLogger("sim")

_TRUTH_EVERY_STEPS = 5
_LEAST_NOISE = 1e-6
"""The controller takes a robot that has a battery, and whose readings never change, for a frozen one."""


class _Session:
    """The robot, and what others have asked of the simulation."""

    def __init__(
        self,
        scene: Scene,
        settings: Settings,
        dds: _core.DdsSettings,
        seed: int,
        like_hardware: bool,
        speed: float | None,
    ) -> None:
        self._scene = scene
        self._seed = seed
        self._domain = dds.domain
        self._settings = settings.changed({"sim": {"sensor_noise": max(settings.sim.sensor_noise, _LEAST_NOISE)}})
        self._channel = _core.Endpoint(_core.simulator_port(dds.domain))
        self._has_battery = scene.robot.reports_battery
        self._hardware = LikeHardware(dds, settings, seed) if like_hardware else None
        self._put_down(scene, self._settings.sim)
        self._scoring: LiveScorer | None = None
        self._done: deque[tuple[int, int]] = deque(maxlen=64)
        self.robot = _core.RobotEnd(dds, scene.robot.kind, sim_time=bool(speed))
        self.pace = SimulatedTime(self.robot, speed, self._channel) if speed else RealTime(self.robot)

    def _put_down(self, scene: Scene, sim: Sim) -> None:
        self.plant, data = plant_and_data(scene, sim, self._seed)
        self._has_moving_bodies = self.plant.bodies().count > 0
        self._drop = partial(drop, scene.parts, data)
        weight_n = -self.plant.mass_kg() * scene.model.opt.gravity[2]
        self._harness = Harness(data, scene.parts.base_body, weight_n)
        swapped = sim.swap_battery and not self._hardware
        self._battery = Battery(sim.battery_percent, self._settings.controller.low_battery_percent if swapped else None)

    def _start_for(self, request: _core.SimRequest) -> tuple[Scene, Sim]:
        if not request.placed:
            return self._scene, self._settings.sim
        at = request.place_m
        place = {"x_m": at.x, "y_m": at.y, "yaw_deg": request.yaw_deg, "z_m": None if math.isnan(at.z) else at.z}
        no_offset = self._settings.changed({"sim": {"start": dict.fromkeys(Start.model_fields, 0)}}).sim
        return replace(self._scene, origin=schemas.validate(Origin, place, "the start")), no_offset

    def step(self, command: _core.MotorCommand) -> _core.RobotState | None:
        hung = self._settings.sim.hung
        self._harness.step(hung or bool(self._hardware and "lifted" in self._hardware.faults.active))
        self.plant.step(command)
        if self._scoring:
            self._scoring.add(self.plant)
        state = self.plant.sense()
        if state and self._has_battery:
            self._battery.fill(state)
        return self._hardware.step(self.plant, state) if self._hardware else state

    def _do(self, request: _core.SimRequest) -> None:
        if request.action == _core.SimAction.reset:
            time_s = self.plant.truth().sim_time_s
            self._put_down(*self._start_for(request))
            self.plant.resume_at(time_s)
        elif request.action == _core.SimAction.try_place:
            lying_at_start(*self._start_for(request))
        elif request.action == _core.SimAction.drop:
            self._drop(request.seed)
        elif request.action == _core.SimAction.push:
            self.plant.push(request.velocity_change)
        elif request.action == _core.SimAction.score:
            self._scoring = LiveScorer(self._domain)
            self.plant.rewind_movers(running=True)  # as when a trial begins in lockstep
        elif self._hardware and request.action == _core.SimAction.fault and request.fault < len(FAULTS):
            self._hardware.faults.inject(FAULTS[request.fault], request.duration_s)

    def _answer(self, request: _core.SimRequest) -> _core.ModeAnswer | _core.Refusal:
        key = (self._channel.sender_boot_id(), request.id)
        if key not in self._done:
            try:
                self._do(request)
            except InputError as error:
                room = len(_core.Refusal().cause)
                return _core.Refusal(request.id, list(str(error).encode()[-room:].ljust(room, b"\0")))
            self._done.append(key)
        able = self._hardware or request.action != _core.SimAction.fault
        return _core.ModeAnswer(request.id, _core.Verdict.accepted if able else _core.Verdict.wrong_mode)

    def listen(self) -> None:
        channel = self._channel
        while (message := channel.receive()) is not None:
            if isinstance(message, _core.SimRequest):
                channel.send(channel.sender_port(), self._answer(message))
            elif isinstance(message, _core.Progress):
                self.pace.hear(channel.sender_boot_id(), message)

    def report(self) -> None:
        if self._scoring:
            self._channel.publish(self._scoring.tally())
        truth = self.plant.truth()
        truth.time_s = self.pace.stamp_s(truth)
        truth.rejected_commands = self.robot.rejected
        if self._has_moving_bodies:
            bodies = self.plant.bodies()
            bodies.time_s = truth.time_s
            self._channel.publish(bodies)
        self._channel.publish(truth)


def run(
    scene: Scene,
    settings: Settings,
    domain: int,
    interface: str,
    seed: int,
    like_hardware: bool,
    speed: float | None = None,
) -> dict[str, Any]:
    """With a `speed`, which may be endless, it runs on simulated time."""
    if settings.sim.faults and not like_hardware:
        raise InputError("sim.faults needs `go2 sim --like-hardware`")
    settings.require_fit(scene.robot)
    if like_hardware and not scene.robot.runs_on_hardware:
        raise InputError(f"--like-hardware is refused for the {scene.robot.title}, which runs only in simulation")
    if speed and like_hardware:
        raise InputError("--speed is refused with --like-hardware, since a real robot keeps real time")
    settings = fleet.one_robot(scene, as_rehearsed(settings) if like_hardware else settings, seed)
    dds = dds_settings(domain, interface)
    stop = process.StopSignals()
    with process.claiming("simulator", domain):
        scenery_socket.serve(domain, scenery.pack(scene))  # first, so that its thread has no real-time priority
    process.try_realtime(0 if speed else settings.realtime_priority)
    with process.claiming("simulator", domain):
        session = _Session(scene, settings, dds, seed, like_hardware, speed)
    process.try_locking_memory()
    log.info("Simulating %s on interface '%s', domain %d", scene.source.stem, interface, domain)
    process.announce(process.Phase.ready)

    robot = session.robot
    steps = 0
    warned = False
    started_s = time.monotonic()
    command = robot.command()
    while not stop:
        state = session.step(command)
        steps += 1
        if steps % _TRUTH_EVERY_STEPS == 0:
            if session.plant.diverged():
                raise Go2Error(f"{scene.source}: the simulation blew up. Check the gains in LowCmd, and the scene.")
            session.report()
            session.listen()
            if robot.rejected and not warned:
                warned = True
                log.warning(
                    "Ignoring LowCmd with a wrong CRC%s or a value that is not finite",
                    "" if scene.robot is GO2 else ", mode_machine or mode_pr,",
                )
        command = session.pace.exchange(state, session.listen)
    factor = steps * _core.STEP_S / (time.monotonic() - started_s)
    log.info("Stopped. Real-time factor %.3f; %d LowCmds accepted, %d rejected", factor, robot.accepted, robot.rejected)
    return {"real_time_factor": factor, "accepted_commands": robot.accepted, "rejected_commands": robot.rejected}
