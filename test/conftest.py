import itertools
import os
import sys
import warnings

import pytest
from isolation import isolate

# CI sets this, so that a missing dependency fails instead of passing unseen.
STRICT = bool(os.environ.get("GO2_NO_SKIPS"))

if not isolate():
    assert not STRICT, "no network namespace could be made"
    if "PYTEST_XDIST_WORKER" not in os.environ:
        warnings.warn("No network namespace: the tests rely on go2's own loopback settings", stacklevel=1)
os.environ.pop("GO2_ROS_NETWORK", None)
os.environ |= {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_WAIT_POLICY": "passive",  # or PyTorch's threads spin while they wait for one that has no core
    "ROS_DOMAIN_ID": str(70 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])),
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tells xdist which tests must follow each other on one worker.

    Those that start processes get half of the workers. Stacks run in real time, so more of them at once would hold
    each other up, and burn the processor while they wait. Those that share a module's fixture make it once.
    """
    lanes = itertools.cycle(range(max(int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")) // 2, 1)))
    for item in items:
        if any(each[-1].scope == "module" for each in item._fixtureinfo.name2fixturedefs.values()):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
        elif "spawn" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(f"live{next(lanes)}"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if STRICT and report.skipped and not item.get_closest_marker("may_skip"):
        report.outcome, report.longrepr = "failed", f"skipped under GO2_NO_SKIPS: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def state_home(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def go2(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, in an empty folder."""
    from support import Ended

    from go2_deploy.cli.main import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["go2", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return Ended(exit_.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def ros():
    pytest.importorskip("rclpy")
    from ros_client import Client

    from go2_deploy.ros import session
    from go2_deploy.runtime import ros_environment

    ros_environment.prepare()
    with session.running_node("test") as node:
        client = Client(node)
        yield client
        client.close()


@pytest.fixture
def spawn(tmp_path):
    """Starts real processes, and ends those that are left."""
    from support import Processes

    processes = Processes(tmp_path)
    yield processes
    processes.close()


@pytest.fixture
def no_plugins(monkeypatch):
    """What a test registers is forgotten after it."""
    monkeypatch.setattr("go2_deploy.base.plugins._registered", {})
    monkeypatch.setattr("go2_deploy.base.plugins._hashes", {})
    monkeypatch.setattr("sys.path", list(sys.path))


@pytest.fixture
def no_first_walk(monkeypatch):
    """For tests of what the policy check makes of a description. The rest of it takes four times as long."""
    monkeypatch.setattr("go2_deploy.evaluation.policy_check.check.first_walk", lambda *_: [])


@pytest.fixture
def page():
    import browser

    with browser.opened() as opened:
        yield opened
