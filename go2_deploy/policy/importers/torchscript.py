"""Converts TorchScript to ONNX. Loading it can run code, so the file must be trusted."""

import contextlib
import io
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from go2_deploy.base.libraries import onnxruntime_module
from go2_deploy.errors import InputError

onnxruntime = onnxruntime_module()

OPSET = 17
_PARITY_STEPS, _MAX_RELATIVE_DIFFERENCE = 50, 1e-4


class _Stateless(nn.Module):
    """legged_gym's and Isaac Lab's recurrent exports keep their state in buffers. ONNX needs it in the open."""

    def __init__(self, script: torch.jit.ScriptModule, stored: nn.Module) -> None:
        super().__init__()
        weights = stored.state_dict()
        kind = nn.LSTM if stored.original_name == "LSTM" else nn.GRU
        layers = sum(name.startswith("weight_ih") for name in weights)
        self.rnn = kind(weights["weight_ih_l0"].shape[1], weights["weight_hh_l0"].shape[1], layers)
        self.rnn.load_state_dict(weights)
        self.normalizer, self.actor = getattr(script, "normalizer", nn.Identity()), script.actor
        self.states = ["h", "c"] if kind is nn.LSTM else ["h"]

    def forward(self, observation: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        features, after = self.rnn(self.normalizer(observation)[None], state if len(state) > 1 else state[0])
        return self.actor(features[0]), *(after if len(state) > 1 else [after])


def _attributes(script: torch.jit.ScriptModule) -> dict[str, Tensor]:
    """Copies of the tensors that its code reads or writes, by their paths."""
    names = sorted(set(re.findall(r'etAttr\[name="(\w+)"\]', str(script.inlined_graph))))
    found = (
        (f"{path}.{name}".lstrip("."), getattr(module, name, None))
        for path, module in script.named_modules()
        for name in names
    )
    return {path: value.clone() for path, value in found if isinstance(value, Tensor)}


class _Holder(nn.Module):
    def __init__(self, script: torch.jit.ScriptModule) -> None:
        super().__init__()
        self.inner = script


def _opened(script: torch.jit.ScriptModule, example: Tensor) -> tuple[nn.Module, dict[str, Tensor]]:
    """With each tensor that a call changes, such as a history, as an input and an output."""
    before, result = _attributes(script), script(torch.ones_like(example))
    script(2 * torch.ones_like(example))
    kept = [path for path, value in _attributes(script).items() if not torch.equal(value, before[path])]
    if not kept and isinstance(result, Tensor):
        return script, {}
    states = [f"state{number}" for number in range(len(kept))]
    lines = [
        f"def forward(self, {', '.join(f'{name}: Tensor' for name in ['obs', *states])}):",
        *(f"self.inner.{path} = {name}.clone()" for path, name in zip(kept, states, strict=True)),
        "action = self.inner(obs)" + ("" if isinstance(result, Tensor) else "[0]"),
        f"return {', '.join(['action', *(f'self.inner.{path}' for path in kept)])}",
    ]
    holder = torch.jit.script(_Holder(script))
    holder.define("\n    ".join(lines) + "\n")
    return holder.eval(), {path.replace(".", "_"): torch.zeros_like(before[path]) for path in kept}


def _export(script: torch.jit.ScriptModule, size: int) -> tuple[bytes, dict[str, Tensor]]:
    """The model, and its initial state by name."""
    stored = next((child for child in script.children() if child.original_name in ("LSTM", "GRU")), None)
    example, buffer = torch.zeros(1, size), io.BytesIO()
    if stored is None:
        module, state = _opened(script, example)
    else:
        stateless = _Stateless(script, stored).eval()
        state = {name: torch.zeros(stateless.rnn.num_layers, 1, stateless.rnn.hidden_size) for name in stateless.states}
        module = torch.jit.trace(stateless, (example, *state.values()))
    torch.onnx.export(
        module,
        (example, *state.values()),
        buffer,  # type: ignore[arg-type]
        input_names=["obs", *(f"{name}_in" for name in state)],
        output_names=["actions", *(f"{name}_out" for name in state)],
        opset_version=OPSET,
        dynamo=False,
    )
    return buffer.getvalue(), state


def _largest_difference(script: torch.jit.ScriptModule, onnx: bytes, state: dict[str, Tensor], size: int) -> float:
    """The worst difference from the original model over a sequence. It is relative for actions beyond 1."""
    session = onnxruntime.InferenceSession(onnx, providers=["CPUExecutionProvider"])
    memory, worst = {f"{name}_in": value.numpy() for name, value in state.items()}, 0.0
    for observation in np.random.default_rng(0).normal(0, 0.5, (_PARITY_STEPS, 1, size)).astype(np.float32):
        result = script(torch.from_numpy(observation))
        expected = (result if isinstance(result, Tensor) else result[0]).numpy()
        actions, *after = session.run(None, {"obs": observation} | memory)
        memory = dict(zip(memory, after, strict=True))
        worst = max(
            worst, float(np.nan_to_num(np.abs(actions - expected) / np.maximum(np.abs(expected), 1), nan=np.inf).max())
        )
    return worst


def _load(path: Path, content: bytes) -> torch.jit.ScriptModule:
    try:
        return torch.jit.load(io.BytesIO(content), map_location="cpu").eval()
    except RuntimeError:
        raise InputError(
            f"{path}: not TorchScript. It may be truncated, or a training checkpoint: export the policy first."
        ) from None


@torch.no_grad()
def input_size(path: Path, content: bytes, sizes: Iterable[int]) -> int | None:
    """The first of these that the model takes. TorchScript does not record it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for size in sizes:
            with contextlib.suppress(RuntimeError, torch.jit.Error):
                _load(path, content)(torch.zeros(1, size))
                return size
    return None


@torch.no_grad()
def convert(path: Path, content: bytes, size: int) -> tuple[bytes, float]:
    """The ONNX model for an observation of `size` values, and how far it is from the original."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # TorchScript and its exporter are deprecated
        script, original = _load(path, content), _load(path, content)
        try:
            onnx, state = _export(script, size)
            difference = _largest_difference(original, onnx, state, size)
        except Exception as error:  # PyTorch and ONNX Runtime share no other base class
            cause = str(error).strip().splitlines()[-1]
            raise InputError(
                f"{path}: it does not convert with the {size} observation values described: {cause}"
            ) from None
    if difference > _MAX_RELATIVE_DIFFERENCE:
        raise InputError(
            f"{path}: its ONNX conversion differs by {difference:.2g}. It may keep state that does not start at zero; "
            "export ONNX from the trainer."
        )
    return onnx, difference
