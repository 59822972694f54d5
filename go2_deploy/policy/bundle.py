"""A policy bundle: a folder with `deploy.yaml`, and for a learned policy `policy.onnx`."""

import hashlib
import os
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

import yaml

from go2_deploy import _core
from go2_deploy.base import reading, resources, schemas, writing
from go2_deploy.errors import InputError
from go2_deploy.policy.description import Description
from go2_deploy.policy.for_core import policy_spec
from go2_deploy.policy.model_file import ModelFile, model_spec, read_model
from go2_deploy.policy.mpc import MpcDescription, impossible_pose, mpc_spec
from go2_deploy.robots.catalogue import ROBOTS, Robot

MODEL_FILE = "policy.onnx"
DESCRIPTION_FILE = "deploy.yaml"
TRAINING_FILE = "training.json"
IMPORTED = "Imported from"
"""How an imported bundle's `about` begins."""

AnyDescription = Description | MpcDescription


@dataclass(frozen=True)
class Bundle(ABC):
    """A controller as it is stored."""

    controller: ClassVar[str]
    has_fixed_gains: ClassVar[bool]
    is_its_own_fallback: ClassVar[bool]
    """Whether it walks on by itself when its map is not trusted."""

    folder: Path
    description: AnyDescription
    model: ModelFile | None
    spec: _core.PolicySpec | _core.MpcSpec

    def __reduce__(self) -> tuple[object, ...]:
        return bundle_of, (self.folder.resolve(), self.description, self.model)

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def robot(self) -> Robot:
        return ROBOTS[self.description.robot]

    @property
    def sha256(self) -> str:
        """Of the model and of what the description says, however it is spelled."""
        meaning = self.description.model_dump_json(exclude={"about"}, **_left_out(self.description))
        return hashlib.sha256((self.model.content if self.model else b"") + meaning.encode()).hexdigest()

    @property
    @abstractmethod
    def delay_s(self) -> float:
        """From an observation to the use of its answer."""

    @property
    def is_recurrent(self) -> bool:
        return False

    @property
    def could_be_trimmed(self) -> bool:
        return False

    def with_gain(self, gain: str, factor: float) -> "Bundle":
        """With each joint's `kp` or `kd` scaled, if it has fixed gains."""
        return self


@dataclass(frozen=True)
class Learned(Bundle):
    controller = "learned"
    has_fixed_gains = True
    is_its_own_fallback = False

    description: Description
    model: ModelFile
    spec: _core.PolicySpec

    @property
    def delay_s(self) -> float:
        return self.spec.action_delay_s

    @property
    def is_recurrent(self) -> bool:
        return bool(self.description.memory)

    @property
    def could_be_trimmed(self) -> bool:
        terms = [term for each in self.description.inputs for term in each.terms]
        return any(term.term == "velocity_command" and not term.trim for term in terms)

    def with_gain(self, gain: str, factor: float) -> "Learned":
        joints = [each.model_copy(update={gain: getattr(each, gain) * factor}) for each in self.description.joints]
        return assemble(self.folder, self.description.model_copy(update={"joints": joints}), self.model)


@dataclass(frozen=True)
class Mpc(Bundle):
    controller = "mpc"
    has_fixed_gains = False
    is_its_own_fallback = True

    description: MpcDescription
    model: None
    spec: _core.MpcSpec

    @property
    def delay_s(self) -> float:
        return self.spec.plan_delay_s


def _left_out(description: AnyDescription) -> dict[str, Any]:
    """An MPC's joints override each other, so there a default that is written out has a meaning."""
    return {"exclude_defaults" if isinstance(description, Description) else "exclude_unset": True}


def assemble(folder: Path, description: Description, model: ModelFile, described_by: Path | None = None) -> Learned:
    spec = policy_spec(description, model_spec(model, description, described_by or folder / DESCRIPTION_FILE))
    return Learned(folder, description, model, spec)


def bundle_of(folder: Path, description: AnyDescription, model: ModelFile | None) -> Bundle:
    if isinstance(description, MpcDescription):
        return Mpc(folder, description, None, mpc_spec(description))
    assert model, "a learned policy has one"
    return assemble(folder, description, model)


def described(document: object, source: Path) -> AnyDescription:
    if isinstance(document, dict) and "controller" in document:
        return schemas.validate(MpcDescription, document, source)
    return schemas.validate(Description, document, source)


def is_bundle(folder: Path) -> bool:
    """Other trainers write a deploy.yaml too."""
    description = folder / DESCRIPTION_FILE
    return description.is_file() and ((folder / MODEL_FILE).exists() or b"controller:" in description.read_bytes())


def member(folder: Path, name: str) -> Path:
    path = folder / name
    if not path.is_file():
        raise InputError(f"{path}: missing. A bundle is a folder with {MODEL_FILE} and {DESCRIPTION_FILE}.")
    if not path.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{path}: a link that leads out of the bundle. Copy the file in.")
    return path


def is_trained_as(bundle: Bundle, record: dict[str, Any]) -> bool:
    """Whether this training record is of its model, and not of one that it replaced. Early ones have no hash."""
    if "onnx_sha256" not in record:
        return not bundle.description.about.startswith(IMPORTED)
    return bundle.model is not None and record["onnx_sha256"] == hashlib.sha256(bundle.model.content).hexdigest()


def read_description(name_or_path: str) -> tuple[Path, AnyDescription]:
    folder = resources.find("policy", name_or_path, "policies")
    path = member(folder, DESCRIPTION_FILE)
    description = described(reading.read_yaml(path), path)
    if isinstance(description, MpcDescription) and (fault := impossible_pose(description)):
        raise InputError(f"{path}: {fault}")
    return folder, description


def load_bundle(name_or_path: str) -> Bundle:
    """A shipped policy by name, or a bundle by its folder. Raises `InputError` if it is unsound."""
    folder, description = read_description(name_or_path)
    model = read_model(member(folder, MODEL_FILE)) if isinstance(description, Description) else None
    return bundle_of(folder, description, model)


def load_learned(name_or_path: str) -> Learned:
    bundle = load_bundle(name_or_path)
    if not isinstance(bundle, Learned):
        raise InputError(f"{bundle.folder}: it is an MPC, and only a learned policy will do here")
    return bundle


def robot_for(name_or_path: str) -> Robot:
    return ROBOTS[read_description(name_or_path)[1].robot]


def require_pair(policy: str, made_for: Robot, robot: Robot) -> None:
    if robot is not made_for:
        raise InputError(
            f"The policy '{policy}' is for the {made_for.title}, and this robot is a {robot.title}. "
            f"Give --policy {robot.usual_policy}, or another of the {robot.title}'s."
        )


def unlike_in(one: Description, other: Description) -> list[str]:
    """What keeps one policy from taking over from the other in mid-stride."""
    return [
        key for key in ("robot", "joints", "period_s", "action_delay_s") if getattr(one, key) != getattr(other, key)
    ]


def require_fed(bundle: Bundle, fed: Collection[str] = ()) -> None:
    for name, size in bundle.description.externals().items():
        if name not in fed:
            raise InputError(
                f"The policy '{bundle.name}' takes the external input '{name}', and nothing feeds it here. "
                f"Only Python can, with go2_deploy.Simulation(external={{'{name}': ...}}) and an array of size {size}."
            )


def description_text(description: AnyDescription) -> str:
    document = description.model_dump(mode="json", **_left_out(description))
    return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=120, allow_unicode=True)


def keep_description(folder: Path) -> Path:
    """Copies the bundle's description to a new name beside it, which is returned."""
    kept = next(each for each in (folder / f"deploy.before-{n}.yaml" for n in count(1)) if not os.path.lexists(each))
    with writing.replacing(kept) as partial:
        shutil.copyfile(folder / DESCRIPTION_FILE, partial)
    return kept


def _move_in(new: Path, folder: Path) -> None:
    """Removes the old description first and adds the new one last, so that a half-replaced bundle never loads."""
    (folder / DESCRIPTION_FILE).unlink(missing_ok=True)
    for path in sorted(new.iterdir(), key=lambda path: path.name == DESCRIPTION_FILE):
        path.replace(folder / path.name)


def write_bundle(folder: Path, description: Description, onnx: bytes, extras: dict[str, bytes] | None = None) -> None:
    """Whole or not at all. An earlier bundle in `folder` is replaced, and any other file there stays."""
    contents = {MODEL_FILE: onnx, DESCRIPTION_FILE: description_text(description).encode()} | (extras or {})
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        exists = folder.is_dir()
        beside = folder if exists else folder.parent
        with writing.tidying_up(), tempfile.TemporaryDirectory(dir=beside, prefix=".bundle-") as scratch:
            new = Path(scratch, "new")
            new.mkdir()
            for name, content in contents.items():
                (new / name).write_bytes(content)
            (_move_in if exists else Path.rename)(new, folder)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
