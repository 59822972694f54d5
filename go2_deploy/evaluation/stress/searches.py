"""The pieces of work of a stress test. Each takes the plain walk of one seed, and returns what is stored of it."""

from dataclasses import asdict
from typing import Any

from go2_deploy.base import effects, schemas
from go2_deploy.errors import InputError
from go2_deploy.evaluation.policy_check.bisection import bisect
from go2_deploy.evaluation.policy_check.failure import Outcome
from go2_deploy.evaluation.policy_check.ordeal import Ordeal
from go2_deploy.evaluation.stress.factors import FACTORS, Factor
from go2_deploy.sim import fleet

Row = dict[str, Any]

_MOST_TIMES_REAL = 8.0
_TIMES_STEP = 0.25


def _stored(outcome: Outcome) -> Row:
    return {
        "failure": asdict(outcome.failure) if outcome.failure else None,
        "dangerous": outcome.danger is not None,
        "nearness": outcome.nearness,
        "figures": outcome.figures,
        "hottest_joint": outcome.hottest_joint,
    }


def _judged(ordeal: Ordeal, with_heat: bool) -> Outcome:
    outcome = ordeal.undergo()
    return outcome if with_heat else outcome.but_for_heat()


def walk(ordeal: Ordeal) -> Row:
    outcome = ordeal.undergo()
    return _stored(outcome) | {"but_for_heat": _stored(outcome.but_for_heat())}


def walk_in(engine: str, ordeal: Ordeal) -> Row:
    try:
        return _stored(ordeal.changed({"sim": {"engine": engine}}).undergo().but_for_heat())
    except InputError as error:
        return {"refused": str(error)}


def walk_a_real_robot(ordeal: Ordeal) -> Row:
    return walk(ordeal.changed({"sim": {"fleet": True}}))


def edge(key: str, with_heat: bool, ordeal: Ordeal) -> Row:
    """After the first way, another is searched only if it fails at what the others bore."""
    factor = FACTORS[key]
    found: Row = {}
    for name, worsen in factor.ways.items():
        tries: dict[float, Outcome] = {}

        def fails(amount: float, worsen: Any = worsen, tries: dict[float, Outcome] = tries) -> bool:
            amount = round(amount, 9)
            if amount not in tries:
                tries[amount] = _judged(worsen(ordeal, amount), with_heat and factor.heats)
            return tries[amount].failure is not None

        if found and not (found["borne"] and fails(found["borne"])):
            continue
        borne, failed = bisect(fails, found.get("borne", factor.most), factor.step)
        failure = tries[failed].failure if failed else None
        found = {
            "borne": borne,
            "failure": asdict(failure) if failure else None,
            "way": name if failure else "",
            "with_heat": with_heat and factor.heats,
            "tries": [[amount, tries[amount].nearness] for amount in sorted(tries)],
        }
    return found


def _fewest(ordeal: Ordeal, flaws: dict[str, Row], with_heat: bool) -> Row:
    """Takes one flaw after another away, as long as the robot still fails. `flaws` are changes to the settings."""

    def together(some: dict[str, Row]) -> Row:
        changes: Row = {}
        for each in some.values():
            changes = schemas.merged(changes, each)
        return changes

    outcome = _judged(ordeal.changed(together(flaws)), with_heat)
    for name in list(flaws):
        others = {other: changes for other, changes in flaws.items() if other != name}
        without = _judged(ordeal.changed(together(others)), with_heat)
        # A danger is not traded for a harmless failure.
        if without.danger if outcome.danger else without.failure:
            flaws = others
            outcome = without
    return _stored(outcome) | {"flaws": list(flaws), "changes": together(flaws)}


def mildest_of_a_real_robot(with_heat: bool, ordeal: Ordeal) -> Row:
    """Of the seed's robot, which is known to fail."""
    drawn = fleet.draw(ordeal.floor, ordeal.changed({"sim": {"fleet": True}}).settings, ordeal.seed) or {}
    flaws = {
        f"{section}.{key}" + f" of {value}" * isinstance(value, float): {section: {key: value}}
        for section, values in drawn.items()
        for key, value in values.items()
    }
    return _fewest(ordeal, flaws, with_heat)


def changes_between(before: Row, after: Row) -> Row:
    """Of two dumped settings, by section and key."""
    old = effects.by_key(before)
    changes: Row = {}
    for name, value in effects.by_key(after).items():
        if value != old[name] and "." in name:
            section, key = name.split(".")
            changes.setdefault(section, {})[key] = value
    return changes


def _flaw(ordeal: Ordeal, factor: Factor, amount: float) -> Row:
    worse = next(iter(factor.ways.values()))(ordeal, amount)
    changes = changes_between(ordeal.settings.model_dump(mode="json"), worse.settings.model_dump(mode="json"))
    # Two factors change the joints, and the one's empty values must not undo the other's.
    joints = {name: values.model_dump(exclude_none=True) for name, values in worse.settings.sim.joints.items()}
    if "joints" in changes.get("sim", {}):
        stated = {name: values.model_dump() for name, values in ordeal.settings.sim.joints.items()}
        changes["sim"]["joints"] = {
            name: {key: value for key, value in values.items() if value != stated.get(name, {}).get(key)}
            for name, values in joints.items()
        }
    return changes


def mildest_beyond_real_robots(ordeal: Ordeal) -> Row:
    """For a policy that no drawn robot fails: every flaw at once, each at the same multiple of its real range."""

    def flaws_at(times: float) -> dict[str, Row]:
        amounts = [(each, min(times * each.real, each.most)) for each in FACTORS.values() if each.combines]
        return {f"{each.title} ({each.shown(amount)})": _flaw(ordeal, each, amount) for each, amount in amounts}

    def fails(times: float) -> bool:
        worse = ordeal
        for changes in flaws_at(times).values():
            worse = worse.changed(changes)
        return _judged(worse, with_heat=False).failure is not None

    _, times = bisect(fails, _MOST_TIMES_REAL, _TIMES_STEP)
    if times is None:
        return {"failure": None}
    return _fewest(ordeal, flaws_at(times), with_heat=False) | {"times_real": times}
