"""The trainer: its collection against the physics in it, its whole loop, and how soon it learns."""

import os
from importlib import util
from typing import Literal

from go2_deploy.bench.figure import Figure
from go2_deploy.errors import SetupError, warn


def _require_trainer() -> None:
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    missing = [name for name in ("torch", "mjbatch") if not util.find_spec(name)]
    if missing:
        raise SetupError(f"This benchmark needs {missing[0]}. Run `make install-train`.")


def measure(
    backend: Literal["mujoco", "warp"] = "mujoco",
    device: Literal["cpu", "cuda"] | None = None,
    worlds: int | None = None,
) -> list[Figure]:
    _require_trainer()
    from go2_deploy.bench import collection, whole_loop
    from go2_deploy.train.backends.machine import Machine, machine_for

    machine = machine_for(backend, device, worlds)
    threads = len(os.sched_getaffinity(0))
    figures = []
    for name, speeds, least in (
        ("without the lidar", collection.measure("teacher", threads), 0.8),
        ("with the lidar", collection.measure("student", threads), 0.55),
    ):
        figures += [
            Figure(f"collection {name}", speeds.collected_per_s, "transitions/s"),
            Figure(f"collection {name} / bare mj_step", speeds.collected_per_s / speeds.bare_per_s, at_least=least),
        ]
    ours = whole_loop.ours_per_s(threads, Machine(worlds=None if backend == "warp" else worlds))
    figures.append(Figure("the whole loop of `level`", ours, "transitions/s"))
    if backend == "warp":
        rate = whole_loop.ours_per_s(threads, machine)
        return [
            *figures,
            Figure(f"the same on Warp, on {machine.device}", rate, "transitions/s"),
            Figure("Warp / MuJoCo", rate / ours),
        ]
    if not util.find_spec("stable_baselines3"):
        warn("Leaving out Stable-Baselines3, which is not installed.")
        return figures
    theirs = whole_loop.stable_baselines_per_s(threads)
    return [
        *figures,
        Figure("the same under Stable-Baselines3", theirs, "transitions/s"),
        Figure("ours / Stable-Baselines3", ours / theirs, at_least=1.5),
    ]


def learning() -> list[Figure]:
    _require_trainer()
    from go2_deploy.bench.learning import measure

    return measure()
