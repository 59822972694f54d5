"""What tuning made better and what worse, beyond what chance would explain."""

from statistics import fmean, pstdev
from typing import Any, Literal

from go2_deploy.evaluation.suites.compare import SIGNIFICANCE, clearly_worse
from go2_deploy.evaluation.suites.statistics import chance_of_so_few
from go2_deploy.train.tuning.examination import Finding

Change = Literal["better", "worse", "same"]
_LEAST_SHARE = 0.03
_ERRORS_WORTH_ALL = 0.5
"""A speed that is off by this share is worth no more than a failed run."""


def _row(finding: Finding) -> dict[str, Any]:
    """As a suite has it, of each robot's error, so that too fast on one does not make up for too slow on another."""
    errors = [abs(share - 1) for share in finding.shares]
    return {"runs": len(errors), "mean": {"error": fmean(errors)}, "deviation": {"error": pstdev(errors)}}


def _passes_fewer(one: Finding, other: Finding) -> bool:
    return chance_of_so_few(one.passed, one.runs, other.passed, other.runs) < SIGNIFICANCE


def _tracks_worse(one: Finding, other: Finding) -> bool:
    return bool(one.shares and other.shares) and clearly_worse(_row(one), _row(other), "error", _LEAST_SHARE)


def change(before: Finding, after: Finding) -> Change:
    for is_worse in (_passes_fewer, _tracks_worse):
        if is_worse(after, before):
            return "worse"
        if is_worse(before, after):
            return "better"
    return "same"


def merit(finding: Finding) -> float:
    """From 0 to 1."""
    error = fmean(abs(share - 1) for share in finding.shares) if finding.shares else 0
    return finding.passed / finding.runs * max(1 - error / _ERRORS_WORTH_ALL, 0)


def in_words(finding: Finding) -> str:
    count = f"{finding.passed} of {finding.runs}"
    if not finding.shares:
        return count
    percents = [100 * share for share in finding.shares]
    spread = f"{fmean(percents):.0f} % ({min(percents):.0f} to {max(percents):.0f})"
    return spread if finding.passed == finding.runs else f"{spread}, {count} passed"
