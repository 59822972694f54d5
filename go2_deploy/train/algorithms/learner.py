"""What the two ways to learn have in common."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from go2_deploy.train.algorithms.networks import Actor, Critic, Tensors
from go2_deploy.train.algorithms.rollout import Collector
from go2_deploy.train.recipe import Stage


def descend(optimiser: torch.optim.Optimizer, module: nn.Module, loss: Tensor) -> None:
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    nn.utils.clip_grad_norm_(module.parameters(), 1.0)
    optimiser.step()


def guess_loss(guess: Tensor | None, batch: Tensors) -> Tensor:
    return torch.zeros(()) if guess is None else functional.smooth_l1_loss(guess, batch["privileged"], beta=0.3)


class Learner:
    def __init__(self, stage: Stage, actor: Actor, critic: Critic) -> None:
        self.stage, self.actor, self.critic = stage, actor, critic
        self.actor_optimiser = torch.optim.Adam(actor.parameters(), stage.learning_rate, fused=True)
        self.critic_optimiser = torch.optim.Adam(critic.parameters(), 5e-4, fused=True)

    def iterate(self, collector: Collector, progress: float) -> dict[str, float]:
        """Collects one rollout and learns from it. `progress` runs from 0 to 1 over the stage."""
        raise NotImplementedError
