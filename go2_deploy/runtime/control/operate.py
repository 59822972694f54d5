"""Asks for a change of mode or of policy, and waits to see what comes of it."""

import time
from collections.abc import Callable

from go2_deploy._core import Mode, Request, SimAction, Status, Telemetry, Verdict
from go2_deploy.base.client import Controller, Simulator, policy_names, present_policy
from go2_deploy.base.places import Origin
from go2_deploy.errors import Go2Error, InputError, SetupError
from go2_deploy.runtime.control.bring_up import bring_up
from go2_deploy.runtime.control.explain import VERDICTS, situation

_TIMEOUT_S = 10.0
_SIMULATOR_TIMEOUT_S = 1.0
_LAND_S = 0.5
_ANSWER_S = 2.0
_COME_TO_REST_S = 3.0
_INTERNAL = (Request.check_joints, Request.excite, Request.reset_odometry, Request.sink)
REQUESTS = [each for each in Request if each not in _INTERNAL]
"""Those that any operator may make. Each of the others is a part of one command."""
_GOALS = {
    Request.stand: Mode.standing,
    Request.get_up: Mode.standing,
    Request.walk: Mode.walking,
    Request.lie_down: Mode.passive,
    Request.reset: Mode.passive,
    Request.emergency_stop: Mode.emergency,
}


class NotDone(Go2Error):
    @property
    def cause(self) -> str:
        """Without the robot's condition, which may have changed since."""
        return str(self).partition(" Now: ")[0]


def _reached(request: Request, status: Status) -> bool:
    return status.mode == _GOALS[request] if request in _GOALS else status.halted == (request == Request.halt)


def carry_out(domain: int, request: Request) -> str:
    """Returns the robot's condition afterwards. Raises `Go2Error`, saying why, if it did not come about."""

    def settled(telemetry: Telemetry) -> bool:
        status = telemetry.status
        return _reached(request, status) or (
            request in _GOALS and (status.mode == Mode.emergency or status.holding_on_uneven_ground)
        )

    controller = Controller(domain)
    verdict = controller.request(request)
    controller.wait_for(
        settled if verdict == Verdict.accepted else bool, _TIMEOUT_S * (1 + (request == Request.get_up))
    )
    now = situation(controller.latest) if controller.latest else "no answer"
    if verdict != Verdict.accepted:
        raise NotDone(f"Refused: {VERDICTS[verdict]}. Now: {now}")
    if not (controller.latest and _reached(request, controller.latest.status)):
        raise NotDone(f"Not done. Now: {now}")
    return now


def _heard(controller: Controller, domain: int) -> Telemetry:
    telemetry = controller.wait_for(bool, _ANSWER_S)
    if telemetry is None:
        raise SetupError(f"No controller on domain {domain} answered within {_ANSWER_S:g} s")
    return telemetry


def policies_of(domain: int) -> tuple[list[str], str]:
    """The running controller's, and the one among them that has the robot."""
    telemetry = _heard(Controller(domain), domain)
    return policy_names(telemetry), present_policy(telemetry)


def _is_stopping(status: Status) -> bool:
    """It is halted, or not asked to move, or has stopped short of something."""
    twists = (status.command.requested, status.command.twist)
    return status.halted or not all(twist.vx or twist.vy or twist.wz for twist in twists)


def switch_policy(domain: int, name: str, called_off: Callable[[], bool] = lambda: False) -> str:
    """As `carry_out`. A robot that is no longer asked to move gets a moment to come to rest."""
    controller = Controller(domain)
    names = policy_names(_heard(controller, domain))
    if name not in names:
        raise InputError(
            f"The controller has no policy '{name}'. It has: {', '.join(names)}. Each --policy of `go2 up` adds one."
        )
    deadline_s = time.monotonic() + _COME_TO_REST_S
    verdict = controller.choose_policy(names.index(name))
    while verdict == Verdict.moving and time.monotonic() < deadline_s:
        if not _is_stopping(_heard(controller, domain).status) or called_off():
            break
        verdict = controller.choose_policy(names.index(name))
    if verdict != Verdict.accepted:
        raise NotDone(f"Refused: {VERDICTS[verdict]}. Now: {situation(_heard(controller, domain))}")
    telemetry = controller.wait_for(lambda each: not each.status.switching, _TIMEOUT_S) or _heard(controller, domain)
    if telemetry.status.switching or present_policy(telemetry) != name:
        raise NotDone(
            "Not done, since the robot did not rest squarely on all its feet. Ask it to stand, or move it a little. "
            f"Now: {situation(telemetry)}"
        )
    return situation(telemetry)


def restart_simulation(
    domain: int, start: Origin | None = None, interrupted: Callable[[], bool] = lambda: False
) -> str:
    """Puts `go2 sim`'s robot at its own start or at this one, and stands it up, with its odometry at zero.

    Without that simulator, or without room at the start, it does nothing.
    """
    simulator = Simulator(domain)
    controller = Controller(domain)
    if simulator.wait_for(bool, _SIMULATOR_TIMEOUT_S) is None:
        raise Go2Error(f"No `go2 sim` is running on domain {domain}, and only its robot can be put back")
    telemetry = controller.wait_for(bool, _ANSWER_S)
    if telemetry and telemetry.stop_held:
        raise NotDone(f"Refused. Now: {situation(telemetry)}")
    if start:
        simulator.place(SimAction.try_place, start)
    controller.request(Request.emergency_stop)
    simulator.place(SimAction.reset, start)
    put = simulator.wait_for(bool, _TIMEOUT_S)
    if put:
        simulator.wait_for(lambda truth: truth.sim_time_s > put.sim_time_s + _LAND_S, _TIMEOUT_S)
    controller.request(Request.reset_odometry)
    if interrupted():  # or an operator's stop would be reset with our own
        raise NotDone("Called off.")
    controller.request(Request.reset)
    controller.wait_for(lambda telemetry: telemetry.status.mode == Mode.passive, _TIMEOUT_S)
    bring_up(controller, interrupted)
    return f"at x = {start.x_m:g}, y = {start.y_m:g}, and walking" if start else "back at the start, and walking"
