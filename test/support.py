"""What the tests share."""

import contextlib
import ctypes.util
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from importlib import util
from pathlib import Path

import psutil
import pytest
import yaml

from go2_deploy import _core
from go2_deploy.base import reading, schemas
from go2_deploy.base.client import Controller
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import load_scene

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
SDK2_PYTHON = ROOT / ".venv-sdk2/bin/python"
PATIENT = ROOT / "test/patient.yaml"
PATIENCE_S = 120
DOMAIN = 11 + 4 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference material is not beside the checkout")
needs_sdk2 = pytest.mark.skipif(not SDK2_PYTHON.exists(), reason="the stock SDK is not set up: make sdk2-peer")
needs_osmesa = pytest.mark.skipif(not ctypes.util.find_library("OSMesa"), reason="libosmesa6 is not installed")
needs_ros = pytest.mark.skipif(not util.find_spec("rclpy"), reason="rclpy is not installed")


@dataclass
class Ended:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def refused(self, *causes, status=2):
        assert self.status == status, self.err + self.out
        assert "Traceback" not in self.err and "Usage" not in self.err
        for cause in causes:
            assert str(cause) in self.err


def eventually(condition, what="the condition", timeout_s=PATIENCE_S):
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"{what} did not come about"
        time.sleep(0.01)
    return value


def awaited(stream, condition=bool):
    message = stream.wait_for(condition, PATIENCE_S)
    assert message is not None, "the awaited message did not come"
    return message


def walking(domain=DOMAIN):
    controller = Controller(domain)
    awaited(controller, lambda telemetry: telemetry.status.mode == _core.Mode.walking)
    return controller


def patient(path, **changes):
    """Writes settings that keep the guards of a live test, with these changes."""
    path.write_text(yaml.safe_dump(schemas.merged(reading.read_yaml(PATIENT), changes)))
    return path


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Process(subprocess.Popen):
    def __init__(self, command, log, **options):
        self._out, self._err = log.with_suffix(".out"), log.with_suffix(".err")
        with self._out.open("w") as out, self._err.open("w") as err:
            super().__init__([str(part) for part in command], stdout=out, stderr=err, cwd=log.parent, **options)

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def says(self, text):
        eventually(lambda: text in self.err or self.poll() is not None, repr(text))
        assert text in self.err

    def end(self):
        self.wait(PATIENCE_S * 3)
        return Ended(self.returncode, self.out, self.err)

    def stop(self):
        self.terminate()
        return self.end()

    def child(self, name):
        return next(child for child, words in self.descendants() if words[3:4] == [name])

    def descendants(self):
        """Each with its command line. A short-lived one, such as git, may end while they are listed."""
        for child in psutil.Process(self.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                yield child, child.cmdline()


class Processes:
    def __init__(self, folder):
        self._folder, self._started = folder, []

    def command(self, *command, **options):
        self._started.append(Process(command, self._folder / f"process{len(self._started)}", **options))
        return self._started[-1]

    def __call__(self, name, *arguments, domain=DOMAIN, config=PATIENT, viewer=False, **options):
        """`go2 NAME` on this test's own domain, with guards that a busy machine does not trip."""
        shared = [f"--domain={domain}", *([f"--config={config}"] if config else [])]
        shared += ["--no-viewer"] * (name == "up" and not viewer)
        return self.command(sys.executable, "-m", "go2_deploy", name, *shared, *arguments, **options)

    def peer(self, script, *arguments):
        return self.command(
            SDK2_PYTHON,
            "-I",
            ROOT / "test/peers" / script,
            DOMAIN,
            *arguments,
            env=os.environ | {"LD_LIBRARY_PATH": ""},
        )

    def close(self):
        for process in self._started:
            print(process.args, process.poll(), process.err[-2000:], sep="\n")  # pytest shows it beside a failure
            if process.poll() is None:
                family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
                for each in filter(alive, family):
                    each.kill()
                process.wait()
                eventually(lambda family=family: not any(map(alive, family)))


def ready_rig(policy="blind", scene="flat", seed=0, **changes):
    """A lockstep robot that is up and following commands."""
    settings = load_settings().changed(changes)
    lineup = lineup_for(load_bundle(str(policy)), settings)
    rig = LockstepRig(make_plant(load_scene(str(scene)), settings.sim, seed), lineup, settings, seed)
    rig.bring_up()
    assert rig.status().mode == _core.Mode.walking
    return rig


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def terrain(folder, *segments):
    path = folder / "terrain.yaml"
    path.write_text(f"width_m: 8\nsegments: [{', '.join(segments)}]")
    return path


def drive_for(simulation, duration_s, *command):
    """Each state on the way."""
    return [simulation.step(*command) for _ in range(round(duration_s / simulation.period_s))]
