"""Writes a PyTorch network as ONNX, with any recurrent state in the open."""

import io
import warnings
from collections.abc import Mapping

import torch
from torch import Tensor, nn

OPSET = 17


class Recurrent(nn.Module):
    """An LSTM or a GRU with these weights, between two networks. Its state is an argument and a result."""

    def __init__(self, before: nn.Module, weights: Mapping[str, Tensor], after: nn.Module) -> None:
        super().__init__()
        gates, size = weights["weight_hh_l0"].shape
        is_lstm = gates == 4 * size
        layers = sum(name.startswith("weight_ih") for name in weights)
        self.before = before
        self.rnn = (nn.LSTM if is_lstm else nn.GRU)(weights["weight_ih_l0"].shape[1], size, layers)
        self.rnn.load_state_dict(weights)
        self.after = after
        self.start = {name: torch.zeros(layers, 1, size) for name in ("hc" if is_lstm else "h")}

    def forward(self, observation: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        features, later = self.rnn(self.before(observation)[None], state if len(state) > 1 else state[0])
        return self.after(features[0]), *(later if len(state) > 1 else [later])


@torch.no_grad()
def to_onnx(module: nn.Module, observations: Mapping[str, Tensor], state: Mapping[str, Tensor]) -> bytes:
    """`module` takes the observations and then the state, and gives the action and then the next state."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the only exporter that takes TorchScript is deprecated
        torch.onnx.export(
            module,
            (*observations.values(), *state.values()),
            buffer,  # type: ignore[arg-type]
            input_names=[*observations, *(f"{name}_in" for name in state)],
            output_names=["actions", *(f"{name}_out" for name in state)],
            opset_version=OPSET,
            dynamo=False,
        )
    return buffer.getvalue()
