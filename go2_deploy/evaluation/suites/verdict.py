"""A suite's results in a few sentences."""

from itertools import combinations, groupby

from go2_deploy.evaluation.suites.ranking import FEWEST_RUNS, Entrant, places
from go2_deploy.evaluation.suites.summary import Row

_LIFTED = {"walks_blind": "onto ground that it had not seen", "past_abilities": "past what its bundle says it can take"}
_MOST_NAMED = 3


def _listed(names: list[str]) -> str:
    shown = names[:_MOST_NAMED] + [f"{len(names) - _MOST_NAMED} more"] * (len(names) > _MOST_NAMED)
    return "; ".join(shown)


def part(results: Row) -> str:
    """Empty if the whole suite ran."""
    ran = len(results["conditions"])
    whole = results.get("conditions_in_suite", 0)
    return f"{ran} of the suite's {whole} conditions" if ran < whole else ""


def tolerated(results: Row) -> str:
    """The failures that a suite passed in spite of. Empty if it had none, or did not pass."""
    totals = results["summary"]["by_policy"].values()
    runs = sum(each["runs"] for each in totals)
    failed = runs - sum(each["passed"] for each in totals)
    fell = sum(each["outcomes"].get("fell", 0) for each in totals)
    if not (results["passed"] and failed):
        return ""
    return f"{failed} of {runs} runs failed" + f" ({fell} fell)" * bool(fell)


def lifted_rules(results: Row) -> list[str]:
    """A sentence for each of the controller's rules that the suite did without."""
    sentences = []
    for rule, meaning in _LIFTED.items():
        names = [each["name"] for each in results["conditions"] if rule in each.get("lifted", ())]
        if names:
            every = "every condition" + " that ran" * bool(part(results))
            where = every if len(names) == len(results["conditions"]) else _listed(names)
            sentences.append(f"The robot was allowed {meaning} ({rule}) in: {where}.")
    return sentences


def _standing(policy: Entrant, is_part: bool) -> str:
    total = policy.total
    missed = [row["condition"] for row in policy.rows if not row["met"]]
    met = "meets the requirements of the conditions that ran" if is_part else "meets every requirement"
    how = f"misses the requirements of: {_listed(missed)}" if missed else met
    fell = total["outcomes"].get("fell")
    falls = f", fell in {fell}" if fell else ""
    return f"{policy.name} passed {total['passed']} of {total['runs']} runs{falls}, and {how}."


def _lead(one: Entrant, other: Entrant) -> list[str]:
    leads = one.leads(other)
    return [f"{one.name} leads {other.name} on {', '.join(leads)}."] if leads else []


def _undecided(policies: list[Entrant]) -> str:
    """For policies that are level. It tells a small difference from one that was never looked for."""
    names = " and ".join(each.name for each in policies) if len(policies) == 2 else "the policies"
    if all(one.comparable_rows(other) for one, other in combinations(policies, 2)):
        return f"The difference between {names} is too small to tell from these runs."
    if policies[0].rows[0]["runs"] < FEWEST_RUNS:
        return f"There are too few runs to compare {names}. Use --runs {FEWEST_RUNS} or more."
    return (
        f"Chance explains the passes of {names}. "
        "Metrics are compared only where both passed every run of a condition, and some never did."
    )


def _comparison(placed: list[tuple[int, Entrant]]) -> list[str]:
    policies = [each for _, each in placed]
    if len(policies) < 2:
        return []
    if len(policies) == 2:
        first, second = policies
        return _lead(first, second) + _lead(second, first) or [_undecided(policies)]
    if not any(one.leads(other) for one in policies for other in policies):
        return [_undecided(policies)]
    ranks = [
        f"{place}. {' and '.join(each.name for _, each in sharing)}"
        for place, sharing in groupby(placed, key=lambda pair: pair[0])
    ]
    return [f"The ranking is {'; '.join(ranks)}. These runs do not decide between policies that share a place."]


def verdict(results: Row) -> list[str]:
    placed = places(results["summary"])
    sentences = _comparison(placed)
    for _, policy in placed:
        better = [each for _, each in placed if each.beats(policy)]
        why = _lead(better[-1], policy) if better and len(placed) > 2 else []
        sentences.append(" ".join([_standing(policy, bool(part(results))), *why]))
    if results["regressions"]:
        sentences.append("Some results are worse than the baseline's.")
    if results.get("left_out"):
        sentences.append(results["left_out"])
    return sentences + lifted_rules(results)
