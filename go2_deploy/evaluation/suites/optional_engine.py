"""Leaves PhysX out of a suite that can do without it, where it cannot run."""

from go2_deploy.errors import warn
from go2_deploy.evaluation.suites.naming import Parts
from go2_deploy.sim.physx import extra


def runnable(named: dict[str, Parts], live: bool) -> tuple[dict[str, Parts], str | None]:
    """The conditions to run, and a sentence on the others. If none would be left, all stay, to be refused."""
    in_physx = {
        name: each.fault.name for name, each in named.items() if each.fault and each.fault.sim.get("engine") == "physx"
    }
    if len(in_physx) in (0, len(named)) or (extra.installed() and not live):
        return named, None
    faults = ", ".join(f"'{name}'" for name in dict.fromkeys(in_physx.values()))
    cause = "runs only in lockstep." if live else f"is not installed. {extra.how_to_install()}"
    sentence = f"The suite left out {faults}, since PhysX {cause}"
    warn(sentence)
    return {name: each for name, each in named.items() if name not in in_physx}, sentence
