"""`up`, `down`, `run` and `exec` for the services that `docker-compose config` finds in docker/compose.yaml."""

import json
import os
import re
import subprocess
import time
from dataclasses import replace
from graphlib import TopologicalSorter

import psutil
from support import PATIENCE_S, ROOT, eventually

from containers.base import BASE

TOOLS = ("bwrap", "docker-compose", "mmdebstrap", "tini-static")
_IMITATED = {
    *("build", "command", "depends_on", "entrypoint", "environment", "healthcheck", "image", "init", "network_mode"),
    *("profiles", "pull_policy", "stdin_open", "stop_grace_period", "user", "volumes", "working_dir"),
}
_LEFT_OUT = {"restart", "tty", "ulimits"}
"""A service that dies fails the test. Raising the limits takes a right that root often lacks where no engine runs."""
_GRACE = "10s"
"""Docker's default."""


def services(**variables):
    command = ["docker-compose", "--file", ROOT / "docker/compose.yaml", "--profile=*", "config", "--format=json"]
    variables = {name: str(value) for name, value in variables.items()}
    environment = {"PATH": os.environ["PATH"], "GO2_BASE": BASE} | variables
    return json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)["services"]


def _seconds(duration):
    minutes, seconds = re.fullmatch(r"(?:(\d+)m)?(\d+)s", duration).groups(0)
    return 60 * int(minutes) + int(seconds)


class Container:
    def __init__(self, spawn, image, service, beside=None):
        """`beside` is the container whose network it joins."""
        assert service.keys() <= _IMITATED | _LEFT_OUT and service["init"], service
        self._spawn = spawn
        self._service = service
        self._image = replace(
            image,
            environment=image.environment | service["environment"],
            user=service.get("user", image.user),
            folder=service.get("working_dir", image.folder),
        )
        sandbox = self._image.sandbox("--tmp-overlay")
        if beside:
            sandbox = ["nsenter", f"--target={beside.init.pid}", "--net", *sandbox]
        else:
            sandbox += {"none": ["--unshare-net"], "host": []}[service["network_mode"]]
        for volume in service["volumes"]:
            assert volume["type"] == "bind"
            sandbox += ["--ro-bind" if volume.get("read_only") else "--bind", volume["source"], volume["target"]]
        sandbox += ["--ro-bind", "/usr/bin/tini-static", "/run/init", "--as-pid-1"]
        command = [*(service["entrypoint"] or image.entrypoint), *(service["command"] or image.command)]
        stdin = subprocess.PIPE if service.get("stdin_open") else subprocess.DEVNULL
        self.process = spawn.command(*sandbox, *self._image.as_user("/run/init", "--", *command), stdin=stdin)
        self.init = eventually(self._init, "the container's start")
        self._healthy = False

    def _init(self):
        assert self.process.poll() is None, self.process.err
        return next((each for each in psutil.Process(self.process.pid).children() if each.name() == "init"), None)

    def exec(self, *command):
        """As in Docker, without the entry point."""
        namespaces = ["--mount", "--pid", "--ipc", "--uts", "--net"]
        inside = ["nsenter", f"--target={self.init.pid}", *namespaces, "--root", "--wd"]
        return self._spawn.command("env", "-i", *inside, *self._image.as_user(*command), stdin=subprocess.DEVNULL)

    def await_health(self):
        """With the tests' patience in place of the check's own timeout, which a busy machine can pass."""
        kind, *command = self._service["healthcheck"]["test"]
        assert kind == "CMD"
        deadline_s = time.monotonic() + PATIENCE_S
        while not self._healthy:
            assert self.process.poll() is None, self.process.err
            probe = self.exec(*command).end()
            self._healthy = probe.status == 0
            assert self._healthy or time.monotonic() < deadline_s, probe.err + self.process.err

    def ask_to_stop(self):
        assert self.process.poll() is None, self.process.err
        self.init.terminate()

    def await_end(self):
        """Its exit status. Needing Docker's kill is a failure."""
        return self.process.wait(_seconds(self._service.get("stop_grace_period", _GRACE)))


class Project:
    def __init__(self, spawn, image, flags=(), **variables):
        """`flags` are added to each service's command."""
        self._spawn = spawn
        self._image = image
        self._flags = flags
        self.services = services(**variables)
        self.containers = {}

    def run(self, name, *flags, **changes):
        service = self.services[name]
        service = service | {"command": [*service["command"], *self._flags, *flags]} | changes
        kind, _, other = service["network_mode"].partition(":")
        return Container(self._spawn, self._image, service, self.containers[other] if kind == "service" else None)

    def _needs(self, name):
        return self.services[name].get("depends_on", {})

    def up(self, **flags):
        """As with `--wait`. `flags` are added to the commands of the services that they name."""
        needs = {name: self._needs(name) for name, service in self.services.items() if "profiles" not in service}
        for name in TopologicalSorter(needs).static_order():
            for other, need in needs[name].items():
                if need["condition"] != "service_started":
                    assert need["condition"] == "service_healthy"
                    self.containers[other].await_health()
            self.containers[name] = self.run(name, *flags.get(name, ()))
        for name, container in self.containers.items():
            if "healthcheck" in self.services[name]:
                container.await_health()

    def down(self):
        """Each service's exit status. All those that no running one depends on are stopped together."""
        statuses = {}
        while running := self.containers.keys() - statuses.keys():
            free = running - {other for name in running for other in self._needs(name)}
            for name in free:
                self.containers[name].ask_to_stop()
            statuses |= {name: self.containers[name].await_end() for name in free}
        return statuses
