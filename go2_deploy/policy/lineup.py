"""The controllers that a core runs: the one that walks, and those that take over from it."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.base.settings import Settings
from go2_deploy.errors import InputError, choices_hint, warn
from go2_deploy.policy.bundle import (
    DESCRIPTION_FILE,
    Bundle,
    Learned,
    load_learned,
    require_fed,
    require_pair,
    unlike_in,
)
from go2_deploy.robots.catalogue import Robot

HELPING_SEATS = ("fallback", "limp", "rescue")


@dataclass(frozen=True)
class Lineup:
    """One bundle may have several seats."""

    walk: Bundle
    fallback: Bundle | None = None
    limp: Bundle | None = None
    rescue: Bundle | None = None
    alternatives: tuple["Lineup", ...] = ()
    """The policies that an operator may switch to, each with its own helpers. They have no alternatives."""

    @property
    def robot(self) -> Robot:
        return self.walk.robot

    @property
    def name(self) -> str:
        """The walker's, as text that can be sent and stored whatever its folder is called."""
        return self.walk.name.encode(errors="replace").decode()

    def policies(self) -> list["Lineup"]:
        """This one alone, and then its alternatives."""
        return [replace(self, alternatives=()), *self.alternatives]

    def helpers(self) -> dict[str, Bundle]:
        """By their seats."""
        seated = {seat: getattr(self, seat) for seat in HELPING_SEATS}
        return {seat: bundle for seat, bundle in seated.items() if bundle}

    def members(self) -> list[Bundle]:
        """Each once, the walker first. Those of the alternatives are not among them."""
        return list({id(each): each for each in (self.walk, *self.helpers().values())}.values())

    def seats(self) -> dict[str, int]:
        """Each helper's place among the members."""
        places = {id(each): place for place, each in enumerate(self.members())}
        return {seat: places[id(bundle)] for seat, bundle in self.helpers().items()}

    def core(self) -> _core.Lineup:
        return _core.Lineup(
            controllers=[each.spec for each in self.members()],
            seats=_core.Seats(**self.seats()),
            name=self.name,
            alternatives=[each.core() for each in self.alternatives],
        )


class Choice(NamedTuple):
    """All that the settings have to say about a lineup."""

    fallback: str
    limp: str | None
    rescue: str


def _usually_ours(name: str, default: str) -> str:
    """A folder of the user's that happens to have the default's name does not take its place."""
    return resources.SHIPPED + name if name == default else name


def choice_of(settings: Settings) -> Choice:
    core = settings.core()
    may_limp = core.limp_on_motor_fault or core.lost_joints or core.dead_joints
    limp = _usually_ours(settings.controller.limp_policy, "limp")
    rescue = _usually_ours(settings.controller.rescue_policy, "blind")
    return Choice(settings.controller.fallback, limp if may_limp else None, rescue)


def _own_fallback(bundle: Bundle) -> str:
    name = bundle.description.fallback or "none"
    if name == "none":
        return name
    known = resources.shipped("policies")
    if name not in known:
        raise InputError(
            f"{bundle.folder / DESCRIPTION_FILE}: fallback: '{name}' is not a shipped policy. "
            f"{choices_hint(name, known)}"
        )
    return resources.SHIPPED + name


def _fallback(bundle: Bundle, choice: str) -> Bundle | None:
    name = _own_fallback(bundle) if choice == "bundle" else choice
    if choice == "none" or not bundle.spec.needs_map():
        return None
    if bundle.is_its_own_fallback:
        if choice == "bundle":
            return bundle
        raise InputError(
            f"controller.fallback: the MPC '{bundle.name}' walks on by itself without its map, so it takes no other"
        )
    if name == "none":
        return None
    assert isinstance(bundle, Learned)
    fallback = load_learned(name)
    externals = ", ".join(fallback.description.externals())
    if externals:
        raise InputError(
            f"{fallback.folder}: a fallback must need nothing from outside, and this one takes {externals}"
        )
    if fallback.spec.knows_damage():
        raise InputError(f"{fallback.folder}: it is for a damaged robot, so name it in controller.limp_policy")
    unlike = unlike_in(bundle.description, fallback.description)
    if unlike or fallback.spec.needs_map():
        cause = f"they differ in {', '.join(unlike)}" if unlike else "it needs the map too"
        raise InputError(f"{fallback.folder}: cannot take over from '{bundle.name}', since {cause}")
    return fallback


def _limp(bundle: Bundle, name: str | None) -> Bundle | None:
    if bundle.spec.knows_damage():
        return bundle
    if name is None:
        return None
    limp = load_learned(name)
    require_fed(limp)
    if not limp.spec.knows_damage() or limp.spec.needs_map():
        raise InputError(f"{limp.folder}: a limp_policy must observe joint_lost or joint_failed, and no map")
    return limp


def _rescue(bundle: Bundle, name: str, fallback: Bundle | None) -> Bundle | None:
    """A policy that is running already has its history, so that one is used."""
    if name == "none" or bundle.robot.spec.must_balance:
        return None
    if bundle.spec.knows_damage() and name == _usually_ours("blind", "blind"):
        return None  # it was chosen for a damaged robot, which lurches, and which blind cannot hold up
    rescue = load_learned(name)
    require_fed(rescue)
    require_pair(rescue.name, rescue.robot, bundle.robot)
    if rescue.spec.needs_map() or rescue.spec.knows_damage():
        raise InputError(f"{rescue.folder}: a rescue_policy must observe neither the map nor damage")
    return next((each for each in (bundle, fallback) if each and each.sha256 == rescue.sha256), rescue)


def _warn_of_a_higher_drop(bundle: Bundle, settings: Settings) -> None:
    asked_m = settings.controller.max_drop_height_m
    own_m = bundle.description.abilities.drop_m
    if asked_m and asked_m > own_m:
        warn(
            f"controller.max_drop_height_m is {asked_m:g}, but '{bundle.name}' takes drops of only {own_m:g} m, "
            f"and that holds. To allow more, change abilities.drop_m in its {DESCRIPTION_FILE}."
        )


def lineup_for(bundle: Bundle, settings: Settings, fed: Collection[str] = ()) -> Lineup:
    """`fed` names the external inputs that the caller will give."""
    settings.require_fit(bundle.robot)
    require_fed(bundle, fed)
    choice = choice_of(settings)
    fallback = _fallback(bundle, choice.fallback)
    limp = _limp(bundle, choice.limp)
    core = settings.core()
    if limp and limp is not bundle and (core.lost_joints or core.dead_joints):
        warn(f"The robot is damaged, so '{limp.name}' drives it, and not '{bundle.name}'.")
    _warn_of_a_higher_drop(bundle, settings)
    return Lineup(bundle, fallback, limp, _rescue(bundle, choice.rescue, fallback))


def require_switchable(bundles: Sequence[Bundle]) -> None:
    """Several policies must be for one robot, and an operator must be able to tell them by their names."""
    if len(bundles) == 1:
        return
    if len(bundles) > _core.MOST_POLICIES:
        raise InputError(
            f"--policy is given {len(bundles)} times, and a controller holds {_core.MOST_POLICIES} at most"
        )
    first = bundles[0]
    named: dict[str, Bundle] = {}
    for bundle in bundles:
        if bundle.robot is not first.robot:
            raise InputError(
                f"The policy '{bundle.name}' is for the {bundle.robot.title}, and '{first.name}' for the "
                f"{first.robot.title}. One controller drives one robot."
            )
        if not bundle.name.isprintable() or len(os.fsencode(bundle.name)) > _core.POLICY_NAME_BYTES:
            raise InputError(
                f"{bundle.folder}: a policy is chosen by its folder's name, "
                f"which must be printable and at most {_core.POLICY_NAME_BYTES} bytes long"
            )
        earlier = named.setdefault(bundle.name, bundle)
        if earlier is not bundle:
            raise InputError(
                f"Two policies are called '{bundle.name}': {earlier.folder} and {bundle.folder}. "
                "A policy is chosen by its folder's name, so rename one, or leave it out."
            )


def lineup_for_several(bundles: Sequence[Bundle], settings: Settings) -> Lineup:
    """The first has the robot until an operator chooses another."""
    require_switchable(bundles)
    first, *others = (lineup_for(bundle, settings) for bundle in bundles)
    return replace(first, alternatives=tuple(others))
