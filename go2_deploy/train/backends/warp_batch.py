"""Worlds of MuJoCo Warp that share one kind of contact. Every tensor here is on their device."""

import mujoco
import mujoco_warp
import torch
import warp
from torch import Tensor

from go2_deploy import _core
from go2_deploy.robots.go2.motors import Curves
from go2_deploy.train.backends.mujoco_robots import BOX_SLOTS

FIELDS = (
    *("body_mass", "body_subtreemass", "body_inertia", "body_ipos", "body_invweight0", "jnt_range"),
    *("dof_armature", "dof_damping", "dof_frictionloss", "dof_invweight0", "geom_pos", "geom_friction", "geom_margin"),
    *("actuator_gainprm", "actuator_biasprm", "actuator_forcerange"),
)
"""Of the model, which differ from robot to robot."""
STATE = ("qpos", "qvel", "actuator_force", "geom_xpos", "geom_xmat")
BOX_VALUES = 15
"""Its place, its rotation matrix and its half sizes."""
_OF_BOXES = ("geom_size", "geom_aabb", "geom_rbound")
MOST_CONTACTS = 48
MOST_CONSTRAINTS = 200


class WarpBatch:
    def __init__(self, model: mujoco.MjModel, count: int, motors: list[_core.MotorSpec], device: str) -> None:
        with warp.ScopedDevice(device):
            self._model = mujoco_warp.put_model(model, dict.fromkeys((*FIELDS, *_OF_BOXES), count))
            self._data = mujoco_warp.make_data(model, count, nconmax=MOST_CONTACTS, njmax=MOST_CONSTRAINTS)
            self._model.opt.warn_overflow = 0  # the solver's iterations may run out now and then
            with warp.ScopedCapture() as capture:
                mujoco_warp.step(self._model, self._data)
        self._graph = capture.graph
        self._curves = Curves(motors, torch, device=device, dtype=torch.float32)
        shared = {name: getattr(self._model, name) for name in (*FIELDS, *_OF_BOXES)}
        shared |= {
            name: getattr(self._data, name) for name in (*STATE, "ctrl", "sensordata", "qacc_warmstart", "overflow")
        }
        self._arrays: dict[str, Tensor] = {name: warp.to_torch(array) for name, array in shared.items()}
        self._arrays["strength"] = torch.ones(count, model.nu, 1, device=device)

    def write(self, names: list[str], rows: Tensor) -> None:
        """Each row has a world's number, and then its values of each of these arrays."""
        worlds = rows[:, 0].long()
        arrays = [self._arrays[name] for name in names]
        for array, values in zip(arrays, rows[:, 1:].split([each[0].numel() for each in arrays], 1), strict=True):
            array[worlds] = values.reshape(-1, *array.shape[1:])
        self._arrays["qacc_warmstart"][worlds] = 0

    def step(self, rows: Tensor, parts: int, physics_steps: int) -> Tensor:
        """From each world's boxes and targets, to its sensors after each part, its overflows and its `STATE`."""
        arrays = self._arrays
        count = len(rows)
        boxes = rows[:, : BOX_SLOTS * BOX_VALUES].reshape(count, BOX_SLOTS, -1)
        # Warp never moves a shape of the world, so its place is written where collisions read it.
        arrays["geom_xpos"][:, :BOX_SLOTS] = boxes[..., :3]
        arrays["geom_xmat"][:, :BOX_SLOTS] = boxes[..., 3:12].unflatten(-1, (3, 3))
        arrays["geom_size"][:, :BOX_SLOTS] = arrays["geom_aabb"][:, :BOX_SLOTS, 1] = boxes[..., 12:]
        arrays["geom_rbound"][:, :BOX_SLOTS] = boxes[..., 12:].norm(dim=-1)
        arrays["overflow"].zero_()
        results = []
        for targets in rows[:, BOX_SLOTS * BOX_VALUES :].chunk(parts, 1):
            arrays["ctrl"][:] = targets
            for _ in range(physics_steps // parts):
                arrays["actuator_forcerange"][:] = self._curves.span_nm(arrays["qvel"][:, 6:]) * arrays["strength"]
                warp.capture_launch(self._graph)
            results.append(arrays["sensordata"].clone())
        kinds = mujoco_warp.OverflowType
        overflowed = (arrays["overflow"] & ~int(kinds.ITERATIONS | kinds.LS_ITERATIONS)) != 0
        return torch.cat([*results, overflowed[:, None], *(arrays[name].flatten(1) for name in STATE)], 1)
