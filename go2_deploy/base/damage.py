"""The settings `sim.damage` and `controller.damage`.

The parts that `sim.damage` loses are declared to the controller too, unless `controller.damage` is given, even as {}.
"""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, model_validator

from go2_deploy.base.schemas import NonNegative, Schema, Share
from go2_deploy.errors import choices_hint
from go2_deploy.robots.go2.joints import JOINTS, LEGS, LOST_JOINTS

_FAULTS = ("dead", "locked")


class Harm(Schema):
    """To a leg or a joint. In a file, the `fault` alone will do."""

    fault: Literal["no_calf", "no_leg", "dead", "locked"] | Share
    """A leg takes `no_calf`, which leaves a stump that counts as a foot, or `no_leg`. A joint takes `dead`, `locked`
    at its present angle, or the share of its torque that its motor keeps."""
    at_s: NonNegative = 0.0
    """From the start of the simulation. Standing up takes the first 3 s of a trial."""
    flagged: bool = False
    """The motor also reports an error."""

    @model_validator(mode="after")
    def _losses_are_there_from_the_start(self) -> "Harm":
        if self.fault in LOST_JOINTS and (self.at_s or self.flagged):
            raise ValueError("at_s and flagged are for a motor's fault. A part is lost from the start")
        return self


def _spelled_out(given: object) -> object:
    if not isinstance(given, dict):
        return {} if given is None else given
    known = {name.lower(): name for name in (*LEGS, *JOINTS)}
    harms = {}
    for name, harm in given.items():
        part = known.get(str(name).lower())
        if not part:
            raise ValueError(f"'{name}' is no leg or joint. {choices_hint(str(name), known.values())}")
        if part in harms:
            raise ValueError(f"{part} is named twice")
        harms[part] = harm = harm if isinstance(harm, (dict, Harm)) else {"fault": harm}
        fault = harm.fault if isinstance(harm, Harm) else harm.get("fault")
        word = str(fault).lower()
        if part in LEGS and word not in LOST_JOINTS:
            raise ValueError(f"{part} is a leg, so it takes no_calf or no_leg, and not '{fault}'")
        if part in JOINTS and word not in _FAULTS and (isinstance(fault, bool) or not word.replace(".", "").isdigit()):
            raise ValueError(f"{part} takes dead, locked, or the share of its torque that it keeps, and not '{fault}'")
    return harms


def lost_joints(damage: dict[str, Harm]) -> list[int]:
    losses = ((LEGS.index(leg), LOST_JOINTS[str(harm.fault)]) for leg, harm in damage.items() if leg in LEGS)
    return [3 * leg + joint for leg, joints in losses for joint in joints]


def _all_there(damage: dict[str, Harm]) -> dict[str, Harm]:
    for joint in lost_joints(damage):
        if JOINTS[joint] in damage:
            raise ValueError(f"{JOINTS[joint]} is lost already")
    return damage


def _known_to_an_operator(damage: dict[str, Harm]) -> dict[str, Harm]:
    for name, harm in damage.items():
        if harm.fault not in (*LOST_JOINTS, "dead") or harm.at_s or harm.flagged:
            raise ValueError(
                f"{name}: only no_calf, no_leg and dead are declared. The policy feels the rest for itself"
            )
    legs = sorted({name.partition("_")[0] for name in damage})
    if len(legs) > 1:
        raise ValueError(f"{' and '.join(legs)} are damaged, and no policy walks with more than one damaged leg")
    return damage


Damage = Annotated[dict[str, Harm], BeforeValidator(_spelled_out), AfterValidator(_all_there)]
Declared = Annotated[Damage, AfterValidator(_known_to_an_operator)]


def joint_set(joints: Iterable[int]) -> int:
    """As the core has it, with a bit for each."""
    return sum(1 << joint for joint in joints)
