"""A bundle's ONNX model as a network that can learn. What it learns goes back into the same graph."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator
from torch import Tensor, nn

from go2_deploy import _core
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import Learned
from go2_deploy.train.algorithms.onnx_ops import OPERATORS

MAX_DIFFERENCE = 2e-4
"""From ONNX Runtime's actions. These networks are wider than ours, and their actions larger."""
_LAYERS = ("Gemm", "MatMul", "Conv", "LayerNormalization")
_REARRANGING = ("Transpose", "Identity", "Reshape", "Unsqueeze", "Squeeze")


@dataclass
class _Step:
    operator: Callable[..., Any]
    inputs: list[str]
    outputs: list[str]


def _stored(graph: onnx.GraphProto) -> dict[str, onnx.TensorProto]:
    """The tensors that the file holds, by the names under which nodes take them."""
    constants = {
        node.output[0]: node.attribute[0].t
        for node in graph.node
        if node.op_type == "Constant" and node.attribute[0].name == "value"
    }
    return {tensor.name: tensor for tensor in graph.initializer} | constants


def _leading_to(output: str, graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    needed = {output}
    nodes = []
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed.update(node.input)
            nodes.append(node)
    return nodes[::-1]


def _weights(nodes: list[onnx.NodeProto], stored: dict[str, onnx.TensorProto]) -> list[str]:
    """Those of its layers. Its other numbers, such as a normaliser's, stay as they are."""
    makers = {output: node for node in nodes for output in node.output}
    taken: list[str] = []
    for node in nodes:
        adds_a_bias = node.op_type == "Add" and any(
            name in makers and makers[name].op_type == "MatMul" for name in node.input
        )
        if node.op_type in _LAYERS or adds_a_bias:
            taken += node.input
    found = []
    for name in taken:
        while name in makers and makers[name].op_type in _REARRANGING:
            name = makers[name].input[0]
        if name in stored and stored[name].data_type == onnx.TensorProto.FLOAT:
            found.append(name)
    return list(dict.fromkeys(found))


def _step_of(node: onnx.NodeProto) -> _Step:
    options = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    if node.op_type == "Split":
        options["num_outputs"] = len(node.output)
    return _Step(functools.partial(OPERATORS[node.op_type], **options), list(node.input), list(node.output))


class OnnxNetwork(nn.Module):
    """From the flat inputs of any number of robots to their actions. The graph itself is for one robot."""

    def __init__(self, bundle: Learned) -> None:
        super().__init__()
        self._bundle = bundle
        self._shapes = {tensor.name: list(tensor.shape) for tensor in bundle.spec.model.inputs}
        self._sizes = [tensor.size() for tensor in bundle.spec.model.inputs]
        model = onnx.load_from_string(bundle.model.content)
        nodes = _leading_to(bundle.description.action_output, model.graph)
        stored = _stored(model.graph)
        self._weight_names = _weights(nodes, stored)
        self.weights = nn.ParameterList(
            torch.tensor(numpy_helper.to_array(stored[name])) for name in self._weight_names
        )
        self._steps = [_step_of(node) for node in self._varying(nodes)]
        if not self._weight_names:
            raise self._refusal("it has no layer with weights in float32")
        try:
            self._constants = self._folded(model)
            difference = self._difference()
        except (RuntimeError, TypeError, ValueError, LookupError, NotImplementedError) as error:
            raise self._refusal(f"its graph does not run in PyTorch: {error}") from None
        if not difference <= MAX_DIFFERENCE:
            raise self._refusal(f"its actions in PyTorch differ from ONNX Runtime's by {difference:.2g}")

    def _refusal(self, cause: str) -> InputError:
        return InputError(
            f"{self._bundle.model.path}: it cannot be trained, since {cause}. "
            "A recipe can still learn from it, with 'teacher_bundle'."
        )

    def _varying(self, nodes: list[onnx.NodeProto]) -> list[onnx.NodeProto]:
        """The nodes that the inputs' values or the weights reach. Shapes never change."""
        varying = {*self._shapes, *self._weight_names}
        found = []
        for node in nodes:
            is_opaque = node.op_type.startswith("Random") or node.op_type in ("If", "Loop", "Scan")
            if is_opaque or (varying.intersection(node.input) and node.op_type not in ("Shape", "Size")):
                varying.update(node.output)
                found.append(node)
        unknown = sorted({node.op_type for node in found} - set(OPERATORS))
        if unknown:
            raise self._refusal(f"training lacks the ONNX operator {', '.join(unknown)}")
        return found

    def _folded(self, model: onnx.ModelProto) -> dict[str, Tensor]:
        """The values that the steps take, and that never change."""
        example = {name: np.ones(shape, np.float32) for name, shape in self._shapes.items()}
        with np.errstate(all="ignore"):
            values: Any = ReferenceEvaluator(model).run(None, example, intermediate=True)
        made = {"", *self._shapes, *self._weight_names, *(name for step in self._steps for name in step.outputs)}
        return {name: torch.tensor(values[name]) for step in self._steps for name in step.inputs if name not in made}

    @torch.no_grad()
    def _difference(self) -> float:
        rows = np.random.default_rng(0).normal(0, 0.3, (8, sum(self._sizes))).astype(np.float32)
        runtime = _core.Model(onnxruntime_library(), self._bundle.spec.model)
        expected = np.stack([runtime.run(row) for row in rows])
        precision = torch.get_float32_matmul_precision()
        torch.set_float32_matmul_precision("highest")
        try:
            got = self(torch.tensor(rows)).cpu().numpy()
        finally:
            torch.set_float32_matmul_precision(precision)
        return float((np.abs(got - expected) / np.maximum(np.abs(expected), 1)).max())

    def _for_one_robot(self, flat: Tensor) -> Tensor:
        values = self._constants | dict(zip(self._weight_names, self.weights, strict=True))
        for (name, shape), part in zip(self._shapes.items(), torch.split(flat, self._sizes), strict=True):
            values[name] = part.reshape(shape)
        for step in self._steps:
            results = step.operator(*(values[name] if name else None for name in step.inputs))
            values.update(zip(step.outputs, results if isinstance(results, tuple) else [results], strict=False))
        return values[self._bundle.description.action_output].flatten()

    def forward(self, flat: Tensor) -> Tensor:
        actions: Tensor = torch.vmap(self._for_one_robot)(flat.reshape(-1, flat.shape[-1]))
        return actions.reshape(*flat.shape[:-1], -1)

    def to_onnx(self) -> bytes:
        model = onnx.load_from_string(self._bundle.model.content)
        stored = _stored(model.graph)
        for name, weights in zip(self._weight_names, self.weights, strict=True):
            stored[name].CopyFrom(numpy_helper.from_array(weights.detach().cpu().numpy(), stored[name].name))
        return bytes(model.SerializeToString())
