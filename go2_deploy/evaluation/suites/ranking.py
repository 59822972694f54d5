"""Which of a suite's policies do better than which, by more than chance explains."""

from dataclasses import dataclass

from go2_deploy.evaluation.suites.compare import MATTERS, SIGNIFICANCE, clearly_worse
from go2_deploy.evaluation.suites.statistics import chance_of_so_few
from go2_deploy.evaluation.suites.summary import Row

FEWEST_RUNS = 3
_COMPARED = {name: least for name, least in MATTERS.items() if name != "kicks_per_m"}
_COMPARED |= {"kicks": 1.0, "cost_of_transport": 0.1, "max_tilt_deg": 3.0}


@dataclass(frozen=True)
class Entrant:
    name: str
    total: Row
    rows: list[Row]

    def comparable_rows(self, other: "Entrant") -> list[tuple[Row, Row]]:
        """A run that fails ends early, so its figures are of another stretch."""
        pairs = zip(self.rows, other.rows, strict=True)
        return [pair for pair in pairs if all(row["passed"] == row["runs"] >= FEWEST_RUNS for row in pair)]

    def passes_more(self, other: "Entrant") -> bool:
        ours = self.total
        theirs = other.total
        return chance_of_so_few(theirs["passed"], theirs["runs"], ours["passed"], ours["runs"]) < SIGNIFICANCE

    def leads(self, other: "Entrant") -> list[str]:
        """On what, in words."""
        found = [f"passes ({self.total['passed']} to {other.total['passed']})"] * self.passes_more(other)
        for name, least in _COMPARED.items():
            pairs = [pair for pair in self.comparable_rows(other) if all(name in row["mean"] for row in pair)]
            wins = sum(clearly_worse(theirs, ours, name, least) for ours, theirs in pairs)
            losses = sum(clearly_worse(ours, theirs, name, least) for ours, theirs in pairs)
            if wins - losses >= max(len(pairs) / 3, 1):
                found.append(f"{name} (in {wins} of {len(pairs)} conditions)")
        return found

    def beats(self, other: "Entrant") -> bool:
        """No metric makes up for a run that failed."""
        if self.total["passed"] < other.total["passed"]:
            return False
        return self.passes_more(other) or len(self.leads(other)) > len(other.leads(self))


def places(summary: Row) -> list[tuple[int, Entrant]]:
    """The best first. A policy's place is 1 more than the number that beat it, so policies can share one."""
    entrants = [
        Entrant(name, total, [row for row in summary["by_condition"] if row["policy"] == name])
        for name, total in summary["by_policy"].items()
    ]
    placed = [(1 + sum(other.beats(each) for other in entrants), each) for each in entrants]
    return sorted(placed, key=lambda pair: (pair[0], -pair[1].total["passed"]))
