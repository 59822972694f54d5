"""What a policy is shown, and what its actions ask of the motors. The controller's own code works out both."""

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.policy.description import Description
from go2_deploy.policy.for_core import policy_spec
from go2_deploy.sim import _sim


class View:
    """One policy's, on every robot."""

    def __init__(self, spec: _core.PolicySpec, count: int, threads: int) -> None:
        self.spec = spec
        self.batch = _sim.PolicyBatch(spec, count, threads)

    @staticmethod
    def without_a_model(description: Description, count: int, threads: int) -> "View":
        inputs = [_core.TensorSpec(each.name, [each.size]) for each in description.inputs]
        outputs = [_core.TensorSpec(description.action_output, [len(description.joints)])]
        return View(policy_spec(description, _core.ModelSpec(b"", inputs, outputs)), count, threads)

    def start(self, ids: Indices, clock_ahead_s: Floats, targets_rad: Floats) -> None:
        for robot, ahead_s, targets in zip(ids.tolist(), clock_ahead_s.tolist(), targets_rad, strict=True):
            self.batch.start(robot, ahead_s, targets)

    def by_input(self, situations: _sim.Situations, command: Floats) -> dict[str, Floats]:
        tensors = self.spec.model.inputs
        ends = np.cumsum([tensor.size() for tensor in tensors])
        parts = np.split(self.batch.observe(situations, command), ends[:-1], axis=1)
        return {tensor.name: part for tensor, part in zip(tensors, parts, strict=True)}
