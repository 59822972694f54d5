"""The actors and the critic. Observations are (time, robots, ...) tensors."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from go2_deploy.train import contract, layout
from go2_deploy.train.algorithms.derived import Derived
from go2_deploy.train.algorithms.onnx_network import OnnxNetwork
from go2_deploy.train.borrowed import BorrowedContract
from go2_deploy.train.contract import Contract, Gait
from go2_deploy.train.stage import ActorKind

Tensors = dict[str, Tensor]
_BORROWED_NOISE_RAD = 0.07
"""How far the targets of a network that walks already are varied at first."""


def _mlp(*sizes: int, last_gain: float = 1.0) -> nn.Sequential:
    linears = [nn.Linear(before, after) for before, after in pairwise(sizes)]
    with torch.no_grad():
        linears[-1].weight *= last_gain
        linears[-1].bias.zero_()
    return nn.Sequential(*[part for linear in linears for part in (linear, nn.ELU(inplace=True))][:-1])


class _Mirror(nn.Module):
    source: Tensor
    sign: Tensor

    def __init__(self, mirror: layout.Mirror) -> None:
        super().__init__()
        self.register_buffer("source", torch.tensor(mirror).abs() - 1, persistent=False)
        self.register_buffer("sign", torch.tensor(mirror).sign().float(), persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        return values.index_select(-1, self.source) * self.sign


def mirrored(steps: Tensors, gait: Gait) -> Tensors:
    """The same lesson from a teacher, with left and right exchanged."""
    layouts = {
        "proprio": layout.proprio(gait),
        "history": layout.proprio(gait, contract.HISTORY),
        "privileged": layout.PRIVILEGED,
        "label": layout.ACTION,
    }
    image = {name: _Mirror(mirror)(steps[name]) for name, mirror in layouts.items() if name in steps}
    return image | {"fresh": steps["fresh"]} | ({"map": steps["map"].flip(-2)} if "map" in steps else {})


class _Symmetric(nn.Module):
    """Averages a network with its mirror image, so that each sample teaches both sides."""

    def __init__(self, mirror: layout.Mirror, hidden: list[int], derived: Derived) -> None:
        super().__init__()
        self.derived = derived
        self.net = _mlp(len(mirror) + derived.size, *hidden, 12, last_gain=0.1)
        self.mirror_input = _Mirror(mirror)
        self.mirror_action = _Mirror(layout.ACTION)

    def forward(self, values: Tensor) -> Tensor:
        direct, image = self.net(self.derived(torch.stack([values, self.mirror_input(values)])))
        return torch.as_tensor((direct + self.mirror_action(image)) / 2)


class Actor(nn.Module):
    inputs: tuple[str, ...]
    memory_size = 0

    def __init__(self, policy: Contract) -> None:
        super().__init__()
        self.gait = policy.gait
        self.log_std = nn.Parameter(torch.full((12,), -0.5))

    def lift(self, frames: Tensor) -> Tensor:
        """The part of its action that follows the gait clock, and is not learned."""
        return frames.new_zeros(*frames.shape[:-1], 12)

    def forward(self, observation: Tensors, memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        """The mean actions, the memory afterwards, and any guess at the privileged inputs."""
        raise NotImplementedError


class _Clocked(Actor):
    """Its action is a learned residual plus a lift that follows the gait clock."""

    swing_sign: Tensor
    fold: Tensor

    def __init__(self, policy: Contract) -> None:
        super().__init__(policy)
        per_input = (
            contract.LIFT_RAD_PER_M * policy.gait.lift / policy.action_scale / contract.PROPRIO_TERMS["swing_height"][1]
        )
        self.register_buffer("swing_sign", torch.tensor(np.repeat(policy.gait.swing_sign, 3)).float(), persistent=False)
        self.register_buffer("fold", torch.tensor(np.tile(per_input, 4)).float(), persistent=False)

    def lift(self, frames: Tensor) -> Tensor:
        """`frames` ends with the newest frame, and that with the clock and the swing height."""
        sine = frames[..., -3:-2]
        swing_height = frames[..., -1:]
        return torch.relu(sine * self.swing_sign) * swing_height * self.fold


class Teacher(_Clocked):
    inputs = ("proprio", "privileged")

    def __init__(self, policy: Contract) -> None:
        super().__init__(policy)
        mirror = layout.chain(layout.proprio(policy.gait), layout.PRIVILEGED)
        self.policy = _Symmetric(mirror, policy.layers.teacher, Derived(policy))

    def forward(self, observation: Tensors, memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor, None]:
        proprio = observation["proprio"]
        return self.policy(torch.cat([proprio, observation["privileged"]], -1)) + self.lift(proprio), memory, None


class Blind(_Clocked):
    """Proprioception alone, with 5 steps of history."""

    def __init__(self, policy: Contract) -> None:
        super().__init__(policy)
        derived = Derived(policy, frame=contract.HISTORY - 1)
        self.inputs = ("history", "damage") if policy.knows_damage else ("history",)
        mirror = layout.chain(layout.proprio(policy.gait, contract.HISTORY), layout.DAMAGE * policy.knows_damage)
        self.policy = _Symmetric(mirror, policy.layers.blind, derived)

    def forward(self, observation: Tensors, memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor, None]:
        seen = [observation[name] for name in self.inputs]
        return (
            self.policy(torch.cat(seen, -1) if seen[1:] else seen[0]) + self.lift(observation["history"]),
            memory,
            None,
        )


class Relay(Actor):
    """Two teachers as one: `relief` takes over wherever the observation has `flag` set."""

    def __init__(self, policy: Contract, usual: Actor, relief: Actor, flag: str) -> None:
        super().__init__(policy)
        self.usual = usual
        self.relief = relief
        self.flag = flag

    def forward(self, observation: Tensors, memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor, None]:
        usual, relief = (teacher(observation, memory, fresh)[0] for teacher in (self.usual, self.relief))
        return torch.where(observation[self.flag][..., None], relief, usual), memory, None


class Student(_Clocked):
    """A CNN and a GRU on the L1 map and proprioception."""

    inputs = ("proprio", "map")
    memory_size = 128

    def __init__(self, policy: Contract) -> None:
        super().__init__(policy)
        self.derived = Derived(policy)
        widths = policy.layers.student
        channels, rows, columns = contract.MAP_SHAPE
        self.eyes = nn.Sequential(
            nn.Conv2d(channels, 16, 3, stride=2, padding=1),
            nn.ELU(inplace=True),
            nn.Conv2d(16, 16, 3, stride=2, padding=1),
            nn.ELU(inplace=True),
            nn.Flatten(),
            nn.Linear(rows * columns, 128),
            nn.ELU(inplace=True),
        )
        seen = 128 + contract.PROPRIO_SIZE + self.derived.size
        self.gru = nn.GRUCell(seen, self.memory_size)
        self.trunk = nn.Sequential(nn.Linear(seen + self.memory_size, widths[0]), nn.ELU(inplace=True))
        self.head = _mlp(*widths, 12, last_gain=0.1)
        self.guess = nn.Linear(widths[0], len(layout.PRIVILEGED))

    def forward(self, observation: Tensors, memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        proprio = observation["proprio"]
        maps = observation["map"].flatten(0, 1)
        if len(maps) > 1:  # up to twice as fast on a CPU; an export has one map, and keeps its plain layout
            maps = maps.contiguous(memory_format=torch.channels_last)
        terrain = self.eyes(maps).reshape(*proprio.shape[:2], -1)
        seen = torch.cat([self.derived(proprio), terrain], -1)
        memories = []
        for now, first in zip(seen.unbind(), fresh.unbind(), strict=True):
            memory = self.gru(now, memory * ~first[:, None])
            memories.append(memory)
        features = self.trunk(torch.cat([seen, torch.stack(memories)], -1))
        return self.head(features) + self.lift(proprio), memory, self.guess(features)


class Borrowed(Actor):
    """A bundle's own network."""

    inputs = ("bundle",)

    def __init__(self, policy: Contract) -> None:
        super().__init__(policy)
        assert isinstance(policy, BorrowedContract)
        self.network = OnnxNetwork(policy.bundle)
        scales_rad = torch.tensor([abs(joint.action_scale) or 1.0 for joint in policy.joints])
        self.log_std.data = (_BORROWED_NOISE_RAD / scales_rad).log()

    def forward(self, observation: Tensors, memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor, None]:
        return self.network(observation["bundle"]), memory, None


class Tutored(Actor):
    """A teacher whose lesson the environment has worked out, by running a bundle."""

    def forward(self, observation: Tensors, memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor, None]:
        return observation["lesson"], memory, None


class Critic(nn.Module):
    def __init__(self, policy: Contract) -> None:
        super().__init__()
        inputs = contract.PROPRIO_SIZE + len(layout.PRIVILEGED) + layout.CRITIC_EXTRA_SIZE
        inputs += (len(layout.DAMAGE) + 12) * policy.knows_damage
        self.net = _mlp(inputs, *policy.layers.critic, 1)

    @torch.no_grad()
    def expect(self, observation: Tensors, value: Tensor) -> None:
        """Shifts all its values, so that this is their mean."""
        *_, last_bias = self.parameters()
        last_bias.add_(value - self(observation).mean())

    def forward(self, observation: Tensors) -> Tensor:
        parts = [observation[name] for name in ("proprio", "privileged", "critic_extra")]
        return torch.as_tensor(self.net(torch.cat(parts, -1)).squeeze(-1))


ACTORS: dict[ActorKind, type[Actor]] = {"teacher": Teacher, "student": Student, "blind": Blind, "bundle": Borrowed}
