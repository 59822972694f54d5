"""The viewer's line to a page that has frozen, as one does while it compiles its shaders."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from support import PATIENCE_S
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

from go2_deploy.viewer import overlay


def run(story):
    with ThreadPoolExecutor(1) as apart:  # a browser's test may have left a loop on this thread
        return apart.submit(asyncio.run, asyncio.wait_for(story(), PATIENCE_S)).result()


@asynccontextmanager
async def opened(ours, path="/?paced"):
    async with (
        serve(ours.serve, "127.0.0.1", 0, ping_interval=0.05, ping_timeout=0.05) as server,
        connect(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}{path}", proxy=None, max_queue=None) as page,
    ):
        yield page


async def news_until(page, condition):
    heard = [json.loads(await page.recv())]
    while not condition(heard[-1]):
        heard.append(json.loads(await page.recv()))
    return heard


def test_a_stop_that_was_pressed_during_a_freeze_arrives_and_is_confirmed():
    words = []

    async def story():
        async with opened(overlay.Overlay(overlay.News("", ()), words.append)) as page:
            page.transport.pause_reading()
            await asyncio.sleep(1)
            await page.send(json.dumps({"action": "halt"}))
            page.transport.resume_reading()
            await news_until(page, lambda news: news["actions_heard"] == 1)

    run(story)
    assert [word.action for word in words] == ["halt"]


def test_a_page_that_is_behind_gets_only_what_it_must_not_miss_until_it_catches_up(monkeypatch):
    monkeypatch.setattr(overlay, "PERIOD_S", 0.01)
    monkeypatch.setattr(overlay, "_BACKLOG_S", 0.05)

    async def story():
        ours = overlay.Overlay(overlay.News("", ()), print)
        async with opened(ours) as page, opened(ours, "/") as program:
            for _ in range(50):
                await program.recv()
            ours.news.notice = "Refused"
            heard = await news_until(page, lambda news: news["notice"] == "Refused")
            assert len(heard) <= 8
            await page.send(json.dumps({"seen_s": heard[-1]["time_s"]}))
            assert json.loads(await page.recv())["time_s"] > heard[-1]["time_s"]

    run(story)
