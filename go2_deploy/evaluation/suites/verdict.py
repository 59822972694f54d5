"""A suite's results in a few sentences."""

from itertools import combinations

from go2_deploy.evaluation.suites.compare import MATTERS, SIGNIFICANCE, clearly_worse
from go2_deploy.evaluation.suites.statistics import chance_of_so_few
from go2_deploy.evaluation.suites.summary import Row

_COMPARED = {name: least for name, least in MATTERS.items() if name != "kicks_per_m"}
_COMPARED |= {"kicks": 1.0, "cost_of_transport": 0.1, "max_tilt_deg": 3.0}
_LIFTED = {"walks_blind": "onto ground that it had not seen", "past_abilities": "past what its bundle says it can take"}
_MOST_NAMED, _FEWEST_RUNS = 3, 3


def _listed(names: list[str]) -> str:
    shown = names[:_MOST_NAMED] + [f"{len(names) - _MOST_NAMED} more"] * (len(names) > _MOST_NAMED)
    return "; ".join(shown)


def part(results: Row) -> str:
    """Empty if the whole suite ran."""
    ran, whole = len(results["conditions"]), results.get("conditions_in_suite", 0)
    return f"{ran} of the suite's {whole} conditions" if ran < whole else ""


def lifted_rules(results: Row) -> list[str]:
    """A sentence for each of the controller's rules that the suite did without."""
    sentences = []
    for rule, meaning in _LIFTED.items():
        names = [each["name"] for each in results["conditions"] if rule in each.get("lifted", ())]
        if names:
            where = "every condition" if len(names) == len(results["conditions"]) else _listed(names)
            sentences.append(f"The robot was allowed {meaning} ({rule}) in: {where}.")
    return sentences


def _standing(name: str, total: Row, rows: list[Row]) -> str:
    missed = [row["condition"] for row in rows if not row["met"]]
    how = f"misses the requirements of: {_listed(missed)}" if missed else "meets every requirement"
    falls = f", fell in {fell}" if (fell := total["outcomes"].get("fell")) else ""
    return f"{name} passed {total['passed']} of {total['runs']} runs{falls}, and {how}."


def _ahead(total: Row, rows: list[Row], other_total: Row, other_rows: list[Row]) -> list[str]:
    """On what one policy beats another by more than chance explains."""
    chance = chance_of_so_few(other_total["passed"], other_total["runs"], total["passed"], total["runs"])
    found = [f"passes ({total['passed']} to {other_total['passed']})"] * (chance < SIGNIFICANCE)
    for name, least in _COMPARED.items():
        # A run that fails ends early, so its figures are of another stretch.
        pairs = [
            pair
            for pair in zip(rows, other_rows, strict=True)
            if all(name in row["mean"] and row["passed"] == row["runs"] >= _FEWEST_RUNS for row in pair)
        ]
        wins = sum(clearly_worse(theirs, ours, name, least) for ours, theirs in pairs)
        losses = sum(clearly_worse(ours, theirs, name, least) for ours, theirs in pairs)
        if wins - losses >= max(len(pairs) / 3, 1):
            found.append(f"{name} (in {wins} of {len(pairs)} conditions)")
    return found


def verdict(results: Row) -> list[str]:
    totals = results["summary"]["by_policy"]
    rows = {name: [row for row in results["summary"]["by_condition"] if row["policy"] == name] for name in totals}
    ranked, sentences = sorted(totals, key=lambda name: -totals[name]["passed"]), []
    for pair in combinations(ranked, 2):
        leads = [
            f"{one} leads {other} on {', '.join(ahead)}."
            for one, other in (pair, pair[::-1])
            if (ahead := _ahead(totals[one], rows[one], totals[other], rows[other]))
        ]
        sentences += leads or [f"The difference between {' and '.join(pair)} is too small to tell from these runs."]
    sentences += [_standing(name, totals[name], rows[name]) for name in ranked]
    if results["regressions"]:
        sentences.append("Some results are worse than the baseline's.")
    if results.get("left_out"):
        sentences.append(results["left_out"])
    return sentences + lifted_rules(results)
