"""`go2 view FILE`: a recording, with a time slider."""

import bisect
import time
from collections.abc import Callable
from pathlib import Path

from go2_deploy.base import process
from go2_deploy.viewer.frame import PERIOD_S
from go2_deploy.viewer.overlay import Overlay
from go2_deploy.viewer.recorded import read_recorded
from go2_deploy.viewer.site import open_site
from go2_deploy.viewer.stage import Stage


def run(address: tuple[str, int], path: Path, tell: Callable[[str], None]) -> None:
    recorded, overlay = read_recorded(path), Overlay()
    frames = recorded.frames
    stop, times_s = process.StopSignals(), [frame.time_s - frames[0].time_s for frame in frames]
    server, url = open_site(*address, overlay.serve)
    stage = Stage(server, recorded.scenery, recorded.window)
    slider = server.gui.add_slider("Time, s", 0, round(len(frames) * PERIOD_S, 2), PERIOD_S, 0.0)
    playing = server.gui.add_checkbox("Play", False)
    tell(f"Viewer: {url}")
    while not stop:
        time.sleep(PERIOD_S)
        if playing.value:
            next_s = round(slider.value + PERIOD_S, 2) if slider.value < times_s[-1] else 0.0
            slider.value = next_s  # type: ignore[misc]  # viser has a setter
        frame = frames[min(bisect.bisect_left(times_s, slider.value - PERIOD_S / 2), len(frames) - 1)]
        (overlay.level, overlay.banner), overlay.readout = frame.banner(), frame.readout()
        if server.get_clients():
            stage.show(frame, jump=not playing.value)
