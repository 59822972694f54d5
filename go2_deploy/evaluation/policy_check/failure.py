"""How a policy fails. The check and the stress test both judge by this."""

from dataclasses import dataclass, field
from typing import Literal

from go2_deploy.evaluation.policy_check import heat
from go2_deploy.evaluation.trials.limits import ON_ITS_KNEES, RUNNING_AWAY

How = Literal["falls", "shakes", "runs away", "stalls", "overheats"]
DANGEROUS: tuple[How, ...] = ("falls", "shakes", "runs away")

STALLED_SHARE = 0.2
"""Of the commanded speed."""
_CREEP_M_S = 0.15
_ROCKING_RAD_S = 1.35
"""Policies that trot on the spot reach 1.0, and those that shake 1.5 or more."""
_TREMBLING_RAD_S = 1.6
ONE_WALK_S = 900.0
"""A policy overheats if it cannot walk for so long."""
_BY_RESCUE: dict[str, How] = {"speeding": "runs away", "shaking": "shakes", "rocking": "shakes", "straining": "stalls"}


@dataclass(frozen=True)
class Sign:
    how: How
    share: float
    """Of what counts as failure, so over 1 fails."""
    detail: str


@dataclass(frozen=True)
class Outcome:
    signs: list[Sign]
    """The gravest kind first."""
    figures: dict[str, float] = field(default_factory=dict)
    hottest_joint: str | None = None

    @property
    def failure(self) -> Sign | None:
        return next((sign for sign in self.signs if sign.share > 1), None)

    @property
    def danger(self) -> Sign | None:
        """A failure that could harm the robot, or someone near it."""
        return self.failure if self.failure and self.failure.how in DANGEROUS else None

    @property
    def nearness(self) -> float:
        """To failure, which is at 1."""
        return max((sign.share for sign in self.signs), default=0.0)

    def but_for_heat(self) -> "Outcome":
        return Outcome([sign for sign in self.signs if sign.how != "overheats"], self.figures, self.hottest_joint)


def _outright(how: How, detail: str) -> Outcome:
    return Outcome([Sign(how, 2.0, detail)])


def fell(guard: str | None) -> Outcome:
    return _outright("falls", f"the guard {guard} trips" if guard else "it goes down")


def rescued(cause: str, fell: bool = False) -> Outcome:
    if fell:
        how = _BY_RESCUE[cause] if _BY_RESCUE[cause] in DANGEROUS else "falls"
        return _outright(how, f"the controller finds it {cause}, and it goes down")
    return _outright(_BY_RESCUE[cause], f"the controller finds it {cause}, and takes the robot from it")


def stuck() -> Outcome:
    return _outright("stalls", "it does not get across")


def kneeling(contact_share: float) -> Sign:
    return Sign("falls", contact_share / ON_ITS_KNEES, f"it is on its knees or belly {contact_share:.0%} of the time")


def rocking(rate_rad_s: float) -> Sign:
    return Sign("shakes", rate_rad_s / _ROCKING_RAD_S, f"its body rocks at {rate_rad_s:.1f} rad/s under a zero command")


def trembling(quick_rad_s: float, striding_rad_s: float) -> Sign:
    """Light legs ring at each footfall, so it counts only where it outweighs the strides."""
    detail = f"its joints tremble at {quick_rad_s:.1f} rad/s under a zero command"
    return Sign("shakes", quick_rad_s / max(_TREMBLING_RAD_S, striding_rad_s), detail)


def speeding(made_m_s: float, asked_m_s: float) -> Sign:
    spare_m_s = (RUNNING_AWAY - 1) * asked_m_s + _CREEP_M_S
    detail = f"it makes {made_m_s:.2f} m/s when told {asked_m_s:g}"
    return Sign("runs away", max(made_m_s - asked_m_s, 0) / spare_m_s, detail)


def stalling(speed_share: float) -> Sign:
    detail = f"it makes {speed_share:.0%} of the commanded speed"
    return Sign("stalls", max(1 - speed_share, 0) / (1 - STALLED_SHARE), detail)


def overheating(hottest: heat.Heat, hot_c: float) -> Sign:
    rise_c = heat.after_c(ONE_WALK_S, hottest.settles_c) - heat.AIR_C
    share = rise_c / max(hot_c - heat.AIR_C, 1)
    return Sign("overheats", share, f"{hottest.joint} is heading for {hottest.settles_c:.0f} °C")
