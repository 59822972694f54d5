"""Finds the shared libraries that the wheels ship, and that the C++ side opens at run time."""

from importlib import metadata, util
from pathlib import Path

from go2_deploy.errors import SetupError

TESTED_CYCLONEDDS = ("11.0.1",)
"""Cyclone DDS promises no stable ABI for its type tables."""


def _shipped_library(package: str, pattern: str) -> str:
    spec = util.find_spec(package)
    found = sorted(Path(spec.origin).parent.parent.glob(pattern)) if spec and spec.origin else []
    if not found:
        raise SetupError(f"The {package} wheel and its shared library are not installed. Run `make install`.")
    return str(found[0])


def onnxruntime_library() -> str:
    return _shipped_library("onnxruntime", "onnxruntime/capi/libonnxruntime.so.*")


def cyclonedds_library() -> str:
    library = _shipped_library("cyclonedds", "cyclonedds.libs/libddsc*")
    if (version := metadata.version("cyclonedds")) not in TESTED_CYCLONEDDS:
        raise SetupError(f"cyclonedds {version} is untested. Install cyclonedds=={TESTED_CYCLONEDDS[-1]}.")
    return library
