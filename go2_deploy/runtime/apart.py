"""Runs a step in a child, so that a process which lives on does not keep the libraries and data that it took."""

import multiprocessing
import os
import pickle
import signal
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar, cast

from go2_deploy.base import process
from go2_deploy.errors import SetupError

T = TypeVar("T")


def _pickled(step: Callable[[], object]) -> bytes:
    """Or the pool's own thread would unpickle the result, and keep the memory that this takes in its arena."""
    return pickle.dumps(step())


def run_apart(step: Callable[[], T], doing: str) -> T:
    context = multiprocessing.get_context("fork")
    try:
        with ProcessPoolExecutor(1, context, process.die_with, (os.getpid(), signal.SIGKILL)) as child:
            return cast(T, pickle.loads(child.submit(_pickled, step).result()))
    except BrokenProcessPool:
        raise SetupError(f"The process that was {doing} died") from None
