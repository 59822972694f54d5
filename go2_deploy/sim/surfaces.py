"""Surfaces that the lidar sees badly. A geom has one through its material, `surface/glass` or `surface/black`."""

from typing import Literal

import mujoco

Surface = Literal["plain", "glass", "black"]

_RGBA = {"glass": (0.7, 0.87, 0.95, 1), "black": (0.05, 0.05, 0.05, 1)}


def give(spec: mujoco.MjSpec, geom: mujoco.MjsGeom, surface: Surface) -> None:
    if surface == "plain":
        return
    geom.material = f"surface/{surface}"
    if spec.material(geom.material) is None:
        spec.add_material(name=geom.material, rgba=_RGBA[surface])
