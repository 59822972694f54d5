"""A stage's saved state: enough to resume it, to learn from it, or to export it."""

import pickle
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import torch

from go2_deploy import files
from go2_deploy.errors import InputError

FORMAT = 1


@dataclass
class Checkpoint:
    settings: dict[str, Any]
    """The seed, stage and world that it was trained with."""
    launches: list[dict[str, Any]]
    """The command, commit and package versions of each start or resume."""
    transitions: int
    cpu_s: float
    levels: dict[str, list[float]]
    actor: dict[str, torch.Tensor]
    critic: dict[str, torch.Tensor]
    optimisers: list[dict[str, Any]]
    """Empty once the stage is complete."""

    def record(self) -> dict[str, Any]:
        """How it was made."""
        return {"transitions": self.transitions, "cpu_s": round(self.cpu_s), "launches": self.launches} | self.settings

    def save(self, path: Path) -> None:
        with files.replacing(path) as partial:
            torch.save({"format": FORMAT} | vars(self), partial)

    @staticmethod
    def load(path: Path) -> "Checkpoint":
        try:
            stored = torch.load(path, weights_only=True)
            if stored["format"] != FORMAT:
                raise InputError(f"{path}: checkpoint format {stored['format']} needs a newer go2_deploy")
            return Checkpoint(**{field.name: stored[field.name] for field in fields(Checkpoint)})
        except (OSError, RuntimeError, EOFError, KeyError, TypeError, IndexError, pickle.UnpicklingError) as error:
            raise InputError(f"{path}: not a checkpoint, or damaged ({type(error).__name__})") from None
