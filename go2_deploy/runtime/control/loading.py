"""Loads the controller's policies, and keeps what only their checking needs out of its process."""

from collections.abc import Sequence
from functools import partial

from go2_deploy.base.settings import Settings
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import Lineup, lineup_for_several
from go2_deploy.runtime.apart import run_apart


def _load(policies: Sequence[str], settings: Settings) -> Lineup:
    return lineup_for_several([load_bundle(each) for each in policies], settings)


def load_lineup(policies: Sequence[str], settings: Settings) -> Lineup:
    """In a child, since ONNX Runtime's Python module is a second copy of the runtime, and cannot be unloaded."""
    return run_apart(partial(_load, policies, settings), f"loading {', '.join(policies)}")
