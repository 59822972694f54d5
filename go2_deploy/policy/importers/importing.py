"""From a source and flags to a bundle that is known to load."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from go2_deploy.base import schemas
from go2_deploy.errors import InputError, SetupError, choices_hint
from go2_deploy.policy import bundle
from go2_deploy.policy.bundle import Learned
from go2_deploy.policy.description import Description, Input
from go2_deploy.policy.importers import (
    holosoma,
    isaaclab,
    mjlab,
    onnx_graphs,
    presets,
    rl_gym,
    rl_sar,
    tensors,
    unitree,
)
from go2_deploy.policy.importers.completing import complete
from go2_deploy.policy.importers.draft import Draft, Flags, Section
from go2_deploy.policy.importers.source import (
    REMEDY,
    TORCHSCRIPT_SUFFIXES,
    Found,
    find_description,
    find_encoder,
    find_model,
)
from go2_deploy.policy.model_file import ModelFile, read_model, read_model_bytes
from go2_deploy.policy.trace import TRACE_FILE, read_trace
from go2_deploy.robots.catalogue import GO2, ROBOTS


def _read(found: Found, model: ModelFile, flags: Flags) -> Draft:
    kind, path, document = found.kind, found.path, found.document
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


def _torchscript(path: Path) -> ModuleType:
    try:
        from go2_deploy.policy.importers import torchscript
    except ModuleNotFoundError:
        raise SetupError(
            f"{path}: converting TorchScript needs PyTorch. Run `make install-train`, or install the 'train' extra."
        ) from None
    return torchscript


def _require_room(out: Path, sources: list[Path], force: bool) -> None:
    if any(source.resolve().is_relative_to(out.resolve()) for source in sources):
        raise InputError(f"{out}: it holds the source, which an import never changes. Choose another --out.")
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        if not (out / bundle.DESCRIPTION_FILE).is_file() or not (out / bundle.MODEL_FILE).is_file():
            raise InputError(f"{out}: it exists and is not a bundle, so it will not be replaced. Choose another --out.")
        if not force:
            raise InputError(f"{out}: there is a bundle there already. Replace it with --force.")


def _newest_frame(observed: Input) -> list[int]:
    ages = [age for term, age in observed.pieces() for _ in range(term.size)]
    return [index for index, age in enumerate(ages) if age == min(ages)]


class Source:
    """The files of one import, from which a bundle can be made under any flags."""

    def __init__(self, given: Path, out: Path, flags: Flags, force: bool = False) -> None:
        if not given.exists():
            raise InputError(f"{given}: no such file or folder")
        self.out = out
        self._found, self._passed_over = (None, []) if flags.preset else find_description(given)
        try:
            path = flags.model or find_model(given, self._found)
        except InputError as error:
            raise InputError("\n".join([*self._passed_over, str(error)])) from None
        _require_room(out, [given, path], force)
        self._scripted = path.suffix.lower() in TORCHSCRIPT_SUFFIXES
        self.model = (
            ModelFile(path, read_model_bytes(path), {}, {}, {}) if self._scripted else onnx_graphs.read_whole(path)
        )
        if not self._found and mjlab.describes_itself(self.model):
            self._found = Found("mjlab", path, {})
        self._converted: dict[int, tuple[ModelFile, str]] = {}

    @property
    def described(self) -> bool:
        return self._found is not None

    def input_size(self, flags: Flags, usual: Iterable[int]) -> int | None:
        """Of the observation. For TorchScript, it is found only among the `usual` ones."""
        if self._scripted:
            return _torchscript(self.model.path).input_size(self.model.path, self.model.content, usual)
        model = onnx_graphs.read_whole(flags.encoder) if flags.encoder else self.model
        return math.prod(size or 1 for size in model.inputs[tensors.observed(model, flags)[0]])

    def draft(self, flags: Flags) -> Draft:
        if (flags.preset or "").lower() == holosoma.PRESET:
            return holosoma.read(self.model)
        if flags.preset:
            if flags.preset.lower() not in presets.PRESETS:
                raise InputError(
                    f"--preset: '{flags.preset}' is not known. "
                    f"{choices_hint(flags.preset, [*presets.PRESETS, holosoma.PRESET])}"
                )
            return presets.PRESETS[flags.preset.lower()](self.model.path)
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

    def _whole_model(self, draft: Draft, first_input: Section, flags: Flags) -> ModelFile:
        terms = [term | {"joint_count": draft.joint_count} for term in first_input["terms"]]
        model, observed = (
            self.model,
            schemas.validate(Input, first_input | {"name": "obs", "terms": terms}, draft.source),
        )
        if self._scripted:
            if flags.encoder:
                raise InputError(f"{model.path}: --encoder chains two ONNX models, and this is TorchScript")
            if observed.size not in self._converted:
                onnx, difference = _torchscript(model.path).convert(model.path, model.content, observed.size)
                note = f"Converted from TorchScript; the two differ by at most {difference:.1e}."
                self._converted[observed.size] = read_model(model.path, onnx), note
            model, note = self._converted[observed.size]
            draft.notes.append(note)
        elif flags.encoder or (draft.has_encoder and self.input_size(flags, ()) != observed.size):
            encoder = onnx_graphs.read_whole(flags.encoder or find_encoder(model.path))
            draft.notes.append(
                f"Chained {encoder.path}: the policy is taken to get the newest frame, and then its output."
            )
            return onnx_graphs.chained(encoder, model, observed.size, _newest_frame(observed))
        return model

    def assemble(self, flags: Flags) -> tuple[Learned, list[str]]:
        """With notes on what was read and assumed. Nothing is written."""
        draft = self.draft(flags)
        document: dict[str, Any] = complete(draft, flags)
        model = self._whole_model(draft, document["inputs"][0], flags)
        description = schemas.validate(
            Description, document | tensors.assign(model, document["inputs"], flags), draft.source
        )
        try:
            imported = bundle.assemble(self.out, description, model, draft.source)
        except InputError as error:
            remedy = ". --terms and --history state another layout, and --search tries the usual ones."
            raise InputError(str(error) + remedy * ("its terms" in str(error))) from None
        read = f"Read {draft.source} ({draft.kind})" + (f" and {model.path}." if model.path != draft.source else ".")
        return imported, [read, *draft.notes]

    def write(self, flags: Flags, about: str = "") -> tuple[Learned, list[str]]:
        imported, notes = self.assemble(flags)
        if about:
            description = imported.description.model_copy(update={"about": f"{imported.description.about} {about}"})
            imported = replace(imported, description=description)
        extras = {TRACE_FILE: read_trace(flags.trace).model_dump_json().encode()} if flags.trace else {}
        bundle.write_bundle(self.out, imported.description, imported.model.content, extras)
        if not flags.trace and (self.out / TRACE_FILE).exists():
            notes.append(f"Kept {self.out / TRACE_FILE}. Remove it if it is of another policy.")
        return imported, notes


def import_policy(
    source: Path, out: Path, flags: Flags | None = None, force: bool = False
) -> tuple[Learned, list[str]]:
    """Writes the bundle, and returns it with notes on what was read and assumed."""
    return Source(source, out, flags or Flags(), force).write(flags or Flags())
