"""Reads the tensors of a training checkpoint. Nothing in it runs."""

import io
import warnings
import zipfile
from pathlib import Path
from typing import Any

import torch

from go2_deploy.errors import InputError
from go2_deploy.policy.model_file import MAX_MODEL_BYTES


class _Inert:
    """Takes the place of each class or function that a checkpoint names and PyTorch does not vouch for."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


def _foreign_names(path: Path, content: bytes) -> list[str]:
    if not zipfile.is_zipfile(io.BytesIO(content)):  # PyTorch before 1.6
        return []
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
            raise InputError(f"{path}: it unpacks to more than the limit of {MAX_MODEL_BYTES // 2**20} MiB")
    return torch.serialization.get_unsafe_globals_in_checkpoint(io.BytesIO(content))


def read_checkpoint(path: Path, content: bytes) -> dict[str, Any]:
    """NumPy's numbers and the trainer's own objects, which are often beside the weights, come out empty."""
    try:
        stand_ins: list[Any] = [(type("Inert", (_Inert,), {}), name) for name in _foreign_names(path, content)]
        with warnings.catch_warnings(), torch.serialization.safe_globals(stand_ins):
            warnings.simplefilter("ignore")
            stored = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
    except (InputError, MemoryError):
        raise
    except Exception:  # unpickling can raise anything
        raise InputError(
            f"{path}: it is neither TorchScript nor a training checkpoint that can be read without running its code. "
            "It may be truncated, or still being written."
        ) from None
    if not isinstance(stored, dict):
        raise InputError(
            f"{path}: it is a pickled Python object, which cannot be read without its trainer's code. "
            "Export it as ONNX or TorchScript."
        )
    return {str(key): value for key, value in stored.items()}
