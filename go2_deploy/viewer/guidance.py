"""What an operator can do in each state, and which of it comes next."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from go2_deploy._core import Limit, Mode, Status, Trip
from go2_deploy.robots.catalogue import robot_of
from go2_deploy.viewer.frame import Frame

STOPS = ("halt", "emergency_stop")
_FALLS = (Trip.tilt, Trip.joint_limit, Trip.torque, Trip.still_down)
_LYING_TILT_RAD = 0.5
_BUTTONS = {"walk": "Walk", "resume": "Resume", "reset": "Reset", "get_up": "Get up", "restart": "Back to the start"}


@dataclass(frozen=True)
class Guidance:
    level: str
    banner: str
    hint: str = ""
    button: str = ""
    action: str = ""


def possible(status: Status) -> list[str]:
    """The requests that would change something."""
    rolls, mode = not robot_of(status.robot).spec.must_balance, status.mode
    on_its_side, up = status.state.orientation.tilt() > _LYING_TILT_RAD, mode in (Mode.standing, Mode.walking)
    can_stand = mode == Mode.passive and not on_its_side
    offered = {
        "halt": not status.halted and mode not in (Mode.passive, Mode.emergency),
        "emergency_stop": True,
        "resume": (status.halted or status.holding_on_uneven_ground) and mode == Mode.walking,
        "walk": can_stand or mode == Mode.standing,
        "stand": rolls and (can_stand or mode == Mode.walking),
        "lie_down": rolls and up,
        "get_up": rolls and (on_its_side if mode == Mode.passive else mode == Mode.emergency and status.trip in _FALLS),
        "reset": mode == Mode.emergency,
        "drive": mode == Mode.walking and not status.halted,
    }
    return [name for name, does_something in offered.items() if does_something]


def _ways_on(status: Status) -> list[tuple[str, str]]:
    """Actions with a hint for each, the best first."""
    put_back = ("restart", "It cannot get up by itself.")
    if robot_of(status.robot).spec.must_balance and status.mode in (Mode.passive, Mode.emergency):
        return [put_back, ("reset", "Put it on its feet, and then reset it.")]
    return [
        *[put_back] * (status.trip == Trip.still_down),
        ("get_up", "It can roll over, stand up and walk on."),
        ("reset", "The motors are limp until you reset it."),
        ("resume", "It ignores every command until you resume."),
        ("walk", "It follows no command until it walks."),
        (
            "drive",
            "Drag the stick, or hold W. /cmd_vel drives it too." if status.command.limit == Limit.timed_out else "",
        ),
    ]


def guidance(frame: Frame, allowed: Collection[str]) -> Guidance:
    """`allowed` are the actions that this page may take."""
    state, can = Guidance(*frame.banner()), [*possible(frame.status), "restart"]
    ways = [(action, hint) for action, hint in _ways_on(frame.status) if action in can]
    for action, hint in ways:
        if action in allowed:
            return replace(state, hint=hint, button=_BUTTONS.get(action, ""), action=action)
    for action, hint in ways:
        if action not in ("restart", "drive"):
            return replace(
                state, hint=f"{hint} This page may only stop it, so run: go2 mode {action.replace('_', '-')}"
            )
    return state
