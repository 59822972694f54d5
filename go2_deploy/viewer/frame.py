"""One moment to draw, and the overlays that are worked out from it."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from go2_deploy import _core
from go2_deploy.base.arrays import Floats
from go2_deploy.base.settings.sim import Payload, Sim
from go2_deploy.policy.bundle import AnyDescription
from go2_deploy.runtime.control.explain import LIMITS, concerns, condition

Colouring = Literal["height", "unknown", "age"]
Colours = NDArray[np.uint8]

PERIOD_S = 0.05
"""Between the frames of a recording or a film."""
LIDAR_COLOUR = (220, 40, 40)
NEWTONS_PER_M = 400.0
RAMP = ((48, 18, 120), (30, 120, 200), (30, 185, 140), (190, 220, 50), (250, 150, 30))
_UNKNOWN_COLOURS = {"height": (150, 150, 150), "unknown": (225, 60, 150), "age": (225, 60, 150)}
HEIGHTS_M = (-0.75, 0.15)
"""The ends of the colour ramp, from the base."""
_OLDEST_S = 3.0


def window_of(description: AnyDescription | None) -> _core.MapLayout:
    """The policy's own cells, or the student's for one that has none, with the layers that are drawn."""
    layouts = [
        term.layout for each in (description.inputs if description else []) for term in each.terms if term.layout
    ]
    own = layouts[0] if layouts else None
    cells = (own.cells_x, own.cells_y, own.cell_m, *own.centre_m) if own else (32, 20, 0.05, 0.2, 0.0)
    layers = (_core.Layer.filled, _core.Layer.unknown, _core.Layer.age)
    return _core.MapLayout(*cells, channels=[_core.MapChannel(layer, clip=_core.Interval(-99, 99)) for layer in layers])


def legend(colouring: Colouring) -> dict[str, object]:
    """As `static/page.js` shows it."""
    title, low, high = {
        "height": ("Map height, from the body:", *(f"{end_m:+g} m" for end_m in HEIGHTS_M)),
        "age": ("Map age:", "0 s", f"{_OLDEST_S:g} s"),
        "unknown": ("Map:", "", "known"),
    }[colouring]
    ramp = [RAMP[len(RAMP) // 2]] * 2 if colouring == "unknown" else RAMP
    return {"title": title, "low": low, "high": high, "ramp": ramp, "unknown": _UNKNOWN_COLOURS[colouring]}


def _ramp(share: Floats) -> Colours:
    stops = np.linspace(0, 1, len(RAMP))
    return np.column_stack([np.interp(share, stops, channel) for channel in np.array(RAMP).T]).astype(np.uint8)


def _xyz(vector: _core.Vec3) -> Floats:
    return np.array([vector.x, vector.y, vector.z])


def _about_z(points: Floats, yaw_rad: float) -> Floats:
    cos = math.cos(yaw_rad)
    sin = math.sin(yaw_rad)
    return np.asarray(points @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]))


@dataclass(frozen=True)
class Scan:
    """One frame of the lidar's points, in its own axes."""

    points: Floats
    base: _core.Pose
    """Where the robot is drawn at the scan's time."""

    def placed(self) -> Floats:
        mounting = _core.LIDAR_MOUNTING
        turn = self.base.orientation * mounting.orientation
        axes = np.array([_xyz(turn.rotate(_core.Vec3(*axis))) for axis in np.eye(3)])
        return self.points @ axes + _xyz(self.base.apply(mounting.position))


@dataclass(frozen=True)
class Load:
    """What a simulated robot carries."""

    box: Payload | None = None
    lump_kg: float = 0.0

    @staticmethod
    def of(sim: Sim) -> "Load":
        return Load(sim.payload, sim.payload_kg or 0.0)


@dataclass(frozen=True)
class Frame:
    time_s: float
    status: _core.Status
    base: _core.Pose
    """Where to draw the robot: the truth if the scene is drawn too, and else the core's estimate."""
    grid: _core.Grid | None = None
    scan: Scan | None = None
    policy: str = ""
    """The one that has the robot, where there are several."""
    own_window: _core.MapLayout | None = None
    """That policy's."""
    bodies: Floats | None = None
    """The poses of what moves in the scene, for `scenery.place`."""
    load: Load = field(default_factory=Load)

    @property
    def position(self) -> Floats:
        return _xyz(self.base.position)

    def window(self, layout: _core.MapLayout, colouring: Colouring) -> tuple[Floats, Colours]:
        """The cells as the core samples them now."""
        if self.grid is None:
            return np.zeros((0, 3)), np.zeros((0, 3), np.uint8)
        layout = self.own_window or layout
        height_m, unknown, age_s = _core.sample_window(layout, self.grid, self.status).reshape(3, -1)
        x, y = np.meshgrid(*((np.arange(n) - (n - 1) / 2) * layout.cell_m for n in (layout.cells_x, layout.cells_y)))
        cells = np.column_stack([x.ravel() + layout.centre_x_m, y.ravel() + layout.centre_y_m, height_m + 0.012])
        shares = {
            "height": np.interp(height_m, HEIGHTS_M, (0, 1)),
            "age": age_s / _OLDEST_S,
            "unknown": 0 * age_s + 0.5,
        }
        colours = _ramp(shares[colouring])
        colours[unknown > 0] = _UNKNOWN_COLOURS[colouring]
        return _about_z(cells, self.base.orientation.yaw()) + self.position, colours

    def ground(self) -> Floats:
        """Every measured cell, in the core's odometry frame."""
        if self.grid is None:
            return np.zeros((0, 3))
        heights = self.grid.heights()[0]
        rows, columns = np.nonzero(np.isfinite(heights))
        xy = (np.column_stack([columns, rows]) + 0.5) * _core.Grid.CELL_M + _xyz(self.grid.origin)[:2]
        return np.column_stack([xy, heights[rows, columns]])

    def forces(self, feet: Floats) -> Floats:
        """A line up from each foot. A real robot's are uncalibrated counts."""
        lengths_m = np.array(self.status.state.foot_force[: len(feet)]) / NEWTONS_PER_M
        return np.stack([feet, feet + lengths_m[:, None] * [0, 0, 1]], axis=1)

    def velocities(self) -> Floats:
        """Two lines over the back, a second's travel long: commanded, then achieved."""
        asked = self.status.command.twist
        achieved = self.status.odometry.velocity
        travel = _about_z(np.array([[asked.vx, asked.vy, 0], [achieved.x, achieved.y, 0]]), self.base.orientation.yaw())
        starts = self.position + np.array([[0, 0, 0.2], [0, 0, 0.17]])
        return np.stack([starts, starts + travel], axis=1)

    def banner(self) -> tuple[Literal["ok", "warning", "stopped"], str]:
        status = self.status
        if status.mode == _core.Mode.emergency or not status.has_state:
            return "stopped", condition(status, self.policy)
        unsure = status.mode == _core.Mode.walking and status.map in (_core.MapState.stale, _core.MapState.unseen)
        return "warning" if unsure or status.halted or concerns(status) else "ok", condition(status, self.policy)

    def readout(self) -> str:
        status = self.status
        asked = self.status.command.twist
        achieved = self.status.odometry.velocity
        return (
            f"commanded {asked.vx:+.2f} {asked.vy:+.2f} m/s {asked.wz:+.2f} rad/s ({LIMITS[status.command.limit]})\n"
            f"achieved  {achieved.x:+.2f} {achieved.y:+.2f} m/s {status.state.gyro.z:+.2f} rad/s\n"
            f"map       {f'{status.map_age_s:.2f} s old' if math.isfinite(status.map_age_s) else 'none'}"
        )
