"""The policies aboard each robot: the one that drives, and those that only watch."""

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.sim import _sim
from go2_deploy.train import contract, describing
from go2_deploy.train.borrowed import BorrowedContract
from go2_deploy.train.env.tutor import Teaching, Tutor
from go2_deploy.train.env.views import View
from go2_deploy.train.stage import ActorKind

_LEG_LAG_S = 0.035
"""How long a leg takes to follow the clock."""
_CLOCK = slice(-3, -1)
"""Of a frame of proprioception."""


class Onboard:
    """Our own terms are always observed, since the critic and the rewards need them."""

    def __init__(
        self,
        policy: contract.Contract,
        actor: ActorKind,
        wake_speed: float | None,
        count: int,
        threads: int,
        with_history: bool,
        teacher: Teaching | None,
    ) -> None:
        names = ["proprio", *describing.input_names(actor, policy), *["history"] * with_history]
        description = describing.with_inputs(names, policy, policy.wake_speed_in(wake_speed))
        self._own = View.without_a_model(description, count, threads)
        self._driving = View(policy.bundle.spec, count, threads) if isinstance(policy, BorrowedContract) else self._own
        self.tutor = Tutor(teacher, self._driving.spec, count, threads) if teacher else None
        self._views = {self._own, self._driving, *(self.tutor.views if self.tutor else [])}
        self.needs_map = any(view.spec.needs_map() for view in self._views)
        self._gait = policy.gait
        self._clock: Floats = np.zeros((count, 2))

    def start(self, ids: Indices, clock_ahead_s: Floats, targets_rad: Floats) -> None:
        for view in self._views:
            view.start(ids, clock_ahead_s, targets_rad)
        if self.tutor:
            self.tutor.start(ids)

    def observe(self, situations: _sim.Situations, command: Floats) -> dict[str, Floats]:
        seen = self._own.by_input(situations, command)
        self._clock = seen["proprio"][:, _CLOCK]
        if "map" in seen:
            seen["map"] = seen["map"].reshape(-1, *contract.MAP_SHAPE)
        if self._driving is not self._own:
            seen["bundle"] = self._driving.batch.observe(situations, command)
        return seen

    def act(self, action: Floats) -> Floats:
        """The motors' targets."""
        targets_rad = self._driving.batch.act(action)
        if self._driving is not self._own:
            self._own.batch.follow(targets_rad)
        return targets_rad

    @property
    def stepping(self) -> Bools:
        """Whether the gait clock ran at the last observation."""
        return np.asarray(self._clock.any(axis=1))

    def swing(self) -> Floats:
        """Where the legs should be in their stride, one period after the last observation."""
        ahead_rad = 2 * np.pi * (contract.PERIOD_S - _LEG_LAG_S) * self._own.batch.gait_rates() / self._gait.period_s
        sine = self._clock[:, 0] * np.cos(ahead_rad) + self._clock[:, 1] * np.sin(ahead_rad)
        return np.asarray(sine[:, None] * self._gait.swing_sign)
