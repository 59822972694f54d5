"""A suite with everything that it names loaded and checked, before any run starts."""

import hashlib
import json
import pickle
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from go2_deploy.base import effects, formats, plugins, reading, resources, schemas
from go2_deploy.base.places import Route
from go2_deploy.base.provenance import provenance
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.base.settings.section import HARDENED, Place
from go2_deploy.base.settings.sim import robot_beside
from go2_deploy.errors import InputError, warn
from go2_deploy.evaluation.suites import naming, optional_engine
from go2_deploy.evaluation.suites.definition import (
    MAX_CONDITIONS,
    MAX_RUNS,
    Case,
    Fault,
    Require,
    SceneEntry,
    Suite,
    expand_case,
)
from go2_deploy.evaluation.trials.limits import with_usual_limits
from go2_deploy.evaluation.trials.navigation import Navigate
from go2_deploy.evaluation.trials.run_plan import review_run_plan
from go2_deploy.evaluation.trials.tasks import Cross, Task
from go2_deploy.evaluation.trials.trial_settings import as_on_hardware
from go2_deploy.evaluation.trials.wander import Wander
from go2_deploy.policy.bundle import Bundle, load_bundle, require_pair
from go2_deploy.policy.lineup import Choice, Lineup, choice_of, lineup_for
from go2_deploy.robots.catalogue import Robot
from go2_deploy.sim.physx import extra
from go2_deploy.sim.scene import Scene, is_terrain, read_scene, terrain_scene
from go2_deploy.sim.terrain import SEGMENTS, Terrain

_LIFTS: dict[str, dict[str, Any]] = {
    "walks_blind": {"seen_ground_only": False},
    "past_abilities": {"ledge_stop": False, "blocked_time_s": None},
}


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
    like_hardware: bool = False

    @property
    def place(self) -> Place:
        if self.like_hardware:
            return Place.hardware_trial
        return Place.live_suite if self.live else Place.lockstep

    def repeating(self, policy: str, condition: str, seed: int) -> str:
        files = [f"--{flag}={path}" for flag, path in (("config", self.config), ("robot", self.robot)) if path]
        files += [f"--plugin={path}" for path in plugins.files()]
        one = [f"--policy={policy}", f"--only={condition}", f"--seed={seed}", "--runs=1"]
        modes = ["--live"] * self.live + ["--like-hardware"] * self.like_hardware
        return shlex.join(["go2", "suite", self.suite, *one, *files, *modes])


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
    lifted: tuple[str, ...]
    """The keys of `Lifting` that hold."""

    def record(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "scene": self.entry.model_dump(mode="json", exclude_defaults=False)
            if self.entry.has_shapes
            else {"name": self.entry.name},
            "route": self.entry.model_dump(mode="json", include=set(Route.model_fields)),
            "scene_sha256": self.scene.sha256(),
            "command": self.task.model_dump(mode="json"),
            "fault": self.fault,
            "ladder": self.ladder,
            "lifted": list(self.lifted),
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
    running: dict[tuple[str, Choice], Lineup]
    """What the core runs, by policy and by `choice_of` the settings."""
    conditions_in_suite: int
    """Those that `--only` left out too."""
    left_out: str | None = None
    """A sentence on what could not be run here."""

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
                    b.name: b.sha256
                    for (owner, _), lineup in self.running.items()
                    if owner == name
                    for b in lineup.members()[1:]
                },
            }
            for name, bundle in self.policies.items()
        ]
        deciding = {
            "suite": self.name,
            "mode": "live" if self.request.live else "lockstep",
            "like_hardware": self.request.like_hardware,
            "seeds": [self.seeds.start, self.seeds.stop - 1],
            "policies": policies,
            "conditions": [condition.record() for condition in self.conditions],
        } | provenance(*extra.packages(*(each.settings.sim for each in self.conditions)))
        fingerprint = hashlib.sha256(json.dumps(deciding | {"command": None}).encode()).hexdigest()
        return {
            "format": formats.RESULTS.version,
            "about": self.suite.about,
            "conditions_in_suite": self.conditions_in_suite,
            "left_out": self.left_out,
            "rank_faults": self.suite.rank_faults,
            "fingerprint": fingerprint,
        } | deciding


def _policy_beside(path: Path, name: str) -> tuple[str, str]:
    """A policy that a suite names: its label in the results, and what finds it from any folder."""
    found = resources.spelled(resources.find("policy", name, "policies", path.parent), "policies")
    return name if resources.shipped_path(name, "policies") else found, found


def _cases(suite: Suite, path: Path) -> list[Case]:
    cases = []
    conditions = 0
    for index, template in enumerate(suite.cases):
        try:
            filled = expand_case(template)
        except ValueError as error:
            raise InputError(f"{path}: cases[{index}].{error}") from None
        for each in filled:
            case = schemas.validate(Case, each, f"{path}, cases[{index}]")
            cases.append(case)
            conditions += len(case.scenes) * len(case.commands) * max(len(case.faults), 1)
            if conditions > MAX_CONDITIONS:
                raise InputError(f"{path}: beyond the limit of {MAX_CONDITIONS:,} conditions")
    return cases


def _with_fault(base: Settings, fault: Fault, path: Path, place: Place) -> Settings:
    changes = fault.model_dump(exclude={"name"})
    source = f"{path}, fault '{fault.name}'"
    effects.require_effective(changes, place, source)
    settings = base.changed(changes, source)
    if place in HARDENED:
        for overruled in sorted({*settings.overruled_on_hardware()} - {*base.overruled_on_hardware()}):
            warn(f"{source}: {overruled}.")
    robot = settings.sim.robot
    if robot and "robot" in fault.sim:
        robot = robot_beside(path, robot)
    elif robot and "training_model" in fault.sim and settings.sim.training_model:
        warn(f"{source}: it runs the training model, and not {robot}.")
        robot = None
    named = {
        key: getattr(settings.controller, key)
        for key in fault.controller.keys() & {"fallback", "limp_policy", "rescue_policy"}
    }
    beside = {
        key: _policy_beside(path, name)[0]
        for key, name in named.items()
        if name not in ("bundle", "none") and (path.parent / reading.at_home(name)).exists()
    }
    return settings.changed({"sim": {"robot": robot}, "controller": beside})


def _resolved(entry: SceneEntry, path: Path) -> tuple[SceneEntry, Path]:
    """The entry, and the file that it is from. One that changes a named terrain becomes that terrain in place."""
    if entry.has_shapes:
        return entry, path
    found = resources.find("scene", entry.name, "scenes", path.parent)
    changes = entry.changes()
    if not changes.keys() - Route.model_fields:
        return entry, found
    if not is_terrain(found):
        kind = "MJCF" if found.suffix.lower() == ".xml" else "map or mesh"
        raise InputError(f"{path}: {', '.join(changes)} can change terrain parameters, but not the {kind} {found}")
    terrain = schemas.merged(schemas.load(Terrain, found).model_dump(), changes)
    return schemas.validate(SceneEntry, terrain | {"name": entry.name}, f"{path}, scene '{entry.name}'"), found


def _require_one_route(entry: SceneEntry, task: Navigate, path: Path) -> None:
    stated = sorted(entry.model_fields_set & Route.model_fields.keys())
    if task.places_m and stated:
        raise InputError(
            f"{path}, scene '{entry.name}': places_m would replace its {' and '.join(stated)}. Give only one."
        )


def _conditions(
    named: dict[str, naming.Parts], suite: Suite, path: Path, request: Request, robot: Robot
) -> list[Condition]:
    base = load_settings(request.config, request.robot)
    effects.review(base, request.place, request.config)
    scenes: dict[object, Scene] = {}
    conditions = []
    for name, (case, given, task, fault) in named.items():
        settings = _with_fault(base, fault, path, request.place) if fault else base
        settings = settings.for_robot(robot)
        if request.like_hardware:
            settings = as_on_hardware(settings, robot)
        lifted = tuple(key for key in _LIFTS if getattr(case if key in case.model_fields_set else suite, key))
        for rule in lifted:
            settings = settings.changed({"controller": _LIFTS[rule]})
        if isinstance(task, Navigate):
            _require_one_route(given, task, path)
            if not robot.spec.must_balance:  # a planner needs the lidar, whichever policy walks
                settings = settings.changed({"controller": {"always_map": True}})
        (entry, source) = _resolved(given, path)
        sim = settings.sim
        key = (entry.model_dump_json(), sim.robot, sim.training_model)
        if key not in scenes:
            scenes[key] = (
                terrain_scene(entry, source, sim) if entry.has_shapes else read_scene(source, sim).routed(entry)
            )
        else:
            scenes[key].warn_of_lost_contacts(sim)
        review_run_plan(scenes[key], task, settings)
        fault_name = fault.name if fault else None
        require = suite.require.under(case.require)
        require = require.model_copy(update={"limits": with_usual_limits(task, require.limits)})
        conditions.append(Condition(name, entry, scenes[key], task, fault_name, settings, require, case.ladder, lifted))
    return conditions


def _warn_of_swing_heights(policies: dict[str, Bundle], conditions: list[Condition]) -> None:
    asked = {each.task.swing_height_m for each in conditions if isinstance(each.task, Cross)} - {0}
    for name, bundle in policies.items():
        low, high = bundle.description.commands.swing_height_m
        beyond = ", ".join(f"{height:g}" for height in sorted(asked) if not low <= height <= high)
        if beyond:
            warn(f"{name} takes a swing_height_m of {low:g} to {high:g}, so it will not follow {beyond}.")


def _require_portable(conditions: list[Condition], request: Request) -> None:
    """Other processes do the runs, so they must be able to get the plugins."""
    pickle.dumps([(each.task, each.entry) for each in conditions])
    if request.live and any(isinstance(each.task, Wander) for each in conditions):
        raise InputError("A live suite cannot run the task wander, which cuts the map and the motors as it goes.")
    for name, plugin in SEGMENTS.own().items():
        if request.live and not plugin.module_file:
            raise InputError(f"A live suite's processes cannot load the segment '{name}'. Import it from a file.")


def load_plan(request: Request) -> SuitePlan:
    path = resources.find("suite", request.suite, "suites")
    suite = schemas.load(Suite, path)
    request = replace(request, like_hardware=request.like_hardware or suite.like_hardware)
    if request.like_hardware and request.live:
        raise InputError(
            "A suite cannot be both live and like hardware. To rehearse the live processes, "
            "run `go2 sim --like-hardware` beside `go2 up --hardware`."
        )
    every = naming.named(_cases(suite, path), path)
    if suite.rank_faults and len({parts.fault.name for parts in every.values() if parts.fault}) < 2:
        raise InputError(f"{path}: rank_faults has no effect with fewer than two faults")
    named = naming.chosen(every, request.only, path)
    named, left_out = optional_engine.runnable(named, request.live) if suite.physx_optional else (named, None)
    names = {name: name for name in request.policies} or dict(_policy_beside(path, name) for name in suite.policies)
    first_seed = suite.first_seed if request.seed is None else request.seed
    seeds = range(first_seed, first_seed + (request.runs or suite.seeds))
    size = len(names) * len(named) * len(seeds)
    if size > MAX_RUNS:
        raise InputError(f"{path}: {size:,} runs are beyond the limit of {MAX_RUNS:,}")

    policies = {name: load_bundle(found) for name, found in names.items()}
    conditions = _conditions(named, suite, path, request, next(iter(policies.values())).robot)
    # The top of a ladder says that all below it passed and the next did not, so it needs every rung.
    incomplete = {parts.case.ladder for name, parts in every.items() if name not in named}
    conditions = [replace(each, ladder=None) if each.ladder in incomplete else each for each in conditions]
    _require_portable(conditions, request)
    for condition in conditions:
        condition.settings.require_fit(condition.scene.robot)
        for name, bundle in policies.items():
            require_pair(name, bundle.robot, condition.scene.robot)
    _warn_of_swing_heights(policies, conditions)
    kinds = {choice_of(condition.settings): condition.settings for condition in conditions}
    running = {(name, key): lineup_for(bundle, kinds[key]) for name, bundle in policies.items() for key in kinds}
    return SuitePlan(request, path.stem, suite, policies, conditions, seeds, running, len(every), left_out)
