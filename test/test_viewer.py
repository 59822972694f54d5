"""The viewer in a real headless browser, and films."""

import contextlib
import io
import itertools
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
from go2_deploy.base.settings.sim import Payload
from go2_deploy.robots.catalogue import G1, GO2
from go2_deploy.sim import scenery
from go2_deploy.sim.scene import load_scene
from go2_deploy.viewer import gauges
from go2_deploy.viewer.actions import REQUESTS, Actions
from go2_deploy.viewer.figure import Figure
from go2_deploy.viewer.frame import Frame, Load, window_of
from go2_deploy.viewer.guidance import STOPS, guidance, possible
from go2_deploy.viewer.meshes import meshes_of
from go2_deploy.viewer.overlay import Choices, News, Overlay, Word
from go2_deploy.viewer.site import open_site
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
    assert page.text_content("#next") == "Resume" and page.is_disabled("#walk") and not page.is_visible("#stick")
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
  button.disabled = false;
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
    assert not any(page.is_visible(each) for each in ("#map_delay", "#colouring", "#legend", "#timeline"))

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


def opacity(page):
    return page.locator("#root").evaluate("stage => Number(getComputedStyle(stage).opacity)")


def cargo_share(page):
    """Of the picture's pixels, those in the payload's brown."""
    picture = Image.open(io.BytesIO(page.screenshot(clip=page.locator("#root").bounding_box())))
    hue, saturation, value = np.array(picture.convert("HSV")).T
    return np.mean((hue > 12) & (hue < 32) & (saturation > 120) & (value < 225))


@contextlib.contextmanager
def still_viewer(port, load):
    """Of a robot that stands before the stairs."""
    frame = Frame(0, _core.Status(has_state=True), _core.Pose(_core.Vec3(1, 0, 0.45)), load=load)
    news = News("", GO2.joints, figures=gauges.figures(frame, [gauges.sample(frame, GO2)], GO2, ""))
    server, url = open_site("127.0.0.1", port, Overlay(news, print).serve)
    Stage(server, scenery.of(load_scene("stairs_up")), window_of(None), GO2).show(frame, Choices(), jump=True)
    try:
        yield url
    finally:
        server.stop()


def test_the_picture_comes_back_by_itself_and_is_grey_until_then(page):
    page.set_viewport_size({"width": 400, "height": 560})
    page.add_init_script("document.hasFocus = () => false")  # viser itself then never tries again
    page.add_init_script("addEventListener('go2-news', (event) => window.deaf && event.stopImmediatePropagation())")
    with still_viewer(0, Load()) as url:
        page.goto(f"{url}/?fixedDpr=0.5")
        eventually(lambda: opacity(page) == 1)
        page.evaluate("window.deaf = true")
    says(page, "No connection")
    with still_viewer(int(url.rpartition(":")[2]), Load(Payload(mass_kg=1, size_m=(0.4, 0.3, 0.2)))):
        says(page, "not live", "#notice")
        assert opacity(page) < 0.5 and "No connection" not in page.text_content("#banner")
        page.evaluate("window.deaf = false")
        eventually(lambda: opacity(page) == 1 and cargo_share(page) > 0.003)
        assert page.text_content("#notice") == ""


@pytest.mark.long
def test_a_viewer_that_outlives_its_stack_follows_the_next(spawn, page):
    stack = spawn("up", "--no-ros", "--scene=flat")
    visit(page, spawn("view", "--port=0"))
    says(page, "Map height", "#legend")
    page.select_option("#joint", "FR_calf_joint")
    page.select_option("#map_delay", "never")
    says(page, "the map is stale")
    page.locator("#legend").wait_for(state="hidden")
    stack.stop()
    says(page, "not answering")
    assert opacity(page) < 0.5
    spawn("up", "--no-ros", "--policy=g1-mpc", "--scene=flat")
    says(page, "G1", "#title")
    assert page.locator("#joint option").all_text_contents()[1:] == list(G1.joints)
    assert (page.input_value("#joint"), page.input_value("#map_delay")) == ("", "on time")
    eventually(lambda: opacity(page) == 1)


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


def test_the_banner_offers_only_what_is_accepted_and_never_falls_silent():
    """Each mode, with each pair of answers to the requests that lead on."""
    verdicts = ["accepted", "tilted", "unfit", "no_remote", "not_owner", "no_state", "on_stairs", "wrong_mode"]
    for robot, mode, first, second, allowed in itertools.product(
        _core.RobotKind, _core.Mode, verdicts, verdicts, ([*REQUESTS, "restart", "drive"], REQUESTS, STOPS)
    ):
        answers = [_core.Verdict[second if request.name == "get_up" else first] for request in _core.Request]
        status = _core.Status(robot=robot, mode=mode, halted=True, verdicts=answers)
        told = guidance(Frame(0, status, _core.Pose()), allowed)
        assert told.hint and told.action in ("", *{*possible(status), "restart"} & {*allowed})
        assert "will try" not in told.hint or second == "accepted"
    lying = _core.Status(verdicts=[_core.Verdict.no_remote] * len(_core.Request))
    assert "Switch it on" in guidance(Frame(0, lying, _core.Pose()), REQUESTS).hint
    stopped = Frame(0, _core.Status(mode=_core.Mode.emergency, trip=_core.Trip.still_down), _core.Pose())
    assert "may fail" in guidance(stopped, REQUESTS).hint
    held = guidance(stopped, REQUESTS, stop_held=True)
    assert not held.button and "cmd_emergency_stop" in held.hint


@pytest.mark.parametrize("robot", [GO2, G1], ids=["go2", "g1"])
def test_a_payload_is_drawn_on_the_base_where_it_is_carried(robot):
    box = Payload(mass_kg=2, position_m=(0.05, 0, 0.12), size_m=(0.3, 0.2, 0.1))
    figure = Figure(robot, Load(box, lump_kg=5))
    added = np.flatnonzero(figure.model.geom_bodyid == 1)[-2:]
    assert figure.model.ngeom == Figure(robot, Load()).model.ngeom + 2
    assert figure.model.geom_pos[added] == pytest.approx(np.array([box.position_m, (0, 0, 0.1)]))
    assert 2 * figure.model.geom_size[added[0]] == pytest.approx(box.size_m)


def test_a_wall_fades_only_while_it_hides_the_robot():
    spec = mujoco.MjSpec()
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    for x in (0, 0.3, 5):
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=[0.05, 3, 1], pos=[x, 0, 1])
    server = viser.ViserServer("127.0.0.1", 0, verbose=False)
    camera = SimpleNamespace(position=(-1, -1, 0.7), look_at=(0.1, 0, -0.1))
    server.get_clients = lambda: {0: SimpleNamespace(camera=camera)}
    stage = Stage(server, spec.compile(), window_of(None), GO2)

    assert isinstance(server.scene.get_handle_by_name("/world/terrain0"), viser.MeshHandle)  # a solid floor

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
        page.send(json.dumps({"action": "emergency_stop"}))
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
    assert spawn.command(*arguments, "--out=fast.gif", "--speed=5").end().status == 0
    with Image.open(tmp_path / "fast.gif") as film:
        assert film.n_frames == pytest.approx(len(frames) / 5, abs=1)


@needs_osmesa
def test_a_film_sees_through_what_hides_the_robot(spawn, tmp_path):
    (tmp_path / "walled.yaml").write_text("walls: [{from_m: [-3, -0.7], to_m: [3, -0.7]}]\ngoal_m: [0.6, 0]")
    command = [sys.executable, "-m", "go2_deploy", "render", "--scene=walled.yaml", "--width=200", "--speed=50"]
    assert spawn.command(*command, "--out=walled.gif").end().status == 0
    with Image.open(tmp_path / "walled.gif") as film:
        assert (np.ptp(np.array(film.convert("RGB"), int), axis=2) > 80).mean() > 0.02  # the overlays at its feet


@pytest.mark.parametrize("name", ["rough", "building"])
def test_the_drawn_terrain_is_the_simulated_one(name):
    scene = load_scene(name)
    faces = np.concatenate([mesh.vertices[mesh.faces] for mesh in meshes_of(scenery.of(scene))])
    up = faces[np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])[:, 2] > 1e-6].mean(axis=1)
    ground = np.array(scene.ground_under(up + np.array([0, 0, 0.05])), float)
    assert np.mean(np.abs(ground - up[:, 2]) < 0.02) > 0.8
