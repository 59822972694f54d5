"""Runs the ThreadSanitizer build of controller_cpp/tests/live_threads.cpp, which is the argument."""

import os
import subprocess
import sys
import tempfile

from isolation import isolate

isolate()

import onnx.parser  # noqa: E402

from go2_deploy.base.libraries import onnxruntime_library  # noqa: E402
from go2_deploy.base.network import LOOPBACK, dds_settings  # noqa: E402

MODEL = """
<ir_version: 8, opset_import: ["" : 17]>
tiny (float[4] obs, float[1] memory) => (float[12] action, float[1] next_memory) {
    action = Concat <axis = 0> (obs, obs, obs)
    next_memory = Identity (memory)
}
"""
# The two libraries are not instrumented, so their own locking cannot be seen.
options = {"TSAN_OPTIONS": "halt_on_error=1 ignore_noninstrumented_modules=1"}
with tempfile.NamedTemporaryFile() as model:
    onnx.save(onnx.parser.parse_model(MODEL), model.name)
    dds = dds_settings(9, LOOPBACK)
    command = ["setarch", "-R", sys.argv[1], dds.library, dds.config_xml, onnxruntime_library(), model.name]
    sys.exit(subprocess.run(command, env=os.environ | options, check=False).returncode)
