"""One piece of a stress test, which any of the suites' workers can do."""

import functools
import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace

from go2_deploy.base.provenance import versions
from go2_deploy.errors import Go2Error
from go2_deploy.evaluation.policy_check.ordeal import Ordeal
from go2_deploy.evaluation.stress.searches import Row
from go2_deploy.evaluation.suites.job import RunKey

_unpickled = functools.lru_cache(maxsize=2)(pickle.loads)


@dataclass(frozen=True)
class StressJob:
    key: RunKey
    search: Callable[[Ordeal], Row]
    ordeal: bytes
    """The policy's plain walk, pickled once."""
    versions: dict[str, str]

    def _labelled(self, outcome: str, result: Row) -> Row:
        return dict(zip(("policy", "condition", "seed"), self.key, strict=True)) | {"outcome": outcome} | result

    def error(self, cause: str) -> Row:
        return self._labelled("error", {"cause": cause})

    def run(self, domain: int) -> Row:
        if versions() != self.versions:
            return self.error(f"the worker has {versions()}, but the test was started with {self.versions}")
        try:
            return self._labelled("done", self.search(replace(_unpickled(self.ordeal), seed=self.key[2])))
        except Exception as error:  # one search's failure, of whatever kind, must not lose the others
            return self.error(str(error) if isinstance(error, Go2Error) else f"{type(error).__name__}: {error}")
