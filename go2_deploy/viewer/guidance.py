"""What an operator can do in each state, and which of it comes next."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from go2_deploy._core import Limit, Mode, Request, Runaway, Status, Trip, Verdict
from go2_deploy.robots.catalogue import robot_of
from go2_deploy.runtime.control.explain import VERDICTS
from go2_deploy.viewer.frame import Frame

STOPS = ("halt", "emergency_stop")
_LIMP = "The motors are limp until you reset it."
_BUTTONS = {"walk": "Walk", "resume": "Resume", "reset": "Reset", "get_up": "Get up", "restart": "Back to the start"}
_NEXT_STEPS = {
    Mode.emergency: Request.reset,
    Mode.passive: Request.stand,
    Mode.standing: Request.walk,
    Mode.walking: Request.resume,
}


@dataclass(frozen=True)
class Guidance:
    level: str
    banner: str
    hint: str = ""
    button: str = ""
    action: str = ""


def possible(status: Status) -> list[str]:
    """The requests that the controller would accept now, of those that would change something."""
    accepted = {
        each.name for each, verdict in zip(Request, status.verdicts, strict=True) if verdict == Verdict.accepted
    }
    mode = status.mode
    lying = mode == Mode.passive
    if lying and "stand" in accepted:
        accepted.add("walk")  # the button stands the robot up first
    if status.halted and "resume" not in accepted:
        accepted.discard("walk")  # and it resumes it
    changes_something = {
        "halt": not status.halted and mode not in (Mode.passive, Mode.emergency),
        "emergency_stop": True,
        "resume": (status.halted or status.holding_on_uneven_ground) and mode == Mode.walking,
        "walk": mode != Mode.walking,
        "stand": mode in (Mode.passive, Mode.walking) and not robot_of(status.robot).spec.must_balance,
        "lie_down": mode in (Mode.standing, Mode.walking),
        "get_up": mode == Mode.emergency or (lying and "stand" not in accepted),
        "reset": mode == Mode.emergency or status.runaway != Runaway.none,
    }
    offered = [name for name, changes in changes_something.items() if changes and name in accepted]
    return offered + ["drive"] * (mode == Mode.walking and not status.halted)


def _ways_on(status: Status) -> list[tuple[str, str]]:
    """Actions with a hint for each, the best first."""
    walk = ("walk", "It follows no command until it walks.")
    if robot_of(status.robot).spec.must_balance and status.mode in (Mode.passive, Mode.emergency):
        return [("restart", "It cannot get up by itself."), ("reset", "Put it on its feet, and then reset it."), walk]
    rising = status.verdicts[Request.get_up.value]
    if rising in (Verdict.on_stairs, Verdict.edge_beside):
        return [("restart", f"It cannot get up here: {VERDICTS[rising]}."), ("reset", _LIMP)]
    if status.trip == Trip.still_down:
        again = "Another try may fail too. If it does, set it upright by hand."
        return [("restart", "It tried, and cannot get up by itself."), ("get_up", again), ("reset", _LIMP)]
    return [
        ("get_up", "It will try to roll over, stand up and walk on."),
        ("reset", _LIMP),
        ("resume", "It ignores every command until you resume."),
        walk,
        (
            "drive",
            "Drag the stick, or hold W. /cmd_vel drives it too." if status.command.limit == Limit.timed_out else "",
        ),
    ]


def _obstacle(status: Status) -> str:
    """Why the controller would refuse the next step."""
    if status.mode == Mode.passive and status.verdicts[Request.stand.value] == Verdict.tilted:
        rising = status.verdicts[Request.get_up.value]
        if rising == Verdict.wrong_mode:
            return "It cannot get up by itself. Put it on its feet."
        return f"It cannot get up: {VERDICTS[rising]}."
    step = _NEXT_STEPS.get(status.mode)
    if step is None or status.verdicts[step.value] == Verdict.accepted:
        return "Wait until it has finished."
    return f"It cannot {step.name}: {VERDICTS[status.verdicts[step.value]]}."


def guidance(frame: Frame, allowed: Collection[str], stop_held: bool = False) -> Guidance:
    """`allowed` are the actions that this page may take."""
    state = Guidance(*frame.banner())
    if stop_held:
        return replace(state, hint="It cannot be reset until cmd_emergency_stop is false.")
    can = [*possible(frame.status), "restart"]
    ways = [(action, hint) for action, hint in _ways_on(frame.status) if action in can]
    for action, hint in ways:
        if action in allowed:
            return replace(state, hint=hint, button=_BUTTONS.get(action, ""), action=action)
    for action, hint in ways:
        if action == "drive":
            return state
        if action != "restart":
            return replace(
                state, hint=f"{hint} This page may only stop it, so run: go2 mode {action.replace('_', '-')}"
            )
    return replace(state, hint=_obstacle(frame.status))
