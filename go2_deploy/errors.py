"""The errors that a user can cause or fix, each with its exit status."""

import difflib
from collections.abc import Iterable


class Go2Error(Exception):
    """A check or a trial failed."""

    exit_status = 1


class InputError(Go2Error):
    """A file, name or value from the user is wrong."""

    exit_status = 2


class SetupError(Go2Error):
    """The machine or the installation is not fit for the job."""

    exit_status = 3


def choices_hint(given: str, valid: Iterable[str]) -> str:
    """The nearest valid choice, if one is near, and all of them."""
    names = list(valid)
    nearest = difflib.get_close_matches(given.lower(), names, n=1)
    guess = f"Did you mean '{nearest[0]}'? " if nearest else ""
    return f"{guess}Valid choices: {', '.join(names)}"
