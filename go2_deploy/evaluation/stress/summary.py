"""From the searches' results to each policy's edges, its share of the fleet and its score."""

import statistics
from collections import Counter

from go2_deploy.evaluation.policy_check import heat
from go2_deploy.evaluation.stress.factors import FACTORS, HEAT, Factor
from go2_deploy.evaluation.stress.plan import ENGINE, FLEET, Candidate, StressPlan
from go2_deploy.evaluation.stress.rounds import MILDEST, WALK, Done
from go2_deploy.evaluation.stress.searches import Row
from go2_deploy.evaluation.suites.statistics import wilson_interval

_HEAT_POINTS = 24


def _until_hot(plan: StressPlan, walk: Row) -> Row:
    hot_c = plan.settings.controller.hot_c
    start_c = plan.settings.sim.start_temperature_c
    settles_c = walk["figures"]["settles_c"]
    time_s = round(min(heat.time_to_reach_s(hot_c, settles_c, start_c), HEAT.most))
    detail = f"{walk['hottest_joint']} is heading for {settles_c:.0f} °C"
    times_s = [max(1.5 * time_s, HEAT.real) * point / _HEAT_POINTS for point in range(_HEAT_POINTS + 1)]
    rises = [(heat.after_c(each, settles_c, start_c) - heat.AIR_C) / max(hot_c - heat.AIR_C, 1) for each in times_s]
    return {
        "borne": time_s,
        "failure": {"how": "overheats", "detail": detail} if time_s < HEAT.most else None,
        "way": "",
        "tries": [list(each) for each in zip(times_s, rises, strict=True)],
    }


def _search(plan: StressPlan, name: str, factor: Factor, seed: int, done: Done) -> Row:
    walk = done[name, WALK, seed]["but_for_heat"]
    if walk["failure"]:
        return {"borne": 0.0, "failure": walk["failure"], "way": "", "tries": [[0.0, walk["nearness"]]]}
    if factor is HEAT:
        return _until_hot(plan, walk)
    found = done[name, factor.key, seed]
    is_a_walk = not factor.ability and factor.key != "push_m_s"
    plain = done[name, WALK, seed] if found["with_heat"] else walk
    return found | {"tries": [[0.0, plain["nearness"] * is_a_walk], *found["tries"]]}


def _factor(plan: StressPlan, name: str, factor: Factor, done: Done) -> Row:
    """The edge is the median seed's, or the lower of the two in the middle."""
    by_seed = sorted((_search(plan, name, factor, seed, done) for seed in plan.seeds), key=lambda each: each["borne"])
    middle = by_seed[(len(by_seed) - 1) // 2]
    failure = middle["failure"] or {}
    return {
        "edge": middle["borne"],
        "lowest": by_seed[0]["borne"],
        "highest": by_seed[-1]["borne"],
        "real": factor.real,
        "margin": round(middle["borne"] - factor.real, 9),
        "how": failure.get("how"),
        "detail": failure.get("detail"),
        "way": middle["way"],
        "train_up_to": factor.train_up_to,
        "tries": middle["tries"],
    }


def _speed_share(walks: list[Row]) -> float | None:
    shares = [each["figures"]["speed_share"] for each in walks if each["figures"]]
    return statistics.median(shares) if shares else None


def _tally(walks: list[Row]) -> Row:
    survived = sum(not each["failure"] for each in walks)
    return {
        "runs": len(walks),
        "survived": survived,
        "share": survived / len(walks),
        "interval": wilson_interval(survived, len(walks)),
        "failures": dict(Counter(each["failure"]["how"] for each in walks if each["failure"]).most_common()),
        "speed_share": _speed_share(walks),
    }


def _engine(plan: StressPlan, name: str, done: Done) -> Row:
    walks = [] if plan.why_no_engine else [done[name, ENGINE, seed] for seed in plan.seeds]
    why_not = plan.why_no_engine or walks[0].get("refused")
    return {"name": plan.other_engine, "not_tried": why_not} | ({} if why_not else _tally(walks))


def _mildest(name: str, done: Done) -> Row | None:
    found = [row for key, row in sorted(done.items()) if key[:2] == (name, MILDEST) and row["failure"]]
    if not found:
        return None
    fewest = min(found, key=lambda row: len(row["flaws"]))
    return {key: fewest.get(key) for key in ("seed", "flaws", "changes", "times_real")} | {
        "how": fewest["failure"]["how"],
        "detail": fewest["failure"]["detail"],
    }


def _score(factors: dict[str, Row], fleet: Row | None, walk: Row) -> float:
    """From 0 to 100. Half is the share of the fleet, and half the margins, of which one at the real range has half."""
    margins = [each["edge"] / (each["edge"] + FACTORS[key].real) for key, each in factors.items()]
    halves = [statistics.fmean(margins)] if margins else []
    halves += [fleet["share"]] if fleet else []
    return round(100 * statistics.fmean(halves or [walk["share"]]), 1)


def _policy(plan: StressPlan, candidate: Candidate, done: Done) -> Row:
    name = candidate.name
    factors = {each.key: _factor(plan, name, each, done) for each in plan.factors_of(candidate)}
    robots = [done[name, FLEET, seed] for seed in plan.robot_seeds]
    fleet = _tally(robots) if robots else None
    walk = _tally([done[name, WALK, seed]["but_for_heat"] for seed in plan.seeds])
    return {
        "name": name,
        "sha256": candidate.bundle.sha256,
        "score": _score(factors, fleet, walk),
        "edges": {key: each["edge"] for key, each in factors.items()},
        "factors": factors,
        "walk": walk,
        "fleet": fleet,
        "mildest": _mildest(name, done),
        "engine": _engine(plan, name, done),
        "is_bundle": candidate.is_stored,
        "is_learned": candidate.bundle.controller == "learned",
        "could_be_trimmed": candidate.bundle.could_be_trimmed,
        "run": candidate.run,
        "trained_for": candidate.trained_for,
        "trained_in": candidate.trained_in,
    }


def ranked(plan: StressPlan, done: Done) -> list[Row]:
    return sorted((_policy(plan, each, done) for each in plan.candidates), key=lambda row: -row["score"])
