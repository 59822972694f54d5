"""A suite with everything that it names loaded and checked, before any run starts."""

import hashlib
import json
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from go2_deploy import files, resources
from go2_deploy.errors import InputError, choices_hint
from go2_deploy.policy.bundle import Bundle, load_bundle, with_fallback
from go2_deploy.provenance import provenance
from go2_deploy.settings import Settings, load_settings
from go2_deploy.sim.scene import Scene, build_scene, load_scene
from go2_deploy.suites.definition import (
    MAX_CONDITIONS,
    MAX_RUNS,
    ON_ITS_KNEES,
    Case,
    Fault,
    Limit,
    Require,
    SceneEntry,
    Suite,
    expand_case,
)
from go2_deploy.trials.tasks import Task


@dataclass(frozen=True)
class Request:
    """What the command line asked for."""

    suite: str
    policies: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    seed: int | None = None
    runs: int | None = None
    config: Path | None = None
    robot: Path | None = None
    live: bool = False

    def repeating(self, policy: str, condition: str, seed: int) -> str:
        files = [f"--{flag}={path}" for flag, path in (("config", self.config), ("robot", self.robot)) if path]
        one = [f"--policy={policy}", f"--only={condition}", f"--seed={seed}", "--runs=1"]
        return shlex.join(["go2", "suite", self.suite, *one, *files, *["--live"] * self.live])


@dataclass(frozen=True)
class Condition:
    name: str
    entry: SceneEntry
    scene: Scene
    task: Task
    fault: str | None
    settings: Settings
    require: Require
    ladder: str | None

    def record(self) -> dict[str, Any]:
        content = np.empty(mujoco.mj_sizeModel(self.scene.model), np.uint8)
        mujoco.mj_saveModel(self.scene.model, None, content)
        return {
            "name": self.name,
            "scene": self.entry.model_dump(mode="json", exclude_defaults=False)
            if self.entry.segments
            else {"name": self.entry.name},
            "scene_sha256": hashlib.sha256(content.data).hexdigest(),
            "command": self.task.model_dump(mode="json"),
            "fault": self.fault,
            "ladder": self.ladder,
            "require": self.require.model_dump(mode="json"),
            "settings": self.settings.model_dump(mode="json"),
        }


@dataclass(frozen=True)
class SuitePlan:
    request: Request
    name: str
    suite: Suite
    policies: dict[str, Bundle]
    """By the name or path that finds each."""
    conditions: list[Condition]
    seeds: range
    running: dict[tuple[str, str], list[Bundle]]
    """What the core runs, by policy and by the setting `controller.fallback`."""

    @property
    def size(self) -> int:
        return len(self.policies) * len(self.conditions) * len(self.seeds)

    def header(self) -> dict[str, Any]:
        """All that decides the results, and its hash, which tells whether a folder can be resumed."""
        policies = [
            {
                "name": name,
                "sha256": bundle.sha256,
                "fallbacks": {
                    b.name: b.sha256 for (owner, _), both in self.running.items() if owner == name for b in both[1:]
                },
            }
            for name, bundle in self.policies.items()
        ]
        deciding = {
            "suite": self.name,
            "mode": "live" if self.request.live else "lockstep",
            "seeds": [self.seeds.start, self.seeds.stop - 1],
            "policies": policies,
            "conditions": [condition.record() for condition in self.conditions],
        } | provenance()
        fingerprint = hashlib.sha256(json.dumps(deciding | {"command": None}).encode()).hexdigest()
        return {
            "format": 1,
            "about": self.suite.about,
            "rank_faults": self.suite.rank_faults,
            "fingerprint": fingerprint,
        } | deciding


def _beside(suite_file: Path, name: str, folder: str) -> str:
    """Paths in a suite are relative to its file."""
    return name if name.lower() in resources.shipped(folder) else str(suite_file.parent / Path(name).expanduser())


def _cases(suite: Suite, path: Path) -> list[Case]:
    cases, conditions = [], 0
    for index, template in enumerate(suite.cases):
        try:
            filled = expand_case(template)
        except ValueError as error:
            raise InputError(f"{path}: cases[{index}].{error}") from None
        for each in filled:
            cases.append(case := files.validate(Case, each, f"{path}, cases[{index}]"))
            conditions += len(case.scenes) * len(case.commands) * max(len(case.faults), 1)
            if conditions > MAX_CONDITIONS:
                raise InputError(f"{path}: beyond the limit of {MAX_CONDITIONS:,} conditions")
    return cases


def _named(
    cases: list[Case], path: Path, only: tuple[str, ...]
) -> dict[str, tuple[Case, SceneEntry, Task, Fault | None]]:
    named: dict[str, tuple[Case, SceneEntry, Task, Fault | None]] = {}
    for case in cases:
        faults: list[Fault | None] = [*case.faults] or [None]
        for entry, task, fault in ((e, t, f) for e in case.scenes for t in case.commands for f in faults):
            name = ", ".join([entry.name, str(task), *([fault.name] if fault else [])])
            if name in named:
                raise InputError(
                    f"{path}: two conditions are both called '{name}'. Give their scenes or faults different names."
                )
            named[name] = case, entry, task, fault
    chosen = set()
    for wanted in only:
        matches = [wanted] if wanted in named else [name for name in named if wanted.lower() in name.lower()]
        if not matches:
            raise InputError(f"{path}: no condition matches '{wanted}'. {choices_hint(wanted, named)}")
        chosen.update(matches)
    return {name: parts for name, parts in named.items() if name in chosen or not only}


def load_plan(request: Request) -> SuitePlan:
    path = resources.find("suite", request.suite, "suites")
    suite = files.load(Suite, path)
    base = load_settings(request.config, request.robot)
    named = _named(_cases(suite, path), path, request.only)
    names = list(dict.fromkeys(request.policies or [_beside(path, name, "policies") for name in suite.policies]))
    first_seed = suite.first_seed if request.seed is None else request.seed
    seeds = range(first_seed, first_seed + (request.runs or suite.seeds))
    if (size := len(names) * len(named) * len(seeds)) > MAX_RUNS:
        raise InputError(f"{path}: {size:,} runs are beyond the limit of {MAX_RUNS:,}")

    scenes: dict[object, Scene] = {}
    conditions, require = [], Require(limits={"body_contact_share": Limit(max=ON_ITS_KNEES)}).under(suite.require)
    for name, (case, entry, task, fault) in named.items():
        settings = base
        if fault:
            changes = fault.model_dump(exclude={"name"})
            if isinstance(robot := fault.sim.get("robot"), str):
                changes["sim"]["robot"] = path.parent / Path(robot).expanduser()
            settings = base.changed(changes, f"{path}, fault '{fault.name}'")
        key = (entry.model_dump_json(), settings.sim.robot, settings.sim.training_model)
        if key not in scenes and entry.segments:
            scenes[key] = build_scene(entry.spec(), path, settings.sim)
        elif key not in scenes:
            scenes[key] = load_scene(_beside(path, entry.name, "scenes"), settings.sim)
        task.heading_rad(scenes[key])  # refuses a scene that lacks the goal that the task needs
        conditions.append(
            Condition(
                name,
                entry,
                scenes[key],
                task,
                fault.name if fault else None,
                settings,
                require.under(case.require),
                case.ladder,
            )
        )
    policies = {name: load_bundle(name) for name in names}
    fallbacks = sorted({condition.settings.controller.fallback for condition in conditions})
    running = {
        (name, fallback): with_fallback(bundle, fallback) for name, bundle in policies.items() for fallback in fallbacks
    }
    return SuitePlan(request, path.stem, suite, policies, conditions, seeds, running)
