"""Checks the numbers that users' Python gives us."""

from typing import Any

from go2_deploy.errors import InputError


def number(name: str, value: Any, low: float, high: float) -> float:
    try:
        if low <= value <= high and not isinstance(value, bool):
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must be a number from {low:g} to {high:g}, and not {value!r}")
