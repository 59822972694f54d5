"""The viewer in a real headless browser, and films."""

import contextlib
import json
import re
import socket
import sys
import threading
import time
from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
import viser
from browser import LAYOUT_FAULTS, PHONE
from PIL import Image, ImageSequence
from rehearsal import Rehearsal
from support import DOMAIN, awaited, eventually, needs_osmesa, walking
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from go2_deploy import _core
from go2_deploy.base.client import Simulator
from go2_deploy.robots.catalogue import GO2
from go2_deploy.sim import scenery
from go2_deploy.sim.scene import load_scene
from go2_deploy.viewer.actions import REQUESTS, Actions
from go2_deploy.viewer.frame import Frame, window_of
from go2_deploy.viewer.guidance import STOPS, guidance
from go2_deploy.viewer.meshes import meshes_of
from go2_deploy.viewer.overlay import Choices, Word
from go2_deploy.viewer.stage import Stage


def address(process):
    process.says("Viewer: ")
    return re.search(r"Viewer: http://(\S+)", process.err)[1]


def visit(page, process):
    page.goto(f"http://{address(process)}/?fixedDpr=0.1")  # drawn in software, on a busy machine


def says(page, text, part="#banner"):
    page.locator(part, has_text=text).wait_for()


def press(page, selector):
    """Without waiting for frames to be drawn, which are few. On a busy machine a button can hide as it is hit."""
    from playwright.sync_api import Error

    button = page.locator(selector)
    button.evaluate("it => { it.hit = false; it.addEventListener('click', () => (it.hit = true)) }")

    def hit():
        button.wait_for()
        with contextlib.suppress(Error):
            button.click(force=True)
        return button.evaluate("it => it.hit")

    eventually(hit, f"a click on {selector}")


def test_a_key_drives_the_robot_and_closing_the_tab_halts_it(spawn, page):
    visit(page, stack := spawn("up", "--no-ros", "--json", viewer=True))
    controller, simulator = walking(), Simulator(DOMAIN)
    press(page, "#halt")
    says(page, "halted", "[data-level=warning] #banner")
    page.keyboard.press("r")
    page.locator("#halt").wait_for()
    page.keyboard.press(" ")
    says(page, "halted", "[data-level=warning] #banner")
    assert page.text_content("#next") == "Resume" and not page.is_visible("#walk") and not page.is_visible("#stick")
    press(page, "#next")
    awaited(controller, lambda telemetry: not telemetry.status.halted)
    says(page, "Map height", "#legend")
    page.select_option("#map_delay", "never")
    says(page, "blind, since the map is stale", "[data-level=warning] #banner")
    page.locator("#speed").evaluate("slider => { slider.value = -1; slider.focus() }")
    page.keyboard.down("ArrowUp")
    awaited(simulator, lambda truth: truth.base.position.x > 0.1)
    assert page.input_value("#speed") == "0.1"
    eventually(lambda: page.evaluate("document.querySelector('#speed-plot .achieved').getBBox().height") > 2)
    says(page, " N m", "#torque")
    page.close()
    status = awaited(controller, lambda telemetry: telemetry.status.command.limit == _core.Limit.timed_out).status
    assert (status.mode, status.command.source) == (_core.Mode.walking, _core.Source.teleop)
    awaited(simulator, lambda truth: abs(truth.velocity.x) < 0.02)
    assert "view" in stack.stop().json


WATCH_BANNER = """() => {
  const banner = document.getElementById("banner");
  window.banners = [];
  new MutationObserver(() => banners.push(banner.textContent)).observe(banner, { childList: true });
}"""
NOTICE_AFTER_FREEZING = """async (button) => {
  const notice = document.getElementById("notice");
  const told = new Promise((resolve, reject) => {
    new MutationObserver(resolve).observe(notice, { childList: true });
    setTimeout(reject, 120e3, new Error("No notice came."));
  });
  button.click();
  for (const until = performance.now() + 7000; performance.now() < until; );
  await told;
  for (let tick = 0; tick < 40; tick++) await new Promise((resolve) => setTimeout(resolve, 50));
  return notice.textContent;
}"""
"""The page freezes, as it does for its first frame, for longer than the server repeats a refusal."""


def test_on_a_phone_the_banner_stays_true_and_leads_the_way_back(spawn, page):
    page.set_viewport_size(PHONE)
    visit(page, stack := spawn("up", "--no-ros", "--policy=blind", viewer=True))
    controller = walking()
    says(page, "walking")
    place = page.locator("#emergency_stop").bounding_box()
    assert not any(page.is_visible(each) for each in ("#reset", "#map_delay", "#colouring", "#legend", "#timeline"))

    notice = page.locator("#reset").evaluate(NOTICE_AFTER_FREEZING)  # a click from a page that lags
    assert notice.startswith("Refused") and "Now" not in notice
    says(page, "walking")
    assert page.text_content("#banner") == "walking"
    assert page.evaluate(LAYOUT_FAULTS) == [] and page.locator("#emergency_stop").bounding_box() == place
    press(page, "#emergency_stop")
    says(page, "EMERGENCY STOP")
    assert (page.text_content("#next"), page.text_content("#notice")) == ("Reset", "")
    assert page.evaluate(LAYOUT_FAULTS) == [] and page.locator("#emergency_stop").bounding_box() == place
    press(page, "#next")
    says(page, "Walk", "#next")
    press(page, "#next")
    says(page, "walking")

    page.evaluate(WATCH_BANNER)
    page.locator("#restart").evaluate("button => { button.click(); button.click() }")
    says(page, "going back")
    says(page, "walking")
    assert not any("STOP" in each for each in page.evaluate("banners")) and page.text_content("#notice") == ""

    Simulator(DOMAIN).drop(seed=1)
    awaited(controller, lambda telemetry: telemetry.status.mode == _core.Mode.emergency)
    says(page, "Get up", "#next")

    stack.child("sim").kill()
    says(page, "No connection")
    assert "'sim' was killed" in page.text_content("#notice") and not page.is_visible("#readout")
    assert "may not have arrived" not in page.text_content("#notice")
    page.locator("#emergency_stop").evaluate("button => button.click()")
    says(page, "may not have arrived", "#notice")
    assert page.locator("#root").evaluate("stage => getComputedStyle(stage).opacity") != "1"


def test_a_stop_calls_off_going_back_to_the_start(spawn):
    spawn("up", "--no-ros", "--policy=blind")
    controller, actions = walking(), Actions(DOMAIN, ["restart", "emergency_stop"])
    before = set(threading.enumerate())
    for action in actions.allowed:
        actions.take(Word(action=action))
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert awaited(controller, bool).status.trip == _core.Trip.operator_stop and not actions.notice


@pytest.mark.parametrize(
    ("status", "refused", "action"),
    [
        ({"mode": "emergency", "trip": "tilt"}, {}, "get_up"),
        ({"mode": "emergency", "trip": "still_down"}, {}, "restart"),
        ({"mode": "emergency", "trip": "operator_stop"}, {"get_up": "in_emergency"}, "reset"),
        ({"mode": "emergency", "trip": "tilt"}, {"get_up": "on_stairs"}, "restart"),
        ({"mode": "emergency", "trip": "tilt", "robot": "g1"}, {"get_up": "wrong_mode"}, "restart"),
        ({"mode": "passive"}, {"stand": "tilted", "walk": "wrong_mode"}, "get_up"),
        ({"mode": "passive"}, {"walk": "wrong_mode"}, "walk"),
        ({"mode": "standing"}, {}, "walk"),
    ],
)
def test_each_state_has_its_way_on(status, refused, action):
    kinds = {"mode": _core.Mode, "trip": _core.Trip, "robot": _core.RobotKind}
    if status["mode"] == "emergency":
        refused = refused | dict.fromkeys(["stand", "walk", "lie_down"], "in_emergency")
    verdicts = [_core.Verdict[refused.get(request.name, "accepted")] for request in _core.Request]
    told = _core.Status(verdicts=verdicts, **{key: kinds[key][name] for key, name in status.items()})
    frame = Frame(0, told, _core.Pose())
    assert guidance(frame, [*REQUESTS, "restart"]).action == action
    on_hardware = guidance(frame, STOPS)
    assert not on_hardware.button and "go2 mode" in on_hardware.hint


def test_a_wall_fades_only_while_it_hides_the_robot():
    spec = mujoco.MjSpec()
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    for x in (0, 0.3, 5):
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=[0.05, 3, 1], pos=[x, 0, 1])
    server = viser.ViserServer("127.0.0.1", 0, verbose=False)
    camera = SimpleNamespace(position=(-1, -1, 0.7), look_at=(0.1, 0, -0.1))
    server.get_clients = lambda: {0: SimpleNamespace(camera=camera)}
    stage = Stage(server, spec.compile(), window_of(None), GO2)

    def faded(x):
        stage.show(Frame(0, _core.Status(), _core.Pose(_core.Vec3(x, 0, 0.3))), Choices())
        return [geoms for piece, geoms in stage._pieces if piece.opacity]

    assert [faded(x) for x in (-0.6, 0.7, 3)] == [[], [(1,), (2,)], []]
    camera.position, camera.look_at = (40, 0, -3), (39, 0, -2)
    faded(3)
    assert np.linalg.norm(camera.look_at) < 0.2 and np.linalg.norm(camera.position) < 2 and camera.position[2] >= -0.1
    server.stop()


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


@pytest.mark.long
def test_a_recording_opens_with_a_time_slider(spawn, go2, page):
    go2("trial", "--scene=kerb", "--runs=1", "--record=run.mcap")
    go2("view", "nonesuch.mcap").refused("nonesuch.mcap")
    visit(page, spawn("view", "run.mcap", "--port=0", config=None))
    says(page, "passive")
    assert "run.mcap" in page.text_content("h1") and page.locator("#seek_s").bounding_box()["width"] > 600
    assert not any(page.is_visible(each) for each in ("#emergency_stop", "#stick", "#speed", "#push"))
    page.fill("#seek_s", "5")
    says(page, re.compile(r"achieved +\+0\.[3-6]"), "#readout")
    page.set_viewport_size(PHONE)
    eventually(lambda: page.evaluate(LAYOUT_FAULTS) == [])
    press(page, "#next")
    says(page, re.compile(r"^[6-9]\."), "#clock")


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
