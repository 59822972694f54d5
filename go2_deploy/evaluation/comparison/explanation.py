"""Finds the few settings that make the twin differ from itself as the two walks differ from each other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from go2_deploy.base.arrays import Bools, Floats
from go2_deploy.evaluation.comparison.causes import CAUSES, Amounts, changes_for
from go2_deploy.evaluation.comparison.traits import DELAY, WEIGHT, Trait, values_of
from go2_deploy.evaluation.comparison.twin import Twin
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS

Track = Callable[[list[str]], Iterable[str]]

_WORTH_NAMING = 20.0
"""The fall in the squared misfit, in units of each trait's noise, that a cause must bring."""
_WORTH_OF_THE_REST = 0.2
_MOST_CAUSES = 8
_ROUNDS = 4


@dataclass(frozen=True)
class Explanation:
    amounts: Amounts
    effects: dict[str, Floats]
    """What each cause does to each trait."""
    share: float | None
    """Of the squared difference, as a run of the changed twin bore out. None where there was no twin to run."""


def _fitted(slopes: dict[str, Floats], names: list[str], difference: Floats) -> tuple[Amounts, float]:
    columns = np.array([slopes[name] for name in names]).reshape(len(names), len(difference)).T
    amounts = np.linalg.lstsq(columns, difference, rcond=None)[0]
    return dict(zip(names, amounts.tolist(), strict=True)), float(np.sum((difference - columns @ amounts) ** 2))


def fewest_causes(slopes: dict[str, Floats], difference: Floats) -> Amounts:
    """Adds the most telling cause while one is worth it, and drops any that the later ones have made needless."""

    def misfit(names: list[str]) -> float:
        return _fitted(slopes, names, difference)[1]

    def worth(name: str, others: list[str]) -> bool:
        amounts, left = _fitted(slopes, [*others, name], difference)
        gain = misfit(others) - left
        return gain > max(_WORTH_NAMING, _WORTH_OF_THE_REST * left) and abs(amounts[name]) >= CAUSES[name].least

    chosen: list[str] = []
    for _ in range(2 * _MOST_CAUSES):
        open_to = [name for name in slopes if name not in chosen and CAUSES[name].needs in (None, *chosen)]
        worthy = [name for name in open_to if worth(name, chosen)]
        if not worthy or len(chosen) == _MOST_CAUSES:
            break
        chosen.append(min(worthy, key=lambda name: misfit([*chosen, name])))
        for name in chosen[:-1]:
            others = [other for other in chosen if other != name]
            if not worth(name, others) and all(CAUSES[other].needs != name for other in others):
                chosen = others
    return _fitted(slopes, chosen, difference)[0]


def _explanation(amounts: Amounts, slopes: dict[str, Floats], share: float | None) -> Explanation:
    return Explanation(amounts, {name: amount * slopes[name] for name, amount in amounts.items()}, share)


def by_physics(traits: list[Trait], difference: Floats) -> Explanation:
    """Where the two walks have no policy in common, only what is measured directly can be named."""
    names = np.array([trait.name for trait in traits])
    slopes = {"delay": 1e3 * (names == DELAY), "payload": 1.0 * (names == WEIGHT)}
    amounts = {name: float(np.nan_to_num(difference) @ slope / (slope @ slope)) for name, slope in slopes.items()}
    return _explanation({name: each for name, each in amounts.items() if abs(each) >= CAUSES[name].least}, slopes, None)


class Probes:
    """Runs of the twin under the same commands, each with something changed."""

    def __init__(self, twin: Twin, commands: Floats, rows: Bools) -> None:
        self._twin = twin
        self._commands = commands
        self._rows = rows
        self._known: dict[str, Floats] = {}
        self.unchanged = self.values({})

    def values(self, amounts: Amounts, seed: int = 0) -> Floats:
        """NaN, if the twin does not stay on its feet."""
        changes = changes_for(self._twin.settings.sim, amounts)
        key = repr((changes, seed))
        if key not in self._known:
            walk = self._twin.changed(changes).walk(self._commands, seed)
            self._known[key] = values_of(walk, self._rows) * (1 if walk.driven.all() else np.nan)
        return self._known[key]

    def slopes(self, about: Amounts, track: Track) -> dict[str, Floats]:
        def with_more(*names: str) -> Amounts:
            return about | {name: about.get(name, 0) + CAUSES[name].probe for name in names}

        values = {"": self.values(about)}
        slopes: dict[str, Floats] = {}
        for name in track([name for name in CAUSES if name not in LEG_PARTS]):
            needed = CAUSES[name].needs or ""
            values[name] = self.values(with_more(name, needed) if needed else with_more(name))
            slopes[name] = (values[name] - values[needed]) / CAUSES[name].probe
        slopes |= {part: np.sum([slopes[joint] for joint in JOINTS if part in joint], axis=0) for part in LEG_PARTS}
        return {name: slope for name, slope in slopes.items() if not np.isnan(slope).any()}


def by_probing(probes: Probes, difference: Floats, covariance: Floats, guess: Amounts, track: Track) -> Explanation:
    """Slopes hold only nearby, so they are taken about a guess. Each round runs the changed twin, and fits anew."""
    if np.isnan(probes.values(guess)).any():
        guess = {}
    slopes = probes.slopes(guess, track)
    to_noise_units = np.linalg.inv(np.linalg.cholesky(covariance))
    weighed: dict[str, Floats] = {name: to_noise_units @ slope for name, slope in slopes.items()}
    whole = float(np.sum((to_noise_units @ difference) ** 2))
    tried = [_explanation({}, slopes, 0.0)]
    amounts = {name: amount for name, amount in guess.items() if name in slopes}
    for _ in range(_ROUNDS):
        left = difference - (probes.values(amounts) - probes.unchanged)
        if np.isnan(left).any():
            break
        tried.append(_explanation(amounts, slopes, 1 - float(np.sum((to_noise_units @ left) ** 2)) / whole))
        amounts = fewest_causes(weighed, to_noise_units @ (left + sum(tried[-1].effects.values())))
    # Each cause must earn its place in a real run too.
    return min(tried, key=lambda each: (1 - (each.share or 0)) * (1 + _WORTH_OF_THE_REST) ** len(each.amounts))
