"""Converts TorchScript to ONNX. Loading it can run code, so the file must be trusted."""

import contextlib
import io
import itertools
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from go2_deploy.base.libraries import onnxruntime_module
from go2_deploy.errors import InputError
from go2_deploy.policy.description import Input
from go2_deploy.policy.importers.torch_export import Recurrent, to_onnx
from go2_deploy.policy.model_file import ModelFile, read_model

_PARITY_STEPS = 50
_MAX_RELATIVE_DIFFERENCE = 1e-4
_FAILURES = (RuntimeError, IndexError, torch.jit.Error)

Shape = tuple[int, ...]


@dataclass(frozen=True)
class _Argument:
    name: str
    members: int
    """Of a tuple. It is 0 for a tensor."""
    is_optional: bool


@dataclass(frozen=True)
class _Call:
    """A way to call a model that works: with observations, and then with the state that it gave back last time."""

    arguments: list[_Argument]
    observed: list[Shape]
    state: list[Shape]
    results: list[str]
    """Where the action and each state are in the result, as subscripts."""


def _arguments(script: torch.jit.ScriptModule) -> list[_Argument]:
    found = []
    for argument in script.forward.schema.arguments[1:]:  # type: ignore[attr-defined]
        kind = argument.type.getElementType() if argument.type.kind() == "OptionalType" else argument.type
        if "Tensor" in str(kind) or not argument.has_default_value():
            members = len(kind.elements()) if kind.kind() == "TupleType" else 0
            found.append(_Argument(argument.name, members, argument.has_default_value()))
    return found


def _grouped(arguments: list[_Argument], values: Iterable[Any]) -> dict[str, Any]:
    rest = iter(values)
    return {each.name: tuple(itertools.islice(rest, each.members)) or next(rest) for each in arguments}


def _tensors(result: object, subscript: str = "") -> dict[str, Tensor]:
    """By their subscripts."""
    if isinstance(result, Tensor):
        return {subscript: result}
    members = enumerate(result) if isinstance(result, (tuple, list)) else ()
    return {key: each for i, member in members for key, each in _tensors(member, f"{subscript}[{i}]").items()}


def _shapes(observed: Input) -> list[Shape]:
    """A history may come flat, or with a row for each frame."""
    frames = observed.terms[0].frames
    has_rows = frames > 1 and observed.history_grouping == "frame"
    return [(1, observed.size), *[(1, frames, observed.size // frames)] * has_rows]


def _state_shapes(script: torch.jit.ScriptModule) -> list[Shape]:
    weights = {name: each for name, each in script.state_dict().items() if "weight_hh" in name}
    sizes = dict.fromkeys(each.shape[1] for each in weights.values())
    return [shape for size in sizes for shape in ((len(weights), 1, size), (1, size))] or [()]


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


def _opened(script: torch.jit.ScriptModule, call: _Call) -> tuple[nn.Module, dict[str, Tensor]]:
    """With each tensor that a call changes, such as a history, as an input and an output. And the initial state."""
    shapes = [*call.observed, *call.state]
    before = _attributes(script)
    for value in (1.0, 2.0):
        script(**_grouped(call.arguments, (torch.full(shape, value) for shape in shapes)))
    kept = [path for path, value in _attributes(script).items() if not torch.equal(value, before[path])]
    if not kept and call.results == [""] and len(shapes) == 1:
        return script, {}
    given = [f"given{number}" for number in range(len(shapes))]
    states = [f"state{number}" for number in range(len(kept))]
    passed = [
        f"{name}=({', '.join(value)},)" if isinstance(value, tuple) else f"{name}={value}"
        for name, value in _grouped(call.arguments, given).items()
    ]
    results = [*(f"result{subscript}" for subscript in call.results), *(f"self.inner.{path}" for path in kept)]
    lines = [
        f"def forward(self, {', '.join(f'{name}: Tensor' for name in [*given, *states])}):",
        *(f"self.inner.{path} = {name}.clone()" for path, name in zip(kept, states, strict=True)),
        f"result = self.inner({', '.join(passed)})",
        f"return {', '.join(results)}",
    ]
    holder = torch.jit.script(_Holder(script))
    holder.define("\n    ".join(lines) + "\n")
    start = {f"state{number}": torch.zeros(shape) for number, shape in enumerate(call.state)}
    return holder.eval(), start | {path.replace(".", "_"): torch.zeros_like(before[path]) for path in kept}


def _children(script: torch.jit.ScriptModule, *names: str) -> nn.Sequential:
    return nn.Sequential(*(getattr(script, name) for name in names if hasattr(script, name)))


def _export(script: torch.jit.ScriptModule, call: _Call, names: list[str]) -> bytes:
    observations = {name: torch.zeros(shape) for name, shape in zip(names, call.observed, strict=True)}
    stored = next((child for child in script.children() if child.original_name in ("LSTM", "GRU")), None)
    if stored is None or len(call.arguments) > 1 or not (hasattr(script, "actor") or hasattr(script, "mlp")):
        module, state = _opened(script, call)
        return to_onnx(module, observations, state)
    # The recurrent exports of legged_gym, Isaac Lab and rsl_rl keep their state in buffers.
    before = _children(script, "normalizer", "obs_normalizer")
    after = _children(script, "actor", "mlp", "deterministic_output")
    recurrent = Recurrent(before, stored.state_dict(), after).eval()
    traced = torch.jit.trace(recurrent, (*observations.values(), *recurrent.start.values()))
    return to_onnx(traced, observations, recurrent.start)


def _largest_difference(script: torch.jit.ScriptModule, call: _Call, model: ModelFile) -> float:
    """The worst difference from the original model over a sequence. It is relative for actions beyond 1."""
    session = onnxruntime_module().InferenceSession(model.content, providers=["CPUExecutionProvider"])
    names = list(model.inputs)
    random = np.random.default_rng(0)
    memory = [np.zeros(each.shape, np.float32) for each in session.get_inputs()[len(call.observed) :]]
    state = [torch.zeros(shape) for shape in call.state]
    worst = 0.0
    for _ in range(_PARITY_STEPS):
        observations = [random.normal(0, 0.5, shape).astype(np.float32) for shape in call.observed]
        result = _tensors(script(**_grouped(call.arguments, [*map(torch.tensor, observations), *state])))
        action, *state = (result[subscript] for subscript in call.results)
        converted, *memory = session.run(None, dict(zip(names, [*observations, *memory], strict=True)))
        relative = np.abs(converted - action.numpy()) / np.maximum(np.abs(action.numpy()), 1)
        worst = max(worst, float(np.nan_to_num(relative, nan=np.inf).max()))
    return worst


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # TorchScript is deprecated
        yield


def _last_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[-1]


class Script:
    def __init__(self, path: Path, content: bytes) -> None:
        self._path = path
        self._content = content
        self._failure = ""
        with _quietly():
            self._probed = self._load()
        self._keeps_state = "SetAttr" in str(self._probed.inlined_graph)
        self._arguments = _arguments(self._probed)
        self.argument_names = [each.name for each in self._arguments if not each.is_optional]

    def _load(self) -> torch.jit.ScriptModule:
        try:
            script = torch.jit.load(io.BytesIO(self._content), map_location="cpu").eval()
        except RuntimeError as error:
            raise InputError(f"{self._path}: this TorchScript does not load: {_last_line(error)}") from None
        if not hasattr(script, "forward"):
            raise InputError(f"{self._path}: this TorchScript has no forward(), so nothing says what to call")
        return script

    def _tried(self, arguments: list[_Argument], observed: list[Shape], state: list[Shape]) -> _Call | None:
        try:
            result = _tensors(self._probed(**_grouped(arguments, map(torch.zeros, [*observed, *state]))))
        except _FAILURES as error:
            self._failure = self._failure or _last_line(error)
            if self._keeps_state:  # which may now have the wrong shape
                self._probed = self._load()
            return None
        subscripts = list(result)
        returned = [subscript for subscript in subscripts[1:] if tuple(result[subscript].shape) in state]
        if not subscripts or len(returned) != len(state):
            return None
        if result[subscripts[0]].squeeze().dim() != 1:  # it took a history's rows for a batch of robots
            return None
        return _Call(arguments, observed, state, [subscripts[0], *returned])

    def _call(self, observed: Sequence[list[Shape]]) -> _Call | None:
        """TorchScript records no shapes, so each one that an observation may have is tried."""
        for arguments in (self._arguments, [each for each in self._arguments if not each.is_optional]):
            states = sum(each.members or 1 for each in arguments) - len(observed)
            for shapes in itertools.product(*observed) if states >= 0 else ():
                for state in _state_shapes(self._probed)[: None if states else 1]:
                    call = self._tried(arguments, list(shapes), [state] * states)
                    if call:
                        return call
        return None

    def input_size(self, sizes: Iterable[int]) -> int | None:
        """The first of these that the model takes."""
        with _quietly():
            return next((size for size in sizes if self._call([[(1, size)]])), None)

    def takes(self, inputs: Sequence[Input]) -> bool:
        with _quietly():
            return self._call([_shapes(each) for each in inputs]) is not None

    def refusal(self, inputs: Sequence[Input]) -> InputError:
        sizes = " and ".join(str(each.size) for each in inputs)
        if len(self.argument_names) == len(inputs):
            return InputError(
                f"{self._path}: it does not run with the {sizes} observation values described: "
                f"{self._failure or 'it gives no tensor'}. --terms and --history state another layout."
            )
        return InputError(
            f"{self._path}: it takes the inputs {', '.join(self.argument_names)}, and the {sizes} values described do "
            "not fill them. If one is a history, give --history. Or give each its own --terms, with / between them."
        )

    def convert(self, inputs: Sequence[Input]) -> tuple[ModelFile, float]:
        """The ONNX model, whose inputs are named as these are, and how far it is from the original."""
        with _quietly():
            call = self._call([_shapes(each) for each in inputs])
            if call is None:
                raise self.refusal(inputs)
            try:
                model = read_model(self._path, _export(self._load(), call, [each.name for each in inputs]))
                difference = _largest_difference(self._load(), call, model)
            except Exception as error:  # PyTorch and ONNX Runtime share no other base class
                raise InputError(
                    f"{self._path}: it runs, but does not convert to ONNX: {_last_line(error)}. "
                    "Export ONNX from the trainer."
                ) from None
        if difference > _MAX_RELATIVE_DIFFERENCE:
            raise InputError(
                f"{self._path}: its ONNX conversion differs by {difference:.2g}. "
                "It may keep state that does not start at zero; export ONNX from the trainer."
            )
        return model, difference
