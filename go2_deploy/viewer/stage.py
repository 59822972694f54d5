"""The 3D view. The world slides under the robot, so that the camera stays the user's."""

import typing

import numpy as np
import viser

from go2_deploy import _core
from go2_deploy.base.arrays import Floats
from go2_deploy.sim.scene import Scene
from go2_deploy.viewer.figure import Figure
from go2_deploy.viewer.frame import Colouring, Frame
from go2_deploy.viewer.meshes import FLOOR_COLOUR, TERRAIN_COLOUR, link_meshes, terrain_meshes

_NO_POINTS, _FOLLOW_SHARE = np.zeros((0, 3)), 0.3


def _placing(pose: _core.Pose) -> tuple[Floats, Floats]:
    position, turn = pose.position, pose.orientation
    return np.array([position.x, position.y, position.z]), np.array([turn.w, turn.x, turn.y, turn.z])


class Stage:
    """Without a scene, the ground is what the map has measured."""

    def __init__(self, server: viser.ViserServer, scene: Scene | None, window: _core.MapLayout) -> None:
        self._server, self._window, self._figure, self._has_scene = server, window, Figure(), scene is not None
        add = server.scene
        add.configure_default_lights(cast_shadow=False)
        server.initial_camera.position, server.initial_camera.look_at = (-0.9, -1.5, 0.8), (0.25, 0, -0.1)
        self._world = add.add_frame("/world", show_axes=False)
        self._links = {
            body: add.add_frame(f"/world/{body}", show_axes=False) for body in range(1, self._figure.model.nbody)
        }
        for index, mesh in enumerate(link_meshes(self._figure.model)):
            add.add_mesh_simple(f"/world/{mesh.body}/{index}", mesh.vertices, mesh.faces, color=mesh.colour)
        for index, mesh in enumerate(terrain_meshes(scene) if scene else []):
            name = f"/world/terrain{index}"
            if mesh.colour == FLOOR_COLOUR and np.ptp(mesh.vertices[:, 2]) < 0.03:
                add.add_grid(name, 80, 80, position=(0, 0, mesh.vertices[:, 2].max()), cell_size=0.5, shadow_opacity=0)
            else:
                add.add_mesh_simple(name, mesh.vertices, mesh.faces, color=mesh.colour, flat_shading=True)
        self._ground = add.add_point_cloud(
            "/world/ground", _NO_POINTS, TERRAIN_COLOUR, point_size=0.02, precision="float32"
        )
        self._cells = add.add_point_cloud(
            "/world/map", _NO_POINTS, (0, 0, 0), point_size=window.cell_m / 3, precision="float32"
        )
        self._points = add.add_point_cloud("/world/lidar", _NO_POINTS, (220, 40, 40), point_size=0.005)
        self._forces = add.add_line_segments("/world/forces", np.zeros((4, 2, 3)), (255, 120, 0), thickness=0.012)
        pair = np.array([[[20, 90, 230]] * 2, [[20, 170, 70]] * 2], np.uint8)
        self._velocities = add.add_line_segments("/world/velocities", np.zeros((2, 2, 3)), pair, thickness=0.012)
        with server.gui.add_folder("View", order=10, expand_by_default=False):
            self._colouring = server.gui.add_dropdown("Map colour", typing.get_args(Colouring))
            self._lidar = server.gui.add_checkbox("Lidar points", True)
            server.gui.add_markdown("Blue: commanded velocity. Green: achieved. Orange: foot forces.")

    def show(self, frame: Frame, jump: bool = False) -> None:
        self._figure.pose(frame.base, frame.status.state.q)
        data, shift = self._figure.data, self._world.position
        with self._server.atomic():
            self._world.position = shift - (shift + frame.position) * (1 if jump else _FOLLOW_SHARE)
            for body, link in self._links.items():
                link.position, link.wxyz = data.xpos[body].copy(), data.xquat[body].copy()
            cells, self._cells.colors = frame.window(self._window, self._colouring.value)
            self._cells.points = cells.astype(np.float32)
            self._forces.points = frame.forces(self._figure.feet()).astype(np.float32)
            self._velocities.points = frame.velocities().astype(np.float32)
            if not self._has_scene:
                self._ground.points = frame.ground().astype(np.float32)
            self._points.visible = self._lidar.value

    def show_cloud(self, cloud: _core.Cloud, base: _core.Pose) -> None:
        """`base` is where the robot was drawn at the cloud's time."""
        lidar = _core.Pose(
            base.apply(_core.LIDAR_MOUNTING.position), base.orientation * _core.LIDAR_MOUNTING.orientation
        )
        with self._server.atomic():
            self._points.position, self._points.wxyz = _placing(lidar)
            self._points.points = cloud.points().astype(np.float16)
