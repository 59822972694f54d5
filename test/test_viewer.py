"""The viewer in a real headless browser, and films."""

import json
import os
import re
import shutil
import socket
import sys
import time

import numpy as np
import pytest
from PIL import Image, ImageSequence
from rehearsal import Rehearsal
from support import DOMAIN, PATIENCE_S, awaited, eventually, needs_osmesa, walking
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from go2_deploy import _core
from go2_deploy.base.client import Simulator
from go2_deploy.sim import scenery
from go2_deploy.sim.scene import load_scene
from go2_deploy.viewer.meshes import meshes_of

FEW_FRAMES = """
requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 500);
cancelAnimationFrame = (frame) => clearTimeout(frame);
"""
"""Drawn in software, the page would take all of the processor that it can get."""


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    if not (path := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH, and CHROMIUM does not name it")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])
        page, errors = browser.new_page(viewport={"width": 900, "height": 560}), []
        page.add_init_script(FEW_FRAMES)
        page.set_default_timeout(PATIENCE_S * 1e3)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error.message))
        yield page
        assert errors == []


def address(process):
    process.says("Viewer: ")
    return re.search(r"Viewer: http://(\S+)", process.err)[1]


def test_a_key_drives_the_robot_and_closing_the_tab_halts_it(spawn, page):
    stack = spawn("up", "--no-ros", "--json", viewer=True)
    page.goto(f"http://{address(stack)}/?fixedDpr=0.1")  # drawn in software, on a busy machine
    controller, simulator = walking(), Simulator(DOMAIN)
    page.get_by_role("button", name="Halt").click()
    page.locator(".go2-banner.warning", has_text="halted").wait_for()
    page.get_by_role("button", name="Resume").click()
    awaited(controller, lambda telemetry: not telemetry.status.halted)
    page.get_by_text("Simulation").click()
    page.get_by_label("Map", exact=True).first.click()
    page.get_by_role("option", name="cut").click()
    page.locator(".go2-banner.warning", has_text="blind, since the map is stale").wait_for()
    page.keyboard.down("w")
    awaited(simulator, lambda truth: truth.base.position.x > 0.3)
    page.close()
    status = awaited(controller, lambda telemetry: telemetry.status.command.limit == _core.Limit.timed_out).status
    assert (status.mode, status.command.source) == (_core.Mode.walking, _core.Source.teleop)
    awaited(simulator, lambda truth: abs(truth.velocity.x) < 0.02)
    assert "view" in stack.stop().json


def test_on_hardware_a_page_can_only_stop_the_robot_and_another_site_cannot_even_that(spawn, tmp_path):
    robot = Rehearsal(spawn, tmp_path)
    robot.up("--policy=blind")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        host = address(robot.start("view", f"--port={busy.getsockname()[1]}"))
        assert host != f"localhost:{busy.getsockname()[1]}"
    port = int(host.partition(":")[2])
    for name, origin in (
        (host, "http://elsewhere.example"),
        (f"rebound.example:{port}", f"http://rebound.example:{port}"),
    ):
        for path in ("/", "/go2/socket"):
            with socket.create_connection(("127.0.0.1", port)) as ours, pytest.raises(InvalidStatus, match="403"):
                connect(f"ws://{name}{path}", sock=ours, origin=origin)
    with connect(f"ws://{host}/go2/socket", origin=f"http://{host}", proxy=None) as page:
        assert eventually(lambda: (news := json.loads(page.recv()))["banner"] == "passive" and news)["drives"] is False
        page.send(json.dumps({"seen_s": time.monotonic(), "drive": [1, 0, 0]}))
        page.send(json.dumps({"stop": "emergency_stop"}))
        status = robot.until(lambda status: status.trip == _core.Trip.operator_stop)
    assert status.command.source == _core.Source.navigation


def test_a_recording_opens_with_a_time_slider(spawn, go2, page):
    go2("trial", "--scene=kerb", "--runs=1", "--record=run.mcap")
    go2("view", "nonesuch.mcap").refused("nonesuch.mcap")
    page.goto(f"http://{address(spawn('view', 'run.mcap', '--port=0', config=None))}/?fixedDpr=0.1")
    page.locator(".go2-banner", has_text="passive").wait_for()
    page.locator(".mantine-NumberInput-input").fill("5")
    page.locator(".go2-readout", has_text=re.compile(r"achieved +\+0\.[3-6]")).wait_for()


@needs_osmesa
def test_a_trial_is_filmed(spawn, go2, tmp_path):
    arguments = [sys.executable, "-m", "go2_deploy", "render", "--scene=kerb", "--vx=1", "--width=200"]
    assert spawn.command(*arguments, "--out=kerb.gif").end().status == 0
    with Image.open(tmp_path / "kerb.gif") as film:
        frames = [np.array(each.convert("RGB"), int) for each in ImageSequence.Iterator(film)]
    assert len(frames) > 25 and np.abs(frames[0] - frames[20]).mean() > 3
    assert (np.ptp(frames[20], axis=2) > 80).mean() > 0.02  # only the overlays have colour
    spawn.command(*arguments, "--out=kerb.gif").end().refused("never replaces")


@pytest.mark.parametrize("name", ["rough", "building"])
def test_the_drawn_terrain_is_the_simulated_one(name):
    scene = load_scene(name)
    faces = np.concatenate([mesh.vertices[mesh.faces] for mesh in meshes_of(scenery.of(scene))])
    up = faces[np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])[:, 2] > 1e-6].mean(axis=1)
    ground = np.array(scene.ground_under(up + np.array([0, 0, 0.05])), float)
    assert np.mean(np.abs(ground - up[:, 2]) < 0.02) > 0.8
