"""Rebuilds the actor of rsl_rl's `model_N.pt`, from its version 1 to 6."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from go2_deploy.errors import InputError, choices_hint
from go2_deploy.policy.importers.checkpoint_file import read_checkpoint
from go2_deploy.policy.importers.draft import Section, unread
from go2_deploy.policy.importers.managers import last_name
from go2_deploy.policy.importers.tagged_yaml import read_tagged
from go2_deploy.policy.importers.torch_export import Recurrent, to_onnx
from go2_deploy.policy.importers.unsupported import require_no_camera
from go2_deploy.policy.model_file import MAX_MODEL_BYTES

Weights = dict[str, Tensor]

ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "elu": nn.ELU,
    "selu": nn.SELU,
    "relu": nn.ReLU,
    "celu": nn.CELU,
    "lrelu": nn.LeakyReLU,
    "tanh": nn.Tanh,
    "sigmoid": nn.Sigmoid,
    "softplus": nn.Softplus,
    "gelu": nn.GELU,
    "swish": nn.SiLU,
    "mish": nn.Mish,
    "identity": nn.Identity,
}
_NORMALISER_EPSILON = 0.01
_HOLDERS = ("student_state_dict", "actor_state_dict", "model_state_dict")
_OLD_NORMALISER = "obs_norm_state_dict"
_PARTS = {
    "layers": r"(?:actor|student|mlp)\.(\d+\.(?:weight|bias))",
    "memory": r"(?:memory_[as]|rnn)\.rnn\.((?:weight|bias)_[ih]h_l\d+)",
    "normaliser": r"(?:actor_|student_)?obs_normalizer\.(_mean|_std|_var|count)",
    "noise": r"(?:distribution\.)?((?:log_)?std)(?:_param)?",
    "squash": r"distribution\.(range_scale|range_offset)",
}
_ONLY_FOR_TRAINING = (
    r"critic|teacher|optimizer|scheduler|discriminator|^(memory_[ct]|iter|infos|log_alpha)$"
    r"|^(rnd|amp|return|reward|privileged_obs_norm)_"
)
_CLASSES = "ActorCritic ActorCriticRecurrent StudentTeacher StudentTeacherRecurrent MLPModel RNNModel"
_GAUSSIANS = ("GaussianDistribution", "HeteroscedasticGaussianDistribution", "SquashedGaussianDistribution")
_BETA = "BetaDistribution"
_SETTLED = (
    r"class_name|activation|distribution_cfg|stochastic|.*(dims|std|std_type|normalization)|(rnn|teacher|critic)_.*"
)
"""The keys of the actor's settings that are applied, are plain from the weights, or matter only in training."""


class _Normaliser(nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.mean = weights["_mean"]
        self.spread = weights["_std"] + _NORMALISER_EPSILON

    def forward(self, observation: Tensor) -> Tensor:
        return (observation - self.mean) / self.spread


class _Mean(nn.Module):
    """Of the distribution whose two parameters for each joint the last layer gives."""

    def __init__(self, squash: Weights, beta_range: tuple[float, float] | None) -> None:
        super().__init__()
        self.squash = squash
        self.beta_range = beta_range

    def forward(self, parameters: Tensor) -> Tensor:
        first, second = parameters.chunk(2, dim=1)
        if self.squash:
            return self.squash["range_offset"] + self.squash["range_scale"] * torch.tanh(first)
        if self.beta_range:
            low, high = self.beta_range
            alpha = nn.functional.softplus(first) + 1
            beta = nn.functional.softplus(second) + 1
            return low + (high - low) * alpha / (alpha + beta)
        return first


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0])
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer


def _section(value: object) -> Section:
    return value if isinstance(value, dict) else {}


class Checkpoint:
    """`agent` is the learner's settings, if the run kept them."""

    def __init__(self, path: Path, content: bytes, agent: Path | None) -> None:
        self._path = path
        self._agent_path = agent
        self._agent = read_tagged(agent) if agent else {}
        self._parts: dict[str, Weights] = {part: {} for part in _PARTS}
        self.unread: dict[str, Path] = {}
        """What could change how the policy behaves and is not applied, with its file."""
        self._sort(read_checkpoint(path, content))
        self._read_settings()

    def _sort(self, stored: dict[str, Any]) -> None:
        if {"launches", "transitions"} <= stored.keys():
            raise InputError(f"{self._path}: it is a checkpoint of `go2 train`, which writes its own bundles")
        holder = next((key for key in _HOLDERS if isinstance(stored.get(key), dict)), None)
        tensors = stored[holder] if holder else stored  # a bare state dict will do too
        named = {str(key): value for key, value in tensors.items()}
        named |= {f"obs_normalizer.{key}": value for key, value in _section(stored.get(_OLD_NORMALISER)).items()}
        others = [key for key in stored if key not in (holder, _OLD_NORMALISER)] if holder else []
        for name, value in named.items():
            part = next((part for part, pattern in _PARTS.items() if re.fullmatch(pattern, name)), None)
            if part and isinstance(value, Tensor):
                self._parts[part][re.sub(_PARTS[part], r"\1", name)] = value
            else:
                others.append(re.sub(r"^((?:actor|student|mlp)\.[^.]+|[^.]+).*", r"\1", name))
        others = [name for name in dict.fromkeys(others) if not re.search(_ONLY_FOR_TRAINING, name)]
        require_no_camera(others, self._path)
        if not self._parts["layers"]:
            raise InputError(
                f"{self._path}: it is a training checkpoint, but its actor is not one of rsl_rl's plain or recurrent "
                f"ones. It has {', '.join(others[:6]) or 'no weights'}. Export it from its trainer, and import that."
            )
        self.unread |= dict.fromkeys(others, self._path)
        self._is_per_model = holder in _HOLDERS[:2]
        self._require_sound()

    def _require_sound(self) -> None:
        if sum(each.numel() for part in self._parts.values() for each in part.values()) * 4 > MAX_MODEL_BYTES:
            raise InputError(f"{self._path}: its actor is beyond the limit of {MAX_MODEL_BYTES // 2**20} MiB")
        for name, part in self._parts.items():
            part |= {key: value.detach().float() for key, value in part.items()}
            if name != "noise" and not all(value.isfinite().all() for value in part.values()):
                raise InputError(
                    f"{self._path}: its weights are not finite, so training diverged. Give an earlier one."
                )

    def _read_settings(self) -> None:
        key = next((key for key in ("student", "actor", "policy") if _section(self._agent.get(key))), "policy")
        self._settings = _section(self._agent.get(key))
        self._distribution = _section(self._settings.get("distribution_cfg"))
        if not self._agent_path:
            return
        left = unread(self._settings, [each for each in self._settings if re.fullmatch(_SETTLED, str(each))], f"{key}.")
        if last_name(self._settings.get("class_name") or "MLPModel") not in _CLASSES.split():
            left.append(f"{key}.class_name")
        if last_name(self._distribution.get("class_name") or _BETA) not in (*_GAUSSIANS, _BETA):
            left.append(f"{key}.distribution_cfg")
        self.unread |= dict.fromkeys(left, self._agent_path)
        switches = [self._settings.get(f"{prefix}obs_normalization") for prefix in ("", "actor_", "student_")]
        stated = [each for each in (*switches, self._agent.get("empirical_normalization")) if isinstance(each, bool)]
        if stated and all(stated[:1] + stated[-1:]) and not self._parts["normaliser"]:
            raise InputError(
                f"{self._path}: it has no observation normaliser, and {self._agent_path} says that it was trained "
                "with one. Are the two of the same run?"
            )

    @property
    def activation(self) -> str | None:
        """The checkpoint itself does not say."""
        stated = str(self._settings.get("activation") or "").lower()
        return {"crelu": "celu"}.get(stated, stated) or None

    @property
    def input_size(self) -> int:
        layers = self._parts["layers"]
        first = self._parts["memory"].get("weight_ih_l0", layers.get("0.weight"))
        return 0 if first is None else first.shape[-1]

    @property
    def summary(self) -> str:
        memory = ["a recurrent layer"] * bool(self._parts["memory"])
        normaliser = ["the observation normaliser"] * bool(self._parts["normaliser"])
        return ", ".join([*normaliser, *memory, f"{len(self._parts['layers']) // 2} layers"])

    def _mean(self) -> _Mean:
        kind = last_name(self._distribution.get("class_name") or "")
        if self._is_per_model and not (kind or self._parts["squash"] or self._settings.get("state_dependent_std")):
            raise InputError(
                f"{self._path}: its actor gives two values for each joint, and only the run's params/agent.yaml "
                "says of which distribution. Put that beside it."
            )
        low, high = self._distribution.get("action_range") or (-1, 1)
        return _Mean(self._parts["squash"], (low, high) if kind == _BETA else None)

    def _layers(self, activation: str, joint_count: int) -> nn.Sequential:
        weights = self._parts["layers"]
        places = sorted({int(name.partition(".")[0]) for name in weights})
        if places != list(range(0, 2 * len(places), 2)) or any(weights[f"{i}.weight"].dim() != 2 for i in places):
            raise ValueError("it has other layers than linear ones with an activation between them")
        network = nn.Sequential()
        for place in places:
            network.extend([ACTIVATIONS[activation]()] * (place > 0))
            network.append(_linear(weights[f"{place}.weight"], weights[f"{place}.bias"]))
        if len(weights[f"{places[-1]}.bias"]) == 2 * joint_count and not self._parts["noise"]:
            network.append(self._mean())
        return network

    def to_onnx(self, activation: str, source: Path | str, joint_count: int) -> bytes:
        """`source` is where the activation was given."""
        if activation not in ACTIVATIONS:
            raise InputError(
                f"{source}: the activation '{activation}' is not known. {choices_hint(activation, ACTIVATIONS)}"
            )
        try:
            normaliser = _Normaliser(self._parts["normaliser"]) if self._parts["normaliser"] else nn.Identity()
            layers = self._layers(activation, joint_count)
            observation = {"obs": torch.zeros(1, self.input_size)}
            if not self._parts["memory"]:
                return to_onnx(nn.Sequential(normaliser, layers), observation, {})
            recurrent = Recurrent(normaliser, self._parts["memory"], layers)
            return to_onnx(recurrent, observation, recurrent.start)
        except (KeyError, ValueError, TypeError, RuntimeError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else " ".join(str(error).split())
            raise InputError(
                f"{self._path}: its actor is not built as rsl_rl's is: {cause}. "
                "Export it from its trainer, and import that."
            ) from None
