"""The results in words and tables, for the terminal and the report alike."""

import shlex
from pathlib import Path

from go2_deploy.evaluation.stress.factors import FACTORS
from go2_deploy.evaluation.stress.searches import Row

FACTOR_HEADER = ["", "edge", "seeds", "real Go2s", "margin", "beyond it", "train up to"]
RANKING_HEADER = ["policy", "score", "survives", "95 %", "speed", "weakest against"]
_ENGINES = {"mujoco": "MuJoCo", "physx": "PhysX"}
_OFF_SPEED = 0.15


def _listed(parts: list[str]) -> str:
    return " and ".join([", ".join(parts[:-1]), parts[-1]] if parts[1:] else parts)


def _failures(tally: Row) -> str:
    return _listed([f"{how} on {count}" for how, count in tally["failures"].items()])


def _interval(tally: Row) -> str:
    return "{:.0%} to {:.0%}".format(*tally["interval"])


def _by_weakness(policy: Row) -> list[str]:
    """The robot's own factors at which it fails, the least margin first."""
    found = {key: each for key, each in policy["factors"].items() if each["how"] and not FACTORS[key].ability}
    return sorted(found, key=lambda key: found[key]["edge"] / found[key]["real"])


def _within_real(policy: Row) -> list[str]:
    return [key for key in _by_weakness(policy) if policy["factors"][key]["margin"] < 0]


def _edge(policy: Row, key: str) -> str:
    factor = FACTORS[key]
    found = policy["factors"][key]
    amounts = f"beyond {factor.shown(found['edge'])}, where real Go2s reach {factor.shown(factor.real)}"
    return f"{factor.title}: it {found['how']} {amounts}"


def _of_the_fleet(policy: Row, what: str) -> str:
    fleet = policy["fleet"]
    share = f"so it would survive {_interval(fleet)} of all, with 95 % confidence"
    failures = f" It {_failures(fleet)}." if fleet["failures"] else ""
    return f"{policy['name']} survives {fleet['survived']} of {fleet['runs']} {what}, {share}.{failures}"


def _of_the_edges(policy: Row) -> list[str]:
    walk = policy["walk"]
    if 2 * walk["survived"] <= walk["runs"]:
        return [f"{policy['name']} {_failures(walk)} of {walk['runs']} plain walks, with nothing made worse."]
    weak = _within_real(policy)
    if weak:
        return [f"It has no margin against {_edge(policy, key)}." for key in weak]
    return [f"Its least margin is against {_edge(policy, key)}." for key in _by_weakness(policy)[:1]]


def _of_the_mildest(mildest: Row) -> str:
    if not mildest["flaws"]:
        return f"With no flaw at all it {mildest['how']} on seed {mildest['seed']}: {mildest['detail']}."
    beyond = f", each at up to {mildest['times_real']:g} times its real range" if mildest["times_real"] else ""
    drawn = "" if mildest["times_real"] else f", as seed {mildest['seed']} draws them"
    flaws = _listed(mildest["flaws"]) + beyond + drawn
    return f"The mildest combination that was found to fail is {flaws}. It {mildest['how']}: {mildest['detail']}."


def _of_the_engine(policy: Row) -> str:
    engine = policy["engine"]
    walk = policy["walk"]
    title = _ENGINES[engine["name"]]
    if engine["not_tried"]:
        return f"{title} was not tried: {engine['not_tried'].removesuffix('.')}."
    speed = f", at {engine['speed_share']:.0%} of the commanded speed" if engine["speed_share"] is not None else ""
    there = f"In {title} it finishes {engine['survived']} of {engine['runs']} plain walks{speed}."
    if not engine["survived"] and not walk["survived"]:
        return f"{there} It fails in both engines, so suspect the import or the policy itself."
    if abs(engine["share"] - walk["share"]) > 0.5:
        return f"{there} The engines disagree, so the policy depends on the physics, and the import may well be right."
    return there


def answer(results: Row, policy: Row) -> list[str]:
    is_twin = results["settings"]["sim"]["fleet"] is False
    return [
        *(
            [_of_the_fleet(policy, "runs on your robot" if is_twin else "robots of the fleet")]
            if policy["fleet"]
            else []
        ),
        *_of_the_edges(policy),
        *([_of_the_mildest(policy["mildest"])] if policy["mildest"] else []),
        _of_the_engine(policy),
    ]


def suggestions(policy: Row, config: Path | None) -> list[str]:
    bundle = shlex.quote(policy["name"]) if policy["is_bundle"] else "BUNDLE"
    twin = f" {shlex.quote(f'--config={config}')}" if config else ""
    advice = []
    if not policy["walk"]["survived"]:
        advice.append(f"`go2 policy check {bundle}` looks for a mistake in its description.")
    speed_share = (policy["fleet"] or policy["walk"])["speed_share"]
    if policy["could_be_trimmed"] and policy["walk"]["survived"] and abs((speed_share or 1) - 1) > _OFF_SPEED:
        advice.append(
            f"It makes {speed_share:.0%} of the commanded speed. To correct that, give the term velocity_command "
            "in its deploy.yaml `trim: {rate_per_s: 2, margin: 0.1, share: 0.4}`."
        )
    is_frail = bool(_within_real(policy) or (policy["fleet"] and policy["fleet"]["failures"]))
    if is_frail and policy["is_learned"]:
        advice.append(f"`go2 policy tune {bundle} --out tuned{twin}` trains it further on real Go2s.")
    if advice and not policy["is_bundle"]:
        advice.append("It is not a bundle yet. `go2 policy import` makes one of an export, and `go2 train` of a stage.")
    return advice


def winner(policies: list[Row]) -> str:
    best, second = policies[:2]
    if best["score"] == second["score"]:
        return f"{best['name']} and {second['name']} share the best score, {best['score']:g}."
    lead = f"{best['name']} is the best of {len(policies)}, with a score of {best['score']:g}."
    overlap = best["fleet"] and best["fleet"]["interval"][0] <= second["fleet"]["interval"][1]
    doubt = ", and so few robots cannot tell the two apart on the fleet" if overlap else ""
    return f"{lead} {second['name']} follows with {second['score']:g}{doubt}."


def ranking_rows(policies: list[Row]) -> list[list[str]]:
    rows = []
    for policy in policies:
        fleet = policy["fleet"]
        speed_share = (fleet or policy["walk"])["speed_share"]
        weakest = [f"{FACTORS[key].title}, {FACTORS[key].shown(policy['edges'][key])}" for key in _by_weakness(policy)]
        rows.append(
            [
                policy["name"],
                f"{policy['score']:.1f}",
                f"{fleet['survived']} of {fleet['runs']}" if fleet else "",
                _interval(fleet) if fleet else "",
                "" if speed_share is None else f"{speed_share:.0%}",
                next(iter(weakest), "") if policy["walk"]["survived"] else "the plain walk",
            ]
        )
    return rows


def factor_rows(policy: Row) -> list[list[str]]:
    rows = []
    for key, found in policy["factors"].items():
        factor = FACTORS[key]
        over = "" if found["how"] else "over "
        way = f", {found['way']}" if found["way"] else ""
        rows.append(
            [
                factor.title,
                over + factor.shown(found["edge"]),
                f"{found['lowest'] * factor.per_unit:.3g} to {found['highest'] * factor.per_unit:.3g}",
                factor.shown(factor.real),
                over + "+" * (found["margin"] > 0) + factor.shown(found["margin"]),
                (found["how"] or "") + way,
                factor.shown(found["train_up_to"]) if factor.ways else "",
            ]
        )
    return rows
