"""The trainer's collection, against the physics in it."""

import os

from go2_deploy.bench.figure import Figure
from go2_deploy.errors import SetupError


def measure() -> list[Figure]:
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    try:
        from go2_deploy.bench import collection
    except ModuleNotFoundError as error:
        raise SetupError(f"This benchmark needs {error.name}. Run `make install-train`.") from None
    threads, figures = len(os.sched_getaffinity(0)), []
    for name, speeds, least in (
        ("without the lidar", collection.measure("teacher", threads), 0.7),
        ("with the lidar", collection.measure("student", threads), 0.4),
    ):
        figures += [
            Figure(f"collection {name}", speeds.collected_per_s, "transitions/s"),
            Figure(f"collection {name} / bare mj_step", speeds.collected_per_s / speeds.bare_per_s, at_least=least),
        ]
    return figures
