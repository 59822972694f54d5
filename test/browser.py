"""A real headless browser, for the viewer and the report."""

import os
import shutil
from contextlib import contextmanager

import pytest
from support import PATIENCE_S, ROOT

FEW_FRAMES = """
requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 500);
cancelAnimationFrame = (frame) => clearTimeout(frame);
"""
"""Drawn in software, the page would take all of the processor that it can get."""
LAYOUT_FAULTS = (ROOT / "web/test/layout.js").read_text().replace("export ", "") + "; layoutFaults()"
PHONE = {"width": 320, "height": 568}


@contextmanager
def opened():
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
        assert [each for each in errors if not each.startswith("WebSocket connection")] == []
