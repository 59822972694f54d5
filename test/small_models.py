"""Models that are made for a test."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def write_model(path, inputs, memory=None, **saving):
    """Its action is a small mix of its inputs, and each state is the tanh of another mix."""
    rng, memory = np.random.default_rng(0), memory or {}
    sizes, outputs = inputs | dict.fromkeys(memory, 4), {"actions": 12} | dict.fromkeys(memory.values(), 4)
    total = sum(sizes.values())
    nodes, weights = [helper.make_node("Concat", list(sizes), ["all"], axis=1)], []
    for name, size in outputs.items():
        weights.append(
            numpy_helper.from_array(rng.normal(0, 0.05 / total**0.5, (total, size)).astype("f4"), f"{name}.w")
        )
        nodes += [
            helper.make_node("MatMul", ["all", f"{name}.w"], [f"{name}.x"]),
            helper.make_node("Tanh", [f"{name}.x"], [name]),
        ]
    tensors = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, n]) for name, n in each.items()]
        for each in (sizes, outputs)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(
        helper.make_model(
            helper.make_graph(nodes, "g", *tensors, weights), opset_imports=[helper.make_opsetid("", 17)], ir_version=9
        ),
        path,
        **saving,
    )
