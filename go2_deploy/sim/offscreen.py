"""Rendering with no window."""

import ctypes.util
import importlib
import logging
import os

import mujoco
from mujoco.rendering.classic import gl_context

from go2_deploy.errors import SetupError


def renderer(model: mujoco.MjModel, width: int, height: int, most_shapes: int) -> mujoco.Renderer:
    """Unless `MUJOCO_GL` says otherwise, it needs no window, whatever MuJoCo chose as it was imported."""
    logging.getLogger("OpenGL").setLevel(logging.WARNING)
    model.vis.global_.offwidth = width
    model.vis.global_.offheight = height
    try:
        if "MUJOCO_GL" not in os.environ:
            library = "osmesa" if ctypes.util.find_library("OSMesa") else "egl"
            gl_context.GLContext = importlib.import_module(f"mujoco.{library}").GLContext
        return mujoco.Renderer(model, height, width, most_shapes)
    except (mujoco.FatalError, RuntimeError, AttributeError, ImportError) as error:
        raise SetupError(f"No OpenGL without a window ({error}). Install libosmesa6, or set MUJOCO_GL.") from None
