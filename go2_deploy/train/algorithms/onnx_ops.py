"""ONNX's operators in PyTorch: those that a feed-forward policy applies to its inputs."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from onnx import TensorProto
from torch import Tensor
from torch.nn import functional

Numbers = Tensor | list[int]
"""Older operator sets give as an attribute what newer ones give as an input."""
_TYPES: dict[int, torch.dtype] = {
    TensorProto.FLOAT: torch.float32,
    TensorProto.DOUBLE: torch.float64,
    TensorProto.INT32: torch.int32,
    TensorProto.INT64: torch.int64,
    TensorProto.BOOL: torch.bool,
}


def _listed(numbers: Numbers) -> list[int]:
    return numbers.tolist() if isinstance(numbers, Tensor) else numbers


def _gemm(a: Tensor, b: Tensor, c: Tensor | None = None, **options: Any) -> Tensor:
    product = (a.T if options.get("transA") else a) @ (b.T if options.get("transB") else b)
    if options.get("alpha", 1) != 1:
        product = product * options["alpha"]
    return product if c is None else product + options.get("beta", 1) * c


def _conv(x: Tensor, weight: Tensor, bias: Tensor | None = None, **options: Any) -> Tensor:
    axes = x.dim() - 2
    pads = options.get("pads", [0] * 2 * axes)
    if any(pads):
        x = functional.pad(x, [pads[axis + end] for axis in reversed(range(axes)) for end in (0, axes)])
    convolve = (functional.conv1d, functional.conv2d)[axes - 1]
    return convolve(x, weight, bias, options.get("strides", 1), 0, options.get("dilations", 1), options.get("group", 1))


def _slice(
    x: Tensor, starts: Numbers, ends: Numbers, axes: Numbers | None = None, steps: Numbers | None = None
) -> Tensor:
    count = len(starts)
    along = range(count) if axes is None else _listed(axes)
    strides = [1] * count if steps is None else _listed(steps)
    for axis, start, end, step in zip(along, _listed(starts), _listed(ends), strides, strict=True):
        kept = range(x.shape[axis])[start:end:step]
        x = x.narrow(axis, kept.start, len(kept)) if step == 1 else x.index_select(axis, torch.tensor(kept))
    return x


def _gather(x: Tensor, indices: Tensor, axis: int = 0) -> Tensor:
    axis %= x.dim()
    taken = x.index_select(axis, indices.flatten() % x.shape[axis])
    return taken.reshape((*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]))


def _reshape(x: Tensor, shape: Tensor, allowzero: int = 0) -> Tensor:
    return x.reshape([size or x.shape[axis] for axis, size in enumerate(shape.tolist())])


def _unsqueeze(x: Tensor, axes: Numbers) -> Tensor:
    rank = x.dim() + len(axes)
    return functools.reduce(Tensor.unsqueeze, sorted(axis % rank for axis in _listed(axes)), x)


def _split(x: Tensor, split: Numbers | None = None, axis: int = 0, num_outputs: int = 1) -> tuple[Tensor, ...]:
    return tuple(x.chunk(num_outputs, axis) if split is None else torch.split(x, _listed(split), axis))


def _reducing(reduce: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def operator(x: Tensor, axes: Numbers | None = None, keepdims: int = 1, noop_with_empty_axes: int = 0) -> Tensor:
        along = [] if axes is None else _listed(axes)
        if not along and noop_with_empty_axes:
            return x
        return reduce(x, dim=along or list(range(x.dim())), keepdim=bool(keepdims))

    return operator


def _layer_norm(x: Tensor, scale: Tensor, bias: Tensor | None = None, **options: Any) -> Tensor:
    return functional.layer_norm(x, x.shape[options.get("axis", -1) :], scale, bias, options.get("epsilon", 1e-5))


def _batch_norm(x: Tensor, scale: Tensor, bias: Tensor, mean: Tensor, variance: Tensor, **options: Any) -> Tensor:
    return functional.batch_norm(x, mean, variance, scale, bias, eps=options.get("epsilon", 1e-5))


OPERATORS: dict[str, Callable[..., Any]] = {
    "Abs": torch.abs,
    "Add": torch.add,
    "BatchNormalization": _batch_norm,
    "Cast": lambda x, to, **_: x.to(_TYPES[to]),
    "Clip": lambda x, min=None, max=None: x if min is None and max is None else x.clamp(min, max),
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Conv": _conv,
    "Cos": torch.cos,
    "Div": torch.div,
    "Elu": functional.elu,
    "Erf": torch.erf,
    "Exp": torch.exp,
    "Expand": lambda x, shape: x * torch.ones(shape.tolist(), dtype=x.dtype),
    "Flatten": lambda x, axis=1: x.reshape(x.shape[:axis].numel(), -1),
    "Gather": _gather,
    "Gelu": lambda x, approximate=b"none": functional.gelu(x, approximate=approximate.decode()),
    "Gemm": _gemm,
    "Greater": torch.gt,
    "Identity": lambda x: x,
    "LayerNormalization": _layer_norm,
    "LeakyRelu": lambda x, alpha=0.01: functional.leaky_relu(x, alpha),
    "Less": torch.lt,
    "Log": torch.log,
    "MatMul": torch.matmul,
    "Max": lambda *parts: functools.reduce(torch.maximum, parts),
    "Min": lambda *parts: functools.reduce(torch.minimum, parts),
    "Mish": functional.mish,
    "Mul": torch.mul,
    "Neg": torch.neg,
    "Pow": torch.pow,
    "Reciprocal": torch.reciprocal,
    "ReduceL2": _reducing(torch.linalg.vector_norm),
    "ReduceMax": _reducing(torch.amax),
    "ReduceMean": _reducing(torch.mean),
    "ReduceSum": _reducing(torch.sum),
    "Relu": torch.relu,
    "Reshape": _reshape,
    "Selu": lambda x, alpha=1.6732632, gamma=1.050701: gamma * functional.elu(x, alpha),
    "Sigmoid": torch.sigmoid,
    "Sin": torch.sin,
    "Slice": _slice,
    "Softmax": lambda x, axis=-1: x.softmax(axis),
    "Softplus": functional.softplus,
    "Softsign": functional.softsign,
    "Split": _split,
    "Sqrt": torch.sqrt,
    "Squeeze": lambda x, axes=None: x.squeeze() if axes is None else x.squeeze(_listed(axes)),
    "Sub": torch.sub,
    "Tanh": torch.tanh,
    "Transpose": lambda x, perm=None: x.permute(perm or list(reversed(range(x.dim())))),
    "Unsqueeze": _unsqueeze,
    "Where": torch.where,
}
