"""The 3D view. The world slides under the robot, so that the camera stays the user's."""

import typing

import mujoco
import numpy as np
import viser

from go2_deploy import _core
from go2_deploy.viewer.figure import Figure
from go2_deploy.viewer.frame import LIDAR_COLOUR, Colouring, Frame, Scan
from go2_deploy.viewer.meshes import FLOOR_COLOUR, TERRAIN_COLOUR, meshes_of

_NO_POINTS, _FOLLOW_SHARE = np.zeros((0, 3)), 0.3


class Stage:
    """Without scenery, the ground is what the map has measured."""

    def __init__(self, server: viser.ViserServer, scenery: mujoco.MjModel | None, window: _core.MapLayout) -> None:
        self._server, self._window, self._figure, self._has_scene = server, window, Figure(), scenery is not None
        self._scan: Scan | None = None
        add = server.scene
        add.configure_default_lights(cast_shadow=False)
        server.initial_camera.position, server.initial_camera.look_at = (-0.9, -1.5, 0.8), (0.25, 0, -0.1)
        self._world = add.add_frame("/world", show_axes=False)
        self._links = {
            body: add.add_frame(f"/world/{body}", show_axes=False) for body in range(1, self._figure.model.nbody)
        }
        for index, mesh in enumerate(meshes_of(self._figure.model)):
            add.add_mesh_simple(f"/world/{mesh.body}/{index}", mesh.vertices, mesh.faces, color=mesh.colour)
        for index, mesh in enumerate(meshes_of(scenery) if scenery else []):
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
        self._points = add.add_point_cloud(
            "/world/lidar", _NO_POINTS, LIDAR_COLOUR, point_size=0.005, precision="float32"
        )
        self._forces = add.add_line_segments("/world/forces", np.zeros((4, 2, 3)), (255, 120, 0), thickness=0.012)
        pair = np.array([[[20, 90, 230]] * 2, [[20, 170, 70]] * 2], np.uint8)
        self._velocities = add.add_line_segments("/world/velocities", np.zeros((2, 2, 3)), pair, thickness=0.012)
        with server.gui.add_folder("View", order=10, expand_by_default=False):
            self._colouring = server.gui.add_dropdown("Map colour", typing.get_args(Colouring))
            self._lidar = server.gui.add_checkbox("Lidar points", True)
            server.gui.add_markdown("Blue: commanded velocity. Green: achieved. Orange: foot forces.")

    def show(self, frame: Frame, jump: bool = False) -> None:
        self._figure.pose(frame.base, frame.status.state.q)
        lost = self._figure.lost_links(frame.status.damage)
        data, shift = self._figure.data, self._world.position
        with self._server.atomic():
            self._world.position = shift - (shift + frame.position) * (1 if jump else _FOLLOW_SHARE)
            for body, link in self._links.items():
                link.position, link.wxyz = data.xpos[body].copy(), data.xquat[body].copy()
                link.visible = body not in lost
            cells, colours = frame.window(self._window, self._colouring.value)
            self._cells.visible = len(cells) > 0
            if len(cells):  # the page takes an empty list of colours for an error
                self._cells.points, self._cells.colors = cells.astype(np.float32), colours
            self._forces.points = frame.forces(self._figure.feet()).astype(np.float32)
            self._velocities.points = frame.velocities().astype(np.float32)
            if not self._has_scene:
                self._ground.points = frame.ground().astype(np.float32)
            self._points.visible = self._lidar.value
            if frame.scan is not self._scan and self._lidar.value:
                self._scan = frame.scan
                self._points.points = (frame.scan.placed() if frame.scan else _NO_POINTS).astype(np.float32)
