"""Makes one whole ONNX model of what was exported in parts."""

from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import compose, helper, numpy_helper, version_converter

from go2_deploy.errors import InputError
from go2_deploy.policy.external_data import external_tensors
from go2_deploy.policy.model_file import MAX_MODEL_BYTES, ModelFile, read_model, read_model_bytes

_WEIGHTS_ENDINGS = ("data", ".bin", ".pb", ".weights", ".weight", ".bias")
"""A model from a stranger may lie among the user's own files, and must not take one of those into its bundle."""


def read_whole(path: Path) -> ModelFile:
    """With the weights that lie in files beside it. No file from any other folder is read."""
    content = read_model_bytes(path)
    try:
        model = onnx.load_from_string(content)
    except DecodeError:
        return read_model(path, content)  # which says what is wrong
    apart = list(external_tensors(model))
    files: dict[str, bytes] = {}
    total = len(content)
    for tensor in apart:
        where = {entry.key: entry.value for entry in tensor.external_data}
        name = where.get("location", "")
        beside = path.parent / name
        if "\0" in name or beside.resolve().parent != path.parent.resolve():
            raise InputError(f"{path}: its weights are in '{name}', which is outside its own folder and is not read")
        if not beside.resolve().name.lower().endswith(_WEIGHTS_ENDINGS):
            raise InputError(
                f"{path}: it would take its weights from '{name}', which is not named as weights are, and is not read. "
                "If they are there, join them with onnx.save(onnx.load(OLD), NEW)."
            )
        if not beside.is_file():
            raise InputError(f"{path}: its weights are in another file, {beside}, which is missing. Copy it there.")
        stored = files[name] = files.get(name) or read_model_bytes(beside)
        if not all(where.get(key, "0").isdecimal() for key in ("offset", "length")):
            raise InputError(f"{path}: the place of '{tensor.name}' in {beside.name} is not a number")
        start = int(where.get("offset", 0))
        end = start + int(where["length"]) if "length" in where else len(stored)
        if not start <= end <= len(stored):
            raise InputError(f"{beside}: it is shorter than {path.name} needs, so it is truncated or of another model")
        total = total + end - start
        if total > MAX_MODEL_BYTES:
            raise InputError(f"{path}: with its weights it is beyond the limit of {MAX_MODEL_BYTES // 2**20} MiB")
        tensor.raw_data = stored[start:end]
        tensor.data_location = onnx.TensorProto.DEFAULT
        del tensor.external_data[:]
    return read_model(path, model.SerializeToString() if apart else content)


def _opset(model: onnx.ModelProto) -> int:
    return max(each.version for each in model.opset_import if each.domain in ("", "ai.onnx"))


def chained(encoder: ModelFile, policy: ModelFile, size: int, newest: list[int]) -> ModelFile:
    """The encoder takes all `size` observed values. The policy takes those at `newest`, and then all that it gives."""
    given = sum(shape[-1] or 0 for shape in encoder.outputs.values())
    takes = [[shape[-1] for shape in model.inputs.values()] for model in (encoder, policy)]
    if takes != [[size], [len(newest) + given]]:
        raise InputError(
            f"{encoder.path} takes {takes[0]} values and gives {given}, and {policy.path.name} takes {takes[1]}. "
            f"To be chained, as use_encoder or --encoder asks, the first must take the whole observation ({size}), "
            f"and the second its newest frame ({len(newest)}) and then the first's output. "
            "Export the two as one model, and give that with --model."
        )
    parts = [onnx.load_from_string(each.content) for each in (encoder, policy)]
    opset = max(map(_opset, parts))
    try:
        first, second = (
            part if _opset(part) == opset else version_converter.convert_version(part, opset) for part in parts
        )
    except RuntimeError as error:
        raise InputError(
            f"{encoder.path}: its ONNX version cannot be matched with {policy.path.name}'s. {error}"
        ) from None
    ahead = compose.add_prefix(first, "encoder/").graph
    behind = second.graph
    observed = f"encoder/{next(iter(encoder.inputs))}"
    features = next(iter(policy.inputs))
    joining = [
        helper.make_node("Gather", [observed, "chain/indices"], ["chain/newest"], axis=1),
        helper.make_node("Concat", ["chain/newest", *(each.name for each in ahead.output)], [features], axis=1),
    ]
    graph = helper.make_graph(
        [*ahead.node, *joining, *behind.node],
        "chained",
        [helper.make_tensor_value_info(observed, onnx.TensorProto.FLOAT, [1, size])],
        list(behind.output),
        [*ahead.initializer, *behind.initializer, numpy_helper.from_array(np.array(newest), "chain/indices")],
    )
    whole = helper.make_model(
        graph, opset_imports=second.opset_import, ir_version=max(first.ir_version, second.ir_version)
    )
    return read_model(policy.path, whole.SerializeToString())
