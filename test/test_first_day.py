"""What an owner's computer has that ours do not: offline cores, Foxy, and Unitree's variables."""

import ast
from pathlib import Path

import pytest
from support import DOMAIN, ROOT, needs_ros

from go2_deploy.base import libraries
from go2_deploy.errors import SetupError
from go2_deploy.runtime import ros_environment


@pytest.fixture
def jetson(monkeypatch, tmp_path):
    """In a low power mode."""
    (tmp_path / "present").write_text("0-7\n")
    (tmp_path / "online").write_text("0-3\n")
    monkeypatch.setattr(libraries, "_CORES", tmp_path)
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    return tmp_path


def test_offline_cores_on_arm_are_refused_with_the_cure(go2, jetson):
    for load in (libraries.onnxruntime_library, libraries.onnxruntime_module):
        with pytest.raises(SetupError, match="cores 0-7, only 0-3 are online"):
            load()
    go2("doctor", "--domain", DOMAIN).refused("ONNX Runtime", "nvpmodel", status=3)
    go2("trial").refused("ONNX Runtime", "nvpmodel", status=3)

    libraries.require_cores_for_onnxruntime(Path("libonnxruntime.so.1.32.0"), "aarch64")
    libraries.require_cores_for_onnxruntime(Path("libonnxruntime.so.1.23.2"), "x86_64")
    (jetson / "online").write_text("0-7\n")
    assert Path(libraries.onnxruntime_library()).is_file()


def test_nothing_imports_onnx_runtime_past_that_check():
    def imports_it(node):
        if isinstance(node, ast.Import):
            return any(alias.name.startswith("onnxruntime") for alias in node.names)
        return isinstance(node, ast.ImportFrom) and (node.module or "").startswith("onnxruntime")

    texts = {path.name: text for path in ROOT.glob("go2_deploy/**/*.py") if "onnxruntime" in (text := path.read_text())}
    importers = {name for name, text in texts.items() if any(map(imports_it, ast.walk(ast.parse(text))))}
    # The benchmark's reference loop runs in another environment, after our own has loaded the policy.
    assert importers == {"libraries.py", "python_loop.py"}


def test_a_sourced_foxy_is_refused_by_name_before_anything_starts(go2, monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "foxy")
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_cyclonedds_cpp")
    for command in ("up", "bridge"):
        ended = go2(command, "--hardware", "--domain", DOMAIN)
        ended.refused("Foxy", "Python 3.8", "--no-ros", "Docker", "Humble", status=3)


@needs_ros
def test_unitrees_choice_of_middleware_is_refused_where_the_wheels_lack_it(monkeypatch):
    monkeypatch.setattr("os.environ", {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"})
    with pytest.raises(SetupError, match="unset RMW_IMPLEMENTATION"):
        ros_environment.prepare()
    monkeypatch.setattr("os.environ", {"RMW_IMPLEMENTATION": "rmw_fastrtps_cpp"})
    ros_environment.prepare()
