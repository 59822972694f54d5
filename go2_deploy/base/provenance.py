"""What made a result: the command, the commit, the packages and any plugins."""

import functools
import shlex
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from go2_deploy import __version__
from go2_deploy.base import plugins
from go2_deploy.base.resources import PACKAGE_DIR


def commit() -> str | None:
    """The checkout's commit, marked if files were changed. An installed wheel has none."""
    if not (PACKAGE_DIR.parent / ".git").exists():
        return None
    describe = ["git", "-C", str(PACKAGE_DIR), "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        return subprocess.run(describe, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


@functools.cache
def versions(*more_packages: str) -> dict[str, str]:
    packages = ("mujoco", "onnxruntime", "numpy", *more_packages)
    return {"go2_deploy": __version__} | {name: metadata.version(name) for name in packages}


def provenance(*more_packages: str) -> dict[str, Any]:
    ours = Path(sys.argv[0]).name == "go2" or Path(sys.argv[0]).parent.name == "go2_deploy"
    return {
        "command": shlex.join(["go2", *sys.argv[1:]] if ours else ["python", *sys.argv]),
        "commit": commit(),
        "versions": versions(*more_packages),
    } | ({"plugins": own} if (own := plugins.hashes()) else {})
