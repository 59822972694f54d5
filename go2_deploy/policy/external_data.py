"""Finds the tensors of an ONNX model whose values lie in other files."""

from collections.abc import Iterator

import onnx
from google.protobuf.message import Message


def external_tensors(message: Message) -> Iterator[onnx.TensorProto]:
    """It walks every field, so no subgraph, function, attribute or sparse tensor can hide one."""
    if isinstance(message, onnx.TensorProto):
        if message.data_location == onnx.TensorProto.EXTERNAL:
            yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for each in [value] if isinstance(value, Message) else value:
                yield from external_tensors(each)
