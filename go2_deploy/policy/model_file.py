"""Reads an ONNX file, and accounts for every one of its tensors."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from go2_deploy import _core
from go2_deploy.base.libraries import onnxruntime_library, onnxruntime_module
from go2_deploy.errors import InputError, choices_hint
from go2_deploy.policy.description import Description
from go2_deploy.robots.catalogue import ROBOTS

MAX_MODEL_BYTES = 256 * 2**20

Shape = list[int | None]
"""None where the model leaves a size open."""


@dataclass(frozen=True)
class ModelFile:
    path: Path
    content: bytes
    inputs: dict[str, Shape]
    outputs: dict[str, Shape]
    metadata: dict[str, str]


def read_model_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_MODEL_BYTES // 2**20} MiB")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if content.startswith(b"version https://git-lfs"):
        raise InputError(f"{path}: this is a Git LFS pointer, not the model. Run `git lfs pull` where it came from.")
    return content


def _plain(error: Exception) -> str:
    return re.sub(r"^\[ONNXRuntimeError\] : \d+ : \w+ : ", "", " ".join(str(error).split()))


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"{path}: not an ONNX model that loads; it may be truncated. {_plain(error)}")


def _require_whole(path: Path, content: bytes) -> None:
    """ONNX Runtime would read any file that a tensor names."""
    if content[4:8] == b"ORTM":
        raise InputError(f"{path}: it is in ONNX Runtime's own format. Give the ONNX model that it was made from.")
    # A tensor names its file under this key. Without it, the controller's process need not load the onnx package.
    if b"location" not in content:
        return
    import onnx
    from google.protobuf.message import DecodeError

    from go2_deploy.policy.external_data import external_tensors

    try:
        model = onnx.load_from_string(content)
    except DecodeError as error:
        raise _unreadable(path, error) from None
    if list(external_tensors(model)):
        raise InputError(
            f"{path}: its weights are in another file, and a bundle's model must be whole. "
            "`go2 policy import` joins them."
        )


def read_model(path: Path, content: bytes | None = None) -> ModelFile:
    onnxruntime = onnxruntime_module()
    content = read_model_bytes(path) if content is None else content
    _require_whole(path, content)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no other base class
        raise _unreadable(path, error) from None
    for tensor in session.get_inputs():
        if tensor.type != "tensor(float)":
            raise InputError(f"{path}: the input '{tensor.name}' is {tensor.type}, and only float32 is supported")
    inputs, outputs = (
        {t.name: [size if isinstance(size, int) and size > 0 else None for size in t.shape] for t in tensors}
        for tensors in (session.get_inputs(), session.get_outputs())
    )
    return ModelFile(path, content, inputs, outputs, dict(session.get_modelmeta().custom_metadata_map))


def _account(where: Path, kind: str, described: list[str], present: dict[str, Shape], remedy: str) -> None:
    for name in described:
        if name not in present:
            raise InputError(f"{where}: the model has no {kind} '{name}'. {choices_hint(name, present)}")
        if described.count(name) > 1:
            raise InputError(f"{where}: the {kind} '{name}' is used twice")
    for name in present:
        if name not in described:
            raise InputError(f"{where}: the model's {kind} '{name}' is not accounted for. List it under {remedy}.")


def _fitted(shape: Shape, size: int) -> list[int] | None:
    """`shape` holding `size` values: a batch of one, with the last open size taking the rest."""
    sizes = [each or 1 for each in shape]
    if None in shape:
        sizes[len(shape) - 1 - shape[::-1].index(None)] = max(size // math.prod(sizes), 1)
    return sizes if math.prod(sizes) == size else None


def model_spec(model: ModelFile, description: Description, where: Path) -> _core.ModelSpec:
    memory = description.memory
    _account(
        where,
        "input",
        [i.name for i in description.inputs] + [m.input for m in memory],
        model.inputs,
        "'inputs' or 'memory'",
    )
    used = [description.action_output, *(m.output for m in memory), *description.ignored_outputs]
    _account(where, "output", used, model.outputs, "'memory' or 'ignored_outputs'")

    def tensor(name: str, shape: Shape, size: int, source: str) -> _core.TensorSpec:
        fitted = _fitted(shape, size)
        if fitted is None:
            raise InputError(f"{where}: '{name}' has the shape {shape} in the model, but {source} {size} values")
        return _core.TensorSpec(name, fitted)

    inputs = []
    for each in description.inputs:
        terms = ", ".join(f"{term.term} {term.size * term.frames}" for term in each.terms)
        inputs.append(tensor(each.name, model.inputs[each.name], each.size, f"its terms ({terms}) give"))
    action = description.action_output
    outputs = [
        tensor(
            action,
            model.outputs[action] or [1, None],
            len(description.joints),
            f"the {ROBOTS[description.robot].title}'s joints need",
        )
    ]
    for pair in memory:
        inputs.append(_core.TensorSpec(pair.input, [size or 1 for size in model.inputs[pair.input]]))
        outputs.append(tensor(pair.output, model.outputs[pair.output], inputs[-1].size(), f"'{pair.input}' takes"))
    spec = _core.ModelSpec(model.content, inputs, outputs)
    try:
        _core.Model(onnxruntime_library(), spec)
    except RuntimeError as error:
        raise InputError(
            f"{model.path}: the model does not run as {where.name} describes it. {_plain(error)}"
        ) from None
    return spec
