"""What the two ways to learn have in common."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from go2_deploy.train.algorithms.networks import Actor, Critic, Tensors
from go2_deploy.train.algorithms.rollout import Collector
from go2_deploy.train.stage import Stage

_CRITIC_RATES = {"adam": 5e-4, "soap": 1e-3}


def _optimiser(stage: Stage, module: nn.Module, rate: float) -> torch.optim.Optimizer:
    if stage.optimiser == "adam":
        return torch.optim.Adam(module.parameters(), rate, fused=True)
    from pytorch_optimizer import SOAP  # it takes seconds to import

    return SOAP(list(module.parameters()), rate, betas=(0.9, 0.99), weight_decay=0.0, precondition_frequency=20)


def descend(optimiser: torch.optim.Optimizer, module: nn.Module, loss: Tensor) -> None:
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    nn.utils.clip_grad_norm_(module.parameters(), 1.0)
    optimiser.step()


def guess_loss(guess: Tensor | None, batch: Tensors) -> Tensor:
    return torch.zeros(()) if guess is None else functional.smooth_l1_loss(guess, batch["privileged"], beta=0.3)


class Learner:
    def __init__(self, stage: Stage, actor: Actor, critic: Critic) -> None:
        self.stage = stage
        self.actor = actor
        self.critic = critic
        self.critic_is_new = False
        """It has learned nothing yet, though the actor has."""
        self.actor_optimiser = _optimiser(stage, actor, stage.learning_rate)
        self.critic_optimiser = _optimiser(stage, critic, _CRITIC_RATES[stage.optimiser])

    def iterate(self, collector: Collector, of_stage: float, of_part: float) -> dict[str, float]:
        """Collects one rollout and learns from it. Both shares run from 0 to 1, but `of_part` begins anew at a turn."""
        raise NotImplementedError
