"""One run, with all that it needs, so that any process on any machine can do it."""

import functools
import pickle
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from go2_deploy.base import plugins
from go2_deploy.base.provenance import versions
from go2_deploy.base.settings import Settings
from go2_deploy.errors import Go2Error, disk_fault
from go2_deploy.evaluation.suites.definition import Require, SceneEntry
from go2_deploy.evaluation.suites.live_job import run_live
from go2_deploy.evaluation.suites.plan import SuitePlan
from go2_deploy.evaluation.suites.traces import trace_of
from go2_deploy.evaluation.trials.limits import failures_of
from go2_deploy.evaluation.trials.run_plan import RunPlan
from go2_deploy.evaluation.trials.tasks import Task
from go2_deploy.policy.lineup import choice_of

RunKey = tuple[str, str, int]
"""Policy, condition and seed."""

RECORDING_NAME = re.compile(r"condition\d+-policy\d+-seed\d+\.mcap")

_unpickled = functools.lru_cache(maxsize=4)(pickle.loads)


def key_of(run: dict[str, Any]) -> RunKey:
    return run["policy"], run["condition"], run["seed"]


@dataclass(frozen=True)
class SuiteJob:
    key: RunKey
    lineup: bytes
    scene: bytes
    """Both are pickled once, and a worker keeps the last few unpickled."""
    entry: SceneEntry
    task: Task
    settings: Settings
    require: Require
    versions: dict[str, str]
    repeat: str
    traced: bool
    """A run that fails is traced in any case."""
    live: bool
    like_hardware: bool
    record: Path | None
    plugin_files: tuple[Path, ...]
    """For a live run's processes, which build the scene themselves."""

    def _labelled(self, result: dict[str, Any], failures: list[str]) -> dict[str, Any]:
        policy, condition, seed = self.key
        label = {"policy": policy, "condition": condition, "seed": seed, "passed": not failures, "failures": failures}
        return label | result | {"repeat": self.repeat}

    def error(self, cause: str) -> dict[str, Any]:
        return self._labelled({"outcome": "error"}, [cause])

    def _perform(self, domain: int) -> dict[str, Any]:
        if versions() != self.versions:
            raise Go2Error(f"the worker has {versions()}, but the suite was started with {self.versions}")
        run_plan = RunPlan(
            _unpickled(self.scene), _unpickled(self.lineup), self.task, self.settings, self.key[2], self.like_hardware
        )
        if self.record:
            self.record.unlink(missing_ok=True)  # left by an interrupted try of this same run
        result, run = (
            run_live(run_plan, self.entry, domain, self.record, self.plugin_files)
            if self.live
            else run_plan.in_lockstep(self.record)
        )
        failures = failures_of(result, self.require.limits)
        return self._labelled(result, failures) | (
            {"trace": trace_of(run, run_plan.scene, self.settings.sim, bool(failures))}
            if failures or self.traced
            else {}
        )

    def run(self, domain: int) -> dict[str, Any]:
        """`domain` is the SDK2 domain that a live run may use."""
        try:
            return self._perform(domain)
        except Exception as error:  # one run's failure, of whatever kind, must not lose the others
            fault = disk_fault(error)
            if fault:  # a fault of the disk would fail every run, so it ends the suite
                raise fault from None
            return self.error(str(error) if isinstance(error, Go2Error) else f"{type(error).__name__}: {error}")


def recording_paths(plan: SuitePlan, folder: Path) -> dict[RunKey, Path]:
    return {
        (policy, condition.name, seed): folder / f"condition{c}-policy{p}-seed{seed}.mcap"
        for c, condition in enumerate(plan.conditions)
        for p, policy in enumerate(plan.policies)
        for seed in plan.seeds
    }


def jobs(plan: SuitePlan, done: set[RunKey], recordings: dict[RunKey, Path]) -> Iterator[SuiteJob]:
    packed = {key: pickle.dumps(lineup) for key, lineup in plan.running.items()}
    own_versions = versions()
    for condition in plan.conditions:
        scene = pickle.dumps(condition.scene)
        for policy in plan.policies:
            for seed in plan.seeds:
                key = (policy, condition.name, seed)
                if key not in done:
                    yield SuiteJob(
                        key=key,
                        lineup=packed[policy, choice_of(condition.settings)],
                        scene=scene,
                        entry=condition.entry,
                        task=condition.task,
                        settings=condition.settings,
                        require=condition.require,
                        versions=own_versions,
                        repeat=plan.request.repeating(*key),
                        traced=seed == plan.seeds.start,
                        live=plan.request.live,
                        like_hardware=plan.request.like_hardware,
                        record=recordings.get(key),
                        plugin_files=tuple(plugins.files("segment")),
                    )
