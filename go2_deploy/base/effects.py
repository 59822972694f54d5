"""What becomes of a key of the settings that is given where it has no effect."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from go2_deploy.base import reading
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.base.settings.section import EVERYWHERE, HARDENED, SIMULATED, Place
from go2_deploy.base.settings.whole import SECTIONS
from go2_deploy.errors import InputError, warn

_NAMES = {
    Place.lockstep: "in a lockstep trial",
    Place.check: "in a policy check",
    Place.live: "in live simulation",
    Place.live_suite: "in a live suite",
    Place.external_sim: "with --external-sim",
    Place.like_hardware: "with --like-hardware",
    Place.hardware: "with --hardware",
    Place.hardware_trial: "in a trial with --like-hardware",
}

PLACES = {key: place for key, place in Settings.places().items() if key not in SECTIONS} | {
    f"{name}.{key}": place for name, section in SECTIONS.items() for key, place in section.places().items()
}
_NEEDS = {
    "sim.hung": "`go2 sim`, `go2 up` or --live",
    "sim.faults": "`go2 sim --like-hardware`",
    "sim.engine": "a lockstep run, such as `go2 trial`",
}


def by_key(settings: dict[str, Any]) -> dict[str, Any]:
    """Dumped settings, by the keys of `PLACES`."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        flat |= {f"{name}.{key}": inner for key, inner in value.items()} if isinstance(value, dict) else {name: value}
    return flat


def takes_effect(key: str, place: Place) -> bool:
    return bool(PLACES.get(key, EVERYWHERE) & place)


def _written_for_hardware(config: Path | dict[str, Any] | None) -> set[str]:
    document = reading.read_yaml(config) if isinstance(config, Path) else config or {}
    return {f"hardware.{key}" for key in document.get("hardware") or {}}


def _idle(settings: Settings, place: Place, written: Collection[str] = ()) -> list[str]:
    """The keys that have no effect, of those that differ from their defaults and those that are `written`."""
    given, defaults = (by_key(each.model_dump()) for each in (settings, load_settings()))
    meant = [key for key in given if given[key] != defaults[key] or key in written]
    return [key for key in meant if not takes_effect(key, place)]


def _no_effect(keys: list[str], place: Place, source: Path | str | None) -> str:
    needs = "".join(f" {key} needs {_NEEDS[key]}." for key in keys if key in _NEEDS)
    verb = "has" if len(keys) == 1 else "have"
    where = _NAMES.get(place, "without --hardware")
    if place == Place.lockstep and any(takes_effect(key, Place.hardware_trial) for key in keys):
        needs += " --like-hardware makes a trial use the hardware section."
    return f"{source}: {', '.join(keys)} {verb} no effect {where}.{needs}"


def review(settings: Settings, place: Place, config: Path | dict[str, Any] | None) -> None:
    """For `--config`. One file may serve both a trial and the robot, so a key of another place is only named.

    But a robot that is simulated here must be the one that the file describes.
    """
    # The hardware section's defaults are not in force here either, and whoever wrote them out expects them to be.
    idle = _idle(settings, place, _written_for_hardware(config))
    source = "config" if isinstance(config, dict) else config
    if place in SIMULATED and (refused := [key for key in idle if key.startswith("sim.")]):
        raise InputError(_no_effect(refused, place, source))
    if idle:
        warn(_no_effect(idle, place, source))
    for overruled in settings.overruled_on_hardware() if place in HARDENED else []:
        warn(f"{source}: {overruled}.")


def require_effective(changes: dict[str, Any], place: Place, source: str) -> None:
    """Refuses changes that have no effect in `place`. A suite checks its faults with this."""
    idle = _idle(load_settings().changed(changes, source), place)
    if idle:
        raise InputError(_no_effect(idle, place, source))
