"""`go2 view`, on a running stack. It is one more client of the controller, in a process of its own."""

import os
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from go2_deploy import _core
from go2_deploy.base import process
from go2_deploy.base.client import Controller, Mapper, Simulator, policy_names
from go2_deploy.robots.catalogue import Robot
from go2_deploy.runtime.control.explain import policy_among_several
from go2_deploy.sim import scenery
from go2_deploy.sim.scene import Scene
from go2_deploy.viewer import gauges, overlay
from go2_deploy.viewer.actions import REQUESTS, Actions
from go2_deploy.viewer.frame import Frame, Scan
from go2_deploy.viewer.guidance import STOPS, Guidance, guidance, possible
from go2_deploy.viewer.site import open_site
from go2_deploy.viewer.stage import Stage

_PERIOD_S, _IDLE_S, _SILENT_S = 0.04, 0.2, 1.0
_UNANSWERED = Guidance("stopped", "the controller is not answering", "Look at the terminal that started it.")
_RESTARTING = Guidance("ok", "going back to the start", "It stands up there by itself.")


def _controls(status: _core.Status, actions: Actions, several_policies: bool) -> list[str]:
    can = [*possible(status), "restart", "push", *["map_delay"] * (status.map != _core.MapState.unused)]
    if several_policies:
        can.append("policy")
    usable = STOPS if actions.under_way == "restart" else actions.allowed
    controls = [name for name in can if name in usable]
    return controls + ["speed"] * ("drive" in controls) + ["push_m_s"] * ("push" in controls)


def run(
    address: tuple[str, int],
    domain: int,
    scene: Scene | None,
    windows: dict[str, _core.MapLayout],
    robot: Robot,
    hardware: bool,
    drive: bool,
    tell: Callable[[str], None],
) -> None:
    """`windows` are by the policies' names. The first serves for any other."""
    os.nice(10)
    simulated = [*["map_delay"] * (not hardware), *["restart", "push"] * (scene is not None)]
    stop, actions = process.StopSignals(), Actions(domain, [*STOPS, *[*REQUESTS, "drive", *simulated] * drive])
    where = f"in {scene.source.stem}" if scene else "on hardware" if hardware else f"on domain {domain}"
    news = overlay.News(f"{robot.title} {where}", robot.joints, drive, controls=["emergency_stop"])
    page = overlay.Overlay(news, actions.take, actions.drive if drive else None)
    server, url = open_site(*address, page.serve)
    stage = Stage(server, scenery.of(scene) if scene else None, next(iter(windows.values())), robot)
    controller, mapper, simulator = Controller(domain), Mapper(domain), Simulator(domain)
    drawn, samples = deque[Frame](maxlen=50), deque[list[float]](maxlen=round(gauges.SPAN_S / _PERIOD_S))
    shown_s, gauged_s, scan, map_delay = 0.0, 0.0, None, page.choices.map_delay
    tell(f"Viewer: {url}")
    while not stop:
        time.sleep(_PERIOD_S if server.get_clients() else _IDLE_S)
        for stream in (controller, mapper, simulator) if scene else (controller, mapper):
            stream.poll()
        news.notice, news.deaths = actions.notice, process.deaths()
        if not (telemetry := controller.latest) or controller.silent_s > _SILENT_S:
            news.state, news.controls, news.figures, news.legend = _UNANSWERED, ["emergency_stop"], None, None
            continue
        if page.choices.map_delay != map_delay and "map_delay" in actions.allowed:
            actions.delay_map(map_delay := page.choices.map_delay)
        status, update, truth = telemetry.status, mapper.latest, simulator.latest
        grid = update.grid if update and update.odometry_frame == telemetry.odometry_frame else None
        news.policies = policy_names(telemetry)
        news.policy = policy_among_several(telemetry)
        base = truth.base_at(status.state_time_s) if truth else status.odometry.pose
        frame = Frame(status.state_time_s, status, base, grid, policy=news.policy, own_window=windows.get(news.policy))
        drawn.append(frame)
        samples.append(gauges.sample(frame, robot))
        news.state = _RESTARTING if actions.under_way == "restart" else guidance(frame, actions.allowed)
        news.top_speed = telemetry.ranges.vx.high
        page.offer(_controls(status, actions, len(news.policies) > 1), frame)
        if time.monotonic() - gauged_s > overlay.PERIOD_S:
            news.figures, gauged_s = gauges.figures(frame, samples, robot, page.choices.joint), time.monotonic()
        # A page that lags gets less to draw, so that it can still drive.
        if server.get_clients() and time.monotonic() - shown_s > 3 * page.lag_s:
            if cloud := mapper.cloud:
                gaps_s = [abs(each.time_s - cloud.time_s) for each in drawn]
                scan, mapper.cloud = Scan(cloud.points(), drawn[gaps_s.index(min(gaps_s))].base), None
            bodies = simulator.bodies.rows().astype(float) if simulator.bodies else None
            stage.show(replace(frame, scan=scan, bodies=bodies), page.choices, jump=page.lag_s > _PERIOD_S)
            shown_s = time.monotonic()
    news.deaths = process.deaths()
    time.sleep(3 * overlay.PERIOD_S * bool(news.deaths))  # so that the pages learn why the stack ended
