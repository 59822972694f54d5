"""Loads the `physx` extra, which is SAPIEN's build of PhysX."""

import functools
import os
import platform
import warnings
from importlib import import_module, util
from types import ModuleType

from go2_deploy.base.settings.sim import Sim
from go2_deploy.errors import SetupError

PACKAGE = "sapien"


def installed() -> bool:
    return util.find_spec(PACKAGE) is not None


def packages(*sims: Sim) -> tuple[str, ...]:
    """Those whose versions decide a result with these settings, beyond the usual ones."""
    return (PACKAGE,) if any(sim.engine == "physx" for sim in sims) else ()


def how_to_install() -> str:
    if platform.machine() != "x86_64":
        return f"The 'physx' extra has no build for {platform.machine()}, so it needs an x86_64 computer."
    return "Run `make install-physx`, or install the 'physx' extra."


@functools.cache
def sapien() -> ModuleType:
    if not installed():
        raise SetupError(f"sim.engine: physx needs the package {PACKAGE}. {how_to_install()}")
    # Its renderer is never used. But on import it warns of a missing Vulkan, and redirects the graphics drivers.
    variables = set(os.environ)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return import_module(PACKAGE)
    except (ImportError, OSError) as error:
        hint = " On Debian and Ubuntu, install libx11-6. It needs no display." if "libX11" in str(error) else ""
        raise SetupError(f"sim.engine: physx cannot load {PACKAGE}: {error}.{hint}") from None
    finally:
        for name in ("VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"):
            if name not in variables:
                os.environ.pop(name, None)
