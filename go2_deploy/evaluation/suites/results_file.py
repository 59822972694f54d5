"""Opens the results that a suite left behind."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from go2_deploy.base import formats, reading
from go2_deploy.errors import InputError
from go2_deploy.evaluation.suites.output_folder import RESULTS

MAX_RESULTS_BYTES = 2**30


def results_file(path: Path) -> Path:
    return path / RESULTS if path.is_dir() else path


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """A results file, or its folder. Whatever the block finds missing in it is blamed on the file."""
    path = results_file(path)
    try:
        stored = json.loads(reading.read_text(path, MAX_RESULTS_BYTES))
        yield formats.RESULTS.upgraded({**stored}, path)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: not the results.json of a suite") from None
