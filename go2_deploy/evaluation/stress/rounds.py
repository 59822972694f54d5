"""The order of the work: the plain walks, then the edges and the fleet, and last the mildest combinations."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial

from go2_deploy.base.provenance import versions
from go2_deploy.evaluation.policy_check.ordeal import Ordeal
from go2_deploy.evaluation.stress import searches
from go2_deploy.evaluation.stress.job import StressJob
from go2_deploy.evaluation.stress.plan import ENGINE, FLEET, Candidate, StressPlan
from go2_deploy.evaluation.stress.searches import Row
from go2_deploy.evaluation.suites.job import RunKey

WALK = "walk"
MILDEST = "mildest"
_MOST_SHRUNK = 3

Done = dict[RunKey, Row]
Work = Iterator[tuple[str, int, Callable[[Ordeal], Row]]]
"""The condition, the seed and the search of each job."""


def _walks(plan: StressPlan, candidate: Candidate, done: Done) -> Work:
    for seed in plan.seeds:
        yield WALK, seed, searches.walk


def _stays_cool(plan: StressPlan, candidate: Candidate, done: Done) -> bool:
    """If it overheats on the plain walk, every edge would be zero, and would say nothing more."""
    walks = [done[candidate.name, WALK, seed] for seed in plan.seeds]
    return all(each["failure"] == each["but_for_heat"]["failure"] for each in walks)


def _edges(plan: StressPlan, candidate: Candidate, done: Done) -> Work:
    with_heat = _stays_cool(plan, candidate, done)
    for seed in plan.seeds:
        if not done[candidate.name, WALK, seed]["but_for_heat"]["failure"]:
            for factor in plan.factors_of(candidate):
                if factor.ways:
                    yield factor.key, seed, partial(searches.edge, factor.key, with_heat)
        if not plan.why_no_engine:
            yield ENGINE, seed, partial(searches.walk_in, plan.other_engine)
    for seed in plan.robot_seeds:
        yield FLEET, seed, searches.walk_a_real_robot if plan.draws_robots else searches.walk


def _combinations(plan: StressPlan, candidate: Candidate, done: Done) -> Work:
    with_heat = _stays_cool(plan, candidate, done)
    robots = [done[candidate.name, FLEET, seed] for seed in plan.robot_seeds]
    failing = [each for each in robots if (each if with_heat else each["but_for_heat"])["failure"]]
    gravest = [each for each in failing if each["dangerous"]] or failing
    if gravest and plan.draws_robots:
        for each in gravest[:_MOST_SHRUNK]:
            yield MILDEST, each["seed"], partial(searches.mildest_of_a_real_robot, with_heat)
    elif robots:
        yield MILDEST, (gravest or robots)[0]["seed"], searches.mildest_beyond_real_robots


def rounds(plan: StressPlan, done: Done) -> Iterator[list[StressJob]]:
    """The caller adds each round's results to `done`, before it asks for the next."""
    packed = {name: pickle.dumps(walk) for name, walk in plan.walks.items()}
    for work in (_walks, _edges, _combinations):
        yield [
            StressJob((candidate.name, condition, seed), search, packed[candidate.name], versions())
            for candidate in plan.candidates
            for condition, seed, search in work(plan, candidate, done)
        ]


def expected_jobs(plan: StressPlan) -> int:
    """For a progress bar. A policy that does not walk needs fewer."""
    searched = sum(bool(factor.ways) for each in plan.candidates for factor in plan.factors_of(each))
    each_has = len(plan.seeds) * (1 + (not plan.why_no_engine)) + len(plan.robot_seeds) + _MOST_SHRUNK
    return searched * len(plan.seeds) + each_has * len(plan.candidates)
