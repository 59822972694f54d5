"""`--hardware` against `go2 sim --like-hardware`, on loopback."""

import subprocess
from pathlib import Path

from support import DOMAIN, awaited, eventually, patient

from go2_deploy import _core
from go2_deploy.base.client import Controller, Simulator
from go2_deploy.base.network import LOOPBACK, dds_settings
from go2_deploy.runtime.control.operate import carry_out


class Rehearsal:
    def __init__(self, spawn, folder: Path, scene="flat", **changes):
        self._spawn, self.config = spawn, folder / "rehearsal.yaml"
        self.configure(**changes)
        self.sim = spawn("sim", "--like-hardware", f"--scene={scene}", config=self.config)
        self.simulator, self.controller = Simulator(DOMAIN), Controller(DOMAIN)
        awaited(self.simulator, lambda truth: truth.sim_time_s > 1)

    def configure(self, **changes):
        patient(self.config, **changes)

    def start(self, command, *arguments, typed="", checked=False):
        """Unless `checked`, it spares the test the seconds that the policy's check takes."""
        if command in ("up", "controller") and not checked and "--shadow" not in arguments:
            arguments = ("--unchecked", *arguments)
        process = self._spawn(command, "--hardware", *arguments, config=self.config, stdin=subprocess.PIPE)
        with process.stdin:
            process.stdin.write(typed.encode())
        return process

    def up(self, *arguments):
        stack = self.start("up", "--no-ros", *arguments, typed="release\n")
        stack.says("Ready")
        return stack

    def until(self, condition):
        return awaited(self.controller, lambda telemetry: condition(telemetry.status)).status

    def walk(self):
        for request in (_core.Request.stand, _core.Request.walk):
            assert self.controller.request(request, 60) == _core.Verdict.accepted
            self.until(lambda status: status.mode != _core.Mode.standing_up)

    def drive(self, vx, condition):
        def driven(status):
            self.controller.send(_core.VelocityCommand(_core.Twist(vx)))
            return condition(status) or status.mode != _core.Mode.walking

        return self.until(driven)

    def inject(self, fault, duration_s=1e9):
        self.simulator.inject(fault, duration_s, 60)

    def reset(self):
        eventually(lambda: carry_out(DOMAIN, _core.Request.reset))

    def writers(self):
        """Of rt/lowcmd, over half a second of the robot's own time."""
        listener = _core.Listener(dds_settings(DOMAIN, LOOPBACK))
        eventually(lambda: listener.listen(0.1).states)
        return len(eventually(lambda: len((heard := listener.listen(1)).states) > 250 and heard).commands_by_writer)
