"""The forms that a network comes in, and how each becomes one ONNX model for the observation that is described."""

import importlib
import io
import math
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from go2_deploy.errors import InputError, SetupError, warn
from go2_deploy.policy.description import Input
from go2_deploy.policy.importers import layout, mjlab, onnx_graphs, source, tensors
from go2_deploy.policy.importers.draft import Draft, Flags
from go2_deploy.policy.model_file import ModelFile, read_model, read_model_bytes

Fitted = tuple[ModelFile, list[Input]]


def _with_pytorch(module: str, path: Path) -> ModuleType:
    try:
        return importlib.import_module(f"{__package__}.{module}")
    except ModuleNotFoundError:
        raise SetupError(
            f"{path}: reading it needs PyTorch. Run `make install-train`, or install the 'train' extra."
        ) from None


def _size(model: ModelFile, name: str) -> int:
    return math.prod(size or 1 for size in model.inputs[name])


def _arrangements(inputs: list[Input]) -> list[list[Input]]:
    """One observation with a history also serves a model that takes the newest frame apart."""
    if len(inputs) > 1 or all(term.frames == 1 for term in inputs[0].terms):
        return [inputs]
    newest = layout.newest_frame(inputs[0])
    return [inputs, [newest, *inputs], [*inputs, newest]]


class Network:
    """An ONNX file. The other forms are converted to one."""

    def __init__(self, model: ModelFile) -> None:
        self.model = model

    def input_names(self) -> list[str]:
        return list(self.model.inputs)

    def input_size(self, flags: Flags, usual: Iterable[int]) -> int | None:
        """Of the observation, with all its history."""
        return max(_size(self.model, name) for name in tensors.observed(self.model, flags))

    def add_to(self, draft: Draft, flags: Flags) -> None:
        """What the file itself has to say."""
        if flags.activation:
            warn(f"--activation has no effect, since {self.model.path} is no training checkpoint, and has its own.")

    def fitted(self, inputs: list[Input], draft: Draft, flags: Flags) -> Fitted:
        """With the inputs in the model's order. Where nothing fits, the bundle's own check says why."""
        sizes = [_size(self.model, name) for name in tensors.observed(self.model, flags)]
        fitting = (each for each in _arrangements(inputs) if [observed.size for observed in each] == sizes)
        return self.model, next(fitting, inputs)


class _TorchScript(Network):
    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._script = _with_pytorch("torchscript", model.path).Script(model.path, model.content)
        self._converted: dict[object, tuple[int, ModelFile, float]] = {}

    def input_names(self) -> list[str]:
        return list(self._script.argument_names)

    def input_size(self, flags: Flags, usual: Iterable[int]) -> int | None:
        """It is found only among the `usual` ones."""
        size: int | None = self._script.input_size(usual)
        return size

    def _named(self, inputs: list[Input]) -> list[Input]:
        names = self.input_names()
        by_name = {each.name: each for each in inputs}
        if len(inputs) > 1 and by_name.keys() == set(names):
            return [by_name[name] for name in names]
        if len(inputs) == 1 or len(inputs) > len(names):
            names = ["obs", *(f"obs{number}" for number in range(1, len(inputs)))]
        return [each.model_copy(update={"name": name}) for each, name in zip(inputs, names, strict=False)]

    def fitted(self, inputs: list[Input], draft: Draft, flags: Flags) -> Fitted:
        arrangements = [self._named(each) for each in _arrangements(inputs)]
        key = len(arrangements), *(each.size for each in inputs)
        if key not in self._converted:
            chosen = next((i for i, each in enumerate(arrangements) if self._script.takes(each)), None)
            if chosen is None:
                raise self._script.refusal(inputs)
            model, difference = self._script.convert(arrangements[chosen])
            self._converted[key] = chosen, model, difference
        chosen, model, difference = self._converted[key]
        draft.notes.append(f"Converted from TorchScript; the two differ by at most {difference:.1e}.")
        return model, arrangements[chosen]


class _Checkpoint(Network):
    def __init__(self, model: ModelFile) -> None:
        self._agent = source.find_agent(model.path)
        self._checkpoint = _with_pytorch("rsl_rl", model.path).Checkpoint(model.path, model.content, self._agent)
        self._converted: dict[object, ModelFile] = {}
        super().__init__(replace(model, metadata=_metadata_of_run(model.path)))

    def input_size(self, flags: Flags, usual: Iterable[int]) -> int | None:
        return int(self._checkpoint.input_size)

    def add_to(self, draft: Draft, flags: Flags) -> None:
        draft.unread += self._checkpoint.unread
        draft.files |= self._checkpoint.unread

    def _activation(self, draft: Draft, flags: Flags) -> tuple[str, str]:
        """And where it was given."""
        for name, where in (
            (flags.activation, "--activation"),
            (self._checkpoint.activation, str(self._agent)),
            (draft.stock_activation, f"the {draft.kind}"),
        ):
            if name:
                return name.lower(), where
        raise InputError(
            f"{self.model.path}: a checkpoint does not record its activation function, and no params/agent.yaml "
            "gives it. Give --activation. rsl_rl's default is elu."
        )

    def fitted(self, inputs: list[Input], draft: Draft, flags: Flags) -> Fitted:
        activation, where = self._activation(draft, flags)
        key = (activation, draft.joint_count)
        if key not in self._converted:
            content = self._checkpoint.to_onnx(activation, where, draft.joint_count)
            self._converted[key] = read_model(self.model.path, content)
        draft.notes.append(
            f"Rebuilt the actor: {self._checkpoint.summary}, with the activation {activation} from {where}."
        )
        return self._converted[key], inputs


def _metadata_of_run(checkpoint: Path) -> dict[str, str]:
    """mjlab describes a run only in the ONNX file that it writes beside the checkpoints."""
    for path in sorted(checkpoint.parent.glob("[!.]*.onnx"))[:1]:
        try:
            export = onnx_graphs.read_whole(path)
        except InputError:  # it was not asked for
            break
        if mjlab.describes_itself(export):
            return export.metadata
    return {}


def _is_torchscript(content: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return any(name.endswith("/constants.pkl") for name in archive.namelist())
    except zipfile.BadZipFile:
        return False


def read_network(path: Path, may_run_code: bool = True) -> Network:
    if path.suffix.lower() not in source.PYTORCH_SUFFIXES:
        return Network(onnx_graphs.read_whole(path))
    model = ModelFile(path, read_model_bytes(path), {}, {}, {})
    if not _is_torchscript(model.content):
        return _Checkpoint(model)
    if not may_run_code:
        raise InputError(
            f"{path}: it is named as a checkpoint, but is TorchScript, which can run code. "
            "If you trust it, give it with --model."
        )
    return _TorchScript(model)


def chained(encoder: Network, policy: Network, observed: Input, draft: Draft, flags: Flags) -> ModelFile:
    """The encoder takes the whole observation. The policy takes its newest frame, and then the encoder's output."""
    ages = [age for term, age in observed.pieces() for _ in range(term.size)]
    newest = [index for index, age in enumerate(ages) if age == min(ages)]
    first, _ = encoder.fitted([observed], draft, flags)
    size = len(newest) + sum(shape[-1] or 0 for shape in first.outputs.values())
    features = Input.model_validate({"name": "obs", "terms": [{"term": "external", "name": "features", "size": size}]})
    second, _ = policy.fitted([features], draft, flags)
    draft.notes.append(f"Chained {first.path}: the policy is taken to get the newest frame, and then its output.")
    return onnx_graphs.chained(first, second, observed.size, newest)
