"""The controllers that a core runs: the one that walks, and those that take over from it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.base.settings import Settings
from go2_deploy.errors import InputError, choices_hint, warn
from go2_deploy.policy.bundle import DESCRIPTION_FILE, Bundle, Learned, load_learned, require_fed, unlike_in
from go2_deploy.robots.catalogue import Robot

HELPING_SEATS = ("fallback", "limp", "rescue")


@dataclass(frozen=True)
class Lineup:
    """One bundle may have several seats."""

    walk: Bundle
    fallback: Bundle | None = None
    limp: Bundle | None = None
    rescue: Bundle | None = None

    @property
    def robot(self) -> Robot:
        return self.walk.robot

    def helpers(self) -> dict[str, Bundle]:
        """By their seats."""
        seated = {seat: getattr(self, seat) for seat in HELPING_SEATS}
        return {seat: bundle for seat, bundle in seated.items() if bundle}

    def members(self) -> list[Bundle]:
        """Each once, the walker first."""
        return list({id(each): each for each in (self.walk, *self.helpers().values())}.values())

    def seats(self) -> dict[str, int]:
        """Each helper's place among the members."""
        places = {id(each): place for place, each in enumerate(self.members())}
        return {seat: places[id(bundle)] for seat, bundle in self.helpers().items()}

    def core(self) -> _core.Lineup:
        return _core.Lineup([each.spec for each in self.members()], _core.Seats(**self.seats()))


class Choice(NamedTuple):
    """All that the settings have to say about a lineup."""

    fallback: str
    limp: str | None


def choice_of(settings: Settings) -> Choice:
    core = settings.core()
    limp = settings.controller.limp_policy
    if limp == "limp":
        limp = resources.SHIPPED + limp
    may_limp = core.limp_on_motor_fault or core.lost_joints or core.dead_joints
    return Choice(settings.controller.fallback, limp if may_limp else None)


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
    if not isinstance(bundle, Learned):
        if choice == "bundle":
            return bundle
        raise InputError(
            f"controller.fallback: the MPC '{bundle.name}' walks on by itself without its map, so it takes no other"
        )
    if name == "none":
        return None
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
    return Lineup(bundle, fallback, limp)
