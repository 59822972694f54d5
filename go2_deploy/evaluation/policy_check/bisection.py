"""Finds the amount of something at which a policy begins to fail."""

from collections.abc import Callable

_CLOSE_ENOUGH = 0.07
"""A share of the edge. Another seed moves it by about as much."""


def bisect(fails: Callable[[float], bool], most: float, step: float) -> tuple[float, float | None]:
    """The most that it bears, and the least that it fails at, if any. It is taken to bear none at all.

    Both are multiples of `step`. It works up from the middle, since an extreme can hide a failure: a robot that is
    too weak to move does not shake.
    """
    borne = 0
    failed = None
    top = round(most / step)
    for steps in dict.fromkeys(max(top // part, 1) for part in (4, 2, 1)):
        if fails(steps * step):
            failed = steps
            break
        borne = steps
    if failed is None:
        return round(borne * step, 9), None
    while failed - borne > max(1, _CLOSE_ENOUGH * borne):
        middle = (borne + failed) // 2
        if fails(middle * step):
            failed = middle
        else:
            borne = middle
    return round(borne * step, 9), round(failed * step, 9)
