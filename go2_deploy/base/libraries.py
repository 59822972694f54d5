"""Finds the shared libraries that the C++ side opens at run time."""

import os
import platform
import re
import sys
import sysconfig
from importlib import util
from pathlib import Path
from types import ModuleType

from go2_deploy.errors import SetupError

TESTED_CYCLONEDDS = ("0.10.2", "0.10.3", "0.10.4", "0.10.5", "11.0.1")
"""Cyclone DDS promises no stable ABI for its type tables."""

_BEARS_OFFLINE_CORES = (1, 32)
"""The oldest ONNX Runtime that is known to. It has no wheel for Python 3.10."""
_CORES = Path("/sys/devices/system/cpu")
_SYSTEM_PREFIXES = (sys.prefix, "/usr/local", "/usr")
_NEEDED = f"Cyclone DDS {TESTED_CYCLONEDDS[0]} to {TESTED_CYCLONEDDS[-2]}, or {TESTED_CYCLONEDDS[-1]}"


def _shipped_library(package: str, pattern: str) -> Path | None:
    spec = util.find_spec(package)
    return min(Path(spec.origin).parent.parent.glob(pattern), default=None) if spec and spec.origin else None


def require_cores_for_onnxruntime(library: Path, machine: str) -> None:
    """On Arm, an older ONNX Runtime aborts the process as it loads if a core is offline."""
    version = library.name.partition(".so.")[2]
    if machine != "aarch64" or tuple(map(int, re.findall(r"\d+", version))) >= _BEARS_OFFLINE_CORES:
        return
    try:
        present = (_CORES / "present").read_text().strip()
        online = (_CORES / "online").read_text().strip()
    except OSError:
        return
    if online != present:
        raise SetupError(
            f"Of this computer's cores {present}, only {online} are online, and on Arm that crashes ONNX Runtime "
            f"{version}. On a Jetson, choose the power mode with all cores: `sudo nvpmodel -m 0`. Elsewhere, run "
            "`echo 1 | sudo tee /sys/devices/system/cpu/cpu*/online`. See docs/real-robot.md."
        )


def onnxruntime_library() -> str:
    library = _shipped_library("onnxruntime", "onnxruntime/capi/libonnxruntime.so.*")
    if not library:
        raise SetupError("The onnxruntime wheel and its shared library are not installed. Run `make install`.")
    require_cores_for_onnxruntime(library, platform.machine())
    return str(library)


def onnxruntime_module() -> ModuleType:
    """In place of `import onnxruntime`, so that a computer on which it would crash is refused first."""
    onnxruntime_library()
    import onnxruntime

    return onnxruntime


def daqp_library() -> str:
    """Its Python module also holds the solver's C functions."""
    spec = util.find_spec("daqp")
    if spec and spec.origin:
        return spec.origin
    raise SetupError("The MPC's solver, daqp, is not installed. Run `make install`.")


def _library_folders(prefix: str) -> list[Path]:
    return [Path(prefix, folder) for folder in ("lib", f"lib/{sysconfig.get_config_var('MULTIARCH')}", "lib64")]


def _cyclones_in(folders: list[Path]) -> list[Path]:
    links = (link for folder in folders for link in sorted(folder.glob("libddsc.so*")))
    return list(dict.fromkeys(link.resolve() for link in links if link.is_file()))


def _cyclone_version(library: Path) -> str:
    """Cyclone has no call that gives it. Unitree's SDK ships a copy with none in its name, so there the text counts."""
    named = re.search(r"\.so\.(\d+\.\d+\.\d+)$", library.name)
    if named:
        return named[1]
    held = re.search(rb"\0(\d+\.\d+\.\d+)\0", library.read_bytes())
    return held[1].decode() if held else "of an unknown version"


def _first_tested(libraries: list[Path], problem: str, advice: str) -> str:
    for library in libraries:
        if _cyclone_version(library) in TESTED_CYCLONEDDS:
            return str(library)
    untested = "".join(f"{library} is {_cyclone_version(library)}, which is untested. " for library in libraries)
    raise SetupError(f"{problem} {_NEEDED}. {untested}{advice}")


def cyclonedds_library() -> str:
    """That of CYCLONEDDS_HOME if it is set. Otherwise the wheel's, or the system's, since Arm has no wheel."""
    home = os.environ.get("CYCLONEDDS_HOME")
    if home:
        return _first_tested(
            _cyclones_in(_library_folders(home)),
            f"CYCLONEDDS_HOME is {home}, whose lib folder has no",
            "Set it to the folder that Cyclone DDS was installed into, or unset it.",
        )
    wheel = _shipped_library("cyclonedds", "cyclonedds.libs/libddsc*")
    # A sourced ROS 2 is on the library path. Foxy's Cyclone is too old, and is passed over.
    folders = [Path(folder) for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":") if folder]
    folders += [folder for prefix in _SYSTEM_PREFIXES for folder in _library_folders(prefix)]
    return _first_tested(
        [wheel] if wheel else _cyclones_in(folders),
        "go2 needs",
        "Run `make install`."
        if wheel
        else "Install ros-$ROS_DISTRO-cyclonedds and source ROS 2, or install cyclonedds-dev on Debian 12 or "
        "Ubuntu 24.04, or set CYCLONEDDS_HOME to a build of your own. See docs/real-robot.md.",
    )
