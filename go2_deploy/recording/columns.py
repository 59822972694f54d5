"""The names of the values that a recording keeps of each job: what the controller asked, and the answer."""

from collections.abc import Sequence

from go2_deploy.policy.bundle import AnyDescription
from go2_deploy.policy.mpc import MpcDescription
from go2_deploy.robots.catalogue import ROBOTS


def observed(policy: AnyDescription) -> list[tuple[str, str]]:
    """For each of its inputs, the signal and the column. An MPC's are the state that its plan starts from."""
    if isinstance(policy, MpcDescription):
        return [
            ("observation", f"{part}.{axis}") for part in ("position", "angle", "velocity", "spin") for axis in "xyz"
        ]
    found = []
    for term, age in (piece for each in policy.inputs for piece in each.pieces()):
        by_joint = term.term in ("joint_pos", "joint_vel", "last_action")
        parts: Sequence[object] = [joint.name for joint in policy.joints] if by_joint else range(term.size)
        signal = "observation_map" if term.layout else "observation"
        when = f"@-{age}" * (age > 0)
        found += [(signal, f"{term.name or term.term}.{part}{when}") for part in parts]
    return found


def acted(policy: AnyDescription) -> list[str]:
    """Of an MPC's plan, they are each foot's load in the first stage."""
    if isinstance(policy, MpcDescription):
        legs = ROBOTS[policy.robot].legs
        return [f"{leg}.{part}_{axis}" for leg in legs for part in ("force", "moment") for axis in "xyz"]
    return [joint.name for joint in policy.joints]
