"""A trial's rig on the live stack: real processes, DDS and UDP, steered only through `/cmd_vel`."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from go2_deploy import _core
from go2_deploy.base.client import Simulator, Stream
from go2_deploy.errors import Go2Error, SetupError
from go2_deploy.evaluation.trials.timing import COMMAND_PERIOD_S, SETTLE_S
from go2_deploy.runtime.stack import Stack

T = TypeVar("T")

_PATIENCE_S = 20.0
_MOST_LOST_S = 0.04
"""A loop that loses this much time in one command period has stalled."""
_LONGEST_GAP_S = 0.3
"""Between commands; much more would wake the watchdog."""


def _latest(stream: Stream[T]) -> T:
    stream.poll(0.0 if stream.latest else _PATIENCE_S)
    if stream.latest is None or stream.silent_s > _PATIENCE_S:
        raise SetupError("The simulator or the controller has stopped reporting")
    return stream.latest


class LiveRig:
    def __init__(self, stack: Stack, publish: Callable[[_core.VelocityCommand], None]) -> None:
        self._stack = stack
        self._publish = publish
        self._simulator = Simulator(stack.plan.domain)
        self._due_s = time.monotonic()
        self._clocks = self._read_clocks()
        self.stall: str | None = None
        """Why this run's figures cannot be trusted, if the machine held it up."""

    def bring_up(self) -> None:
        """Returns once commands get through, which takes ROS a moment."""
        started_s = time.monotonic()
        while (
            waited_s := time.monotonic() - started_s
        ) < SETTLE_S or self.status().command.limit == _core.Limit.timed_out:
            if waited_s > _PATIENCE_S:
                raise SetupError("Nothing published on /cmd_vel reaches the controller")
            self.drive(_core.VelocityCommand())
        self._simulator.request(_core.SimAction.score, timeout_s=_PATIENCE_S)
        if self.status().mode == _core.Mode.walking:
            self.stall = None

    def telemetry(self) -> _core.Telemetry:
        return _latest(self._stack.controller)

    def status(self) -> _core.Status:
        return self.telemetry().status

    def truth(self) -> _core.Truth:
        return _latest(self._simulator)

    def tally(self) -> _core.Tally:
        return self._simulator.tally

    def _read_clocks(self) -> dict[str, float]:
        """How far each has fallen behind the wall clock, give or take a constant."""
        truth = self.truth()
        telemetry = self.telemetry()
        return {
            "the simulator": truth.time_s - truth.sim_time_s,
            "the controller": telemetry.status.state_time_s - telemetry.loop.ticks * _core.STEP_S,
        }

    def _check_for_stalls(self) -> None:
        before = self._clocks
        self._clocks = self._read_clocks()
        for name, behind_s in self._clocks.items():
            if behind_s - before[name] > _MOST_LOST_S:
                self.stall = self.stall or f"{name} lost {behind_s - before[name]:.2f} s"
        late_s = time.monotonic() - self._due_s
        if late_s > _LONGEST_GAP_S:
            self.stall = self.stall or f"a command went out {late_s:.2f} s late"
        if self.status().trip == _core.Trip.stale_state and self._simulator.silent_s > _MOST_LOST_S:
            self.stall = self.stall or "the simulator fell silent"

    def drive(self, command: _core.VelocityCommand | None) -> None:
        self._stack.controller.send(_core.OperatorHeartbeat())  # the trial is what watches over this robot
        if command:
            self._publish(command)
        self._due_s = max(self._due_s + COMMAND_PERIOD_S, time.monotonic())
        time.sleep(max(self._due_s - time.monotonic(), 0))
        if self._stack.interrupted():
            raise Go2Error("Interrupted")
        self._check_for_stalls()

    def push(self, velocity_change: _core.Vec3) -> None:
        self._simulator.request(_core.SimAction.push, velocity_change, _PATIENCE_S)

    def drop(self, seed: int) -> None:
        self._simulator.drop(seed, _PATIENCE_S)

    def request(self, request: _core.Request) -> _core.Verdict:
        return self._stack.controller.request(request, _PATIENCE_S)


@contextmanager
def live_rig(stack: Stack) -> Iterator[LiveRig]:
    with ExitStack() as ros:
        publish: Callable[[_core.VelocityCommand], None] = stack.controller.send
        if stack.plan.ros:
            from go2_deploy.ros.pilot import piloting

            publish = ros.enter_context(piloting(stack.plan.namespace)).publish
        rig = LiveRig(stack, publish)
        rig.bring_up()
        yield rig
