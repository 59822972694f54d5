"""Loads the controller's policies, and keeps what only their checking needs out of its process."""

import multiprocessing
import os
import pickle
import signal
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from go2_deploy.base import process
from go2_deploy.base.settings import Settings
from go2_deploy.errors import SetupError
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import Lineup, lineup_for_several


def _load(policies: Sequence[str], settings: Settings) -> bytes:
    """Pickled, or the pool's own thread would unpickle it, and keep the memory that this takes in its arena."""
    return pickle.dumps(lineup_for_several([load_bundle(each) for each in policies], settings))


def load_lineup(policies: Sequence[str], settings: Settings) -> Lineup:
    """In a child, since ONNX Runtime's Python module is a second copy of the runtime, and cannot be unloaded."""
    context = multiprocessing.get_context("fork")
    try:
        with ProcessPoolExecutor(1, context, process.die_with, (os.getpid(), signal.SIGKILL)) as child:
            return pickle.loads(child.submit(_load, policies, settings).result())
    except BrokenProcessPool:
        raise SetupError(f"The process that was loading {', '.join(policies)} died") from None
