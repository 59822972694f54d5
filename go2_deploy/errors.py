"""The errors that a user can cause or fix, each with its exit status, and the warnings that go with them."""

import difflib
import errno
import warnings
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


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended work that the same command resumes. The message says what was kept."""


class Go2Warning(UserWarning):
    """Something that the user gave is not used as it was given."""


def warn(message: str) -> None:
    """The command line prints each once, as one line."""
    warnings.warn(message, Go2Warning, stacklevel=2)


def disk_fault(error: BaseException | None) -> OSError | None:
    """The full or failing disk that is behind `error`, if one is. No other input would have done better."""
    while error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
            return error
        error = error.__context__
    return None


def explained(error: OSError | MemoryError) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory"
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else cause


def choices_hint(given: str, valid: Iterable[str]) -> str:
    """The nearest valid choice, if one is near, and all of them."""
    names = list(valid)
    by_lower = {name.lower(): name for name in names}
    nearest = difflib.get_close_matches(given.lower(), by_lower, n=1)
    guess = f"Did you mean '{by_lower[nearest[0]]}'? " if nearest else ""
    return f"{guess}Valid choices: {', '.join(names)}"
