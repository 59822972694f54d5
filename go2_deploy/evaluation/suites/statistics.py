"""The little statistics that results need."""

import math

_Z_95 = 1.959964


def wilson_interval(passed: int, runs: int) -> tuple[float, float]:
    """The 95 % confidence interval of a pass rate."""
    if not runs:
        return 0.0, 1.0
    centre = passed + _Z_95**2 / 2
    total = runs + _Z_95**2
    half = _Z_95 * math.sqrt(passed * (runs - passed) / runs + _Z_95**2 / 4)
    return max((centre - half) / total, 0.0), min((centre + half) / total, 1.0)


def chance_of_so_few(passed: int, runs: int, passed_before: int, runs_before: int) -> float:
    """Fisher's exact test, one-sided: the chance of at most `passed`, if nothing has changed."""
    all_passed = passed + passed_before
    ways = sum(math.comb(runs, k) * math.comb(runs_before, all_passed - k) for k in range(passed + 1))
    return ways / math.comb(runs + runs_before, all_passed)
