"""`go2 view FILE`: a recording, with a time slider."""

import bisect
import time
from collections.abc import Callable
from pathlib import Path

from go2_deploy.base import process
from go2_deploy.robots.catalogue import robot_of
from go2_deploy.viewer import gauges
from go2_deploy.viewer.frame import PERIOD_S
from go2_deploy.viewer.guidance import Guidance
from go2_deploy.viewer.overlay import News, Overlay, Word
from go2_deploy.viewer.recorded import read_recorded
from go2_deploy.viewer.site import open_site
from go2_deploy.viewer.stage import Stage


def run(address: tuple[str, int], path: Path, tell: Callable[[str], None]) -> None:
    recorded = read_recorded(path)
    playing = False
    frames = recorded.frames
    robot = robot_of(recorded.frames[0].status.robot)
    stop = process.StopSignals()
    times_s = [frame.time_s - frames[0].time_s for frame in frames]
    samples = [gauges.sample(frame, robot) for frame in frames]
    spanned = round(gauges.SPAN_S / PERIOD_S)

    def act(word: Word) -> None:
        nonlocal playing
        playing = word.action == "play"
        if playing and page.choices.seek_s >= times_s[-1] - PERIOD_S:
            page.choices.seek_s = 0.0

    news = News(f"Recording {path.name}", robot.joints, length_s=round(times_s[-1], 2))
    page = Overlay(news, act)
    server, url = open_site(*address, page.serve)
    stage = Stage(server, recorded.scenery, recorded.window, robot)
    tell(f"Viewer: {url}")
    while not stop:
        before_s = time.monotonic()
        time.sleep(PERIOD_S)
        if playing:
            page.choices.seek_s = min(page.choices.seek_s + time.monotonic() - before_s, times_s[-1])
            playing = page.choices.seek_s < times_s[-1]
        at = min(bisect.bisect_left(times_s, page.choices.seek_s - PERIOD_S / 2), len(frames) - 1)
        offer = ("",) if playing else ("This is a recording. Play it, or drag the time.", "Play", "play")
        news.state = Guidance(*frames[at].banner(), *offer)
        news.figures = gauges.figures(frames[at], samples[max(at - spanned, 0) : at + 1], robot, page.choices.joint)
        page.offer(["seek_s", "pause" if playing else "play"], frames[at])
        if server.get_clients():
            stage.show(frames[at], page.choices, jump=not playing)
