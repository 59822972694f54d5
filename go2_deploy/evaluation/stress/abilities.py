"""Writes the measured step, drop and gap into a bundle."""

from pathlib import Path

from go2_deploy.errors import InputError, warn
from go2_deploy.evaluation.policy_check import check
from go2_deploy.evaluation.stress.factors import FACTORS
from go2_deploy.evaluation.stress.plan import Candidate, StressPlan
from go2_deploy.evaluation.stress.searches import Row

_LEAST_M = {"step_m": 0.02, "drop_m": 0.02}
"""That a bundle can state, since the map cannot tell less from a level floor."""


def require_applicable(plan: StressPlan) -> None:
    """Call it before the work, so that a refusal costs no wait."""
    for candidate in plan.candidates:
        if not candidate.is_stored:
            raise InputError(f"--apply: '{candidate.name}' is not a bundle. Make one with `go2 policy import`.")
        check.require_changeable(candidate.bundle)
    if not any(each.ability and plan.tries(each.key) for each in FACTORS.values()):
        raise InputError("--apply has nothing to write, since --only leaves out step_m, drop_m and gap_m")


def apply(candidate: Candidate, policy: Row) -> Path | None:
    """What it took on every seed. Returns where the old description is kept, or None if nothing was changed."""
    if policy["walk"]["failures"]:
        warn(f"'{candidate.name}' fails on the level, so its abilities are left as they are.")
        return None
    measured = {
        key: max(found["lowest"], _LEAST_M.get(key, 0.0))
        for key, found in policy["factors"].items()
        if FACTORS[key].ability
    }
    description = candidate.bundle.description
    abilities = description.abilities.model_copy(update=measured)
    if abilities == description.abilities:
        return None
    return check.apply(candidate.bundle, description.model_copy(update={"abilities": abilities}))
