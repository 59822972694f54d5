"""Distillation by DAgger: the learner walks, and a teacher says what it should have done."""

import math

import torch
from torch.nn import functional

from go2_deploy.train.algorithms.learner import Learner, descend, guess_loss
from go2_deploy.train.algorithms.networks import Actor, Critic, mirrored
from go2_deploy.train.algorithms.rollout import Collector, Rollout
from go2_deploy.train.stage import Stage


class Distil(Learner):
    def __init__(self, stage: Stage, actor: Actor, critic: Critic) -> None:
        super().__init__(stage, actor, critic)
        self._image_memory = torch.zeros(stage.robots, actor.memory_size)

    @torch.no_grad()
    def _with_mirror_images(self, rollout: Rollout) -> Rollout:
        """Each robot gets a twin, whose memory runs on from one rollout to the next."""
        image = mirrored(rollout.steps, self.actor.gait)
        memory = self._image_memory
        _, self._image_memory, _ = self.actor(image, memory, image["fresh"])
        steps = {name: torch.cat([rollout.steps[name], values], 1) for name, values in image.items()}
        return Rollout(steps, torch.cat([rollout.memory, memory]), {})

    def iterate(self, collector: Collector, of_stage: float, of_part: float) -> dict[str, float]:
        stage = self.stage
        teacher_share = 0.0 if stage.start_from or stage.from_bundle else max(0.0, 1 - of_stage / 0.08)
        rollout = collector.collect(stage.steps, stage.action_std or 0.0, teacher_share)
        rate = stage.learning_rate * (0.02 + 0.49 * (1 + math.cos(math.pi * of_part)))
        self.actor_optimiser.param_groups[0]["lr"] = rate
        lessons = self._with_mirror_images(rollout) if stage.mirror else rollout
        for _ in range(stage.epochs):
            for batch, memory in lessons.minibatches(stage.minibatches):
                mean, _, guess = self.actor(batch, memory, batch["fresh"])
                loss = functional.smooth_l1_loss(mean, batch["label"], beta=0.3) + 0.5 * guess_loss(guess, batch)
                descend(self.actor_optimiser, self.actor, loss)
        return {
            "train/reward": float(rollout.steps["reward"].mean()),
            "train/action_error": float((rollout.steps["mean"] - rollout.steps["label"]).abs().mean()),
            "train/learning_rate": rate,
        }
