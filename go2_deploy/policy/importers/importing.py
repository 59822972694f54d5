"""From a source and flags to a bundle that is known to load."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from go2_deploy.base import schemas
from go2_deploy.errors import InputError, choices_hint
from go2_deploy.policy import bundle
from go2_deploy.policy.bundle import Learned
from go2_deploy.policy.description import Description, Input
from go2_deploy.policy.importers import (
    holosoma,
    isaaclab,
    layout,
    mjlab,
    networks,
    presets,
    rl_gym,
    rl_sar,
    tensors,
    unitree,
)
from go2_deploy.policy.importers.completing import complete, require_possible_pose
from go2_deploy.policy.importers.draft import Draft, Flags
from go2_deploy.policy.importers.source import (
    REMEDY,
    Found,
    checkpoints_in,
    choice_of,
    find_description,
    find_encoder,
    find_model,
)
from go2_deploy.policy.importers.unsupported import require_walking
from go2_deploy.policy.model_file import ModelFile
from go2_deploy.policy.trace import TRACE_FILE, read_trace
from go2_deploy.robots.catalogue import GO2, ROBOTS

_OF_ONE_POLICY = (TRACE_FILE, bundle.TRAINING_FILE, "card.md")
_OVERRIDING = ("joint_order", "default_pose", "kp", "kd", "action_scale", "period", "max_command", "terms", "history")


def _read(found: Found, model: ModelFile, flags: Flags) -> Draft:
    kind = found.kind
    path = found.path
    document = found.document
    if kind == "bundle":
        raise InputError(f"{path.parent}: this is a bundle already. Give it to --policy.")
    try:
        if kind == "mjlab":
            return mjlab.read(path, document, model, flags)
        if kind == "unitree":
            return unitree.read(path, document, model)
        if kind == "rl_gym":
            return rl_gym.read(path, document, flags)
        return (isaaclab if kind == "isaaclab" else rl_sar).read(path, document, flags)
    except KeyError as error:
        raise InputError(f"{path}: {error} is missing") from None
    except (TypeError, AttributeError, IndexError, ValueError, ZeroDivisionError, re.error) as error:
        raise InputError(f"{path}: a value is not as its exporter writes it ({error})") from None


def _require_room(out: Path, sources: list[Path], force: bool) -> None:
    if any(source.resolve().is_relative_to(out.resolve()) for source in sources):
        raise InputError(f"{out}: it holds the source, which an import never changes. Choose another --out.")
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        if not (out / bundle.DESCRIPTION_FILE).is_file() or not (out / bundle.MODEL_FILE).is_file():
            raise InputError(f"{out}: it exists and is not a bundle, so it will not be replaced. Choose another --out.")
        if not force:
            raise InputError(f"{out}: there is a bundle there already. Replace it with --force.")


def _blamed(draft: Draft, flags: Flags) -> str:
    """For a value that is wrong, which may have come from a flag."""
    given = [f"--{name.replace('_', '-')}" for name in _OVERRIDING if getattr(flags, name)]
    return f"{draft.source}, with {' and '.join(given)}" if given else str(draft.source)


def _observations(document: dict[str, Any], draft: Draft, flags: Flags) -> list[Input]:
    """Those that the source does not name have an empty name."""
    inputs = []
    for each in document["inputs"]:
        terms = [term | {"joint_count": draft.joint_count} for term in each["terms"]]
        inputs.append(schemas.validate(Input, {"name": ""} | each | {"terms": terms}, _blamed(draft, flags)))
    return inputs


def _note_the_history(inputs: list[Input], was_split: bool, path: Path, flags: Flags) -> list[str]:
    if layout.ends_before_newest(flags.history) and len(inputs) == 1:
        raise InputError(f"{path}: --history {layout.BEFORE_NEWEST} needs a second input for the newest frame")
    if not was_split or "newest" in re.sub("newest.first", "", (flags.history or "").lower()):
        return []
    return [
        "One input gets the newest frame, and the other a history that includes it. "
        f"If the history ended a step earlier in training, add {layout.BEFORE_NEWEST} to --history."
    ]


class Source:
    """The files of one import, from which a bundle can be made under any flags."""

    def __init__(self, given: Path, out: Path, flags: Flags, force: bool = False) -> None:
        if not given.exists():
            raise InputError(f"{given}: no such file or folder")
        self.out = out
        self._found, self._passed_over = (None, []) if flags.preset else find_description(given)
        if self._found and not flags.terms:
            require_walking(self._found.observed_names(), self._found.path)
        try:
            path = flags.model or find_model(given, self._found)
        except InputError as error:
            raise InputError("\n".join([*self._passed_over, str(error)])) from None
        _require_room(out, [given, path], force)
        is_named = bool(flags.model) or path == given
        self._choice = [] if is_named else choice_of(path, given)
        self._network = networks.read_network(path, is_named or path not in checkpoints_in(path.parent))
        self._encoders: dict[Path, networks.Network] = {}
        self.model = self._network.model
        if not flags.terms:
            require_walking(self.model.metadata.get("observation_names", "").split(","), path)
        if "/" not in (flags.terms or ""):
            require_walking(self._network.input_names(), path)
        if not self._found and mjlab.describes_itself(self.model):
            self._found = Found("mjlab", path, {})

    @property
    def described(self) -> bool:
        return self._found is not None

    def _encoder(self, flags: Flags) -> networks.Network:
        path = flags.encoder or find_encoder(self.model.path)
        if path not in self._encoders:
            self._encoders[path] = networks.read_network(path)
        return self._encoders[path]

    def input_size(self, flags: Flags, usual: Iterable[int]) -> int | None:
        """Of the observation. For TorchScript, it is found only among the `usual` ones."""
        return (self._encoder(flags) if flags.encoder else self._network).input_size(flags, usual)

    def draft(self, flags: Flags) -> Draft:
        if (flags.preset or "").lower() == holosoma.PRESET:
            return holosoma.read(self.model)
        if flags.preset:
            if flags.preset.lower() not in presets.PRESETS:
                raise InputError(
                    f"--preset: '{flags.preset}' is not known. "
                    f"{choices_hint(flags.preset, [*presets.PRESETS, holosoma.PRESET])}"
                )
            return presets.named(flags.preset.lower(), self.model.path, flags.robot)
        if self._found:
            return _read(self._found, self.model, flags)
        if flags.terms:
            robot = ROBOTS[flags.robot or GO2.name]
            listed = robot is not GO2 and "," in (flags.joint_order or "")
            count = len((flags.joint_order or "").split(",") if listed else robot.joints)
            return presets.bare(self.model.path, robot, count)
        if holosoma.describes_itself(self.model):
            raise InputError(f"{self.model.path}: it looks like holosoma's. If it is, give --preset {holosoma.PRESET}.")
        seen = self._passed_over or ["No YAML file is beside it, or in params/."]
        raise InputError("\n".join([f"{self.model.path}: nothing says what its inputs mean.", *seen, REMEDY]))

    def _fitted(self, inputs: list[Input], draft: Draft, flags: Flags) -> networks.Fitted:
        size = inputs[0].size
        if flags.encoder or (draft.has_encoder and self.input_size(flags, [size]) != size):
            if len(inputs) > 1:
                raise InputError(f"{self.model.path}: an encoder takes one input, and {len(inputs)} are described")
            return networks.chained(self._encoder(flags), self._network, inputs[0], draft, flags), inputs
        return self._network.fitted(inputs, draft, flags)

    def assemble(self, flags: Flags) -> tuple[Learned, list[str]]:
        """With notes on what was read and assumed. Nothing is written, and the pose may be one that is only tried."""
        draft = self.draft(flags)
        self._network.add_to(draft, flags)
        document: dict[str, Any] = complete(draft, flags)
        model, inputs = self._fitted(_observations(document, draft, flags), draft, flags)
        draft.notes += _note_the_history(inputs, len(inputs) > len(document["inputs"]), model.path, flags)
        document |= tensors.assign(model, inputs, flags)
        description = schemas.validate(Description, document, _blamed(draft, flags))
        try:
            imported = bundle.assemble(self.out, description, model, draft.source)
        except InputError as error:
            remedy = ". --terms and --history state another layout, and --search tries the usual ones."
            raise InputError(str(error) + remedy * ("its terms" in str(error))) from None
        read = f"Read {draft.source} ({draft.kind})" + (f" and {model.path}." if model.path != draft.source else ".")
        return imported, [read, *self._choice, *dict.fromkeys(draft.notes)]

    def checked(self, flags: Flags) -> tuple[Learned, list[str]]:
        """As `write` would write it."""
        imported, notes = self.assemble(flags)
        draft = self.draft(flags)
        stated_by = "--default-pose" if flags.default_pose else draft.files.get("default_rad", draft.source)
        require_possible_pose(imported.description, stated_by)
        return imported, notes

    def write(self, flags: Flags, about: str = "") -> tuple[Learned, list[str]]:
        imported, notes = self.checked(flags)
        if about:
            description = imported.description.model_copy(update={"about": f"{imported.description.about} {about}"})
            imported = replace(imported, description=description)
        extras = {TRACE_FILE: read_trace(flags.trace).model_dump_json().encode()} if flags.trace else {}
        bundle.write_bundle(self.out, imported.description, imported.model.content, extras)
        for name in _OF_ONE_POLICY:
            if name not in extras and (self.out / name).exists():
                notes.append(f"Kept {self.out / name}. Remove it if it is of another policy.")
        return imported, notes


def import_policy(
    source: Path, out: Path, flags: Flags | None = None, force: bool = False
) -> tuple[Learned, list[str]]:
    """Writes the bundle, and returns it with notes on what was read and assumed."""
    return Source(source, out, flags or Flags(), force).write(flags or Flags())
