"""What a pinhole camera sees of the scenery. Its poses are optical: z ahead, x to the right and y down."""

import math
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from go2_deploy import _core
from go2_deploy.sim import offscreen, scenery

_NEAR_M = 0.05
_FAR_M = 100.0
_TO_OPENGL = _core.Quat(0, 1, 0, 0)


class FrontCamera:
    def __init__(self, packed_scenery: bytes, width: int, height: int, focal_px: float) -> None:
        spec = scenery.spec_of(packed_scenery)
        spec.worldbody.add_camera(fovy=math.degrees(2 * math.atan(height / 2 / focal_px)))
        # From the side too, so that walls that meet differ in shade.
        sun = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
        spec.worldbody.add_light(type=sun, dir=[0.5, 0.25, -1], diffuse=[0.7] * 3, castshadow=False)
        self._model = model = spec.compile()
        model.stat.extent = 1
        model.vis.map.znear = _NEAR_M
        model.vis.map.zfar = _FAR_M
        model.vis.headlight.ambient = [0.4] * 3
        model.vis.quality.offsamples = 0
        self._data = mujoco.MjData(model)
        mujoco.mj_forward(model, self._data)
        self._renderer = offscreen.renderer(model, width, height, model.ngeom + 1)

    def __enter__(self) -> "FrontCamera":
        return self

    def __exit__(self, *_: object) -> None:
        self._renderer.close()

    def place(self, bodies: _core.Bodies) -> None:
        scenery.place(self._model, self._data, bodies.rows().astype(float))

    def _render(self, optical: _core.Pose) -> NDArray[Any]:
        at = optical.position
        turn = optical.orientation * _TO_OPENGL
        self._model.cam_pos[0] = (at.x, at.y, at.z)
        self._model.cam_quat[0] = (turn.w, turn.x, turn.y, turn.z)
        mujoco.mj_camlight(self._model, self._data)
        self._renderer.update_scene(self._data, 0)
        return self._renderer.render()

    def colour(self, optical: _core.Pose) -> NDArray[np.uint8]:
        self._renderer.disable_depth_rendering()
        return self._render(optical)

    def depth_m(self, optical: _core.Pose) -> NDArray[np.float32]:
        """Along z. It is endless where nothing is seen, as REP 117 has it."""
        self._renderer.enable_depth_rendering()
        depth_m = self._render(optical)
        depth_m[depth_m > 0.99 * _FAR_M] = np.inf
        return depth_m
