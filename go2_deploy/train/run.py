"""Trains a stage in a run's folder, resuming whatever is already there."""

import dataclasses
import logging
import signal
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_map_only
from torch.utils.tensorboard import SummaryWriter

from go2_deploy.base.provenance import provenance
from go2_deploy.errors import Go2Error
from go2_deploy.train import run_folder, scoring
from go2_deploy.train.algorithms.learner import Learner
from go2_deploy.train.algorithms.rollout import Collector
from go2_deploy.train.backends.machine import ON_THE_CPU, Machine
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.env.environment import Env
from go2_deploy.train.preparing import prepare
from go2_deploy.train.recipe import Recipe
from go2_deploy.train.resuming import saved_state
from go2_deploy.train.stage import Stage

CHECKPOINT_EVERY_S = 60.0
_FIRST_STRICTNESS = 0.15

Figures = dict[str, float]
Report = Callable[[Stage, Checkpoint, Figures], None]
"""Told the stage, its state so far, and the latest figures."""
Judge = Callable[[Checkpoint], Figures]
"""Gives the figures of some trials. The higher `scoring.SCORE` is among them, the better."""


@contextmanager
def _stops_held_back() -> Iterator[threading.Event]:
    """Ctrl-C, or a request to terminate, only sets the event. A second one interrupts at once."""
    asked = threading.Event()

    def note(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    usual = {number: signal.signal(number, note) for number in numbers if signal.getsignal(number) != signal.SIG_IGN}
    try:
        yield asked
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def _on_the_host(states: Any) -> Any:
    """So that a checkpoint opens on any machine."""
    return tree_map_only(torch.Tensor, torch.Tensor.cpu, states)


def _save(state: Checkpoint, learner: Learner, env: Env, folder: Path, complete: bool) -> None:
    state.actor = _on_the_host(learner.actor.state_dict())
    state.critic = _on_the_host(learner.critic.state_dict())
    state.levels = env.curriculum.saved()
    optimisers = (learner.actor_optimiser, learner.critic_optimiser)
    state.optimisers = [] if complete else _on_the_host([each.state_dict() for each in optimisers])
    run_folder.save(state, folder)


def _scored(state: Checkpoint, judge: Judge, folder: Path) -> Figures:
    """Keeps the checkpoint if it is the best so far. The training stays as it would have been, even if this fails."""
    precision = torch.get_float32_matmul_precision()
    try:
        with torch.random.fork_rng(), torch.device("cpu"):
            figures = judge(state)
    except Go2Error as error:
        logging.getLogger("train").warning("No score this time: %s", error)
        return {}
    finally:
        torch.set_float32_matmul_precision(precision)
    name = state.settings["stage"]["name"]
    best = run_folder.best_of(folder, name)
    if best is None or best.score is None or figures[scoring.SCORE] >= best.score:
        kept = dataclasses.replace(state, optimisers=[], score=figures[scoring.SCORE])
        kept.save(run_folder.best_path(folder, name))
    return figures


@dataclasses.dataclass(frozen=True)
class _Run:
    recipe: Recipe
    stage: Stage
    folder: Path
    threads: int
    report: Report
    machine: Machine
    judge: Judge

    def _is_time_to_score(self, state: Checkpoint, collected: int) -> bool:
        """At intervals, and at the end if there is a best checkpoint for the last to compete with."""
        stage = self.stage
        ends = stage.share_done(state.transitions, state.cpu_s) >= 1
        competes = ends and run_folder.best_path(self.folder, stage.name).exists()
        return stage.actor != "teacher" and (competes or state.transitions % stage.score_every < collected)

    def train(self, part: range) -> Checkpoint:
        stage = self.stage
        saved = saved_state(self.recipe, stage, self.folder)
        if saved and stage.share_done(saved.transitions, saved.cpu_s, part) >= 1:
            if part.stop == stage.transitions:
                self.report(stage, saved, {})
            return saved
        # A resumed stage must not replay the episodes that it began with.
        seed = zlib.crc32(f"{self.recipe.seed} {stage.name} {saved.transitions if saved else 0}".encode())
        torch.manual_seed(seed)
        torch.set_num_threads(self.threads)
        torch.set_float32_matmul_precision("medium")  # bfloat16 products, where the CPU has them
        ready = prepare(self.recipe, stage, self.folder, saved, self.threads, self.machine)
        state = ready.state
        launch = {"from_transitions": state.transitions, "threads": self.threads}
        state.launches.append(provenance("torch") | launch | vars(self.machine))
        env = Env(
            stage.later.changed(stage.world) if stage.later and part.start else stage.world,
            ready.policy,
            ready.learner.stage.robots,
            stage.actor,
            seed,
            self.threads,
            bool(stage.relief_teachers),
            self.machine,
            ready.tutor,
        )
        self._learn(state, ready.learner, Collector(env, ready.learner.actor, ready.teacher, state.levels), part)
        return state

    def _learn(self, state: Checkpoint, learner: Learner, collector: Collector, part: range) -> None:
        stage = self.stage
        env = collector.env
        collected = env.count * stage.steps
        saved_at = time.monotonic()
        complete = False
        curves = SummaryWriter(str(self.folder / "curves" / stage.name), purge_step=state.transitions + 1)
        with curves, _stops_held_back() as stop:
            while not complete:
                started_cpu_s = time.process_time()
                if stage.ease_in:
                    env.strictness = _FIRST_STRICTNESS ** max(1 - state.transitions / stage.ease_in, 0)
                of_stage = stage.share_done(state.transitions, state.cpu_s)
                of_part = stage.share_done(state.transitions, state.cpu_s, part)
                figures = learner.iterate(collector, of_stage, of_part) | env.take_log()
                figures["train/divergences"] = env.divergences
                state.transitions += collected
                state.cpu_s += time.process_time() - started_cpu_s
                complete = stage.share_done(state.transitions, state.cpu_s, part) >= 1
                scores = not stop.is_set() and self._is_time_to_score(state, collected)
                saves = scores or complete or stop.is_set() or time.monotonic() - saved_at > CHECKPOINT_EVERY_S
                if saves:
                    _save(state, learner, env, self.folder, complete)
                    saved_at = time.monotonic()
                if scores:
                    figures |= _scored(state, self.judge, self.folder)
                for name, value in figures.items():
                    curves.add_scalar(name, value, state.transitions)
                self.report(stage, state, figures)
                if saves and stop.is_set():
                    raise KeyboardInterrupt


def train_stage(
    recipe: Recipe,
    stage: Stage,
    folder: Path,
    threads: int,
    report: Report,
    machine: Machine = ON_THE_CPU,
    judge: Judge = scoring.score,
) -> Checkpoint:
    run_folder.require_own_files(folder, stage.name)
    run = _Run(recipe, stage, folder, threads, report, machine, judge)
    with machine.placing():
        for part in stage.parts:
            state = run.train(part)
    return state
