"""Runs an actor in the environment, and keeps what happened."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from go2_deploy.train.algorithms.networks import Actor, Tensors
from go2_deploy.train.env.environment import Env, Observation


@dataclass
class Rollout:
    steps: Tensors
    """(time, robots, ...): the observations, `fresh`, `task`, `mean`, `noise`, `action`, `reward`, `fell`, `cut`."""
    memory: Tensor
    """The actor's, before the first step."""
    next_observation: Tensors

    def minibatches(self, count: int) -> Iterator[tuple[Tensors, Tensor]]:
        """Whole sequences, so that a recurrent actor can replay them."""
        for robots in torch.randperm(len(self.memory)).tensor_split(count):
            yield {name: values.index_select(1, robots) for name, values in self.steps.items()}, self.memory[robots]


def _room_for(steps: int, values: Tensor) -> Tensor:
    """From NumPy, which asks for huge pages: the maps would otherwise fault in 4 kB at a time."""
    if not values.is_cpu:
        return values.new_empty(steps, *values.shape)
    return torch.from_numpy(np.empty((steps, *values.shape), values.numpy().dtype))


def _in_hindsight(steps: Tensors, after: Tensors) -> Tensor:
    """Each step's label, where a bundle gave it, is that bundle's lesson from `lead` steps later."""
    lessons = torch.cat([steps["lesson"], after["lesson"][None]])
    when = (torch.arange(len(lessons) - 1)[:, None] + steps["lead"].float()).clamp(max=len(lessons) - 1)[..., None]
    before, beyond = (lessons.take_along_dim(each.long(), 0) for each in (when.floor(), when.ceil()))
    is_the_bundles = (steps["label"] == steps["lesson"]).all(-1, keepdim=True)
    return torch.where(is_the_bundles, torch.lerp(before, beyond, when.frac()), steps["label"])


class Collector:
    def __init__(self, env: Env, actor: Actor, teacher: Actor | None, levels: dict[str, list[float]]) -> None:
        self.env = env
        self._actor = actor
        self._teacher = teacher
        self._observation = self._placed(env.start(levels))
        self._memory = torch.zeros(env.count, actor.memory_size)
        self._kept: Tensors = {}

    def _placed(self, observation: Observation) -> Tensors:
        return {name: torch.as_tensor(values, device=self.env.device) for name, values in observation.items()}

    @torch.no_grad()
    def collect(
        self, steps: int, action_std: Tensor | float, teacher_share: float = 0.0, recovery_noise: float = 1.0
    ) -> Rollout:
        """The teacher, if there is one, labels every step, and drives `teacher_share` of the robots.

        The next call writes over the result, since fresh memory for the maps costs a tenth of the time.
        """
        env = self.env
        first_memory = self._memory
        kept = self._kept if len(self._kept.get("reward", ())) == steps else {}
        taught = torch.rand(env.count, 1) < teacher_share
        for step in range(steps):
            row = self._observation | {"fresh": torch.tensor(env.fresh), "task": torch.tensor(env.roster.index)}
            now = {name: values[None] for name, values in row.items()}
            mean, self._memory, _ = self._actor(now, self._memory, now["fresh"])
            row["mean"] = driving = mean[0]
            if self._teacher:
                row["label"] = self._teacher(now, self._memory, now["fresh"])[0][0]
                driving = torch.where(taught, row["label"], driving)
            row["noise"] = torch.where(torch.tensor(env.pushes.recovering), recovery_noise, 1.0)[:, None]
            row["action"] = driving + action_std * row["noise"] * torch.randn_like(driving)
            result = env.step(*torch.stack([row["action"], self._actor.lift(row["proprio"])]).cpu().numpy())
            row["reward"] = torch.tensor(result.reward, dtype=torch.float32)
            row["fell"] = torch.tensor(result.fell)
            row["cut"] = torch.tensor(result.cut)
            # Stacking the rows afterwards would hold every map twice.
            kept = kept or {name: _room_for(steps, values) for name, values in row.items()}
            for name, values in row.items():
                kept[name][step] = values
            self._observation = self._placed(env.observe())
        self._kept = kept
        hindsight = {"label": _in_hindsight(kept, self._observation)} if "lead" in kept else {}
        return Rollout(kept | hindsight, first_memory, self._observation)
