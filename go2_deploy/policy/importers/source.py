"""Finds the model and its description in what the user points at."""

import re
from dataclasses import dataclass
from pathlib import Path

from go2_deploy.errors import InputError
from go2_deploy.policy.importers import managers, rl_gym, rl_sar, unitree
from go2_deploy.policy.importers.draft import Section
from go2_deploy.policy.importers.tagged_yaml import read_tagged

PYTORCH_SUFFIXES = (".pt", ".jit", ".pth", ".ckpt")
_YAML_SUFFIXES = (".yaml", ".yml")
_USUAL = ("params/deploy.yaml", "deploy.yaml", "params/env.yaml", "env.yaml", "config.yaml")
"""The first that is found wins: `deploy.yaml` states the joint order, and `env.yaml` does not."""
_MOST_LOOKED_AT = 30
_MODELS = ("exported/*.onnx", "*.onnx", "exported/*/*.onnx", "exported/*.pt", "exported/*/*.pt", "*.pt", "*.jit")
_KINDS = ("unitree", "rl_sar", "rl_gym", "isaaclab", "mjlab", "bundle")
REMEDY = (
    "Give its description's file in place of the folder, or state the layout with --preset or --terms, "
    "or let --search try the usual ones."
)


@dataclass(frozen=True)
class Found:
    kind: str
    path: Path
    document: Section

    def observed_names(self) -> list[str]:
        """What its trainer calls the things that the actor observes. A malformed file is left to its reader."""
        try:
            if self.kind == "rl_sar":
                return list((rl_sar.section_of(self.document) or {})["observations"])
            if self.kind == "unitree":
                return unitree.observed_names(self.document)
            if self.kind in ("isaaclab", "mjlab"):
                return managers.observed_names(self.document, managers.agent_beside(self.path))
        except (KeyError, TypeError, AttributeError):
            pass
        return []


def _kind(document: Section) -> str:
    """One of `_KINDS`, or else why the file will not do."""
    scene = document.get("scene")
    if {"joint_ids_map", "observations"} <= document.keys():
        return "unitree"
    if isinstance(scene, dict) and {"observations", "actions"} <= document.keys():
        return "mjlab" if "entities" in scene else "isaaclab"
    if {"format", "joints", "inputs"} <= document.keys():
        return "bundle"
    if rl_sar.section_of(document):
        return "rl_sar"
    if rl_gym.describes(document):
        return "rl_gym"
    if {"sim", "decimation"} <= document.keys():
        return "it is Isaac Lab's direct workflow, which builds its observation in code and does not list it"
    if document.keys() & {"algorithm", "num_steps_per_env", "trainer"}:
        return "it has only the learner's settings"
    return "it is none of the forms in docs/policies.md, since it does not list the observations and the joints' gains"


def _run_folder(source: Path) -> Path:
    if source.is_dir() and source.name not in ("exported", "params"):
        return source
    folder = source if source.is_dir() else source.parent
    return next((each.parent for each in [folder, folder.parent] if each.name in ("exported", "params")), folder)


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in _YAML_SUFFIXES and path.is_file()


def find_description(source: Path) -> tuple[Found | None, list[str]]:
    """Also says, of each YAML file that was passed over, why."""
    folder = _run_folder(source)
    usual = [source] if _is_yaml(source) else [folder / name for name in _USUAL if _is_yaml(folder / name)]
    others = [] if _is_yaml(source) else sorted([*folder.glob("[!.]*"), *folder.glob("params/[!.]*")])
    found = []
    passed_over = []
    for path in [*usual, *[each for each in others if _is_yaml(each) and each not in usual][:_MOST_LOOKED_AT]]:
        try:
            document = read_tagged(path)
            kind = _kind(document)
        except InputError as error:
            if path in usual:
                raise
            passed_over.append(str(error))
            continue
        if kind not in _KINDS:
            passed_over.append(f"{path}: {kind}.")
        elif path in usual:
            return Found(kind, path, document), []
        else:
            found.append(Found(kind, path, document))
    if len(found) > 1:
        names = ", ".join(str(each.path) for each in found)
        raise InputError(f"{folder}: it has several descriptions: {names}. Give one of them in place of {source}.")
    return found[0] if found else None, passed_over


def find_agent(model: Path) -> Path | None:
    """The learner's settings."""
    folder = _run_folder(model)
    return next(filter(_is_yaml, (folder / "params/agent.yaml", folder / "agent.yaml")), None)


def checkpoints_in(folder: Path) -> list[Path]:
    """The oldest first. They go by their iteration, since a copy loses the files' dates."""
    numbered = (re.fullmatch(r"model_(\d+)\.pt", path.name) for path in folder.glob("model_*.pt"))
    return [folder / each[0] for each in sorted(filter(None, numbered), key=lambda each: int(each[1]))]


def choice_of(model: Path, source: Path) -> list[str]:
    """A note on the checkpoints that the run has, if the import had to choose."""
    checkpoints = checkpoints_in(_run_folder(source))
    if model == source or not checkpoints:
        return []
    if model == checkpoints[-1]:
        return [f"Took {model.name}, the newest of the run's {len(checkpoints)} checkpoints; --model gives another."]
    return [
        f"Took the run's export, which may be older than its newest checkpoint. --model {checkpoints[-1]} gives that."
    ]


def find_model(source: Path, found: Found | None) -> Path:
    if source.is_file() and not _is_yaml(source):
        return source
    folder = _run_folder(source)
    if found and found.kind == "rl_sar":
        return folder / Path(str((rl_sar.section_of(found.document) or {})["model_name"])).name
    named = found.document.get("policy_path") if found else None
    if found and named and (path := rl_gym.model_path(found.path, found.document)):
        return path
    for pattern in _MODELS:
        models = sorted(path for path in folder.glob(pattern) if not path.name.startswith((".", "model_")))
        if found and found.document.get("use_encoder") and len(models) == 2:
            models = [path for path in models if "encoder" not in path.stem.lower()] or models
        if len(models) > 1:
            raise InputError(
                f"{folder}: it has several models: {', '.join(path.name for path in models)}. Choose one with --model, "
                "and give --encoder too if another feeds it."
            )
        if models:
            return models[0]
    checkpoints = checkpoints_in(folder)
    if checkpoints:
        return checkpoints[-1]
    runs = [each for each in sorted(folder.glob("[!.]*/")) if (each / "params").is_dir() or checkpoints_in(each)]
    if runs and not found:
        raise InputError(f"{folder}: it is a folder of runs. Give one of them, such as {runs[-1]}.")
    others = sorted(path.name for path in folder.glob("model_*") if path.suffix in (".onnx", *PYTORCH_SUFFIXES))
    raise InputError(
        f"{folder}: it has no exported model (*.onnx or TorchScript, here or in exported/), and no model_N.pt. "
        + (f"Its policy_path, {named}, is not there. " if named else "")
        + (f"If it is {others[-1]}, give that with --model." if others else "Give the model with --model.")
    )


def find_encoder(model: Path) -> Path:
    beside = [
        path
        for path in sorted(model.parent.glob(f"*{model.suffix}"))
        if "encoder" in path.stem.lower() and path != model
    ]
    if len(beside) != 1:
        raise InputError(
            f"{model}: its description has use_encoder, "
            f"and {len(beside)} models beside it have 'encoder' in their name. Give --encoder."
        )
    return beside[0]
