"""Many simplified Go2s on MuJoCo's own engine, a thread for each core."""

import numpy as np
from mjbatch import Batch
from numpy.typing import NDArray

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.robots.go2.joints import JointChanges, Motors
from go2_deploy.sim import _sim
from go2_deploy.train import contract
from go2_deploy.train.backends.mujoco_robots import (
    BOX_SLOTS,
    FLOOR_BIT,
    FOOT_DIMENSIONS,
    SOLVER_OPTIONS,
    MujocoRobots,
    contacts_in,
)
from go2_deploy.train.backends.physics import Contacts


class MujocoCpu(MujocoRobots):
    def __init__(self, count: int, threads: int, policy: contract.Contract, kind: Motors, joints: JointChanges) -> None:
        super().__init__(count, policy, kind, joints)
        self._ideal = kind == "ideal"
        self.batch = batch = Batch(self._model, count, threads)
        self._bind(batch.bind)
        self._sensors, self._targets, self._warnings = map(batch.bind, ("sensordata", "ctrl", "warning"))

    def _field(self, name: str) -> NDArray[np.float64]:
        return np.asarray(self.batch.expand(name))

    def _restart(self, ids: Indices) -> None:
        self.batch.reset(ids)

    def _changed(self, ids: Indices, moved: bool = False) -> None:
        if moved:
            self._targets[ids] = self.joint_pos[ids]
            self.batch.forward(ids)

    def _set_contacts(self, ids: Indices, elliptic: Bools, spinning: Bools) -> None:
        self._field("geom_condim")[np.ix_(ids, self._feet)] = np.choose(spinning, FOOT_DIMENSIONS)[:, None]
        for name, values in SOLVER_OPTIONS.items():
            self._field(name)[ids] = np.choose(elliptic, values)

    def _advance(self, physics_steps: int) -> None:
        if self._ideal:
            self.batch.step(nstep=physics_steps)
            return
        for _ in range(physics_steps):
            _sim.torque_spans(self._motors, self.joint_vel, self._strength, self._field("actuator_forcerange"))
            self.batch.step(nstep=1)

    def step(self, terrain: _sim.TerrainBatch, targets_rad: list[Floats]) -> list[Contacts]:
        (boxes, masks) = self._nearest_boxes(terrain)
        field = self._field
        field("geom_pos")[:, :BOX_SLOTS] = boxes[:, :, :3]
        field("geom_quat")[:, :BOX_SLOTS] = boxes[:, :, 3:7]
        field("geom_size")[:, :BOX_SLOTS] = boxes[:, :, 7:]
        field("geom_conaffinity")[:, self._shapes] = np.where(self._gone, 0, masks | FLOOR_BIT)
        parts = []
        for targets in targets_rad:
            self._targets[:] = targets
            self._advance(self._physics_steps // len(targets_rad))
            parts.append(contacts_in(self._sensors))
        self._locate_shapes(slice(None))
        return parts

    def diverged(self) -> Bools:
        """MuJoCo restarts a simulation that blows up, and leaves a warning behind."""
        return np.asarray(self._warnings.reshape(len(self._qpos), -1).any(axis=1) | self._too_fast())
