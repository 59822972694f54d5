"""Holds our refusal of offline cores to what the real ONNX Runtime for Arm does, under qemu. `make test-arm` runs it.

Arguments: the Arm build of controller_cpp/tests/run_model.cpp, and a folder with an unpacked wheel in each subfolder.
"""

import resource
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx.parser

from go2_deploy.base import libraries
from go2_deploy.errors import SetupError

MODEL = '<ir_version: 8, opset_import: ["" : 17]> square (float[2] x) => (float[2] y) { y = Mul (x, x) }'
BOARDS = [(8, 8), (8, 4), (8, 6), (6, 6), (6, 4)]
"""The cores that are present and online, as in the power modes of the Jetson Orin NX and Nano."""
CORE = """processor\t: {}
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd42
CPU revision\t: 1

"""


def make_board(root, present, online):
    """What Linux shows of the cores, in clusters of four. An offline one has no topology."""
    files = {
        "cpu/kernel_max": 255,
        "cpu/possible": f"0-{present - 1}",
        "cpu/present": f"0-{present - 1}",
        "cpu/online": f"0-{online - 1}",
        "proc/cpuinfo": "".join(map(CORE.format, range(online))),
    }
    for core in range(online):
        first = core - core % 4
        files[f"cpu/cpu{core}/topology/core_id"] = core % 4
        files[f"cpu/cpu{core}/topology/physical_package_id"] = core // 4
        files[f"cpu/cpu{core}/topology/core_siblings_list"] = f"{first}-{min(first + 4, online) - 1}"
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    (root / "lib").symlink_to("/usr/aarch64-linux-gnu/lib")
    onnx.save(onnx.parser.parse_model(MODEL), root / "model.onnx")


def crashes(root, program, library):
    # qemu looks under its root first and then at the host's files, so the host's cores must be hidden.
    on_board = 'mount --bind "$0/cpu" /sys/devices/system/cpu && exec qemu-aarch64 -L "$0" "$@"'
    command = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c", on_board]
    ended = subprocess.run(
        [*command, root, program, library, root / "model.onnx"], capture_output=True, text=True, timeout=300
    )
    if ended.returncode == -signal.SIGABRT and "__n < this->size()" in ended.stderr:
        return True
    assert (ended.returncode, ended.stdout.split()) == (0, ["9", "16"]), ended.stderr
    return False


def refused(root, library):
    libraries._CORES = root / "cpu"
    try:
        libraries.require_cores_for_onnxruntime(library, "aarch64")
    except SetupError:
        return True
    return False


resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
found = sorted(Path(sys.argv[2]).glob("*/onnxruntime/capi/libonnxruntime.so.*"))
assert found, f"{sys.argv[2]} has no ONNX Runtime"
for library in found:
    for present, online in BOARDS:
        with tempfile.TemporaryDirectory() as folder:
            make_board(Path(folder), present, online)
            crashed = crashes(Path(folder), sys.argv[1], library)
            print(f"{library.name}, {online} of {present} cores: {'crashes' if crashed else 'runs'}")
            assert refused(Path(folder), library) == crashed, "we must refuse it if it crashes, and only then"
