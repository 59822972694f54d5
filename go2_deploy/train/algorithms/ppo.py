"""PPO, with a critic that sees the ground truth."""

import torch
from torch import Tensor
from torch.nn import functional

from go2_deploy.train.algorithms.learner import Learner, descend, guess_loss
from go2_deploy.train.algorithms.networks import Tensors
from go2_deploy.train.algorithms.rollout import Collector, Rollout

CLIP = 0.2
_CRITIC_WARM_UP = 0.04
"""The share of a stage in which the critic learns alone, before it may judge an actor that is new to it."""


def _log_probability(action: Tensor, mean: Tensor, log_std: Tensor) -> Tensor:
    return (-0.5 * ((action - mean) / log_std.exp()).square() - log_std).sum(-1)


class Ppo(Learner):
    @torch.no_grad()
    def _add_advantages(self, rollout: Rollout) -> None:
        steps = rollout.steps
        discount = self.stage.discount
        values = self.critic(steps)
        after = self.critic(rollout.next_observation)
        advantages = torch.zeros_like(values)
        running = torch.zeros_like(after)
        for t in reversed(range(len(values))):
            goes_on = ~(steps["fell"][t] | steps["cut"][t])
            future = after * goes_on + values[t] * steps["cut"][t]
            # Scaled so that a value is about the size of one step's reward.
            surprise = steps["reward"][t] * (1 - discount) + discount * future - values[t]
            advantages[t] = running = surprise + discount * self.stage.trace_decay * goes_on * running
            after = values[t]
        steps["return"] = advantages + values
        advantages -= advantages.mean()
        if self.stage.balance_tasks:
            tasks = steps["task"].flatten()
            variance = torch.bincount(tasks, advantages.square().flatten()) / torch.bincount(tasks)
            advantages /= variance[steps["task"]].sqrt().clamp(min=0.25 * float(advantages.std()) + 1e-8)
        steps["advantage"] = advantages / (advantages.std() + 1e-8)

    def _improve_actor(self, batch: Tensors, memory: Tensor, old_log_std: Tensor) -> float:
        """One gradient step; returns how far the actor had already moved, as a KL divergence."""
        mean, _, guess = self.actor(batch, memory, batch["fresh"])
        action = batch["action"]
        advantage = batch["advantage"]
        log_std = self.actor.log_std + batch["noise"].log()
        old_log_std = old_log_std + batch["noise"].log()
        ratio = (_log_probability(action, mean, log_std) - _log_probability(action, batch["mean"], old_log_std)).exp()
        loss = -torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
        loss = loss - self.stage.entropy * self.actor.log_std.sum() + 0.5 * guess_loss(guess, batch)
        if self.stage.imitation:
            loss = loss + self.stage.imitation * functional.mse_loss(mean, batch["label"])
        descend(self.actor_optimiser, self.actor, loss)
        return float((0.5 * ((mean.detach() - batch["mean"]) / old_log_std.exp()).square()).sum(-1).mean())

    def iterate(self, collector: Collector, of_stage: float, of_part: float) -> dict[str, float]:
        stage = self.stage
        old_log_std = self.actor.log_std.detach().clone()
        rollout = collector.collect(stage.steps, old_log_std.exp(), recovery_noise=stage.recovery_noise)
        if self.critic_is_new and of_stage == 0:  # a new critic would take many updates to find the values' level
            self.critic.expect(rollout.steps, rollout.steps["reward"].mean())
        self._add_advantages(rollout)
        kl = 0.0
        value_loss = torch.zeros(())
        for _ in range(stage.epochs):
            for batch, memory in rollout.minibatches(stage.minibatches):
                value_loss = functional.mse_loss(self.critic(batch), batch["return"])
                descend(self.critic_optimiser, self.critic, value_loss)
                if not (stage.teacher or self.critic_is_new) or of_stage >= _CRITIC_WARM_UP:
                    kl = self._improve_actor(batch, memory, old_log_std)
        # Smaller steps over the last third let the policy settle.
        target_kl = stage.target_kl * min(1.0, 0.15 + 2.5 * (1 - of_part))
        group = self.actor_optimiser.param_groups[0]
        if kl > 1.5 * target_kl:
            group["lr"] = max(group["lr"] / 1.25, 1e-5)
        elif 0 < kl < target_kl / 1.5:
            group["lr"] = min(group["lr"] * 1.15, 3e-3)
        return {
            "train/reward": float(rollout.steps["reward"].mean()),
            "train/kl": kl,
            "train/value_loss": float(value_loss.detach()),
            "train/action_std": float(old_log_std.exp().mean()),
            "train/learning_rate": group["lr"],
        }
