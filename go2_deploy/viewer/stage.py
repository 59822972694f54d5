"""The 3D view. The world slides under the robot, so that the camera stays the user's."""

import mujoco
import numpy as np
import viser

from go2_deploy import _core
from go2_deploy.base.arrays import Floats
from go2_deploy.robots.catalogue import Robot, robot_of
from go2_deploy.sim.scenery import place
from go2_deploy.viewer.figure import Figure
from go2_deploy.viewer.frame import LIDAR_COLOUR, Frame, Load, Scan
from go2_deploy.viewer.meshes import FLOOR_COLOUR, TERRAIN_COLOUR, Mesh, meshes_of, pieces_of
from go2_deploy.viewer.overlay import Choices
from go2_deploy.viewer.sight import Sight

_NO_POINTS = np.zeros((0, 3))
_FOLLOW_SHARE = 0.3
_FADED_OPACITY = 0.12
_UNDER_THE_GRID_M = 0.012
_LOOK_AT_M = (0.1, 0, -0.1)
_STRAY_M = 0.4
_NEAREST_M = 0.6
_FARTHEST_M = 15.0


def _leashed(camera: viser.CameraHandle) -> Floats:
    """Its place from the robot, after bringing it back if it has lost the robot or dived under it."""
    position = np.array(camera.position)
    stray = np.array(camera.look_at) - _LOOK_AT_M
    kept = position - stray * (np.linalg.norm(stray) > _STRAY_M)
    kept[2] = max(kept[2], _LOOK_AT_M[2])
    kept *= np.clip(distance_m := np.linalg.norm(kept), _NEAREST_M, _FARTHEST_M) / max(float(distance_m), 1e-6)
    if np.linalg.norm(kept - position) > 0.05:
        camera.position = kept
        camera.look_at = np.array(_LOOK_AT_M)
    return kept


class Stage:
    """Without scenery, the ground is what the map has measured."""

    def __init__(
        self, server: viser.ViserServer, scenery: mujoco.MjModel | None, window: _core.MapLayout, robot: Robot
    ) -> None:
        self._server = server
        self._window = window
        self._sight = Sight(scenery) if scenery else None
        self._pieces = []
        self._scan: Scan | None = None
        self._scenery = (scenery, mujoco.MjData(scenery)) if scenery and scenery.nmocap else None
        add = server.scene
        add.configure_default_lights(cast_shadow=False)
        server.initial_camera.look_at = _LOOK_AT_M
        self._world = add.add_frame("/world", show_axes=False)
        self._links: dict[int, viser.FrameHandle] = {}
        self._put_on(Figure(robot, Load()))
        for index, mesh in enumerate(pieces_of(scenery) if scenery else []):
            name = f"/world/terrain{index}"
            if mesh.colour == FLOOR_COLOUR and np.ptp(mesh.vertices[:, 2]) < 0.03:
                self._add_floor(name, mesh)
            else:
                piece = add.add_mesh_simple(name, mesh.vertices, mesh.faces, color=mesh.colour, flat_shading=True)
                self._pieces.append((piece, mesh.geoms))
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

    def _add_floor(self, name: str, mesh: Mesh) -> None:
        """Solid, since steps reach below it."""
        add = self._server.scene
        add.add_mesh_simple(
            name, mesh.vertices, mesh.faces, color=mesh.colour, flat_shading=True, position=(0, 0, -_UNDER_THE_GRID_M)
        )
        add.add_grid(f"{name}grid", 80, 80, position=(0, 0, mesh.vertices[:, 2].max()), shadow_opacity=0)

    def _put_on(self, figure: Figure) -> None:
        """In place of the one that is there."""
        add = self._server.scene
        for link in self._links.values():
            link.remove()
        self._figure = figure
        self._links = {body: add.add_frame(f"/world/{body}", show_axes=False) for body in range(1, figure.model.nbody)}
        for index, mesh in enumerate(meshes_of(figure.model)):
            add.add_mesh_simple(f"/world/{mesh.body}/{index}", mesh.vertices, mesh.faces, color=mesh.colour)
        self._server.initial_camera.position = figure.robot.eye_m

    def _keep_in_view(self, frame: Frame) -> None:
        cameras = [frame.position + _leashed(client.camera) for client in self._server.get_clients().values()]
        hiding = self._sight.hiding(frame.position, cameras) if self._sight else set()
        for piece, geoms in self._pieces:
            opacity = None if hiding.isdisjoint(geoms) else _FADED_OPACITY
            if opacity != piece.opacity:
                piece.opacity = opacity

    def _move_pieces(self, frame: Frame) -> None:
        if not self._scenery or frame.bodies is None:
            return
        model, data = self._scenery
        place(model, data, frame.bodies)
        for piece, geoms in self._pieces:
            body = model.geom_bodyid[geoms[0]]
            if body:
                piece.position = data.xpos[body].copy()
                piece.wxyz = data.xquat[body].copy()

    def show(self, frame: Frame, choices: Choices, jump: bool = False) -> None:
        robot = robot_of(frame.status.robot)
        if robot is not self._figure.robot or frame.load != self._figure.load:
            self._put_on(Figure(robot, frame.load))
        self._keep_in_view(frame)
        self._figure.pose(frame.base, frame.status.state.q)
        lost = self._figure.lost_links(frame.status.damage)
        data = self._figure.data
        shift = self._world.position
        with self._server.atomic():
            self._world.position = shift - (shift + frame.position) * (1 if jump else _FOLLOW_SHARE)
            self._move_pieces(frame)
            for body, link in self._links.items():
                link.position = data.xpos[body].copy()
                link.wxyz = data.xquat[body].copy()
                link.visible = body not in lost
            cells, colours = frame.window(self._window, choices.colouring)
            self._cells.visible = len(cells) > 0
            if len(cells):  # the page takes an empty list of colours for an error
                self._cells.points = cells.astype(np.float32)
                self._cells.colors = colours
            self._forces.points = frame.forces(self._figure.feet()).astype(np.float32)
            self._velocities.points = frame.velocities().astype(np.float32)
            if not self._sight:
                self._ground.points = frame.ground().astype(np.float32)
            self._points.visible = choices.lidar
            if frame.scan is not self._scan and choices.lidar:
                self._scan = frame.scan
                self._points.points = (frame.scan.placed() if frame.scan else _NO_POINTS).astype(np.float32)
