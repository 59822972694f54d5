"""What a checkpoint's weights mean beyond its recipe, as plain data: the fixed contract, and its networks' layers."""

from typing import Any

import numpy as np
import torch

from go2_deploy.train import contract
from go2_deploy.train.algorithms.networks import ACTORS, Critic
from go2_deploy.train.stage import ActorKind

_FIGURES = (
    *("period_s", "action_delay_s", "still_below", "history", "action_clip", "torque_limit_nm", "default_pose_rad"),
    *("swing_height_m", "lift_rad_per_m"),
)


def current_contract() -> dict[str, Any]:
    return {name: np.asarray(getattr(contract, name.upper())).tolist() for name in _FIGURES} | {
        "proprio_terms": [[name, *sizing] for name, sizing in contract.PROPRIO_TERMS.items()],
        "map": contract.MAP.model_dump(mode="json", exclude_defaults=True),
    }


def _layers(network: torch.nn.Module) -> str:
    leaves = [
        each for each in network.modules() if type(each).__module__.startswith("torch") and not [*each.children()]
    ]
    shapes = ("x".join(map(str, next(each.parameters(), torch.zeros(())).shape)) for each in leaves)
    return ", ".join(f"{type(each).__name__} {shape}".strip() for each, shape in zip(leaves, shapes, strict=True))


def current_architecture(actor: ActorKind, policy: contract.Contract) -> dict[str, str]:
    with torch.random.fork_rng():  # the first weights are drawn at random, which must not change a training
        layers = "its bundle's" if actor == "bundle" else _layers(ACTORS[actor](policy))
        return {"actor": layers, "critic": _layers(Critic(policy))}
