"""`go2 view`, on a running stack. It is one more client of the controller, in a process of its own."""

import math
import os
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import viser

from go2_deploy import _core
from go2_deploy._core import Request
from go2_deploy.base import process
from go2_deploy.base.client import Controller, Mapper, Simulator
from go2_deploy.errors import Go2Error
from go2_deploy.runtime.control.operate import carry_out, restart_simulation
from go2_deploy.sim import scenery
from go2_deploy.sim.scene import Scene
from go2_deploy.viewer.frame import Frame, Scan
from go2_deploy.viewer.overlay import Overlay
from go2_deploy.viewer.site import open_site
from go2_deploy.viewer.stage import Stage

_PERIOD_S, _IDLE_S, _SILENT_S, _NOTICE_S = 0.04, 0.2, 1.0, 4.0
_TURN_PER_SPEED = 2.0
_MAP_DELAYS_S = {"on time": 0.0, "0.3 s late": 0.3, "1 s late": 1.0, "cut": math.inf}


class _Controls:
    def __init__(self, domain: int) -> None:
        self._domain, self._sender, self._speed = domain, Controller(domain), 0.5
        self.refusal, self.refused_s = "", -math.inf

    def attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except Go2Error as error:
            self.refusal, self.refused_s = str(error), time.monotonic()

    def drive(self, shares: tuple[float, float, float], lifetime_s: float) -> None:
        vx, vy, wz = (self._speed * min(max(share, -1), 1) for share in shares)
        twist = _core.Twist(vx, vy, wz * _TURN_PER_SPEED)
        self._sender.send(_core.VelocityCommand(twist, lifetime_s, source=_core.Source.teleop))

    def ask(self, request: str) -> None:
        self.attempt(partial(carry_out, self._domain, Request[request]))

    def add_modes(self, gui: viser.GuiApi) -> None:
        with gui.add_folder("Robot"):
            speed = gui.add_slider("Speed, m/s", 0.1, 1.2, 0.1, self._speed)
            speed.on_update(lambda _: setattr(self, "_speed", speed.value))
            for labels in (("Stand", "Walk", "Lie down"), ("Resume", "Reset", "Get up")):
                gui.add_button_group("", labels).on_click(
                    lambda event: self.ask(event.target.value.lower().replace(" ", "_"))
                )

    def add_simulation(self, gui: viser.GuiApi, own_simulator: bool) -> None:
        def push(_: object) -> None:
            truth = (simulator := Simulator(self._domain)).wait_for(bool, 1)
            yaw_rad = truth.base.orientation.yaw() if truth else 0
            sideways = _core.Vec3(-math.sin(yaw_rad) * strength.value, math.cos(yaw_rad) * strength.value, 0)
            self.attempt(partial(simulator.request, _core.SimAction.push, sideways))

        with gui.add_folder("Simulation", expand_by_default=False):
            if own_simulator:
                strength = gui.add_slider("Push, m/s", 0.5, 3.0, 0.5, 1.0)
                gui.add_button("Push").on_click(push)
                gui.add_button("Back to the start").on_click(
                    lambda _: self.attempt(partial(restart_simulation, self._domain))
                )
            delay = gui.add_dropdown("Map", list(_MAP_DELAYS_S))
            delay.on_update(lambda _: self.attempt(partial(Mapper(self._domain).delay, _MAP_DELAYS_S[delay.value])))


def run(
    address: tuple[str, int],
    domain: int,
    scene: Scene | None,
    window: _core.MapLayout,
    hardware: bool,
    drive: bool,
    tell: Callable[[str], None],
) -> None:
    os.nice(10)
    stop, controls = process.StopSignals(), _Controls(domain)
    overlay = Overlay(controls.drive if drive else None, controls.ask)
    server, url = open_site(*address, overlay.serve)
    stage = Stage(server, scenery.of(scene) if scene else None, window)
    if drive:
        controls.add_modes(server.gui)
    if drive and not hardware:
        controls.add_simulation(server.gui, scene is not None)
    controller, mapper, simulator = Controller(domain), Mapper(domain), Simulator(domain)
    drawn: deque[Frame] = deque(maxlen=50)
    shown_s, scan = 0.0, None
    tell(f"Viewer: {url}")
    while not stop:
        time.sleep(_PERIOD_S if server.get_clients() else _IDLE_S)
        for stream in (controller, mapper, simulator) if scene else (controller, mapper):
            stream.poll()
        if not (telemetry := controller.latest) or controller.silent_s > _SILENT_S:
            overlay.level, overlay.banner, overlay.readout = "stopped", "the controller is not answering", ""
            continue
        status, update, truth = telemetry.status, mapper.latest, simulator.latest
        grid = update.grid if update and update.odometry_frame == telemetry.odometry_frame else None
        frame = Frame(
            status.state_time_s, status, truth.base_at(status.state_time_s) if truth else status.odometry.pose, grid
        )
        (overlay.level, overlay.banner), overlay.readout = frame.banner(), frame.readout()
        if time.monotonic() - controls.refused_s < _NOTICE_S:
            overlay.level, overlay.banner = "warning" if overlay.level == "ok" else overlay.level, controls.refusal
        drawn.append(frame)
        # A page that lags gets less to draw, so that it can still drive.
        if server.get_clients() and time.monotonic() - shown_s > 3 * overlay.lag_s:
            if cloud := mapper.cloud:
                gaps_s = [abs(each.time_s - cloud.time_s) for each in drawn]
                scan, mapper.cloud = Scan(cloud.points(), drawn[gaps_s.index(min(gaps_s))].base), None
            stage.show(replace(frame, scan=scan), jump=overlay.lag_s > _PERIOD_S)
            shown_s = time.monotonic()
