"""A stage's saved state: enough to resume it, to learn from it, or to export it."""

import errno
import pickle
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import torch

from go2_deploy.base import formats, schemas, writing
from go2_deploy.errors import InputError
from go2_deploy.policy import bundle
from go2_deploy.policy.description import Description
from go2_deploy.policy.model_file import read_model
from go2_deploy.train import blueprint, frozen
from go2_deploy.train.borrowed import BorrowedContract, contract_of
from go2_deploy.train.contract import Contract, Layers


def origin_of(policy: Contract) -> dict[str, Any]:
    """All of a borrowed bundle, so that a checkpoint can be exported without it."""
    if not isinstance(policy, BorrowedContract):
        return {}
    return {
        "folder": str(policy.bundle.folder),
        "description": policy.bundle.description.model_dump(mode="json", exclude_defaults=True),
        "model": torch.frombuffer(bytearray(policy.bundle.model.content), dtype=torch.uint8),
    }


@dataclass
class Checkpoint:
    settings: dict[str, Any]
    """The seed, policy, stage and world that it was trained with."""
    launches: list[dict[str, Any]]
    """The command, commit and package versions of each start or resume."""
    transitions: int
    cpu_s: float
    levels: dict[str, list[float]]
    actor: dict[str, torch.Tensor]
    critic: dict[str, torch.Tensor]
    optimisers: list[dict[str, Any]]
    """Empty once the stage is complete."""
    scenes: dict[str, str] = field(default_factory=dict)
    """A hash of each of the user's scenes, by its path in `settings`."""
    contract: dict[str, Any] = field(default_factory=blueprint.current_contract)
    architecture: dict[str, str] = field(default_factory=dict)
    origin: dict[str, Any] = field(default_factory=dict)
    """The bundle that its network descends from, if any, as `origin_of` gives it."""
    score: float | None = None
    """Of its trials, in the best checkpoint of a stage."""

    def __post_init__(self) -> None:
        self.architecture = self.architecture or blueprint.current_architecture(
            self.settings["stage"]["actor"], self.policy
        )

    @property
    def policy(self) -> Contract:
        if not self.origin:
            return schemas.validate(Contract, self.settings["policy"], "a checkpoint's policy")
        folder = Path(self.origin["folder"])
        description = schemas.validate(Description, self.origin["description"], "a checkpoint's bundle")
        model = read_model(folder / bundle.MODEL_FILE, self.origin["model"].numpy().tobytes())
        return contract_of(bundle.assemble(folder, description, model), Layers(**self.settings["policy"]["layers"]))

    def record(self) -> dict[str, Any]:
        """How it was made."""
        return {"transitions": self.transitions, "cpu_s": round(self.cpu_s), "launches": self.launches} | self.settings

    def save(self, path: Path) -> None:
        with writing.replacing(path) as partial:
            try:
                torch.save({"format": formats.CHECKPOINT.version} | vars(self), partial)
            except RuntimeError:  # PyTorch raises this for any failed write
                raise OSError(errno.EIO, "cannot be written. Is the disk full?") from None

    def _require_usable(self, path: Path) -> None:
        """Under another contract the same weights would load, and mean something else."""
        ours = blueprint.current_contract() | blueprint.current_architecture(
            self.settings["stage"]["actor"], self.policy
        )
        theirs = self.contract | self.architecture
        changed = [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
        if changed:
            raise InputError(f"{path} was trained with another {', '.join(changed)} than this go2_deploy trains with")

    @staticmethod
    def load(path: Path) -> "Checkpoint":
        try:
            stored = frozen.filled(formats.CHECKPOINT.upgraded({**torch.load(path, weights_only=True)}, path))
            state = Checkpoint(**{each.name: stored[each.name] for each in fields(Checkpoint)})
        except (OSError, RuntimeError, EOFError, KeyError, TypeError, IndexError, pickle.UnpicklingError) as error:
            raise InputError(f"{path}: not a checkpoint, or damaged ({type(error).__name__})") from None
        state._require_usable(path)
        return state
