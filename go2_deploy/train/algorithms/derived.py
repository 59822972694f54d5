"""Users' own observations. They are part of the network, so an export holds them and a bundle runs no code.

Each is given these terms of a bundle by name, without their scales: `base_ang_vel`, `projected_gravity`,
`velocity_command`, `joint_pos`, `joint_vel`, `last_action`, `gait_phase` and `swing_height`. Here `joint_pos` is
measured from zero.
"""

import torch
from torch import Tensor, nn

from go2_deploy.errors import InputError
from go2_deploy.train import contract


def _signals(frame: Tensor) -> dict[str, Tensor]:
    """In their own units, with the joints' angles measured from zero."""
    sizes, scales = zip(*contract.PROPRIO_TERMS.values(), strict=True)
    parts = zip(contract.PROPRIO_TERMS, frame.split(list(sizes), -1), scales, strict=True)
    signals = {name: part / scale for name, part, scale in parts}
    return signals | {"joint_pos": signals["joint_pos"] + torch.tensor(contract.DEFAULT_POSE_RAD).float()}


class Derived(nn.Module):
    """Appends the terms to an input that starts with frames of proprioception, of which it reads one."""

    def __init__(self, policy: contract.Contract, frame: int = 0) -> None:
        super().__init__()
        self._start = frame * contract.PROPRIO_SIZE
        self.size = 0
        self._formulas = [contract.OBSERVATIONS[name] for name in policy.observations]
        for name, formula in zip(policy.observations, self._formulas, strict=True):
            values = formula(_signals(torch.zeros(7, contract.PROPRIO_SIZE)))
            if not isinstance(values, Tensor) or values.shape[:-1] != (7,):
                raise InputError(f"The observation '{name}' must return a tensor with a row of values for each robot")
            self.size += values.shape[1]

    def forward(self, values: Tensor) -> Tensor:
        if not self._formulas:
            return values
        signals = _signals(values[..., self._start : self._start + contract.PROPRIO_SIZE].flatten(0, -2))
        derived = torch.cat([formula(signals).float() for formula in self._formulas], -1)
        return torch.cat([values, derived.reshape(*values.shape[:-1], self.size)], -1)
