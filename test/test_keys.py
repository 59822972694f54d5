"""`go2 teleop` and the viewer's page, given the same keys."""

import string
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from go2_deploy import viewer
from go2_deploy.runtime.control.teleop import Keyboard
from go2_deploy.viewer import overlay
from go2_deploy.viewer.actions import REQUESTS
from go2_deploy.viewer.guidance import STOPS, Guidance

ARROWS = {"ArrowUp": "\x1b[A", "ArrowDown": "\x1b[B", "ArrowRight": "\x1b[C", "ArrowLeft": "\x1b[D"}
KEYS = {key: key for key in f"{string.ascii_lowercase}{string.digits} +-=,./WXR"} | ARROWS
"""By their names in a browser, with what a terminal sends."""
SPEED = 0.5
ORIGIN = "http://localhost"
KEPT_SOCKET = """
window.sent = [];
window.WebSocket = class {
  static OPEN = 1;
  readyState = 1;
  constructor() { window.line = this; }
  send(text) { sent.push(JSON.parse(text)); }
};
window.setInterval = (tick) => (window.tick = tick);
"""
"""The page's words are kept, and its timer ticks when the test says so."""


@pytest.fixture
def offer(page):
    """Opens the viewer's own part of the page, and tells it which controls do something."""
    static = Path(viewer.__file__).with_name("static")
    page.route(f"{ORIGIN}/**", lambda route: route.fulfill(path=static / Path(route.request.url).name))
    page.add_init_script(KEPT_SOCKET)
    page.goto(f"{ORIGIN}/overlay.html")

    def tell(*controls, joints=(), **news):
        ours = overlay.Overlay(overlay.News("", joints, drives=True, controls=list(controls), **news), print)
        page.evaluate("data => line.onmessage({data})", ours._message(SimpleNamespace(actions_heard=0)))

    return tell


def focus(page, control):
    page.focus(f"#{control}")
    assert page.evaluate("document.activeElement.id") == control


def in_the_page(page, key):
    page.evaluate(f"() => {{ tick(); sent.length = 0; document.getElementById('speed').value = {SPEED} }}")
    page.keyboard.down(key)
    page.keyboard.down(key)  # a repeat
    page.evaluate("tick()")
    page.keyboard.up(key)
    words = page.evaluate("sent")
    shares = next((word["drive"] for word in words if "drive" in word), [0, 0, 0])
    return [word["action"] for word in words if "action" in word], shares, float(page.input_value("#speed"))


def in_the_terminal(typed):
    keyboard = Keyboard(SPEED)
    requests = [request.name for request in keyboard.type(typed, 0.0)]
    command = keyboard.command(0.0)
    twist = [command.twist.vx, command.twist.vy, command.twist.wz] if command else [0, 0, 0]
    return requests, np.sign(twist).tolist(), keyboard.speed


def test_each_key_does_the_same_in_both(page, offer):
    expected = {key: in_the_terminal(typed) for key, typed in KEYS.items()}
    assert (expected[" "][0], expected["a"][1], expected["q"][1]) == (["halt"], [0, 0, 1], [0, 1, 0])
    for key in KEYS:
        offer(*STOPS, *REQUESTS, "drive", "speed")
        assert in_the_page(page, key) == expected[key], key


def test_a_double_click_asks_for_one_thing(page, offer):
    buttons = ["walk", "stand", "lie_down", "get_up", "resume", "reset", "restart"]

    def places():
        return [page.locator(f"#{name}").bounding_box() for name in buttons]

    for name in ("reset", "next"):
        offer("reset", "restart", mode_buttons=buttons, state=Guidance("stopped", "", "", "Reset", "reset"))
        before = places()
        page.evaluate("sent.length = 0")
        page.hover(f"#{name}", force=True)
        page.mouse.down()
        page.mouse.up()
        offer("walk", "stand", "restart", mode_buttons=buttons, state=Guidance("ok", "", "", "Walk", "walk"))
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        assert places() == before and [word["action"] for word in page.evaluate("sent")] == ["reset"]


def test_the_page_follows_the_robot_and_names_its_sliders(page, offer):
    for joints in (("a", "b"), ("c",)):
        offer("speed", "push_m_s", joints=joints)
        assert page.locator("#joint option").all_text_contents()[1:] == list(joints)
    assert [page.get_by_role("slider", name=name).count() for name in ("Speed", "Push")] == [1, 1]


def test_the_space_bar_halts_wherever_the_focus_is_and_never_presses_resume(page, offer):
    for control in ("resume", "speed", "colouring", "lidar"):
        offer("emergency_stop", "resume", "speed", "colouring", "lidar")
        focus(page, control)
        assert in_the_page(page, " ")[0] == ["halt"], control


def test_keys_ask_for_nothing_that_was_not_meant(page, offer):
    offer("play")  # a recording
    assert in_the_page(page, " ")[0] == in_the_page(page, "x")[0] == []
    offer(*STOPS)  # a real robot
    assert in_the_page(page, "1")[0] == []
    offer(*STOPS, *REQUESTS, "map_delay")
    focus(page, "map_delay")  # which has the choice "1 s late"
    assert in_the_page(page, "1")[0] == []
    offer(*STOPS)
    page.keyboard.down("Control")
    assert in_the_page(page, "x")[0] == []
