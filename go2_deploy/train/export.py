"""Writes a trained actor as an ordinary bundle, after checking ONNX against PyTorch."""

import copy
import hashlib
import io
import json
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from go2_deploy import _core
from go2_deploy.base.arrays import Floats
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.errors import Go2Error, warn
from go2_deploy.policy import bundle
from go2_deploy.policy.description import Description
from go2_deploy.policy.model_file import read_model
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.train.algorithms import onnx_network
from go2_deploy.train.algorithms.networks import ACTORS, Actor, Borrowed
from go2_deploy.train.algorithms.rollout import Collector
from go2_deploy.train.borrowed import BorrowedContract
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.contract import Contract
from go2_deploy.train.describing import describe
from go2_deploy.train.env.environment import Env
from go2_deploy.train.stage import ActorKind
from go2_deploy.train.world import World

OPSET = 17
IR_VERSION = 9
MAX_DIFFERENCE = 3e-6
_PARITY_STEPS = 200


class _OneStep(nn.Module):
    """The actor for one robot and one tick: its inputs, then its memory if it has one."""

    def __init__(self, actor: Actor) -> None:
        super().__init__()
        self.actor = actor

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        observation = {name: tensor[None] for name, tensor in zip(self.actor.inputs, tensors, strict=False)}
        action, memory, _ = self.actor(observation, tensors[-1], torch.zeros(1, 1, dtype=torch.bool))
        return (action[0], memory) if self.actor.memory_size else (action[0],)


class _SummedInParts(nn.Module):
    """A linear layer whose sums are short. ONNX Runtime adds in one long chain, which rounds by up to 3e-6."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        parts = max(count for count in range(1, 9) if layer.in_features % count == 0)
        self.weight = nn.Parameter(layer.weight.T.reshape(parts, -1, layer.out_features).contiguous())
        self.bias = layer.bias

    def forward(self, values: Tensor) -> Tensor:
        parts, length, _ = map(int, self.weight.shape)
        rows = values.reshape(-1, parts, length).transpose(0, 1)
        return ((rows @ self.weight).sum(0) + self.bias).reshape(*map(int, values.shape[:-1]), -1)


def _with_short_sums(actor: Actor) -> Actor:
    actor = copy.deepcopy(actor)
    for layers in [each for each in actor.modules() if isinstance(each, nn.Sequential)]:
        for index, layer in enumerate(layers):
            if isinstance(layer, nn.Linear):
                layers[index] = _SummedInParts(layer)
    return actor


@torch.no_grad()
def _to_onnx(actor: Actor, description: Description, example: list[Tensor]) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but needs no more packages
        torch.onnx.export(
            _OneStep(actor).eval(),
            tuple(example),
            buffer,  # type: ignore[arg-type]
            input_names=[*actor.inputs, *(m.input for m in description.memory)],
            output_names=[description.action_output, *(m.output for m in description.memory)],
            opset_version=OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    model.ir_version = IR_VERSION
    return bytes(model.SerializeToString())


@torch.no_grad()
def _largest_difference(actor: Actor, model: _core.ModelSpec, sequence: list[list[Tensor]]) -> float:
    """Each side feeds its own memory back, so that any error can build up."""
    runtime = _core.Model(onnxruntime_library(), model)
    step = _OneStep(actor)
    memory = torch.zeros(1, actor.memory_size)
    worst = 0.0
    runtime_memory: Floats = np.zeros(actor.memory_size, np.float32)
    for inputs in sequence:
        expected = torch.cat(step(*inputs, memory), dim=1)
        got = runtime.run(np.concatenate([*(tensor.numpy().ravel() for tensor in inputs), runtime_memory]))
        memory = expected[:, len(JOINTS) :]
        runtime_memory = got[len(JOINTS) :]
        worst = max(worst, float(np.nan_to_num(np.abs(got - expected[0].numpy()), nan=np.inf).max()))
    return worst


def _keep_edits(folder: Path, description: Description) -> None:
    """Each `go2 train` exports again, and the user may have tuned the last export by hand."""
    path = folder / bundle.DESCRIPTION_FILE
    if path.is_file() and path.read_bytes() != bundle.description_text(description).encode():
        warn(f"{path} differs from the new export's, and is kept as {bundle.keep_description(folder).name}.")


def _forms(actor: Actor, description: Description, example: list[Tensor]) -> Iterator[bytes]:
    """Ways to write the model, the best first."""
    if isinstance(actor, Borrowed):
        yield actor.network.to_onnx()
        return
    memory = [torch.zeros(1, actor.memory_size)] if actor.memory_size else []
    yield _to_onnx(actor, description, example + memory)
    yield _to_onnx(_with_short_sums(actor), description, example + memory)  # it takes half as long again to run


def _description(kind: ActorKind, policy: Contract, world: World, about: str, folder: Path) -> Description:
    if isinstance(policy, BorrowedContract):
        own = policy.bundle.description
        return own.model_copy(update={"about": about or f"{own.about} Trained further by go2_deploy.".strip()})
    description = describe(kind, policy, about or f"{ACTORS[kind].__doc__} Made by `go2 train`.", world.wake_speed)
    if kind == "student" and not description.fallback:
        warn(
            f"{folder} has no fallback, since the shipped 'blind' has other gains or another gait. "
            "Export a blind stage too, and name its folder in the setting controller.fallback."
        )
    return description


def export(state: Checkpoint, folder: Path, lineage: list[Checkpoint], about: str = "") -> float:
    """Returns the largest difference between ONNX and PyTorch, over a walk on the training terrain."""
    torch.set_float32_matmul_precision("highest")
    kind: ActorKind = state.settings["stage"]["actor"]
    policy = state.policy
    actor = ACTORS[kind](policy)
    actor.load_state_dict(state.actor)
    world = World.model_validate(state.settings["world"])
    env = Env(world, policy, 1, kind, seed=0, threads=1)
    steps = Collector(env, actor, None, state.levels).collect(_PARITY_STEPS, 0.0).steps
    sequence = [[steps[name][t] for name in actor.inputs] for t in range(_PARITY_STEPS)]

    description = _description(kind, policy, world, about, folder)
    allowed = MAX_DIFFERENCE
    if kind == "bundle":
        allowed = onnx_network.MAX_DIFFERENCE * max(float(steps["mean"].abs().max()), 1)
    for content in _forms(actor, description, sequence[0]):
        checked = bundle.assemble(folder, description, read_model(folder / bundle.MODEL_FILE, content))
        difference = _largest_difference(actor, checked.spec.model, sequence)
        if difference <= allowed:
            break
    else:
        raise Go2Error(f"{folder}: not written, since ONNX differs from PyTorch by {difference:.2g}")
    record = {
        "format": 1,
        "onnx_difference": difference,
        "onnx_sha256": hashlib.sha256(content).hexdigest(),
        "stages": [each.record() for each in lineage],
    }
    _keep_edits(folder, description)
    bundle.write_bundle(
        folder, description, content, {bundle.TRAINING_FILE: (json.dumps(record, indent=1) + "\n").encode()}
    )
    return difference
