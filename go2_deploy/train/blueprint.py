"""What a checkpoint's weights mean, as plain data: the policy's contract, and its networks' layers."""

import functools
from typing import Any, Literal

import numpy as np
import torch

from go2_deploy.train import contract
from go2_deploy.train.networks import ACTORS, Critic
from go2_deploy.train.recipe import ActorKind

_FIGURES = (
    *("period_s", "action_delay_s", "gait_period_s", "still_below", "history", "kp", "kd", "action_scale"),
    *("action_clip", "torque_limit_nm", "default_pose_rad", "command_low", "command_high", "swing_height_m"),
    *("swing_sign", "lift_rad_per_m"),
)


def current_contract() -> dict[str, Any]:
    return {name: np.asarray(getattr(contract, name.upper())).tolist() for name in _FIGURES} | {
        "proprio_terms": [[name, *sizing] for name, sizing in contract.PROPRIO_TERMS.items()],
        "map": contract.MAP.model_dump(mode="json", exclude_defaults=True),
    }


@functools.cache
def _layers(kind: ActorKind | Literal["critic"]) -> str:
    network = Critic if kind == "critic" else ACTORS[kind]
    with torch.random.fork_rng():  # its first weights are drawn at random, which must not change a training
        leaves = [each for each in network().modules() if not any(True for _ in each.children())]
    shapes = ("x".join(map(str, next(each.parameters(), torch.zeros(())).shape)) for each in leaves)
    names = (f"{type(each).__name__} {shape}".strip() for each, shape in zip(leaves, shapes, strict=True))
    return ", ".join(name for name in names if not name.startswith("_"))


def current_architecture(actor: ActorKind) -> dict[str, str]:
    return {"actor": _layers(actor), "critic": _layers("critic")}
