"""`go2 view`, on a running stack. It is one more client of the controller, in a process of its own."""

import os
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from go2_deploy import _core
from go2_deploy.base import process
from go2_deploy.base.client import Controller, Mapper, Simulator, policy_names
from go2_deploy.robots.catalogue import Robot, robot_of
from go2_deploy.runtime.control.explain import policy_among_several
from go2_deploy.sim import scenery
from go2_deploy.sim.scene import Scene
from go2_deploy.viewer import gauges, overlay
from go2_deploy.viewer.actions import REQUESTS, Actions
from go2_deploy.viewer.frame import Frame, Load, Scan
from go2_deploy.viewer.guidance import STOPS, Guidance, guidance, possible
from go2_deploy.viewer.site import open_site
from go2_deploy.viewer.stage import Stage

_PERIOD_S = 0.04
_IDLE_S = 0.2
_SILENT_S = 1.0
_MODE_BUTTONS = {*REQUESTS, "restart"} - {"policy"}
_UNANSWERED = Guidance("stopped", "the controller is not answering", "Look at the terminal that started it.")
_RESTARTING = Guidance("ok", "going back to the start", "It stands up there by itself.")


def _controls(telemetry: _core.Telemetry, actions: Actions) -> list[str]:
    status = telemetry.status
    can = [*possible(status), "restart", "push", *["map_delay"] * (status.map != _core.MapState.unused)]
    if len(policy_names(telemetry)) > 1:
        can.append("policy")
    usable = STOPS if actions.under_way == "restart" or telemetry.stop_held else actions.allowed
    controls = [name for name in can if name in usable]
    return controls + ["speed"] * ("drive" in controls) + ["push_m_s"] * ("push" in controls)


def run(
    address: tuple[str, int],
    domain: int,
    scene: Scene | None,
    windows: dict[str, _core.MapLayout],
    robot: Robot,
    load: Load,
    hardware: bool,
    drive: bool,
    tell: Callable[[str], None],
) -> None:
    """`windows` are by the policies' names. The first serves for any other. The controller overrules `robot`."""
    os.nice(10)
    simulated = [*["map_delay"] * (not hardware), *["restart", "push"] * (scene is not None)]
    stop = process.StopSignals()
    actions = Actions(domain, [*STOPS, *[*REQUESTS, "drive", *simulated] * drive])
    where = f"in {scene.source.stem}" if scene else "on hardware" if hardware else f"on domain {domain}"
    news = overlay.News(f"{robot.title} {where}", robot.joints, drive, controls=["emergency_stop"])
    news.mode_buttons = [name for name in actions.allowed if name in _MODE_BUTTONS]
    page = overlay.Overlay(news, actions.take, actions.drive if drive else None)
    server, url = open_site(*address, page.serve)
    stage = Stage(server, scenery.of(scene) if scene else None, next(iter(windows.values())), robot)
    controller = Controller(domain)
    mapper = Mapper(domain)
    simulator = Simulator(domain)
    drawn = deque[Frame](maxlen=50)
    samples = deque[list[float]](maxlen=round(gauges.SPAN_S / _PERIOD_S))
    shown_s = 0.0
    gauged_s = 0.0
    scan = None
    map_delay = page.choices.map_delay
    scanned_s = 0.0
    tell(f"Viewer: {url}")
    while not stop:
        time.sleep(_PERIOD_S if server.get_clients() else _IDLE_S)
        for stream in (controller, mapper, simulator) if scene else (controller, mapper):
            stream.poll()
        news.notice = actions.notice
        news.deaths = process.deaths()
        telemetry = controller.latest
        if not telemetry or controller.silent_s > _SILENT_S:
            news.state = _UNANSWERED
            news.controls = ["emergency_stop"]
            news.figures = None
            news.legend = None
            # The next stack starts afresh. If this one comes back instead, its map is told so.
            page.choices.map_delay = "on time"
            drawn.clear()
            samples.clear()
            scan = mapper.latest = mapper.cloud = simulator.latest = None
            continue
        if page.choices.map_delay != map_delay and "map_delay" in actions.allowed:
            map_delay = page.choices.map_delay
            actions.delay_map(map_delay)
        status = telemetry.status
        update = mapper.latest
        truth = simulator.latest
        if robot_of(status.robot) is not robot:
            robot = robot_of(status.robot)
            news.title = f"{robot.title} {where}"
            news.joints = robot.joints
            page.choices.joint = ""
            samples.clear()
        # A map or a scan that has stopped coming would look as live as the robot.
        abandoned = mapper.silent_s > _SILENT_S and status.map in (_core.MapState.stale, _core.MapState.unused)
        grid = update.grid if update and update.odometry_frame == telemetry.odometry_frame and not abandoned else None
        news.policies = policy_names(telemetry)
        news.policy = policy_among_several(telemetry)
        base = truth.base_at(status.state_time_s) if truth else status.odometry.pose
        frame = Frame(
            status.state_time_s, status, base, grid, policy=news.policy, own_window=windows.get(news.policy), load=load
        )
        drawn.append(frame)
        samples.append(gauges.sample(frame, robot))
        news.state = (
            _RESTARTING if actions.under_way == "restart" else guidance(frame, actions.allowed, telemetry.stop_held)
        )
        news.top_speed = telemetry.ranges.vx.high
        page.offer(_controls(telemetry, actions), frame)
        if not status.has_state:
            news.figures = None
        elif time.monotonic() - gauged_s > overlay.PERIOD_S:
            news.figures = gauges.figures(frame, samples, robot, page.choices.joint)
            gauged_s = time.monotonic()
        # A page that lags gets less to draw, so that it can still drive.
        if server.get_clients() and time.monotonic() - shown_s > 3 * page.lag_s:
            if status.state_time_s - scanned_s > _SILENT_S:
                scan = None
            cloud = mapper.cloud
            if cloud:
                scanned_s = status.state_time_s
                gaps_s = [abs(each.time_s - cloud.time_s) for each in drawn]
                scan = Scan(cloud.points(), drawn[gaps_s.index(min(gaps_s))].base)
                mapper.cloud = None
            bodies = simulator.bodies.rows().astype(float) if simulator.bodies else None
            stage.show(replace(frame, scan=scan, bodies=bodies), page.choices, jump=page.lag_s > _PERIOD_S)
            shown_s = time.monotonic()
    news.deaths = process.deaths()
    time.sleep(3 * overlay.PERIOD_S * bool(news.deaths))  # so that the pages learn why the stack ended
