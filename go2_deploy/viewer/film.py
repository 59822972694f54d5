"""`go2 render`: frames as a GIF or an MP4, with no window."""

import contextlib
import copy
import itertools
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image, ImageDraw

from go2_deploy import _core
from go2_deploy.base import writing
from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError, SetupError
from go2_deploy.robots.catalogue import Robot, robot_of
from go2_deploy.robots.go2.model import Geom
from go2_deploy.sim import offscreen
from go2_deploy.sim.scenery import place
from go2_deploy.viewer.figure import Figure
from go2_deploy.viewer.frame import LIDAR_COLOUR, PERIOD_S, Frame, Load
from go2_deploy.viewer.meshes import FLOOR_COLOUR, TERRAIN_COLOUR, colour_of

_MOST_SHAPES = 20000
_MOST_HIDDEN = 20
_GHOST_ALPHA = 0.12
_SIGHT_LINES_M = np.array([[0, 0, 0], [0.3, 0, 0.1], [-0.3, 0, 0.1]])
"""Where they begin, from the base."""
_BANNERS = {"ok": (30, 34, 40), "warning": (170, 90, 0), "stopped": (200, 20, 20)}


def check_output(path: Path) -> None:
    if path.suffix.lower() not in (".gif", ".mp4"):
        raise InputError(f"{path}: a film's name ends in .gif or .mp4")
    if path.exists():
        raise InputError(f"{path}: it exists, and a film never replaces a file. Choose another name.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: its folder does not exist, or cannot be written")
    if path.suffix.lower() == ".mp4" and not shutil.which("ffmpeg"):
        raise SetupError("An MP4 needs ffmpeg. Install it, or name a .gif.")


class Camera:
    def __init__(self, scenery: mujoco.MjModel | None, width: int, robot: Robot) -> None:
        self._figure = Figure(robot, Load())
        self._has_scene = scenery is not None
        self._model = model = copy.copy(scenery) if scenery else mujoco.MjSpec().compile()
        for geom in range(model.ngeom):
            model.geom_rgba[geom, :3] = np.array(colour_of(model, geom)) / 255
        self._data, width, height = mujoco.MjData(model), width // 2 * 2, width // 2 * 2 * 9 // 32 * 2
        mujoco.mj_forward(model, self._data)
        model.stat.extent = 4
        model.vis.headlight.ambient = [0.6] * 3
        model.vis.headlight.diffuse = [0.65] * 3
        self.renderer = offscreen.renderer(model, width, height, model.ngeom + _MOST_SHAPES)
        self._view = mujoco.MjvCamera()
        self._view.distance, self._view.azimuth, self._view.elevation = robot.film_view

    def _add(self, kind: int, size: Floats, position: Floats, turn: Floats, rgb: Floats) -> mujoco.MjvGeom:
        scene = self.renderer.scene
        scene.ngeom += 1
        shape = scene.geoms[scene.ngeom - 1]
        mujoco.mjv_initGeom(shape, kind, size, position, turn, np.array([*rgb, 1], np.float32))
        return shape

    def _in_the_way(self, robot_m: Floats) -> list[int]:
        """The walls, floors and stairs between the robot and the camera."""
        azimuth, elevation = np.radians([self._view.azimuth, self._view.elevation])
        forward = np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)]) * np.cos(elevation)
        toward_m = self._view.lookat - self._view.distance * forward - robot_m
        alphas = self._model.geom_rgba[:, 3].copy()
        found: list[int] = []
        geom = np.zeros(1, np.int32)
        for start_m in _SIGHT_LINES_M:
            while len(found) < _MOST_HIDDEN:
                share = mujoco.mj_ray(self._model, self._data, robot_m + start_m, toward_m - start_m, None, 1, -1, geom)
                if not 0 <= share <= 1:
                    break
                found.append(int(geom[0]))
                self._model.geom_rgba[geom[0], 3] = 0  # so that the next ray passes it
        self._model.geom_rgba[:, 3] = alphas
        return found

    def _draw_scenery(self, robot_m: Floats) -> None:
        hidden = self._in_the_way(robot_m)
        alphas = self._model.geom_rgba[hidden, 3]
        self._model.geom_rgba[hidden, 3] = _GHOST_ALPHA
        self.renderer.update_scene(self._data, self._view)
        self._model.geom_rgba[hidden, 3] = alphas

    def shoot(self, frame: Frame, window: _core.MapLayout, first: bool, speed: int = 1) -> Image.Image:
        behind_m = frame.position + np.array([0.15, 0, -0.05]) - self._view.lookat
        cut = first or np.linalg.norm(behind_m) > 1.5  # the robot has been put elsewhere
        self._view.lookat += behind_m * (1 if cut else 1 - 0.7**speed)
        place(self._model, self._data, frame.bodies)
        self._draw_scenery(frame.position)
        if frame.load != self._figure.load:
            self._figure = Figure(self._figure.robot, frame.load)
        self._figure.pose(frame.base, frame.status.state.q)
        model = self._figure.model
        data = self._figure.data
        level = np.eye(3).ravel()
        for g in np.flatnonzero(~np.isin(model.geom_bodyid, self._figure.lost_links(frame.status.damage))):
            self._add(
                model.geom_type[g], model.geom_size[g], data.geom_xpos[g], data.geom_xmat[g], model.geom_rgba[g, :3]
            )
        for point in () if self._has_scene else frame.ground():
            self._add(Geom.mjGEOM_BOX, np.array([0.025, 0.025, 0.002]), point, level, np.array(TERRAIN_COLOUR) / 255)
        for point, colour in zip(*frame.window(window, "height"), strict=True):
            self._add(Geom.mjGEOM_BOX, np.array([0.3, 0.3, 0.04]) * window.cell_m, point, level, colour / 255)
        for point in frame.scan.placed() if frame.scan else ():
            self._add(Geom.mjGEOM_BOX, np.full(3, 0.003), point, level, np.array(LIDAR_COLOUR) / 255)
        for start, end in frame.forces(self._figure.feet()):
            if end[2] - start[2] > 0.01:
                line = self._add(Geom.mjGEOM_CAPSULE, np.zeros(3), start, level, np.array([1, 0.45, 0]))
                mujoco.mjv_connector(line, Geom.mjGEOM_CAPSULE, 0.006, start, end)
        pixels = self.renderer.render()
        pixels[~pixels.any(axis=2)] = FLOOR_COLOUR
        image = Image.fromarray(pixels)
        (level_name, banner) = frame.banner()
        text = f"{banner}   {frame.status.odometry.velocity.x:+.1f} m/s, commanded {frame.status.command.twist.vx:+.1f}"
        ImageDraw.Draw(image).text((8, 6), text, _BANNERS[level_name], font_size=max(image.width // 40, 10))
        return image


def _write_mp4(path: Path, first: Image.Image, rest: Iterator[Image.Image], rate_hz: float) -> None:
    source = [
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-s",
        f"{first.width}x{first.height}",
        "-r",
        str(rate_hz),
        "-i",
        "-",
    ]
    command = ["ffmpeg", "-loglevel", "error", "-y", *source, "-pix_fmt", "yuv420p", "-f", "mp4", f"file:{path}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as ffmpeg, contextlib.suppress(BrokenPipeError):
        assert ffmpeg.stdin
        for image in itertools.chain([first], rest):
            ffmpeg.stdin.write(image.tobytes())
    if ffmpeg.returncode:
        raise SetupError("ffmpeg could not write the film")


def write_film(
    path: Path,
    frames: Iterable[Frame],
    scenery: mujoco.MjModel | None,
    window: _core.MapLayout,
    width: int,
    speed: int = 1,
) -> None:
    frames = iter(frames)
    opening = next(frames)
    frames = itertools.chain([opening], frames)
    filming = Camera(scenery, width, robot_of(opening.status.robot))
    every = 2 if path.suffix.lower() == ".gif" else 1
    with filming.renderer, writing.replacing(path) as partial:
        kept = itertools.islice(frames, 0, None, every * speed)
        images = (filming.shoot(frame, window, i == 0, speed) for i, frame in enumerate(kept))
        first = next(images)
        if every == 1:
            _write_mp4(partial, first, images, 1 / PERIOD_S)
        else:
            fewer = (image.quantize(64, dither=Image.Dither.NONE) for image in itertools.chain([first], images))
            next(fewer).save(
                partial, "GIF", save_all=True, append_images=fewer, duration=every * PERIOD_S * 1e3, loop=0
            )
