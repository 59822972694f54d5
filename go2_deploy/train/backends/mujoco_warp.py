"""Many simplified Go2s on MuJoCo Warp. Their states stay on its device, and a step copies them out once.

Warp cannot give each world its own friction cone or kind of foot contact. So the robots are grouped into up to four
batches, in the recipe's shares, and each keeps its kind for the whole stage.
"""

import copy
from collections import Counter

import mujoco
import numpy as np
import torch
from scipy.spatial.transform import Rotation

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.errors import warn
from go2_deploy.sim import _sim
from go2_deploy.train import contract
from go2_deploy.train.backends.mujoco_robots import (
    BOX_SLOTS,
    FOOT_DIMENSIONS,
    SOLVER_OPTIONS,
    MujocoRobots,
    contacts_in,
)
from go2_deploy.train.backends.physics import Contacts, FixedContacts
from go2_deploy.train.backends.warp_batch import FIELDS, MOST_CONSTRAINTS, MOST_CONTACTS, STATE, WarpBatch
from go2_deploy.train.world import World

_NOWHERE = [0, 0, -20, 1, 0, 0, 0, 1, 1, 1]
_UNTOUCHABLE_M = -100.0
"""The margin of a lost part's shape, since Warp cannot turn collisions off for one world."""


def _spread(share: float, count: int, stride: float) -> Bools:
    """That share of the robots, evenly among the tasks. Two irrational strides give independent choices."""
    return np.asarray((np.arange(count) + 0.5) * stride % 1 < share)


class MujocoWarp(MujocoRobots):
    """Warp has one cone and one kind of foot in a batch, so each robot keeps its own for the whole stage."""

    fixed_contacts: FixedContacts

    def __init__(self, count: int, device: str, policy: contract.Contract, world: World) -> None:
        super().__init__(count, policy, world.motors, world.joint_changes)
        ranges = world.randomise
        model = self._model
        spin_share = ranges.spin_friction_share * (ranges.spin_friction_scale[1] > 0)
        self.fixed_contacts = FixedContacts(
            _spread(ranges.elliptic_cone_share, count, 2**0.5), _spread(spin_share, count, 3**0.5)
        )
        kinds = 2 * self.fixed_contacts.elliptic + self.fixed_contacts.spinning
        self._members = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]
        self._batches = [
            WarpBatch(self._variant(*divmod(int(kinds[ids[0]]), 2)), len(ids), self._motors, device)
            for ids in self._members
        ]
        self._order = np.concatenate(self._members)
        self._device = device
        self._scratch = mujoco.MjData(copy.copy(model))
        sources = dict.fromkeys(FIELDS, model) | dict.fromkeys(STATE, self._scratch)
        self._host = {name: np.repeat(getattr(source, name)[None], count, 0) for name, source in sources.items()}
        self._host["strength"] = self._strength
        self._bind(self._host.__getitem__)
        self._written = np.ones(count, dtype=bool)
        self._warned = False
        self.copies = Counter[str]()
        """How many have gone to the device, and to the host."""

    def _variant(self, elliptic: int, spinning: int) -> mujoco.MjModel:
        model = copy.copy(self._model)
        model.opt.disableflags &= ~int(mujoco.mjtDisableBit.mjDSBL_MIDPHASE)  # Warp has none to turn off
        model.geom_condim[self._feet] = FOOT_DIMENSIONS[spinning]
        for name, values in SOLVER_OPTIONS.items():
            setattr(model.opt, name, values[elliptic])
        return model

    def _field(self, name: str) -> Floats:
        return np.asarray(self._host[name])

    def _restart(self, ids: Indices) -> None:
        self._qvel[ids] = self.torque[ids] = self.overflowed[ids] = 0

    def _changed(self, ids: Indices, moved: bool = False) -> None:
        self._written[ids], data = True, self._scratch
        for robot in ids.tolist() if moved else ():
            data.qpos = self._qpos[robot]
            data.model.geom_pos = self._host["geom_pos"][robot]
            mujoco.mj_kinematics(data.model, data)
            self._geom_position[robot] = data.geom_xpos
            self._geom_matrix[robot] = data.geom_xmat

    def _set_contacts(self, ids: Indices, elliptic: Bools, spinning: Bools) -> None:
        if (elliptic != self.fixed_contacts.elliptic[ids]).any() or (
            spinning != self.fixed_contacts.spinning[ids]
        ).any():
            raise ValueError("Warp cannot change a robot's elliptic_cone, or whether it has spin friction")

    def _to_device(self, parts: list[Floats]) -> tuple[torch.Tensor, ...]:
        self.copies["to the device"] += 1
        return torch.from_numpy(np.concatenate(parts, dtype=np.float32)).to(self._device).split(list(map(len, parts)))

    def _send_changes(self) -> None:
        """Of the few robots that began an episode, or were pushed or hurt."""
        names = [*FIELDS, "qpos", "qvel", "strength"]
        parts = []
        self._host["geom_margin"][:, self._shapes] = np.where(
            self._gone, _UNTOUCHABLE_M, self._model.geom_margin[self._shapes]
        )
        for members in self._members:
            worlds = np.flatnonzero(self._written[members])
            values = (self._host[name].reshape(len(self._order), -1)[members[worlds]] for name in names)
            parts.append(np.column_stack([worlds, *values]))
        for batch, rows in zip(self._batches, self._to_device(parts), strict=True):
            if len(rows):
                batch.write(names, rows)
        self._written[:] = False

    def _note_overflows(self, overflowed: Bools) -> None:
        self.overflowed |= overflowed
        if overflowed.any() and not self._warned:
            self._warned = True
            warn(
                f"A robot had more than Warp's room of {MOST_CONTACTS} contacts or {MOST_CONSTRAINTS} constraints. "
                "Such an episode is cut short, and the curve train/divergences counts them."
            )

    def step(self, terrain: _sim.TerrainBatch, targets_rad: list[Floats]) -> list[Contacts]:
        if self._written.any():
            self._send_changes()
        count = len(self._order)
        (boxes, masks) = self._nearest_boxes(terrain)
        boxes[np.bitwise_or.reduce(masks, axis=1)[:, None] >> np.arange(BOX_SLOTS) & 1 == 0] = _NOWHERE
        turns = Rotation.from_quat(boxes[..., [4, 5, 6, 3]].reshape(-1, 4)).as_matrix().reshape(count, BOX_SLOTS, 9)
        rows = np.hstack([np.dstack([boxes[..., :3], turns, boxes[..., 7:]]).reshape(count, -1), *targets_rad])
        given = zip(self._batches, self._to_device([rows[members] for members in self._members]), strict=True)
        results = torch.cat([batch.step(part, len(targets_rad), self._physics_steps) for batch, part in given])
        self.copies["to the host"] += 1
        table = results.cpu().numpy()[np.argsort(self._order)].astype(float)
        sizes = [self._model.nsensordata] * len(targets_rad) + [1] + [self._host[name][0].size for name in STATE]
        columns = np.split(table, np.cumsum(sizes)[:-1], axis=1)
        self._note_overflows(columns[len(targets_rad)][:, 0] > 0)
        for name, values in zip(STATE, columns[-len(STATE) :], strict=True):
            self._host[name][:] = values.reshape(self._host[name].shape)
        self._locate_shapes(slice(None))
        return [contacts_in(sensors) for sensors in columns[: len(targets_rad)]]

    def diverged(self) -> Bools:
        """A robot with more contacts than there is room for counts too."""
        return np.asarray(self.overflowed | self._too_fast())
