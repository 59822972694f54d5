"""Sets a recorded walk beside its twin's, or beside another recording."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from go2_deploy.base import resources
from go2_deploy.base.arrays import Bools, Floats
from go2_deploy.base.provenance import provenance
from go2_deploy.base.settings.sim import Sim
from go2_deploy.errors import InputError
from go2_deploy.evaluation.comparison.causes import CAUSES, changes_for
from go2_deploy.evaluation.comparison.explanation import Explanation, Probes, Track, by_physics, by_probing
from go2_deploy.evaluation.comparison.traits import Trait, measured, values_of
from go2_deploy.evaluation.comparison.twin import Twin, lineup_of, twin_of
from go2_deploy.evaluation.comparison.walk import ROWS_PER_S, Walk, read_walk
from go2_deploy.recording.bag import is_bag

SHORTEST_S = 3
LONGEST_S = 300
_PROBED_S = 10
_LEAD_IN_S = 1
_SEEDS = 4
_CLEAR = 3.0
"""A difference of this many times its noise is no chance."""
_SAME_COMMANDS = 0.05


@dataclass(frozen=True)
class Side:
    name: str
    walk: Walk
    rows: Bools
    """Those that are compared."""


@dataclass(frozen=True)
class Comparison:
    first: Side
    second: Side
    traits: list[Trait]
    noise: Floats
    explanation: Explanation
    twin_sim: Sim | None = None
    """What the causes' amounts are on top of, if the second side is the twin."""
    notes: list[str] = field(default_factory=list)


def _side(path: Path, any_ground: bool, notes: list[str]) -> Side:
    walk = read_walk(path)
    if len(walk) > LONGEST_S * ROWS_PER_S:
        notes.append(f"Only the first {LONGEST_S} s of {path} are compared.")
        walk = walk.part(slice(LONGEST_S * ROWS_PER_S))
    rows = walk.stepping if any_ground else walk.stepping & walk.level
    uneven_s = (walk.stepping & ~rows).sum() / ROWS_PER_S
    if uneven_s >= 1:
        notes.append(
            f"{uneven_s:.0f} s of {path} are left out, since the ground is not level there and --scene is not given."
        )
    if rows.sum() < SHORTEST_S * ROWS_PER_S:
        raise InputError(
            f"{path}: it has {rows.sum() / ROWS_PER_S:.1f} s of walking{'' if any_ground else ' on level ground'}, "
            f"and a comparison needs {SHORTEST_S} s." + " Name the ground with --scene." * bool(uneven_s >= 1)
        )
    return Side(str(path), walk, rows)


def _under_way(rows: Bools) -> Bools:
    return rows & (np.arange(len(rows)) >= _LEAD_IN_S * ROWS_PER_S)


def _richest_part(side: Side, from_the_start: bool) -> tuple[slice, Bools]:
    """The stretch with the most to compare, and which of its rows count. A twin needs a moment to get going."""
    size = _PROBED_S * ROWS_PER_S
    lead = _LEAD_IN_S * ROWS_PER_S
    counted = np.cumsum(np.append(0, side.rows))
    starts = np.arange(max(len(side.rows) - size, 0) + 1)
    start = int(np.argmax(counted[np.minimum(starts + size, len(side.rows))] - counted[starts]))
    # On a scene the twin must set out from where the robot did.
    part = slice(0, int(np.argmax(side.rows)) + size) if from_the_start else slice(max(start - lead, 0), start + size)
    return part, _under_way(side.rows[part])


def _least(traits: list[Trait]) -> Floats:
    return np.array([trait.least for trait in traits])


def _covariance(traits: list[Trait], probes: Probes) -> Floats:
    """Of a difference that is only chance. Another seed moves many traits together, which must not count many times."""
    seeds = np.nan_to_num([probes.values({}, seed) - probes.unchanged for seed in range(1, _SEEDS + 1)])
    together = seeds.T @ seeds / _SEEDS
    return together + np.diag(_least(traits) ** 2 + np.diag(together) / 2)


def _probed(twin: Twin, first: Side, second: Side | None, any_ground: bool, track: Track) -> tuple[Floats, Explanation]:
    part, rows = _richest_part(first, from_the_start=any_ground)
    probes = Probes(twin, first.walk.command[part], rows)
    traits, values = measured(first.walk, _under_way(first.rows)) if second else measured(first.walk.part(part), rows)
    difference = values - (values_of(second.walk, _under_way(second.rows)) if second else probes.unchanged)
    covariance = _covariance(traits, probes)
    noise = np.sqrt(np.diag(covariance))
    if np.isnan(difference + probes.unchanged).any():
        return noise, Explanation({}, {}, None)
    return noise, by_probing(probes, difference, covariance, by_physics(traits, difference).amounts, track)


def with_its_twin(path: Path, config: Path | None, scene: str | None, track: Track = iter) -> Comparison:
    if is_bag(path):
        raise InputError(
            f"{path}: a rosbag holds no policy to run on a twin. Give a second recording to compare it with."
        )
    notes: list[str] = []
    real = _side(path, scene is not None, notes)
    twin = twin_of(path, config, scene or resources.SHIPPED + "flat")
    walk = twin.walk(real.walk.command)
    if not walk.driven.all():
        notes.append(f"The twin falls after {np.argmin(walk.driven) / ROWS_PER_S:.1f} s, and the rest is left out.")
    rows = real.rows & walk.driven
    if rows.sum() < SHORTEST_S * ROWS_PER_S:
        raise InputError(f"{notes[-1]} That leaves too little to compare. Check the twin with `go2 trial`.")
    real = Side(real.name, real.walk, rows)
    noise, explanation = _probed(twin, real, None, scene is not None, track)
    rows = _under_way(rows)  # as for the noise, since the twin sets out from another stance
    real = Side(real.name, real.walk, rows)
    traits, _ = measured(real.walk, rows)
    return Comparison(real, Side("the twin", walk, rows), traits, noise, explanation, twin.settings.sim, notes)


def _unlike(paths: tuple[Path, Path], first: Side, second: Side) -> str | None:
    if any(map(is_bag, paths)):
        return "a rosbag holds no policy"
    if len({lineup_of(path).walk.sha256 for path in paths}) > 1:
        return "their policies differ"
    one, other = (np.nanmean(side.walk.command[side.rows], axis=0) for side in (first, second))
    return "their commands differ" if np.abs(one - other).max() > _SAME_COMMANDS else None


def with_another(paths: tuple[Path, Path], config: Path | None, scene: str | None, track: Track = iter) -> Comparison:
    notes: list[str] = []
    first, second = (_side(path, scene is not None, notes) for path in paths)
    traits, values = measured(first.walk, first.rows)
    unlike = _unlike(paths, first, second)
    if unlike:
        unused = ", so --config has no effect" if config else ""
        notes.append(f"Only the delay and the load can be named, since {unlike}. No twin was run{unused}.")
        explanation = by_physics(traits, values - values_of(second.walk, second.rows))
        return Comparison(first, second, traits, _least(traits), explanation, None, notes)
    twin = twin_of(paths[0], config, scene or resources.SHIPPED + "flat")
    return Comparison(first, second, traits, *_probed(twin, first, second, scene is not None, track), None, notes)


def _differences(comparison: Comparison) -> list[dict[str, Any]]:
    first, second = (values_of(side.walk, side.rows) for side in (comparison.first, comparison.second))
    sizes = np.nan_to_num(np.abs(first - second) / comparison.noise)
    effects = comparison.explanation.effects
    found = []
    for place in np.argsort(-sizes)[: np.sum(sizes > _CLEAR)]:
        shares = {name: effect[place] / (first - second)[place] for name, effect in effects.items()}
        cause = max(shares, key=shares.__getitem__, default=None)
        trait = comparison.traits[place]
        found.append(
            {
                "what": trait.name,
                "group": trait.group,
                "unit": trait.unit,
                "first": float(first[place]),
                "second": float(second[place]),
                "times_its_noise": float(sizes[place]),
                "setting": CAUSES[cause].setting if cause and shares[cause] > 1 / 3 else None,
            }
        )
    return found


def summarise(comparison: Comparison) -> dict[str, Any]:
    """What `go2 compare --json` prints."""
    explanation = comparison.explanation
    amounts = explanation.amounts
    ranked = sorted(amounts, key=lambda name: -np.linalg.norm(explanation.effects[name] / comparison.noise))
    return {
        "format": 1,
        "first": comparison.first.name,
        "second": comparison.second.name,
        "compared_s": int(comparison.first.rows.sum()) / ROWS_PER_S,
        "causes": [
            {
                "name": name,
                "setting": CAUSES[name].setting,
                "amount": amounts[name],
                "words": CAUSES[name].words.format(amounts[name]),
            }
            for name in ranked
        ],
        "explained_share": explanation.share,
        "suggested": {"sim": changes_for(comparison.twin_sim, amounts)} if comparison.twin_sim and amounts else None,
        "differences": _differences(comparison),
        "notes": comparison.notes,
    } | provenance()
